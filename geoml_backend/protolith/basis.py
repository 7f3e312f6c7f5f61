"""The volatile-free basis on which rocks are compared."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import MAJOR_OXIDES
from geoml_backend.results import AT_MOST, CONTENT_LIMIT, column_numbers
from geoml_backend.tables.standard import contents

# Stand-ins (wt%) for minor oxides that were not analysed; the other five majors must be there.
_TYPICAL_MINOR = {"TiO2": 1.5, "MnO": 0.18, "Na2O": 2.7, "K2O": 0.5, "P2O5": 0.2}
# Loss on ignition cannot explain a total beyond these; a slip in one oxide must not rescale the rest.
_CREDIBLE_TOTAL = (30.0, 115.0)


def volatile_free_scale(samples: pd.DataFrame) -> np.ndarray:
    """The factor that brings each analysis's majors to 100, or 1 where they are incomplete."""
    total, unanalysed = np.zeros(len(samples)), np.zeros(len(samples))
    for oxide, values in zip(MAJOR_OXIDES, contents(samples, MAJOR_OXIDES).T, strict=True):
        total += np.nan_to_num(values)
        absent = np.isnan(values) & np.isnan(column_numbers(samples, f"{oxide}_{CONTENT_LIMIT[AT_MOST]}"))
        unanalysed[absent] += _TYPICAL_MINOR.get(oxide, np.nan)
    usable = ~np.isnan(unanalysed) & (total > _CREDIBLE_TOTAL[0]) & (total < _CREDIBLE_TOTAL[1])
    return np.divide(100 - unanalysed, total, out=np.ones(len(samples)), where=usable)


def log_contents(samples: pd.DataFrame, analytes: Sequence[str], scale: np.ndarray | None = None) -> np.ndarray:
    """log10 of the volatile-free contents of a standard frame; NaN where there is no measurement."""
    values = contents(samples, analytes) * (volatile_free_scale(samples) if scale is None else scale)[:, None]
    return np.log10(values, out=np.full_like(values, np.nan), where=(values > 0) & np.isfinite(values))
