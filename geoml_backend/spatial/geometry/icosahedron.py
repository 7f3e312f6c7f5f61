"""Snyder's equal-area map between the unit sphere and an icosahedron.

A point on the icosahedron is the three vertices of its face and a weight for each. A face is mapped in thirds,
each a triangle from the face's centre to one edge, swept by rays from the centre so that every area is kept.
"""

from itertools import combinations, permutations

import numpy as np

from geoml_backend.spatial.geometry.globe import dot, unit

_GOLDEN = (1 + np.sqrt(5)) / 2
_VERTICES = unit(np.array([np.roll((0, a, b), k) for a in (-1, 1) for b in (-_GOLDEN, _GOLDEN) for k in range(3)]))
_ADJACENT = _VERTICES @ _VERTICES.T > 0
_FACES = np.array([face for face in combinations(range(12), 3) if _ADJACENT[np.ix_(face, face)].all()])
_CENTRES = unit(_VERTICES[_FACES].sum(axis=1))
# For each edge, the sum of the numbers of the two vertices that face each other across it.
_FACING = np.zeros((12, 12), int)
for _face in _FACES:
    for _a, _b, _c in permutations(_face):
        _FACING[_a, _b] += _c

_THIRD_AREA = 4 * np.pi / 60
_COS_EDGE = 1 / np.sqrt(5)
_COS_RAY = float(_CENTRES[0] @ _VERTICES[_FACES[0, 0]])
_VOLUME = abs(np.linalg.det([_CENTRES[0], *_VERTICES[_FACES[0, :2]]]))


def flatten(directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and weights of each unit vector."""
    face = (directions @ _CENTRES.T).argmax(axis=1)
    nearest = np.argsort(-dot(_VERTICES[_FACES[face]], directions[:, None]), axis=1)
    vertices = np.take_along_axis(_FACES[face], nearest, 1)
    centre, start, end = _CENTRES[face], _VERTICES[vertices[:, 0]], _VERTICES[vertices[:, 1]]
    # Where the ray from the centre through the point meets the edge. The nudge gives the centre itself a ray.
    ray = np.cross(centre, directions + 1e-12 * start)
    on_edge = unit(np.abs(dot(ray, end))[:, None] * start + np.abs(dot(ray, start))[:, None] * end)
    out = np.linalg.norm(directions - centre, axis=1) / np.linalg.norm(on_edge - centre, axis=1)
    volume = np.abs(dot(centre, np.cross(start, on_edge)))
    along = 2 * np.arctan2(volume, 1 + _COS_RAY + dot(start + centre, on_edge)) / _THIRD_AREA
    return vertices, (1 - out)[:, None] / 3 + np.column_stack([out * (1 - along), out * along, np.zeros(len(out))])


def raise_to_sphere(vertices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The unit vector of each point. A negative weight carries the point over an edge, into the next face."""
    while True:
        order = np.argsort(-weights, axis=1)
        vertices, weights = np.take_along_axis(vertices, order, 1), np.take_along_axis(weights, order, 1)
        over = weights[:, 2] < -1e-12
        if not over.any():
            break
        vertices[over, 2] = _FACING[vertices[over, 0], vertices[over, 1]] - vertices[over, 2]
        weights[over] += weights[over, 2:] * (1, 1, -2)
    corners = _VERTICES[vertices]
    centre, start, end = unit(corners.sum(axis=1)), corners[:, 0], corners[:, 1]
    out = 1 - 3 * weights[:, 2]
    tangent = np.tan(_THIRD_AREA * (weights[:, 1] - weights[:, 2]) / np.maximum(out, 1e-15) / 2)
    across = np.sqrt(1 - _COS_EDGE**2)
    arc = 2 * np.arctan2(tangent * across * (1 + _COS_RAY), _VOLUME + tangent * _COS_RAY * (_COS_EDGE - 1))
    on_edge = _toward(start, end, arc)
    return _toward(centre, on_edge, 2 * np.arcsin(out * np.linalg.norm(on_edge - centre, axis=1) / 2))


def _toward(start: np.ndarray, end: np.ndarray, arc: np.ndarray) -> np.ndarray:
    heading = unit(end - dot(start, end)[:, None] * start)
    return np.cos(arc)[:, None] * start + np.sin(arc)[:, None] * heading
