"""The vocabulary of result tables, shared by all that writes or reads one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import ANALYTES
from geoml_backend.version import __version__

GAIN, LOSS, UNCHANGED, ASSUMED = "gain", "loss", "none", "assumed"
CHANGES = (GAIN, LOSS, UNCHANGED, ASSUMED)

# Half-width of a 90% interval, in standard deviations.
Z_90 = 1.6448536269514722
# Fresh and altered rocks may come from two laboratories, whose trace elements differ by a few percent (log10 units).
LABORATORY_SIGMA = 0.012

# The side of a bound on which the true value lies: below detection, or above range. A measured value has side 0.
AT_MOST, AT_LEAST = -1, 1
SIDES = (AT_MOST, AT_LEAST)
# The columns that hold an analyte's bounds, after its name.
CONTENT_LIMIT = {AT_MOST: "detection_limit", AT_LEAST: "upper_limit"}
MOBILITY_BOUND = {AT_MOST: "mobility_bound", AT_LEAST: "mobility_at_least"}
BEYOND_LIMIT = {AT_MOST: "below detection", AT_LEAST: "above range"}

REE_KINK = "ree_kink"  # the rare earths that are off their row's pattern, as "Gd,Tb"

_ELEMENT_RESULTS = (
    *("protolith", "protolith_lo", "protolith_hi"),
    *("mobility", "mobility_lo", "mobility_hi", *MOBILITY_BOUND.values()),
    *("change", "g_per_100g", "hot_spot", "hot_spot_z"),
)
PROTOLITH_COLUMNS = frozenset(
    {
        *("protolith_status", "immobile_used", REE_KINK, "fresh_used", "likely_setting", "p_likely_setting"),
        *("mass_ratio", "mass_ratio_lo", "mass_ratio_hi", "mass_change"),
        *(f"{analyte}_{result}" for analyte in ANALYTES for result in _ELEMENT_RESULTS),
    }
)


def mobility_elements(results: pd.DataFrame) -> list[str]:
    """The analytes that have a mobility column, in the order of those columns."""
    names = (str(name).removesuffix("_mobility") for name in results.columns if str(name).endswith("_mobility"))
    return [name for name in names if name in ANALYTES]


@dataclass(frozen=True)
class LogMobility:
    """One element's mobility in log10 units, a value per row; NaN where it is unknown."""

    value: np.ndarray
    sigma: np.ndarray
    side: np.ndarray  # where it is not 0, `value` is a bound


def column_numbers(results: pd.DataFrame, column: str) -> np.ndarray:
    """A column as floats; all NaN if the table lacks it."""
    if column not in results:
        return np.full(len(results), np.nan)
    return pd.to_numeric(results[column], errors="coerce").to_numpy(float, na_value=np.nan)


def with_bounds(
    values: np.ndarray, results: pd.DataFrame, element: str, suffixes: dict[int, str]
) -> tuple[np.ndarray, np.ndarray]:
    """An element's contents or mobilities with their gaps filled by the stated bounds, and the side of each."""
    sides = np.zeros(len(values), np.int8)
    for side, suffix in suffixes.items():
        if f"{element}_{suffix}" in results:
            bounds = column_numbers(results, f"{element}_{suffix}")
            bounded = np.isnan(values) & (bounds > 0)
            values, sides[bounded] = np.where(bounded, bounds, values), side
    return values, sides


def mobility_or_bound(results: pd.DataFrame, element: str) -> tuple[np.ndarray, np.ndarray]:
    return with_bounds(column_numbers(results, f"{element}_mobility"), results, element, MOBILITY_BOUND)


def log_mobility(results: pd.DataFrame, element: str) -> LogMobility:
    mobility, side = mobility_or_bound(results, element)
    ends = (column_numbers(results, f"{element}_mobility_{end}") for end in ("lo", "hi"))
    value, low, high = (np.log10(np.where(values > 0, values, np.nan)) for values in (mobility, *ends))
    half_width = np.select([side == AT_MOST, side == AT_LEAST], [high - value, value - low], (high - low) / 2)
    return LogMobility(value, half_width / Z_90, side)


def provenance(results: pd.DataFrame) -> dict[str, Any]:
    """What made a table: `version`, and for each step (`protolith`, `regions`...) its model and settings."""
    return dict(results.attrs.get("geoml", {}))


def record_step(results: pd.DataFrame, step: str, **settings: Any) -> None:
    """Note a step's model and settings, as plain JSON values, on the frame that it made."""
    results.attrs["geoml"] = {**provenance(results), "version": __version__, step: settings}
