"""Total iron from FeO and Fe2O3, without counting any of it twice."""

from collections.abc import Mapping

import numpy as np

from geoml_backend.chemistry.elements import MAJOR_OXIDES
from geoml_backend.chemistry.units import SPECIES


def counted_twice(ferrous: np.ndarray, ferric: np.ndarray, others: Mapping[str, np.ndarray]) -> np.ndarray:
    """The rows whose Fe2O3 is total iron although FeO stands beside it. Both are given as wt% FeO.

    Either the two columns are one number in two forms, or the analysis only closes to 100 without the FeO.
    """
    both = np.isfinite(ferrous + ferric)
    same = np.abs(ferrous - ferric) <= 0.003 * ferric + 0.01
    restated = same & (same.sum() >= max(2, both.sum() / 2))
    if not {"SiO2", "Al2O3", "MgO", "CaO"} <= set(others):
        return restated
    rest = np.nansum([others[name] for name in (*MAJOR_OXIDES, "LOI") if name in others and name != "FeOT"], axis=0)
    without_ferrous = rest + ferric / SPECIES["Fe2O3"][1]
    closes = np.abs(without_ferrous - 100) < ferrous / 2
    certain = closes & (without_ferrous + ferrous > 102.5) & (same | (ferric > ferrous))
    # A table keeps one habit, which rows with little FeO cannot prove for themselves.
    return restated | (closes if certain.sum() >= both.sum() / 2 else certain)
