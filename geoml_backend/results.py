"""The vocabulary of result tables, shared by all that writes or reads one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geoml_backend import __version__
from geoml_backend.chemistry.elements import ANALYTES

GAIN, LOSS, UNCHANGED, ASSUMED = "gain", "loss", "none", "assumed"
CHANGES = (GAIN, LOSS, UNCHANGED, ASSUMED)

# Half-width of a 90% interval, in standard deviations.
Z_90 = 1.6448536269514722
# Fresh and altered rocks may come from two laboratories, whose trace elements differ by a few percent (log10 units).
LABORATORY_SIGMA = 0.012

_ELEMENT_RESULTS = (
    *("protolith", "protolith_lo", "protolith_hi"),
    *("mobility", "mobility_lo", "mobility_hi", "mobility_bound"),
    *("change", "g_per_100g", "hot_spot", "hot_spot_z"),
)
PROTOLITH_COLUMNS = frozenset(
    {
        *("protolith_status", "immobile_used", "fresh_used", "likely_setting", "p_likely_setting"),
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
    is_bound: np.ndarray  # below detection: the true value lies at or under `value`


def log_mobility(results: pd.DataFrame, element: str) -> LogMobility:
    def logs(result: str) -> np.ndarray:
        if f"{element}_{result}" not in results:
            return np.full(len(results), np.nan)
        values = pd.to_numeric(results[f"{element}_{result}"], errors="coerce").to_numpy(float, na_value=np.nan)
        return np.log10(np.where(values > 0, values, np.nan))

    measured, bound = logs("mobility"), logs("mobility_bound")
    is_bound = np.isnan(measured) & ~np.isnan(bound)
    value = np.where(is_bound, bound, measured)
    low, high = logs("mobility_lo"), logs("mobility_hi")
    return LogMobility(value, np.where(is_bound, high - value, (high - low) / 2) / Z_90, is_bound)


def provenance(results: pd.DataFrame) -> dict[str, Any]:
    """What made a table: `version`, and for each step (`protolith`, `regions`...) its model and settings."""
    return dict(results.attrs.get("geoml", {}))


def record_step(results: pd.DataFrame, step: str, **settings: Any) -> None:
    """Note a step's model and settings, as plain JSON values, on the frame that it made."""
    results.attrs["geoml"] = {**provenance(results), "version": __version__, step: settings}
