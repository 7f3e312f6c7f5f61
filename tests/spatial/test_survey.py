import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoml_backend.errors import GeoMLError
from geoml_backend.spatial.survey import Survey


@given(st.integers(0, 1000))
def test_samples_metres_apart_are_one_site(made_up, seed):
    random = np.random.default_rng(seed)
    outcrop = random.uniform(0, 0.1, (2, 1)) + random.uniform(0, 0.0003, (2, 40))
    site = Survey(made_up(*np.hstack([outcrop, [[-0.1, -0.11], [-0.1, -0.1]]]))).site
    assert len(set(site[:40])) == 1
    assert len(set(site)) == 3


def test_a_quarry_keeps_its_sites_apart(made_up):
    assert len(set(Survey(made_up(np.arange(10) * 0.0002, 0)).site)) == 10


def test_the_default_scale_follows_the_spacing(made_up):
    east, north = np.mgrid[:15, :15].reshape(2, -1) / 111.2
    scales = [Survey(made_up(east * km, north * km)).scale_km(None, "size") for km in (0.01, 2, 20)]
    assert scales == [1, 5, 50]


def test_repeated_samples_and_one_stray_leave_the_default_scale_alone(made_up, planted):
    results = planted()
    east, north = results.geometry.x, results.geometry.y
    crowded = made_up(np.r_[east, [119] * 1000, -119], np.r_[north, [-21] * 1000, -21])
    assert Survey(crowded).scale_km(None, "size") == Survey(results).scale_km(None, "size")


def test_the_default_scale_is_no_finer_than_the_positions(planted):
    assert Survey(planted().assign(position_uncertainty_km=11.1)).scale_km(None, "size") == 15


@pytest.mark.parametrize("km", [0, -5, np.nan, np.inf, 1e5, "five"])
def test_an_impossible_scale_is_refused(planted, km):
    with pytest.raises(GeoMLError, match="size must be a number"):
        Survey(planted()).scale_km(km, "size")
