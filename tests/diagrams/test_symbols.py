import numpy as np
import pytest

from geoml_backend.figures.common.symbols import Spread
from geoml_backend.results import AT_LEAST, AT_MOST


@pytest.mark.parametrize(
    ("values", "below", "median", "is_bound"),
    [
        ([1, 2, 4], [0, 0, 0], 2, False),
        ([0.1, 2, 4], [1, 0, 0], 2, False),
        ([0.1, 0.1, 4], [1, 1, 0], 0.1, True),
        ([1, 2, 50], [0, 0, 1], 2, True),
        ([np.nan, np.nan, 4], [1, 1, 0], 4, True),
        ([np.nan, np.nan, 4], [0, 0, 0], 4, False),
        ([np.nan], [1], np.nan, False),
    ],
)
def test_a_median_that_rests_on_detection_limits_is_a_bound(values, below, median, is_bound):
    spread = Spread.of([(np.array(values, float), AT_MOST * np.array(below, bool))])
    assert spread.median[0] == pytest.approx(median, nan_ok=True)
    assert spread.median_side[0] == AT_MOST * is_bound


@pytest.mark.parametrize(("above", "side"), [(1, 0), (2, AT_LEAST), (3, AT_LEAST), (4, AT_LEAST)])
def test_a_median_that_rests_on_upper_limits_is_a_bound(above, side):
    sides = AT_LEAST * (np.arange(4) < above)
    assert Spread.of([(np.where(sides, 100.0, 1.0), sides)]).median_side[0] == side
