import numpy as np
import pandas as pd
import pytest

import geoml_backend as gm
from geoml_backend.chemistry.elements import ANALYTES, MAJOR_OXIDES
from geoml_backend.errors import GeoMLWarning
from geoml_backend.protolith.basis import Basis

DRY = dict(zip(MAJOR_OXIDES, (50.5, 1.5, 15, 10, 0.2, 8, 11.5, 2.8, 0.3, 0.2), strict=True))


def with_loi(rocks, loi):
    analytes = rocks.columns.intersection(ANALYTES)
    scale = (100 - loi) / rocks[list(MAJOR_OXIDES)].sum(axis=1)
    return rocks.assign(**rocks[analytes].mul(scale, axis=0), LOI=float(loi))


@pytest.mark.parametrize(("of_rocks", "of_fresh"), [("SiO2", []), ([], "SiO2"), ("CaO", "SiO2")])
def test_loi_gives_the_basis_where_majors_are_missing(unaltered, of_rocks, of_fresh):
    rocks, fresh = with_loi(unaltered[5:40], 8), with_loi(unaltered[:5], 3)
    complete = gm.mass_transfer(rocks, fresh=fresh)
    with pytest.warns(GeoMLWarning, match="LOI was used"):
        results = gm.mass_transfer(rocks.drop(columns=of_rocks), fresh=fresh.drop(columns=of_fresh))
    for column in ("mass_ratio", "Sr_mobility", "Sr_protolith"):
        np.testing.assert_allclose(results[column], complete[column], rtol=0.02)
    np.testing.assert_allclose(results["Zr_protolith"], rocks["Zr"] * results["mass_ratio"], rtol=1e-5)


@pytest.mark.parametrize(
    ("changes", "scale"),
    [
        ({"SiO2": np.nan, "LOI": 20}, 1.25),
        ({"SiO2": np.nan, "LOI": -0.8}, 1),
        ({"SiO2": np.nan, "LOI": 99.6}, 1),
        ({"SiO2": np.nan, "LOI": np.nan}, 1),
        ({"LOI": 12}, 1),
        ({"MgO": np.nan, "LOI": 12}, 1),
        ({"FeOT": np.nan, "FeOT_upper_limit": 9, "LOI": 4}, 100 / 96),
        ({"MnO": np.nan, "MnO_upper_limit": 1.2, "CaO": 10.5}, 1),
    ],
    ids=["LOI", "negative", "absurd", "none", "renormalised", "no room", "iron above range", "MnO above range"],
)
def test_the_scale_of_awkward_rows(changes, scale):
    assert Basis.of(pd.DataFrame([DRY | changes])).scale[0] == pytest.approx(scale)


def test_mass_change_with_no_basis_is_doubted(unaltered):
    with pytest.warns(GeoMLWarning, match="count as gained mass"):
        gm.mass_transfer(unaltered.drop(columns=["SiO2", "LOI"]), mass_change=True)


def test_real_rocks_without_silica_gain_no_mass(shared):
    fresh = gm.read_samples(shared / "faults/fresh5.csv")
    full, partial = (
        gm.mass_transfer(gm.read_samples(shared / f"faults/loi8_{name}.csv"), fresh=fresh, suite="suite")
        for name in ("full", "no_sio2")
    )
    assert (partial["mass_change"] == "gain").sum() <= 5
    assert partial["mass_ratio"].median() == pytest.approx(full["mass_ratio"].median(), abs=0.01)
