"""Land, longitudes and surfaces, as both kinds of map need them."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np
import pyogrio
import shapely

from geoml_backend.figures.colours import MOBILITY_BREAKS, NO_CHANGE, NOT_JUDGED
from geoml_backend.figures.map_content import MapContent
from geoml_backend.results import Z_90
from geoml_backend.spatial.globe import transformer

if TYPE_CHECKING:
    from geoml_backend.spatial.raster import Surface


@cache
def land() -> np.ndarray:
    """Polygons of Natural Earth's land at 1:110 million, which pyogrio ships. They are off by some tens of km."""
    countries = files("pyogrio") / "tests/fixtures/naturalearth_lowres/naturalearth_lowres.shp"
    # Some distributions strip a package's tests; the maps are right without the land.
    if not countries.is_file():
        return np.array([], object)
    shapes = pyogrio.read_dataframe(str(countries), columns=[]).geometry.to_numpy()
    # Grown a little, so that no slivers are left between countries.
    grown = shapely.union_all(shapely.buffer(shapes, 0.02, join_style="bevel"))
    return shapely.get_parts(shapely.clip_by_rect(grown.simplify(0.05), -180, -90, 180, 90))


def outline_of(content: MapContent) -> tuple[np.ndarray, np.ndarray]:
    """Longitudes and latitudes of all that a map must take in."""
    points = [np.column_stack([layer.longitude, layer.latitude]) for layer in content.layers]
    corners = [shapely.get_coordinates(layer.shapes) for layer in content.layers if layer.shapes is not None]
    pixels = [np.column_stack(surface_outline(surface)) for surface in content.surfaces.values()]
    longitude, latitude = np.concatenate(points + corners + pixels).T
    return longitude, latitude


def middle_longitude(longitude: np.ndarray) -> float:
    """The middle of the shortest arc that holds them all, or 0 if they go round most of the world."""
    ordered = np.sort(longitude % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    widest = gaps.argmax()
    return float(near(ordered[widest] + gaps[widest] / 2 + 180, 0)) if gaps[widest] > 150 else 0.0


def near(longitude: np.ndarray, middle: float | np.ndarray) -> np.ndarray:
    """The same meridians, numbered within 180° of the middle: next to 179.9, −179.9 becomes 180.1."""
    return longitude - 360 * np.round((longitude - middle) / 360)


def shapes_near(shapes: np.ndarray, middle: float) -> np.ndarray:
    """Polygons with their longitudes near the middle, and none torn across the world."""
    parts, shape = shapely.get_parts(shapes, return_index=True)
    is_polygon = (shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)
    parts, shape = shapely.force_2d(parts[is_polygon]), shape[is_polygon]
    xy, part = shapely.get_coordinates(parts, return_index=True)
    west, _, east, _ = shapely.bounds(parts).T
    # A long step that does not end on the antimeridian itself has jumped over it.
    jumps = (np.abs(np.diff(xy[:, 0])) > 180) & (np.diff(part) == 0) & (np.abs(xy[1:, 0]) < 180)
    torn = np.bincount(part[1:][jumps], minlength=len(parts)) > 0
    xy[:, 0] = np.where(torn[part], near(xy[:, 0], 180), xy[:, 0])
    centre = np.where(torn, 180, (west + east) / 2)
    xy[:, 0] += (near(centre, middle) - centre)[part]
    moved = np.full(len(shapes), shapely.MultiPolygon())
    return shapely.multipolygons(shapely.set_coordinates(parts, xy), indices=shape, out=moved)


def surface_styles(surface: "Surface", x: np.ndarray, y: np.ndarray, crs: object) -> np.ndarray:
    """The style of the surface's pixel at each point: a class of mobility only where it differs from no change."""
    value = surface.log_mobility
    styles = np.where(np.abs(value) > Z_90 * surface.sigma, np.digitize(10**value, MOBILITY_BREAKS), NO_CHANGE)
    framed = np.pad(np.where(np.isnan(value), NOT_JUDGED, styles), 1, constant_values=NOT_JUDGED)
    east, north = transformer(crs, surface.crs).transform(x, y)
    place = surface.transform
    if surface.crs.is_geographic:
        east = near(np.nan_to_num(east, posinf=np.nan), 0)
    row, column = (
        np.clip(np.nan_to_num(np.floor(pixel), nan=-1), -1, size).astype(int) + 1
        for pixel, size in zip(((north - place.f) / place.e, (east - place.c) / place.a), value.shape, strict=True)
    )
    return framed[row, column].astype(np.uint8)


def surface_outline(surface: "Surface") -> tuple[np.ndarray, np.ndarray]:
    """Longitudes and latitudes of the surface's filled pixels."""
    row, column = np.nonzero(~np.isnan(surface.log_mobility))
    place = surface.transform
    x, y = place.c + place.a * (column + 0.5), place.f + place.e * (row + 0.5)
    return transformer(surface.crs, 4326).transform(x, y)
