"""Layers as users really have them."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geoml_backend as gm
from tests.plugin.comparing import assert_same_results, result_columns

pytestmark = [pytest.mark.xdist_group("qgis"), pytest.mark.filterwarnings("ignore::geoml_backend.errors.GeoMLWarning")]


@pytest.fixture
def survey(examples):
    """Forty rocks in UTM, with no columns of coordinates."""
    table = pd.read_csv(examples["survey"]).head(40).filter(regex="^(sample|[A-Z].*|l.*itude)$")
    points = gpd.points_from_xy(table.pop("longitude"), table.pop("latitude"), crs=4326)
    return gpd.GeoDataFrame(table, geometry=points).to_crs(32750)


def check(user, layer, table):
    expected = gm.mass_transfer(table)
    assert_same_results(user.rows(layer), expected, ["sample", *result_columns(expected)])
    return expected


def test_a_projected_memory_layer_with_nulls_and_awkward_fields(user, survey):
    survey.loc[[1, 2], "Th"] = survey.loc[3, ["Rb", "Nb", "Zr", "Th"]] = np.nan
    survey.loc[4, "geometry"] = None
    survey.loc[5, "sample"] = "Åsen 'n° 5'"
    survey = survey.assign(fid="same", geom="text", Co=40.0, CO=0.1)
    table = survey.drop(columns="geometry")
    fields = {name: "double" if table[name].dtype.kind == "f" else "string" for name in table}
    cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    rows = [[point and point.wkt, *values] for point, values in zip(survey.geometry, cells, strict=True)]
    user.add_memory_layer("scratch/layer: 1", "Point?crs=EPSG:32750", fields, rows)
    before = user.rows("scratch/layer: 1")

    user.choose("scratch/layer: 1")
    (layer,) = user.run("protolith")["layers"]
    expected = check(user, layer, survey)
    assert user.layer(layer)["crs"] == "EPSG:32750"
    placed = [shapely.from_wkt(row["wkt"] or None) for row in user.rows(layer)]
    assert np.nanmax(shapely.distance(placed, survey.geometry)) < 1e-6
    assert placed[4] is None
    assert user.rows("scratch/layer: 1") == before

    west, south, east, north = survey.to_crs(4326).total_bounds
    zones = gpd.GeoDataFrame(
        {"zone": ["west"]}, geometry=[shapely.box(west, south, (west + east) / 2, north)], crs=4326
    )
    user.add_memory_layer("zones", "Polygon?crs=EPSG:4326", {"zone": "string"}, [[zones.geometry[0].wkt, "west"]])
    assert user.run("polygons")["log"].startswith("Fill in 'Polygons' first")
    (regions,) = user.run("polygons", polygons="zones")["layers"]
    assert_same_results(user.rows(regions), gm.summarize_regions(expected, polygons=zones))


def test_unsaved_edits_count_and_stay_unsaved(user, survey, tmp_path):
    path = tmp_path / "données d'été" / "roches vertes.gpkg"
    path.parent.mkdir()
    survey.head(3).to_file(path, layer="decoy")
    survey.to_file(path, layer="échantillons")
    user.save_project(path.with_name("projet.qgz"))
    user.add_layer("rocks", f"{path}|layername=échantillons")
    user.choose("rocks")
    (stored,) = user.run("protolith")["layers"]
    check(user, stored, survey)
    assert user.layer(stored)["path"].startswith(str(path.parent / "GeoML results"))

    first, second, third = survey["sample"][:3]
    user.edit("rocks", change=[[first, "Rb", 99.0]], delete=[second], copy=[third])
    (layer,) = user.run("protolith")["layers"]
    edited = survey.copy()
    edited.loc[0, "Rb"] = 99.0
    expected = gm.mass_transfer(pd.concat([edited.drop(index=1), edited.loc[[2]]]))
    rows = sorted(user.rows(layer), key=lambda row: row["sample"])
    assert_same_results(rows, expected.sort_values("sample"), ["sample", *result_columns(expected)])
    assert user.layer("rocks")["modified"]
    assert gpd.read_file(path, layer="échantillons")["Rb"].equals(survey["Rb"])

    user.select("rocks", list(survey["sample"][10:20]))
    user.choose("rocks", selected_only=True)
    check(user, user.run("protolith")["layers"][0], survey[10:20])


def test_a_table_without_geometry(user, survey, tmp_path):
    table = pd.DataFrame(survey.drop(columns="geometry"))
    fields = {name: "string" if name == "sample" else "double" for name in table}
    user.add_memory_layer("plain", "None?index=no", fields, [[None, *row] for row in table.to_numpy().tolist()])
    user.choose("plain")
    outcome = user.run("protolith")
    check(user, outcome["layers"][0], table)
    assert "No sample has a position" in outcome["log"]

    path = tmp_path / "coordonnées en colonnes.csv"
    table.assign(easting=survey.geometry.x, northing=survey.geometry.y).to_csv(path, index=False, sep=";", decimal=",")
    user.add_layer("columns", path)
    assert "40 with a position" in user.choose("columns", crs="EPSG:32750")
    (layer,) = user.run("protolith")["layers"]
    check(user, layer, table)
    assert user.layer(layer)["crs"] == "EPSG:32750"


def test_a_crs_set_in_qgis_wins_over_the_files(user, survey, tmp_path):
    survey.set_crs(32650, allow_override=True).to_file(tmp_path / "wrong zone.gpkg")
    user.add_layer("rocks", tmp_path / "wrong zone.gpkg", crs="EPSG:32750")
    user.choose("rocks")
    assert user.layer(user.run("protolith")["layers"][0])["crs"] == "EPSG:32750"
