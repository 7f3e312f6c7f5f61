"""Numbers that stand in for a content: codes for a gap, negative detection limits, and a repeated floor."""

import re

import numpy as np

_CODE = re.compile(r"9|(\d)\1+(?:\.\d+)?")  # −9, −99, −5555, −999.25
_ROUND_LIMITS = (1, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)
_ROUND_FLOORS = (1, 2.5, 5)  # halves of the usual detection limits
_HIGHEST_PERCENT_LIMIT = 0.5  # so that −1 under an oxide is a code
# A column with nothing above its floor shows no heap, so its floor must be four times lower still.
_HIGHEST_FLOOR = {"wt%": 0.005, "ppm": 10, "ppb": 10}
_LEAST_REPEATS = 5
_ROWS_FOR_EVIDENCE = 4000


def is_code(value: np.ndarray) -> np.ndarray:
    """Negative numbers by which databases mark a gap."""
    negative = np.unique(value[value <= -9])
    return np.isin(value, [number for number in negative if number <= -900 or _CODE.fullmatch(f"{-number:g}")])


def negative_limits(value: np.ndarray, unit: str) -> np.ndarray:
    """The detection limits of the cells at or under zero: 0 if unstated, and NaN for a code.

    Assay laboratories write <0.01 as −0.01. An instrument's noise is negative too, but is not always round.
    """
    size = np.where(value <= 0, np.abs(value), np.nan)
    if not _is_round(np.unique(size[size > 0]), _ROUND_LIMITS).all():
        return size * 0
    return np.where((size >= _HIGHEST_PERCENT_LIMIT) & (unit == "wt%"), np.nan, size)


def repeated_floors(value: np.ndarray, unit: str) -> list[float]:
    """The low, round numbers that recur far more often than their neighbours.

    Compilers replace what is below detection by half the limit. Such a heap is the foot of its column, unless better
    methods measured other rows.
    """
    value = value[:: len(value) // _ROWS_FOR_EVIDENCE + 1]
    levels, counts = np.unique(value[value > 0], return_counts=True)
    is_round = _is_round(levels, _ROUND_FLOORS)
    is_low = levels <= _HIGHEST_FLOOR.get(unit, 0) / (4 if len(levels) == 1 and unit != "wt%" else 1)
    floors = []
    for place in np.flatnonzero(is_round & is_low & (counts >= max(_LEAST_REPEATS, counts.sum() / 20))):
        steps = levels / levels[place]
        others = (steps > 1 / 4) & (steps < 4) & (steps != 1)
        is_step = np.allclose(steps, np.round(steps)) and (steps.max() < 3 or (np.round(steps[1:]) % 2).any())
        if is_step and others.any():  # the step of rounding is common for that reason alone
            is_heap = counts[place] >= 10 * counts[others].max()
        elif place == 0 and not (others & (steps < 2)).any():  # nothing lies between half the limit and the limit
            is_heap = len(levels) > 1 or counts[place] >= 2 * _LEAST_REPEATS
        else:  # the commonest value of a uniform suite is no heap, so the column must be finely divided
            least = max(2 * _LEAST_REPEATS, 4 * counts[others & ~is_round].max(initial=0))
            is_heap = len(levels) > 10 and counts[place] >= least
        floors += [levels[place]] * bool(is_heap)
    return floors


def _is_round(numbers: np.ndarray, leading_digits: tuple[float, ...]) -> np.ndarray:
    return np.isin(np.round(numbers / 10 ** np.floor(np.log10(numbers) + 1e-9), 5), leading_digits)
