"""Checks on published analyses."""

import numpy as np
import pandas as pd
import pytest

import geoml_backend as gm
from geoml_backend.chemistry.elements import DEFAULT_INPUTS
from geoml_backend.protolith.evaluation.scores import headline, score_table
from geoml_backend.protolith.inputs import PAPER_OUTPUTS
from geoml_backend.protolith.reference.screening import YOUNG_BASALTS, screen_fresh

pytestmark = pytest.mark.filterwarnings("ignore::geoml_backend.errors.GeoMLWarning")


def turned_away(rocks, **options):
    return gm.mass_transfer(rocks, **options)["protolith_status"] == "outside_reference"


def test_the_papers_own_check_at_site_801(shared):
    results = gm.mass_transfer(gm.read_samples(shared / "data/site801_altered.csv")).set_index("sample")
    assert results.filter(like="801-MORB", axis=0)["protolith_status"].tolist() == ["ok"] * 5
    row = results.loc["801-MORB-220-420-SUPER"]
    for element, papers in {"Rb": 11, "U": 4.6, "K2O": 3.9}.items():
        assert (row[f"{element}_change"], row[f"{element}_mobility"]) == ("gain", pytest.approx(papers, rel=0.3))
    glass = gm.read_samples(shared / "data/site801_glass.csv")
    for element in ("La", "Ce", "Nd", "Y", "Yb", "Lu"):
        assert row[f"{element}_change"] == "none"
        assert glass[element].min() < row[f"{element}_protolith"] < glass[element].max()


def test_wrong_units_and_felsic_rocks_are_turned_away_but_few_metabasalts(shared):
    assert turned_away(gm.read_samples(shared / "data/flin_flon.csv").query("publication == 'GEOROC15589'")).sum() == 61
    metabasalts = gm.read_samples(shared / "data/metabasalts.csv.gz").dropna(subset=list(DEFAULT_INPUTS))
    assert turned_away(metabasalts).mean() <= 0.10
    felsic = gm.read_samples(shared / "files/usgs_table.xls").query("SiO2 > 63").dropna(subset=["Nb", "Zr"])
    assert turned_away(felsic).mean() > 0.95


def test_the_screen_keeps_basalts_that_were_screened_by_the_same_rules(basalts):
    assert len(screen_fresh(basalts, YOUNG_BASALTS)[0]) > 0.99 * len(basalts)


def test_accuracy_on_unseen_publications(basalts):
    """One test, as training takes minutes. The paper's recipe scores 0.100 on these rows."""
    model = gm.train_protolith(basalts[basalts["split"] == "train"])
    rocks = basalts[basalts["split"] == "validation"].dropna(subset=list(DEFAULT_INPUTS))
    untold, told = (score_table(gm.held_out_predictions(rocks, model=model, setting=s)) for s in (None, "setting"))
    assert headline(untold).loc["MORB+OIB+ARC", "mae"] <= 0.094
    assert headline(told).loc["MORB+OIB+ARC", "mae"] <= 0.090
    assert 0.88 <= headline(untold).loc["all", "coverage"] <= 0.92
    assert untold.query("setting == 'all' and element in @PAPER_OUTPUTS")["coverage"].min() >= 0.86
    assert turned_away(rocks, model=model).mean() <= 0.02

    mass_free = gm.mass_transfer(rocks, model=model, mass_change=True).dropna(subset="mass_ratio")
    by_magnesium = pd.cut(mass_free["MgO"], [0, 6, 9, 12, 99])
    assert (mass_free["mass_change"] != "none").groupby(by_magnesium, observed=True).mean().max() <= 0.15

    suites = rocks[rocks.groupby("suite")["suite"].transform("size") >= 16].sample(frac=1, random_state=0)
    is_fresh = suites.groupby("suite").cumcount() < 5
    errors = [
        np.mean([np.log10(results[f"{name}_protolith"] / results[name]).abs().mean() for name in PAPER_OUTPUTS])
        for fresh in (None, suites[is_fresh])
        for results in [gm.mass_transfer(suites[~is_fresh], model=model, fresh=fresh, suite="suite")]
    ]
    assert errors[1] < 0.7 * errors[0]
