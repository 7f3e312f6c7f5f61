import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.results import Z_90
from geoml_backend.results.record import provenance
from geoml_backend.spatial.regions import summarize_regions


def test_hexagons_find_a_planted_zone_anywhere(anywhere):
    cells = summarize_regions(anywhere)
    assert cells.crs == anywhere.crs
    assert cells["n_samples"].sum() == cells["Rb_n"].sum() == len(anywhere)
    called = gpd.sjoin(anywhere[["km", "geometry"]], cells)
    assert (called["Rb_change"][called["km"] < 4] == "gain").mean() > 0.9
    assert (called["Rb_change"][called["km"] > 11] == "none").mean() > 0.95


def test_order_index_and_crs_do_not_matter_and_the_input_is_left_alone(planted):
    results = planted()
    shuffled = results.sample(frac=1, random_state=0).set_axis(["a"] * len(results)).to_crs(32750)
    before = shuffled.copy()
    cells = [summarize_regions(frame).drop(columns="geometry") for frame in (results, shuffled)]
    pd.testing.assert_frame_equal(*cells)
    pd.testing.assert_frame_equal(shuffled, before)
    assert not shuffled.attrs


def test_a_plain_table_is_placed_by_its_coordinate_columns(planted):
    results = planted()
    plain = pd.DataFrame(results.drop(columns="geometry"))
    plain = plain.assign(latitude=results.geometry.y, longitude=results.geometry.x)
    assert summarize_regions(plain)["n_samples"].equals(summarize_regions(results)["n_samples"])


def test_coarse_and_missing_positions_are_left_out_and_counted(made_up):
    results = made_up([119, 119, 119, np.nan], [-21, -21, -21, np.nan], position_uncertainty_km=[0.1, np.nan, 11, 0])
    with pytest.warns(GeoMLWarning, match="1 without a position; 1 located more coarsely than 5 km"):
        cells = summarize_regions(results, cell_km=5)
    assert list(cells["n_samples"]) == [2]
    assert sum(provenance(cells)["regions"]["left_out"].values()) == 2
    with pytest.raises(GeoMLError, match="at least 11 km"):
        summarize_regions(results.iloc[[2]], cell_km=5)


def test_groups_get_a_point_at_their_centre(made_up):
    results = made_up([179.9, -179.7, np.nan, 0], [60, 60, np.nan, 0], Zone=["east", "east ", "lost", " "])
    with pytest.warns(GeoMLWarning, match="1 with nothing in 'Zone'"):
        groups = summarize_regions(results, by="zone")
    assert groups[["Zone", "n_samples"]].to_numpy().tolist() == [["east", 2], ["lost", 1]]
    assert groups.geometry[0].coords[0] == pytest.approx((-179.9, 60), abs=0.001)
    assert groups.geometry[1].is_empty


def test_grouping_needs_no_positions_and_takes_mixed_labels(made_up):
    results = pd.DataFrame(made_up(0, 0, [0.5, 0.5, 0], hole=[801, 801, "1149B"]).drop(columns="geometry"))
    groups = summarize_regions(results, by="hole")
    assert dict(zip(groups["hole"], groups["Rb_change"], strict=True)) == {801: "gain", "1149B": "none"}
    with pytest.raises(GeoMLError, match="No sample has a position"):
        summarize_regions(results)


def test_naming_the_suites_narrows_the_interval(made_up):
    results = made_up(np.arange(12) / 100, 0, 0.15, unit="all", study=np.arange(12) % 4)
    calls = [summarize_regions(results, by="unit", suite=suite)["Rb_change"][0] for suite in (None, "study")]
    assert calls == ["none", "gain"]


def test_inputs_stay_assumed_and_what_no_sample_could_call_gets_no_call(made_up):
    results = made_up(0, 0, [0, 0, 0.5, 0.5, 0, 0.5, np.nan], unit=list("aabbccd"))
    results["Rb_change"] = ["assumed", "assumed", None, None, "assumed", "gain", None]
    groups = summarize_regions(results, by="unit")
    assert list(groups["Rb_change"].astype(object).fillna("")) == ["assumed", "", "gain", ""]
    np.testing.assert_allclose(groups["Rb_mobility"], 10 ** np.array([0, 0.5, 0.5, np.nan]))
    assert list(groups["Rb_n"]) == [2, 2, 1, 0]


def test_a_region_below_detection_has_a_bound(made_up, below_detection):
    results = below_detection(made_up(0, 0, [-1, -1, -1, -0.5], unit=list("aabb")), np.arange(4) < 3)
    groups = summarize_regions(results, by="unit")
    assert list(groups["Rb_change"]) == ["loss", "loss"]
    assert groups["Rb_mobility_bound"][0] == pytest.approx(0.1)
    assert np.isnan(groups["Rb_mobility"][0])
    assert groups["Rb_mobility"][1] < 10**-0.75


def test_the_mass_ratio_is_summarised(made_up):
    results = made_up([0, 0.1], 0, unit="a", mass_ratio=1.5, mass_ratio_lo=1.25, mass_ratio_hi=1.8, mass_change="gain")
    region = summarize_regions(results, by="unit").iloc[0]
    assert (region["mass_ratio"], region["mass_change"]) == (pytest.approx(1.5), "gain")
    assert 1.25 < region["mass_ratio_lo"] < 1.5


@pytest.mark.parametrize("options", [{"by": "locality"}, {"cell_km": 10}])
def test_serpentine_shares(options):
    spots = pd.DataFrame(
        {
            "locality": list("aaaaab"),
            "longitude": [7.1234] * 5 + [8.1234],
            "latitude": 46.1234,
            "serpentine_class": ["L_Srp", "L_Srp", "L_Srp", "H_Srp", None, "H_Srp"],
            "serpentine_cluster": ["L_1", "L_1", "L_2", "H_1", None, "H_1"],
        }
    )
    regions = summarize_regions(spots, **options).sort_values("n_samples")
    shown = regions[["n_samples", "L_Srp_share", "L_1_share", "H_1_share", "dominant_cluster"]]
    assert shown.to_numpy().tolist() == [[1, 0, 0, 1, "H_1"], [4, 0.75, 0.5, 0.25, "L_1"]]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda results: results, {"cell_km": 5, "by": "km"}, "one kind of region"),
        (lambda results: results, {"by": "unit"}, "no column 'unit'"),
        (lambda results: results, {"suite": "study"}, "no column 'study'"),
        (lambda results: results, {"by": "Rb_change"}, "summary's own columns"),
        (lambda results: results.assign(unit=None), {"by": "unit"}, "is empty"),
        (lambda results: results[["km", "geometry"]], {}, "holds no results"),
        (lambda results: results.iloc[:0], {}, "No sample"),
        (summarize_regions, {}, "already holds regions"),
    ],
)
def test_bad_requests_name_their_cause(planted, change, options, cause):
    with pytest.raises(GeoMLError, match=cause):
        summarize_regions(change(planted()), **options)


def test_stray_spaces_and_capitals_split_no_region_and_no_suite(made_up):
    results = made_up([1, 2, 3, 4], 0, 0.1).assign(unit=["North pit", "north  pit ", "NORTH PIT", "North pit"])
    regions = summarize_regions(results, by="unit", suite="unit")
    assert (list(regions["unit"]), list(regions["n_samples"])) == (["North pit"], [4])
    assert regions["Rb_mobility_lo"][0] == summarize_regions(results, by="unit")["Rb_mobility_lo"][0]


def test_fresh_samples_let_more_of_the_error_average_out(made_up):
    results = made_up(np.linspace(0, 50, 2000), 0, 0.0).assign(unit=["anchored", "at large"] * 1000)
    regions = summarize_regions(results.assign(fresh_used=[5, 0] * 1000), by="unit")
    # Of each error of 0.15, a part is shared and the rest averages over 1,000 sites. With fresh samples the shared
    # part is the bias between laboratories, 0.012, and a quarter of the remaining variance; without them it is half.
    bias = (0.012 / 0.15) ** 2
    shared = np.array([bias + 0.25 * (1 - bias), 0.5])
    expected = Z_90 * 0.15 * np.sqrt(shared + (1 - shared) / 1000)
    assert np.log10(regions["Rb_mobility_hi"]).tolist() == pytest.approx(expected.tolist(), rel=1e-9)


def test_a_laboratorys_bias_against_the_fresh_samples_is_no_gain(made_up):
    results = made_up(np.linspace(0, 50, 200), 0, np.log10(1.05), sigma=0.018, unit="all", fresh_used=5)
    assert list(summarize_regions(results, by="unit")["Rb_change"]) == ["none"]


def test_a_region_above_range_has_a_bound(made_up, above_range):
    results = above_range(made_up(0, 0, [1, 1, 1, 0.8], unit=list("aabb")), np.arange(4) < 3)
    bound, mixed = (region for _, region in summarize_regions(results, by="unit").iterrows())
    assert bound["Rb_mobility_at_least"] == pytest.approx(10)
    assert 1 < bound["Rb_mobility_lo"] < 10
    assert bound[["Rb_mobility", "Rb_mobility_hi"]].isna().all()
    assert mixed["Rb_mobility"] > 10**0.9
    assert (bound["Rb_change"], mixed["Rb_change"], mixed["Rb_n"]) == ("gain", "gain", 2)
