"""Equal-area hexagons: regular ones on a regional map, or a seamless grid over the whole globe."""

import numpy as np
import pyproj

from geoml_backend.spatial.geometry import icosahedron
from geoml_backend.spatial.geometry.globe import RADIUS_KM, polygons_from_rings, regional_crs, to_degrees, transformer

# Cell centres form a triangular lattice, with three coordinates of constant sum. These are a cell's corners in it.
_CORNERS = np.array([(1, 1, -2), (-1, 2, -1), (-2, 1, 1), (-1, -1, 2), (1, -2, 1), (2, -1, -1)]) / 3
# A side is drawn in more steps the more degrees of longitude its cell spans, since it then curves on most maps.
_STEPS, _SPAN_BREAKS = np.array([1, 8, 64]), (1.0, 20.0)


def hexagons(positions: np.ndarray, cell_km: float, crs: pyproj.CRS) -> tuple[np.ndarray, np.ndarray]:
    """The cell of each position, and the outlines in `crs` of those cells. `cell_km` is the width between sides."""
    plane = regional_crs(positions)
    grid = _WorldGrid(positions, cell_km) if plane is None else _RegionalGrid(positions, cell_km, plane)
    longitude, latitude = grid.rings(np.arange(grid.cell.max() + 1), 1)
    span = np.ptp(np.unwrap(longitude, period=360), axis=1)
    steps = _STEPS[np.digitize(span, _SPAN_BREAKS, right=True)]
    outlines = np.empty(len(span), object)
    for count in np.unique(steps):
        cells = np.flatnonzero(steps == count)
        rings = (longitude[cells], latitude[cells]) if count == 1 else grid.rings(cells, count)
        outlines[cells] = polygons_from_rings(*rings, crs)
    return grid.cell, outlines


def _nearest_centre(lattice: np.ndarray) -> np.ndarray:
    centre = np.rint(lattice)
    worst = np.abs(centre - lattice).argmax(axis=1)
    centre[np.arange(len(centre)), worst] -= np.rint((centre - lattice).sum(axis=1))
    return centre.astype(np.int64)


def _outline(steps: int) -> np.ndarray:
    along = np.arange(steps)[:, None] / steps
    return (_CORNERS[:, None] + along * (np.roll(_CORNERS, -1, axis=0) - _CORNERS)[:, None]).reshape(-1, 3)


class _RegionalGrid:
    def __init__(self, positions: np.ndarray, cell_km: float, plane: pyproj.CRS) -> None:
        self._projection = transformer(4326, plane)
        self._axes = 1000 * cell_km * np.array([(1, 0), (0.5, np.sqrt(3) / 2)])
        steps = np.column_stack(self._projection.transform(*to_degrees(positions))) @ np.linalg.inv(self._axes)
        centres = _nearest_centre(np.column_stack([steps, -steps.sum(axis=1)]))
        _, first, self.cell = np.unique(centres[:, 0] - centres[:, 1] * 2**31, return_index=True, return_inverse=True)
        self._centres = centres[first]

    def rings(self, cells: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        metres = (self._centres[cells, None] + _outline(steps))[..., :2] @ self._axes
        return self._projection.transform(metres[..., 0], metres[..., 1], direction="INVERSE")


class _WorldGrid:
    """The lattice on the faces of an icosahedron. The twelve cells on its vertices are pentagons, a sixth smaller."""

    def __init__(self, positions: np.ndarray, cell_km: float) -> None:
        self._divisions = round(np.sqrt(4 * np.pi / (5 * np.sqrt(3))) * RADIUS_KM / cell_km)
        vertices, weights = icosahedron.flatten(positions / RADIUS_KM)
        centres = _nearest_centre(weights * self._divisions)
        # Heaviest vertex first, and weightless ones ignored, so that faces agree on the cells that they share.
        order = np.argsort(-(centres * 12 + vertices), axis=1)
        centres, vertices = np.take_along_axis(centres, order, 1), np.take_along_axis(vertices, order, 1)
        named = np.where(centres > 0, vertices, 0) @ (144, 12, 1)
        key = (named * (self._divisions + 1) + centres[:, 0]) * (self._divisions + 1) + centres[:, 1]
        _, first, self.cell = np.unique(key, return_index=True, return_inverse=True)
        self._centres, self._vertices = centres[first], vertices[first]

    def rings(self, cells: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        lattice = self._centres[cells, None] + _outline(steps)
        pentagon = self._centres[cells, 1] == 0
        # Only five faces meet at a vertex: stop short of the sixth side, which would go over the first again.
        lattice[pentagon, 5 * steps :] = lattice[pentagon, :1]
        vertices = np.repeat(self._vertices[cells], 6 * steps, axis=0)
        directions = icosahedron.raise_to_sphere(vertices, lattice.reshape(-1, 3) / self._divisions)
        return to_degrees(directions.reshape(lattice.shape))
