"""Oxide contents in which a value below detection counts as none."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import OXIDE_FORMULAS
from geoml_backend.results import column_numbers
from geoml_backend.results.columns import DETECTION_LIMIT
from geoml_backend.tables.standard import contents


def oxides_and_limits(standard: pd.DataFrame, oxides: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """In wt%: contents, 0 where below detection, and the stated limits. Ni and Cr in ppm count as NiO and Cr2O3."""
    values = contents(standard, oxides)
    limits = np.zeros(values.shape, order="F")
    for index, oxide in enumerate(oxides):
        for name in (oxide, OXIDE_FORMULAS[oxide][0]):
            if DETECTION_LIMIT.of(name) in standard:
                given = column_numbers(standard, DETECTION_LIMIT.of(name))
                below = np.isnan(values[:, index]) & ~np.isnan(given)
                values[below, index] = 0
                limits[below, index] = contents(pd.DataFrame({name: given[below]}), [oxide])[:, 0]
    return values, limits
