import geopandas as gpd
import numpy as np
import pyproj
import pytest
import rasterio.transform

from geoml_backend.results import Z_90


def _made_up_results(longitude, latitude, log_mobility=0.0, sigma=0.15, **columns):
    longitude, latitude, value, sigma = np.broadcast_arrays(*np.atleast_1d(longitude, latitude, log_mobility, sigma))
    margin = Z_90 * sigma
    change = np.select([np.isnan(value), value > margin, value < -margin], [None, "gain", "loss"], "none")
    rubidium = {"mobility": 10.0**value, "mobility_lo": 10 ** (value - margin), "mobility_hi": 10 ** (value + margin)}
    return gpd.GeoDataFrame(
        {**{f"Rb_{name}": values for name, values in rubidium.items()}, "Rb_change": change, **columns},
        geometry=gpd.points_from_xy(longitude, latitude),
        crs=4326,
    )


@pytest.fixture(scope="session")
def made_up():
    """Builds results for Rb from positions and log10 mobilities."""
    return _made_up_results


@pytest.fixture(scope="session")
def below_detection():
    """Turns the mobility of some rows into a bound."""

    def censor(results, rows):
        results = results.assign(Rb_mobility_bound=results["Rb_mobility"].where(rows))
        results.loc[rows, ["Rb_mobility", "Rb_mobility_lo"]] = np.nan
        results.loc[rows & (results["Rb_change"] != "loss"), "Rb_change"] = None
        return results

    return censor


@pytest.fixture(scope="session")
def above_range():
    """Turns the mobility of some rows, which are gains, into a lower bound."""

    def censor(results, rows):
        results = results.assign(Rb_mobility_at_least=results["Rb_mobility"].where(rows))
        results.loc[rows, ["Rb_mobility", "Rb_mobility_hi"]] = np.nan
        return results

    return censor


@pytest.fixture(scope="session")
def planted():
    """Builds a survey 20 km in radius round any place, with Rb changed within 7 km of it (`km` is that distance)."""

    def survey(longitude=119.0, latitude=-21.0, *, inside=0.7, outside=0.0, count=300):
        random = np.random.default_rng(0)
        km = 20 * np.sqrt(random.random(count))
        centre = np.full(count, longitude), np.full(count, latitude)
        east, north, _ = pyproj.Geod(ellps="WGS84").fwd(*centre, random.uniform(0, 360, count), 1000 * km)
        return _made_up_results(east, north, np.where(km < 7, inside, outside) + random.normal(0, 0.1, count), km=km)

    return survey


@pytest.fixture(
    params=[
        (119.0, -21.0, 32750),
        (179.99, -17.0, 4326),
        (179.99, -17.0, 4720),
        (-179.92, 52.0, 3857),
        (20.0, 80.0, 4326),
        (0.0, -89.95, 3031),
        (0.0, 89.99, 4326),
    ],
    ids=[
        "UTM",
        "antimeridian",
        "antimeridian on a local datum",
        "antimeridian in Mercator",
        "Arctic",
        "South Pole",
        "North Pole in degrees",
    ],
)
def anywhere(request, planted):
    """The planted survey in the places and coordinate systems that break flat geometry."""
    longitude, latitude, crs = request.param
    return planted(longitude, latitude).to_crs(crs)


@pytest.fixture(scope="session")
def surface_at():
    """Reads a surface's two grids under some points."""

    def read(surface, points):
        points = points.to_crs(surface.crs).geometry
        pixels = rasterio.transform.rowcol(surface.transform, points.x, points.y)
        return surface.log_mobility[pixels], surface.sigma[pixels]

    return read
