import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from geoml_backend.errors import GeoMLError
from geoml_backend.spatial.geometry.globe import positions_of, regional_crs, to_degrees, to_space


@given(st.floats(-179.9, 179.9), st.floats(-89.9, 89.9))
def test_degrees_survive_the_way_through_space(longitude, latitude):
    assert to_degrees(to_space(longitude, latitude)) == pytest.approx((longitude, latitude), abs=1e-9)


@given(st.floats(-180, 180), st.floats(-90, 90), st.floats(0, 360), st.floats(0.01, 500))
def test_distances_are_those_on_the_ground(longitude, latitude, azimuth, km):
    end = pyproj.Geod(ellps="WGS84").fwd(longitude, latitude, azimuth, 1000 * km)[:2]
    assert np.linalg.norm(to_space(longitude, latitude) - to_space(*end)) == pytest.approx(km, rel=0.002)


def test_only_rows_with_a_place_on_earth_have_a_position():
    shapes = [shapely.Point(10, 20, 300), shapely.box(9, 19, 11, 21), None, shapely.Point(), shapely.Point(20, 119)]
    positions = positions_of(gpd.GeoDataFrame(geometry=[*shapes, shapely.Point(np.nan, np.nan)], crs=4326))
    np.testing.assert_allclose(positions[:2], [to_space(10, 20)] * 2)
    assert np.isnan(positions[2:]).all()


@pytest.mark.parametrize("crs", [None, 'LOCAL_CS["Mine grid",UNIT["metre",1]]'])
def test_coordinates_that_are_not_tied_to_the_earth_are_refused(crs):
    with pytest.raises(GeoMLError, match="coordinate system"):
        positions_of(gpd.GeoDataFrame(geometry=[shapely.Point(5000, 10000)], crs=crs))


def test_opposite_sides_of_the_globe_fit_no_regional_map():
    assert regional_crs(to_space(np.array([0.0, 180.0]), np.zeros(2))) is None
