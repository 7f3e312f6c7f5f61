import geopandas as gpd
import numpy as np
import pytest
from shapely import Point, Polygon, box

from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.results.record import provenance
from geoml_backend.spatial.geometry.polygons import read_polygons
from geoml_backend.spatial.regions import summarize_regions

pytestmark = pytest.mark.filterwarnings("ignore::geoml_backend.errors.GeoMLWarning")


def units(*shapes, crs=4326):
    names = [f"unit {number}" for number in range(len(shapes))]
    return gpd.GeoDataFrame({"name": names}, geometry=list(shapes), crs=crs, index=np.arange(len(shapes)) // 2 + 7)


@pytest.mark.parametrize("crs", [4326, 32750, 3857])
def test_every_polygon_is_returned_as_given(made_up, crs):
    results = made_up([119.1, 119.2, 120.5, 125], -20.5, [0.6, 0.6, 0, 0]).to_crs(28350)
    polygons = units(box(119, -21, 120, -20), box(120, -21, 121, -20), box(117, -21, 118, -20), None).to_crs(crs)
    with pytest.warns(GeoMLWarning, match="1 outside every polygon"):
        regions = summarize_regions(results, polygons=polygons)
    assert regions[list(polygons)].equals(polygons)
    assert regions.crs == polygons.crs
    assert list(regions["n_samples"]) == [2, 1, 0, 0]
    assert list(regions["Rb_change"].dropna()) == ["gain", "none"]
    assert regions["Rb_mobility"].iloc[2:].isna().all()
    assert provenance(regions)["regions"]["label"] == "name"


def test_a_sample_on_a_border_counts_once_and_one_in_an_overlap_twice(made_up):
    polygons = units(box(0, 0, 1.1, 1), box(1.1, 0, 2, 1), box(1.5, 0, 3, 1))
    assert list(summarize_regions(made_up([1.1, 1.7], 0.3), polygons=polygons)["n_samples"]) == [1, 1, 1]


@pytest.mark.parametrize(
    "polygons",
    [
        units(box(179, -18, 181, -16)),
        units(box(-181, -18, -179, -16)),
        units(box(179, -18, -179, -16)),
        units(box(179, -18, 180, -16) | box(-180, -18, -179, -16)),
        units(box(179, -18, 181, -16)).to_crs(3460),
    ],
)
def test_a_polygon_across_the_antimeridian_holds_both_sides(made_up, polygons):
    regions = summarize_regions(made_up([179.99, -179.92, 0], -17, [0.5, 0.5, 0]), polygons=polygons)
    assert list(regions["n_samples"]) == [2]
    assert list(regions["Rb_change"]) == ["gain"]


def test_a_band_round_the_world_is_taken_as_drawn(made_up):
    regions = summarize_regions(made_up([179.99, -90, 0], -17), polygons=units(box(-180, -20, 180, 0)))
    assert list(regions["n_samples"]) == [3]


def test_a_self_crossing_outline_still_works(made_up):
    bow_tie = Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    assert list(summarize_regions(made_up([0.2, 1.8, 1], [1, 1, 0.1]), polygons=units(bow_tie))["n_samples"]) == [2]


@pytest.mark.parametrize("crs", [4326, 3857])
def test_a_sample_must_be_located_as_finely_as_its_polygon_is_wide(made_up, crs):
    results = made_up([10.1, 10.1], 70.05, position_uncertainty_km=[5, 15])
    regions = summarize_regions(results, polygons=units(box(10, 70, 10.3, 70.1)).to_crs(crs))
    assert list(regions["n_samples"]) == [1]
    assert sum(provenance(regions)["regions"]["left_out"].values()) == 1


def test_earlier_regions_can_be_filled_again(planted):
    cells = summarize_regions(planted().assign(Sr_mobility=1.0))
    again = summarize_regions(planted(inside=-0.7), polygons=cells)
    assert again["n_samples"].equals(cells["n_samples"])
    assert again["Rb_mobility"].min() < 0.3
    assert "Sr_mobility" not in again


@pytest.mark.parametrize(
    ("polygons", "cause"),
    [
        (units(Point(0, 0)), "no polygons"),
        (units(box(0, 0, 1, 1), crs=None), "no coordinate system"),
        (units(box(5, 5, 6, 6)), "No sample lies"),
        ("absent.gpkg", "does not exist"),
    ],
)
def test_unusable_polygons_are_refused(made_up, polygons, cause):
    with pytest.raises(GeoMLError, match=cause):
        summarize_regions(made_up(0.5, 0.5), polygons=polygons)


def test_a_file_that_points_to_another_is_not_followed(tmp_path):
    units(box(0, 0, 1, 1)).to_file(tmp_path / "other.shp", index=False)
    source = f"<SrcDataSource>{tmp_path / 'other.shp'}</SrcDataSource>"
    path = tmp_path / "units.gpkg"
    path.write_text(f'<OGRVRTDataSource><OGRVRTLayer name="other">{source}</OGRVRTLayer></OGRVRTDataSource>')
    with pytest.raises(GeoMLError, match="not the kind of file"):
        read_polygons(path)


def test_a_file_gives_its_only_polygon_layer_or_asks_which(tmp_path):
    path = tmp_path / "map.gpkg"
    units(Point(0, 0)).to_file(path, layer="stations", index=False)
    units(box(0, 0, 1, 1)).to_file(path, layer="units", index=False)
    assert read_polygons(path).geometry[0].equals(box(0, 0, 1, 1))
    units(box(0, 0, 2, 2)).to_file(path, layer="zones", index=False)
    with pytest.raises(GeoMLError, match="units, zones"):
        read_polygons(path)
    assert read_polygons(path, "zones").geometry[0].equals(box(0, 0, 2, 2))
