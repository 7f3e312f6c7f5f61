import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely

from geoml_backend.spatial.geometry import icosahedron
from geoml_backend.spatial.geometry.globe import RADIUS_KM, positions_of, to_degrees, to_space, unit
from geoml_backend.spatial.geometry.hexagons import hexagons

WGS84 = pyproj.CRS(4326)
EVERYWHERE = unit(np.random.default_rng(0).normal(size=(12_000, 3)))


def areas_km2(outlines, crs=WGS84):
    shapes = gpd.GeoSeries(outlines, crs=crs).to_crs(crs.geodetic_crs).orient_polygons()
    return np.array([WGS84.get_geod().geometry_area_perimeter(shape)[0] for shape in shapes]) / 1e6


def test_cells_have_the_area_asked_for_and_hold_their_samples(anywhere):
    cell, outlines = hexagons(positions_of(anywhere), 5, anywhere.crs)
    assert shapely.is_valid(outlines).all()
    np.testing.assert_allclose(areas_km2(outlines, anywhere.crs), np.sqrt(3) / 2 * 25, rtol=0.005)
    assert shapely.contains(outlines[cell], anywhere.geometry.to_numpy()).mean() > 0.99
    assert shapely.union_all(outlines).area == pytest.approx(shapely.area(outlines).sum(), rel=0.002)


def test_neighbours_across_the_antimeridian_share_a_small_cell():
    cell, (outline,) = hexagons(to_space(np.array([179.99, -179.92]), np.array([-17.0, -17.0])), 20, WGS84)
    assert list(cell) == [0, 0]
    assert len(outline.geoms) == 2
    assert outline.area < 0.05


def test_world_cells_tile_the_globe_with_equal_areas():
    cell, outlines = hexagons(RADIUS_KM * EVERYWHERE, 1500, WGS84)
    assert shapely.is_valid(outlines).all()
    assert shapely.area(outlines).sum() == pytest.approx(360 * 180, rel=1e-3)
    assert shapely.contains_xy(outlines[cell], *to_degrees(EVERYWHERE)).mean() > 0.998
    pentagons, others = np.split(np.sort(areas_km2(outlines)), [12])
    np.testing.assert_allclose(others, others.mean(), rtol=0.002)
    np.testing.assert_allclose(pentagons, others.mean() * 5 / 6, rtol=0.002)


@pytest.mark.parametrize("code", ["ESRI:54009", "EPSG:8857", "EPSG:8859"], ids=["Mollweide", "Equal Earth", "Pacific"])
def test_cells_are_cut_at_the_edge_of_a_world_map(code):
    _, outlines = hexagons(RADIUS_KM * EVERYWHERE[np.abs(EVERYWHERE[:, 2]) < 0.9], 1000, pyproj.CRS(code))
    assert shapely.is_valid(outlines).all()
    areas = shapely.area(outlines)
    assert 0.8 < areas.min() / np.median(areas) < areas.max() / np.median(areas) < 1.02


def test_small_cells_keep_their_size_and_shape_worldwide():
    positions = np.vstack([RADIUS_KM * EVERYWHERE[:300], to_space(np.array([0.0, 0, 180]), np.array([89.99, 0, 0]))])
    _, outlines = hexagons(positions, 10, WGS84)
    np.testing.assert_allclose(areas_km2(outlines), np.sqrt(3) / 2 * 100, rtol=0.02)
    perimeters = [WGS84.get_geod().geometry_length(shape) / 1000 for shape in outlines if shape.geom_type == "Polygon"]
    assert np.quantile(perimeters, 0.99) < 1.05 * 60 / np.sqrt(3)


def test_the_icosahedral_map_can_be_undone():
    np.testing.assert_allclose(icosahedron.raise_to_sphere(*icosahedron.flatten(EVERYWHERE)), EVERYWHERE, atol=1e-9)
