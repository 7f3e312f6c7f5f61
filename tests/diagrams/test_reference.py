import numpy as np
import pandas as pd
import pytest

from geoml_backend.chemistry.elements import ANALYTES
from geoml_backend.chemistry.reference import PRIMITIVE_MANTLE, SPIDER_ORDER


def test_oxides_are_in_weight_percent_and_traces_in_ppm():
    assert set(SPIDER_ORDER) <= set(ANALYTES)
    expected = {"TiO2": 0.2169, "K2O": 0.03011, "P2O5": 0.02177, "Rb": 0.635, "Yb": 0.493}
    assert {name: PRIMITIVE_MANTLE[name] for name in expected} == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("setting", ["MORB", "OIB"])
def test_fresh_oceanic_basalts_plot_smoothly(shared, setting):
    basalts = pd.read_csv(shared / "data/basalts.csv.gz", usecols=["setting", *SPIDER_ORDER])
    normalised = basalts.loc[basalts["setting"] == setting, list(SPIDER_ORDER)] / pd.Series(PRIMITIVE_MANTLE)
    # Olivine holds on to Li, so basalts really have a trough there.
    steps = np.log10(normalised.drop(columns="Li")).diff(axis=1).median().dropna()
    assert steps.abs().max() < np.log10(1.7)
