import pandas as pd
import pytest

import geoml_backend as gm


def test_the_mobile_input_is_named_in_its_suite(unaltered):
    rocks = pd.concat([unaltered.assign(unit="a"), unaltered.assign(unit="b", Th=unaltered["Th"] * 3)])
    named = gm.check_immobile(rocks, suite="unit").query("looks_mobile")
    assert named[["suite", "element"]].to_numpy().tolist() == [["b", "Th"]]
    assert named["ratio"].item() == pytest.approx(3, rel=0.35)
    with pytest.warns(gm.GeoMLWarning, match="Th may have moved.*suites b"):
        gm.mass_transfer(rocks, suite="unit")


def test_lost_rare_earths_are_not_blamed_on_the_inputs(unaltered):
    leached = unaltered.assign(**{name: unaltered[name] / 5 for name in ("La", "Ce", "Nd")})
    assert not gm.check_immobile(leached)["looks_mobile"].any()


def test_two_inputs_cannot_check_each_other(unaltered):
    assert gm.check_immobile(unaltered, immobile="Zr,Ti").empty
