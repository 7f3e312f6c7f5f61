"""The vocabulary of result tables, shared by all that writes or reads one: here, their calls and bounds."""

from collections.abc import Container, Mapping

import numpy as np
import pandas as pd

from geoml_backend.results import columns as col

CHANGES = GAIN, LOSS, UNCHANGED, ASSUMED = "gain", "loss", "none", "assumed"

# Half-width of a 90% interval, in standard deviations.
Z_90 = 1.6448536269514722
# Fresh and altered rocks may come from two laboratories, whose trace elements differ by a few percent (log10 units).
LABORATORY_SIGMA = 0.012

# The side of a bound on which the true value lies: below detection, or above range. A measured value has side 0.
SIDES = AT_MOST, AT_LEAST = -1, 1
CONTENT_LIMIT = {AT_MOST: col.DETECTION_LIMIT, AT_LEAST: col.UPPER_LIMIT}
MOBILITY_BOUND = {AT_MOST: col.MOBILITY_AT_MOST, AT_LEAST: col.MOBILITY_AT_LEAST}
BEYOND_LIMIT = {AT_MOST: "below detection", AT_LEAST: "above range"}

PROTOLITH_COLUMNS = frozenset(col.made_by("protolith", "hot_spots"))


def is_spots(columns: Container[str]) -> bool:
    return col.CLASS in columns or col.LABEL in columns


def is_regions(columns: Container[str]) -> bool:
    return col.N_SAMPLES in columns and col.PROTOLITH_STATUS not in columns and not is_spots(columns)


def mobility_elements(results: pd.DataFrame) -> list[str]:
    """The analytes that have a mobility column, in the order of those columns."""
    return col.MOBILITY.subjects(results.columns)


def judged_rows(results: pd.DataFrame) -> np.ndarray:
    """The samples that have a protolith. In a table without statuses, such as one of regions, every row."""
    return results.get(col.PROTOLITH_STATUS, pd.Series(col.OK, results.index)).isin([col.OK]).to_numpy()


def column_numbers(results: pd.DataFrame, column: str) -> np.ndarray:
    """A column as floats; all NaN if the table lacks it."""
    if column not in results:
        return np.full(len(results), np.nan)
    return pd.to_numeric(results[column], errors="coerce").to_numpy(float, na_value=np.nan)


def with_bounds(
    values: np.ndarray, results: pd.DataFrame, element: str, suffixes: Mapping[int, col.Suffix]
) -> tuple[np.ndarray, np.ndarray]:
    """An element's contents or mobilities with their gaps filled by the stated bounds, and the side of each."""
    sides = np.zeros(len(values), np.int8)
    for side, suffix in suffixes.items():
        if suffix.of(element) in results:
            bounds = column_numbers(results, suffix.of(element))
            bounded = np.isnan(values) & (bounds > 0)
            values, sides[bounded] = np.where(bounded, bounds, values), side
    return values, sides


def mobility_or_bound(results: pd.DataFrame, element: str) -> tuple[np.ndarray, np.ndarray]:
    return with_bounds(column_numbers(results, col.MOBILITY.of(element)), results, element, MOBILITY_BOUND)
