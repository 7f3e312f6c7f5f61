"""The typical mobility of groups of samples, with an uncertainty that allows for the error that they share."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from geoml_backend.chemistry.elements import TRACE_ELEMENTS, analyte_named
from geoml_backend.chemistry.name_lists import listed_names
from geoml_backend.errors import GeoMLError, name_some
from geoml_backend.results import (
    ASSUMED,
    AT_LEAST,
    AT_MOST,
    CHANGES,
    GAIN,
    LABORATORY_SIGMA,
    LOSS,
    UNCHANGED,
    Z_90,
    column_numbers,
    log_mobility,
    mobility_elements,
)
from geoml_backend.serpentine.labels import groups_of
from geoml_backend.tables.columns import find_column

# The parts of a sample's error variance that it shares with its suite, and with its site besides; the rest is its own.
# Set on cross-validated errors of the training publications, so that one fresh region in ten is called.
SHARED_VARIANCE, SITE_VARIANCE = 0.5, 0.1
# Fresh samples remove much of a suite's error. This still holds for a single one, and for an element that they lack.
SHARED_WHEN_ANCHORED = 0.25
# A value is pulled in to this many standard deviations from its group, so that one slip cannot move a region.
_CLIP = 2.0
_MAX_ROUNDS, _SETTLED = 40, 2e-4

# What a sample can tell. A group listens only to its best kind of sample.
NOTHING, INPUT, UNCALLED, JUDGED = range(4)
# Below a limit that is not stated: counts beside judged samples, but is too vague to stand alone.
UNSTATED_LIMIT = -1


@dataclass(frozen=True)
class Evidence:
    """One element in log10 units, a value for each sample."""

    value: np.ndarray
    sigma: np.ndarray
    lean: np.ndarray  # an interval need not be even: the error is sigma + lean upward, and sigma − lean downward
    side: np.ndarray
    kind: np.ndarray
    shared_part: np.ndarray  # of the error's variance, with the sample's suite


def evidence_of(results: pd.DataFrame, element: str) -> Evidence:
    numbers = partial(column_numbers, results)
    logs = log_mobility(results, element)
    value, sigma, side = logs.value, logs.sigma, logs.side
    lean = np.where(side, 0, (np.log10(numbers(f"{element}_mobility_hi")) - value) / Z_90 - sigma)
    kind = np.where(np.isfinite(sigma), JUDGED, UNCALLED)
    if f"{element}_change" in results:
        call, names = pd.factorize(results[f"{element}_change"])
        # A bound often has no call and still counts, unless calls are withheld on this element altogether.
        withheld = (call < 0) & np.isfinite(value) & (side == 0)
        kind[call < 0 if withheld.any() and not len(names) else withheld] = UNCALLED
        kind[np.append(names == ASSUMED, False)[call]] = INPUT
    kind[~np.isfinite(value)] = NOTHING

    if f"{element}_detection_limit" in results and (measured := numbers(element) > 0).any():
        # A limit that is not stated is no higher than the lowest value that the table reports.
        protolith = numbers(f"{element}_protolith")
        rows = (numbers(f"{element}_detection_limit") == 0) & (kind == NOTHING) & (protolith > 0)
        bound = numbers(element)[measured].min() * np.nan_to_num(numbers("mass_ratio")[rows], nan=1) / protolith[rows]
        value[rows], lean[rows], side[rows], kind[rows] = np.log10(bound), 0, AT_MOST, UNSTATED_LIMIT
        sigma[rows] = np.log10(protolith[rows] / numbers(f"{element}_protolith_lo")[rows]) / Z_90
    shared_part, anchored = np.full(len(results), SHARED_VARIANCE), numbers("fresh_used") > 0
    # No averaging removes the bias of the fresh samples' laboratory.
    bias = (LABORATORY_SIGMA * (element in TRACE_ELEMENTS) / np.fmax(sigma[anchored], LABORATORY_SIGMA)) ** 2
    shared_part[anchored] = np.minimum(bias + SHARED_WHEN_ANCHORED * (1 - bias), 1 - SITE_VARIANCE)
    return Evidence(value, sigma, lean, side, kind, shared_part)


def chosen_elements(results: pd.DataFrame, names: list[str] | str | None) -> list[str]:
    """The analytes that a user names, or else all that have a mobility."""
    available = mobility_elements(results)
    if not available:
        raise GeoMLError("The table holds no mobilities; run `geoml protolith` (mass_transfer) on it first.")
    chosen = list(dict.fromkeys(map(analyte_named, listed_names(names) or available)))
    if absent := [element for element in chosen if element not in available]:
        raise GeoMLError(f"The results have no mobility for {name_some(absent)}, only for {name_some(available, 60)}.")
    return chosen


def suite_numbers(results: pd.DataFrame, suite: str | None) -> np.ndarray:
    """A number for each row's suite. Rows that name none form one suite, as all do when there is no column."""
    return np.zeros(len(results), int) if suite is None else groups_of(results[find_column(results, suite)])[0] + 1


@dataclass(frozen=True)
class Pooled:
    """One element in log10 units, a value for each group; NaN where it is unknown."""

    value: np.ndarray
    low: np.ndarray  # to `high`: the 90% interval
    high: np.ndarray
    own_variance: np.ndarray  # falls with more samples
    shared_variance: np.ndarray  # does not
    side: np.ndarray  # where it is not 0, every sample is a bound, and so is `value`
    kind: np.ndarray
    count: np.ndarray

    @property
    def change(self) -> pd.Categorical:
        judged = self.kind == JUDGED
        calls = {
            ASSUMED: self.kind == INPUT,
            LOSS: judged & (self.high < 0),
            GAIN: judged & (self.low > 0),
            UNCHANGED: judged & (self.side == 0),
        }
        codes = np.select(list(calls.values()), [CHANGES.index(call) for call in calls], -1)
        return pd.Categorical.from_codes(codes, CHANGES)


class Groups:
    """Which rows belong to which of `count` groups, as pairs: a row may be in several groups, or in none."""

    def __init__(self, rows: np.ndarray, group: np.ndarray, count: int, site: np.ndarray, suite: np.ndarray) -> None:
        self.rows, self.group, self.count = rows, group, count
        self._site, self._group_of_site = self._within_groups(site[rows])
        self._suite, self._group_of_suite = self._within_groups(suite[rows])

    def _within_groups(self, label: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        span = label.max(initial=0) + 1
        number, keys = pd.factorize(self.group.astype(np.int64) * span + label)
        return number, keys // span

    def pool(self, evidence: Evidence) -> Pooled:
        """A robust mean in which every site has the same weight."""
        kinds = evidence.kind[self.rows]
        kind = np.zeros(self.count, kinds.dtype)
        np.maximum.at(kind, self.group, kinds)
        used = np.flatnonzero(
            (np.where(kinds == UNSTATED_LIMIT, JUDGED, kinds) == kind[self.group]) & (kinds != NOTHING)
        )
        rows, group, site = self.rows[used], self.group[used], self._site[used]
        value, side = evidence.value[rows], evidence.side[rows]
        sigma, lean, shared_part = evidence.sigma[rows], evidence.lean[rows], evidence.shared_part[rows]

        def total(values: np.ndarray | None, of: np.ndarray = group) -> np.ndarray:
            return np.bincount(of, values, self.count)

        at_site = np.bincount(site, minlength=len(self._group_of_site))
        count, sites = total(None), total(at_site > 0, self._group_of_site)
        weight = 1 / (at_site[site] * sites[group])
        # Bounds alone fix no mean. Those of the prevailing side then count at their limit, and give a bound.
        all_bounds = total(side == 0) == 0
        group_side = (np.sign(total(weight * side).round(9)) * all_bounds).astype(np.int8)
        censored = np.where(all_bounds[group] & (side * group_side[group] >= 0), 0, side)
        least_spread = total((1 - shared_part) * weight * np.nan_to_num(sigma) ** 2)
        mean, pull = _robust_mean(value, censored, weight, group, least_spread)

        # The mean is never surer than the model allows, nor than the scatter between samples or between sites.
        site_pull = np.bincount(site, pull, len(at_site))
        scatter = np.maximum(
            total(pull**2) * count / np.maximum(count - 1, 1),
            total(site_pull**2, self._group_of_site) * sites / np.maximum(sites - 1, 1),
        )
        site_error = np.bincount(site, weight * sigma, len(at_site))
        own = total((1 - SITE_VARIANCE - shared_part) * (weight * sigma) ** 2)
        own = own + SITE_VARIANCE * total(site_error**2, self._group_of_site)
        suite_error = np.bincount(self._suite[used], np.sqrt(shared_part) * weight * sigma, len(self._group_of_suite))
        shared = total(suite_error**2, self._group_of_suite)
        tilt = total(weight * lean) / np.maximum(total(weight * sigma), 1e-12)
        down, up = (Z_90 * np.sqrt(np.maximum(own * k**2, scatter) + shared * k**2) for k in (1 - tilt, 1 + tilt))

        # However much they scatter, the typical sample is not beyond the intervals of them all: ×2 and ×50 is a gain.
        lowest, highest = np.full((2, self.count), np.nan)
        np.fmin.at(lowest, group, np.where(side == AT_MOST, -np.inf, value - Z_90 * (sigma - lean)))
        np.fmax.at(highest, group, np.where(side == AT_LEAST, np.inf, value + Z_90 * (sigma + lean)))
        mean[count == 0] = np.nan
        low = np.where(group_side == AT_MOST, np.nan, np.maximum(mean - down, lowest))
        high = np.where(group_side == AT_LEAST, np.nan, np.minimum(mean + up, highest))
        return Pooled(mean, low, high, np.maximum(own, scatter), shared, group_side, kind, count)


def expected_beyond(
    bound: np.ndarray, side: np.ndarray, mean: np.ndarray, spread: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of a normal value that is known to lie on one side of a bound."""
    z = side * (mean - bound) / spread
    hazard = np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
    return mean + side * spread * hazard, spread**2 * np.clip(1 - hazard * (z + hazard), 0, 1)


def _robust_mean(
    value: np.ndarray, side: np.ndarray, weight: np.ndarray, group: np.ndarray, least_variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's Huber mean, with bounds fitted by expectation-maximisation, and each value's pull on that mean."""
    count = len(least_variance)
    freedom = np.maximum(1 - np.bincount(group, weight**2, count), 1e-9)
    least_variance = np.maximum(least_variance, 1e-12)
    mean = np.bincount(group, weight * value, count).astype(float)
    residual = value - mean[group]
    spread = np.sqrt(np.maximum(np.bincount(group, weight * residual**2, count) / freedom, least_variance))
    moving = np.bincount(group, (side != 0) | (np.abs(residual) > _CLIP * spread[group]), count) > 0
    rows = np.flatnonzero(moving[group])
    for _ in range(_MAX_ROUNDS):
        if not len(rows):
            break
        of, weights, bounds = group[rows], weight[rows], np.flatnonzero(side[rows])
        offset, width = value[rows] - mean[of], spread[of]
        offset[bounds], hidden = expected_beyond(offset[bounds], side[rows[bounds]], np.zeros(1), width[bounds])
        residual[rows] = offset = np.clip(offset, -_CLIP * width, _CLIP * width)
        shift = np.bincount(of, weights * offset, count)
        variance = np.bincount(of, weights * offset**2, count) + np.bincount(
            of[bounds], weights[bounds] * hidden, count
        )
        revised = np.where(moving, np.sqrt(np.maximum(variance / freedom, least_variance)), spread)
        moving = np.abs(shift) + np.abs(revised - spread) > _SETTLED
        mean, spread, rows = mean + shift, revised, rows[moving[of]]
    return mean, weight * residual
