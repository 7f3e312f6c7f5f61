import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoml_backend.results import AT_LEAST, AT_MOST, Z_90
from geoml_backend.spatial.statistics.evidence import JUDGED, SHARED_VARIANCE, Evidence
from geoml_backend.spatial.statistics.pooling import Groups


def pool(value, sigma=0.1, *, side=0, group=0, site=None, suite=0):
    value, sigma, side, group, suite = np.broadcast_arrays(np.asarray(value, float), sigma, side, group, suite)
    rows = np.arange(len(value))
    groups = Groups(rows, group, group.max() + 1, rows if site is None else np.asarray(site), suite)
    return groups.pool(
        Evidence(value, sigma, 0 * sigma, side, np.full(len(value), JUDGED), np.full(len(value), SHARED_VARIANCE))
    )


def test_averaging_leaves_the_shared_error():
    assert pool(np.zeros(10_000)).high == pytest.approx(Z_90 * 0.1 * np.sqrt(SHARED_VARIANCE), rel=0.001)


def test_separate_suites_average_their_errors():
    one, four = (pool(np.zeros(400), suite=np.arange(400) % count).shared_variance for count in (1, 4))
    assert four == pytest.approx(one / 4)


def test_one_in_ten_unaltered_suites_is_called():
    random, group = np.random.default_rng(0), np.repeat(np.arange(4000), 12)
    shared, own = random.normal(size=4000)[group], random.normal(size=len(group))
    errors = 0.1 * (np.sqrt(SHARED_VARIANCE) * shared + np.sqrt(1 - SHARED_VARIANCE) * own)
    assert 0.08 < np.mean(pool(errors, group=group).change != "none") < 0.11


def test_a_drill_hole_counts_as_one_site():
    single, hole = pool([0.6, 0, 0.1]), pool([0.6] * 64 + [0, 0.1], site=[0] * 64 + [1, 2])
    assert hole.value == pytest.approx(single.value)
    assert hole.high == pytest.approx(single.high)


def test_scatter_widens_the_interval():
    assert list(pool([0.3, 0.3, 0.3, -0.5, 0.3, 1.1], group=[0, 0, 0, 1, 1, 1]).change) == ["gain", "none"]


def test_a_group_of_gains_is_a_gain_however_they_scatter():
    assert list(pool([0.3, 1.7, -0.3, -1.7], group=[0, 0, 1, 1]).change) == ["gain", "loss"]


def test_one_unit_slip_neither_makes_nor_hides_a_change():
    assert pool([0] * 9 + [3]).value == pytest.approx(0, abs=0.03)
    assert list(pool([0.5] * 9 + [-3]).change) == ["gain"]


def test_bounds_recover_a_loss_that_dropping_them_would_hide():
    true = np.random.default_rng(0).normal(-0.3, 0.3, 3000)
    assert pool(true[true > -0.25], 0.15).change[0] == "none"
    censored = pool(np.maximum(true, -0.25), 0.15, side=AT_MOST * (true <= -0.25))
    assert censored.change[0] == "loss"
    assert censored.value == pytest.approx(-0.3, abs=0.03)


def test_a_high_detection_limit_is_no_gain():
    pooled = pool([0, 0.02, -0.02, 2, 2, 2], side=[0] * 3 + [AT_MOST] * 3)
    assert pooled.value == pytest.approx(0, abs=0.01)
    assert pooled.change[0] == "none"


def test_bounds_alone_show_a_loss_or_nothing():
    pooled = pool([-1, -1, 1, 1], side=AT_MOST, group=[0, 0, 1, 1])
    assert (pooled.side == AT_MOST).all()
    assert pooled.change[0] == "loss"
    assert pooled.change.isna()[1]


@given(st.lists(st.tuples(st.floats(-3, 3), st.sampled_from([0, AT_MOST])), min_size=1, max_size=20), st.floats(-2, 2))
def test_scaling_every_sample_scales_the_group_and_other_groups_do_not_matter(samples, shift):
    value, side = map(np.array, zip(*samples, strict=True))
    alone = pool(value, side=side)
    both = pool(np.r_[value, value[::-1] + shift], side=np.r_[side, side[::-1]], group=np.repeat([0, 1], len(value)))
    np.testing.assert_allclose(both.value - [0, shift], alone.value[0], atol=1e-3)
    np.testing.assert_allclose(both.high - [0, shift], alone.high[0], atol=1e-3)
    assert alone.value <= value.max() + 1e-9


@given(st.lists(st.tuples(st.floats(-3, 3), st.sampled_from([AT_MOST, 0, AT_LEAST])), min_size=1, max_size=20))
def test_values_above_range_mirror_those_below_detection(samples):
    value, side = map(np.array, zip(*samples, strict=True))
    pooled, mirrored = pool(value, side=side), pool(-value, side=-side)
    assert np.isfinite(pooled.value).all()
    np.testing.assert_allclose(
        [pooled.value, pooled.low, pooled.side], np.negative([mirrored.value, mirrored.high, mirrored.side]), atol=1e-9
    )


def test_bounds_on_both_sides_follow_the_prevailing_one():
    pooled = pool([2] * 9 + [-2, 2, -2], side=[AT_LEAST] * 9 + [AT_MOST, AT_LEAST, AT_MOST], group=[0] * 10 + [1, 1])
    assert list(pooled.side) == [AT_LEAST, 0]
    assert list(pooled.change) == ["gain", "none"]
