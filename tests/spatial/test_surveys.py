"""The whole way from analyses to regions, hot spots and surfaces."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

from geoml_backend.protolith.example import example_survey
from geoml_backend.protolith.transfer import mass_transfer
from geoml_backend.results import mobility_elements
from geoml_backend.results.record import provenance
from geoml_backend.spatial.hot_spots import hot_spots
from geoml_backend.spatial.regions import summarize_regions
from geoml_backend.spatial.surface import interpolate_surface
from geoml_backend.tables.positions.locating import as_points
from geoml_backend.tables.reading import read_samples

pytestmark = pytest.mark.filterwarnings("ignore::geoml_backend.errors.GeoMLWarning")
planted_changes = pytest.mark.parametrize(
    ("element", "change"), [("Rb", "gain"), ("K2O", "gain"), ("Ba", "gain"), ("Sr", "loss"), ("Yb", None)]
)


@pytest.fixture(scope="module")
def demo():
    return as_points(mass_transfer(example_survey()))


def assert_recovered(calls, change, inside, outside):
    assert (calls[outside] != "none").mean() <= 0.05
    if change:
        assert (calls[inside] == change).mean() >= 0.8
    else:
        assert (calls[inside] == "none").all()


@planted_changes
def test_hexagons_recover_the_demo_zone(demo, element, change):
    cells = summarize_regions(demo)
    share = (
        gpd.sjoin(demo[["in_planted_zone", "geometry"]], cells[["geometry"]])
        .groupby("index_right")["in_planted_zone"]
        .mean()
    )
    assert (share > 0.7).sum() >= 3
    assert_recovered(cells[f"{element}_change"], change, share > 0.7, share == 0)


@planted_changes
def test_hot_spots_recover_the_demo_zone(demo, element, change):
    calls = hot_spots(demo, elements=[element])[f"{element}_hot_spot"]
    # The zone fades out, and a neighbourhood on its rim is half fresh. The core is where the water went.
    assert_recovered(calls, change, demo["LOI"] > 3.5, ~demo["in_planted_zone"])
    assert (calls[demo["in_planted_zone"]] == (change or "none")).mean() > 0.7


@planted_changes
def test_the_surface_recovers_the_demo_zone(demo, surface_at, element, change):
    value, sigma = surface_at(interpolate_surface(demo, element), demo)
    calls = pd.Series(np.select([value > 1.645 * sigma, value < -1.645 * sigma], ["gain", "loss"], "none"))
    assert_recovered(calls, change, demo["in_planted_zone"], ~demo["in_planted_zone"])


def test_a_region_of_one_sample_is_that_sample():
    survey = example_survey(60).astype({"Rb": object})
    survey.loc[:5, "Rb"] = ["<0.01", "<500", "b.d.l.", None, "<0.02", 0]
    results = mass_transfer(survey)
    regions = summarize_regions(results, by="sample")
    assert results["Rb_mobility_bound"].notna().sum() == 3
    for element in mobility_elements(results):
        for name in results.filter(regex=f"^{element}_mobility"):
            np.testing.assert_allclose(regions[name], results[name], rtol=1e-6)
        calls = [table[f"{element}_change"].astype(object).fillna("").tolist() for table in (regions, results)]
        assert calls[0] == calls[1]


@pytest.mark.parametrize("written", ["<0.05", "b.d.l."])
def test_a_loss_is_found_however_below_detection_is_written(written):
    survey = example_survey(60).query("not in_planted_zone").astype({"Rb": object}).reset_index(drop=True)
    survey["unit"] = np.where(survey.index < 12, "leached", "rest")
    survey.loc[:8, "Rb"], survey.loc[20, "Rb"] = written, 0.05
    regions = summarize_regions(mass_transfer(survey), by="unit")
    assert list(regions["Rb_change"]) == ["loss", "none"]
    assert regions["Rb_n"][0] == 12


def test_the_pilbara_gets_cells_that_its_rounded_positions_support(shared):
    results = mass_transfer(read_samples(shared / "data/pilbara.csv"))
    cells = summarize_regions(results)
    settings = provenance(cells)["regions"]
    assert 10 <= settings["cell_km"] <= 50
    assert cells["n_samples"].sum() + sum(settings["left_out"].values()) == 225
    assert summarize_regions(results, cell_km=2)["n_samples"].sum() <= 225 - 131


def test_a_worldwide_compilation_gets_valid_cells_of_one_size(shared):
    cells = summarize_regions(mass_transfer(read_samples(shared / "data/metabasalts.csv.gz")))
    assert cells.is_valid.all()
    areas = cells.to_crs(6933).area / 1e6
    assert areas.median() == pytest.approx(np.sqrt(3) / 2 * provenance(cells)["regions"]["cell_km"] ** 2, rel=0.03)
    assert (areas / areas.median()).between(0.83, 1.01).all()
