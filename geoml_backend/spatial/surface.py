"""One element's mobility between the samples, as a raster with its uncertainty."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import pyproj
from rasterio.transform import Affine
from scipy.ndimage import gaussian_filter

from geoml_backend.errors import GeoMLError, warn
from geoml_backend.results import BEYOND_LIMIT, provenance
from geoml_backend.spatial.geometry.globe import (
    RADIUS_KM,
    mean_positions,
    regional_crs,
    to_degrees,
    to_space,
    transformer,
)
from geoml_backend.spatial.raster import Surface
from geoml_backend.spatial.statistics.kriging import Kriging
from geoml_backend.spatial.statistics.pooling import INPUT, UNCALLED, Groups, chosen_elements, evidence_of
from geoml_backend.spatial.statistics.site_values import site_values
from geoml_backend.spatial.survey import Survey, cubes, note_left_out, note_unplaced, search_tree
from geoml_backend.version import __version__

MIN_SITES = 5
_MAX_SIDE, _MAX_FILLED_PIXELS = 1440, 120_000


def interpolate_surface(results: pd.DataFrame, element: str, *, reach_km: float | None = None) -> Surface:
    """Krige an element's log mobility, out to `reach_km` from the nearest sample (default: the default cell size).

    The grid is an equal-area map centred on the survey, or longitude and latitude if the survey spans the globe.
    """
    (element,) = chosen_elements(results, [element])
    survey, evidence = Survey(results), evidence_of(results, element)
    reach_km = survey.scale_km(reach_km, "reach")
    rows = survey.rows_known_to(reach_km)
    left_out = note_unplaced(survey, rows, reach_km)
    if evidence.kind[rows].max() == INPUT:
        raise GeoMLError(f"{element} was assumed to be immobile, so it has no mobility to map.")
    rows = rows[(evidence.kind[rows] >= UNCALLED) & np.isfinite(evidence.sigma[rows])]
    if (count := len(np.unique(survey.site[rows]))) < MIN_SITES:
        raise GeoMLError(f"A surface needs {element} at {MIN_SITES} or more sites, but the results have it at {count}.")
    if evidence.side[rows].all():
        beyond = " or ".join(BEYOND_LIMIT[side] for side in np.unique(evidence.side[rows]))
        raise GeoMLError(f"{element} is {beyond} in every sample, so it has no mobility to map.")
    stray = _strays(survey.positions[rows], reach_km)
    left_out |= note_left_out({"far from the rest of the survey": stray.sum()})
    rows = rows[~stray]

    crs, transform, shape, pixel_km = _grid(survey.positions[rows], reach_km)
    if pixel_km > reach_km:
        warn(f"The survey is so wide that a pixel is {pixel_km:.3g} km; map its parts one by one for more detail.")
        reach_km = pixel_km
    column, row = np.meshgrid(np.arange(shape[1]) + 0.5, np.arange(shape[0]) + 0.5)
    x, y = transform.c + transform.a * column, transform.f + transform.e * row
    pixels = to_space(*transformer(crs, 4326).transform(x, y))

    # Sites closer than the grid can show are merged, which bounds the work.
    site, sites = survey.site_positions(rows)
    place, count = cubes(sites, 2 * pixel_km) if len(sites) > 2000 else (np.arange(len(sites)), len(sites))
    values = site_values(Groups(rows, place[site], count, survey.site, np.zeros(len(results), int)), evidence)
    distance, nearest = search_tree(sites).query(pixels, distance_upper_bound=reach_km)
    filled = np.isfinite(distance)

    kriging = Kriging(mean_positions(sites, place, count), values.value, values.own_variance, reach_km).fit()
    log_mobility, sigma = np.full((2, *shape), np.nan, np.float32)
    log_mobility[filled], variance = kriging.predict(pixels[filled], np.arange(count))
    # The shared error is that of the samples round about, blurred so that it has no steps.
    shared = np.zeros(shape)
    shared[filled] = values.shared_variance[place[nearest[filled]]]
    blurred, weight = (gaussian_filter(grid, min(reach_km / pixel_km / 2, 30)) for grid in (shared, filled * 1.0))
    sigma[filled] = np.sqrt(variance + blurred[filled] / weight[filled])
    score = kriging.cross_validate()
    if score and score.r2 < 0.05:
        warn(f"Away from the samples, the {element} surface predicts hardly better than one average for the whole map.")
    settings = {"element": element, "reach_km": reach_km, "pixel_km": pixel_km, "left_out": left_out}
    settings["cross_validation"] = asdict(score) if score else None
    record = {**provenance(results), "version": __version__, "surface": settings}
    return Surface(element, log_mobility, sigma, transform, crs, score, record)


def _strays(positions: np.ndarray, reach_km: float) -> np.ndarray:
    """The few samples so remote, as by a wrong sign, that a grid which held them could not resolve the rest."""
    distance = np.linalg.norm(positions - np.median(positions, axis=0), axis=1)
    return distance > max(10 * np.quantile(distance, 0.95, method="lower"), reach_km * _MAX_SIDE / 4)


def _grid(positions: np.ndarray, reach_km: float) -> tuple[pyproj.CRS, Affine, tuple[int, int], float]:
    """The coordinate system, transform, shape and pixel size (km) of a grid that covers the positions."""
    crs = regional_crs(positions)
    if crs is None:
        crs, km_per_unit = pyproj.CRS(4326), np.radians(RADIUS_KM)
        low, high, area = np.array([-180, -90]), np.array([180, 90]), 4 * np.pi * RADIUS_KM**2
    else:
        metres = np.column_stack(transformer(4326, crs).transform(*to_degrees(positions)))
        low, high, km_per_unit = metres.min(axis=0) - 1000 * reach_km, metres.max(axis=0) + 1000 * reach_km, 0.001
        area = np.prod((high - low) * km_per_unit)
    side_km = (high - low).max() * km_per_unit
    covered = min(area, cubes(positions, reach_km)[1] * np.pi * reach_km**2)
    pixel_km = max(min(reach_km / 12, side_km / 250), side_km / _MAX_SIDE, np.sqrt(covered / _MAX_FILLED_PIXELS))
    pixel = pixel_km / km_per_unit
    if crs.is_geographic:
        pixel = 180 / np.floor(180 / pixel + 1e-6)
    width, height = np.ceil((high - low) / pixel - 1e-6).astype(int)
    return crs, Affine(pixel, 0, low[0], 0, -pixel, high[1]), (height, width), float(pixel * km_per_unit)
