"""The columns that mass transfer adds to a table, filled a chunk of rows at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from geoml_backend.chemistry.elements import PPM_PER_PERCENT, unit_of
from geoml_backend.protolith.anchoring.fresh_samples import NO_SUITE
from geoml_backend.protolith.inputs import code_names, patterns_of
from geoml_backend.protolith.reconstruction import Reconstruction
from geoml_backend.protolith.request import STATUSES, Request
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN
from geoml_backend.results import (
    ASSUMED,
    AT_LEAST,
    AT_MOST,
    CHANGES,
    CONTENT_LIMIT,
    GAIN,
    LOSS,
    MOBILITY_BOUND,
    REE_KINK,
    UNCHANGED,
    column_numbers,
)

# Mass change alone would move these, so no call is made on them while mass is taken as constant.
MASS_BOUND = ("SiO2", "Al2O3", "FeOT", "MgO")
_NO_CALL = -1
_LN_10 = np.log(10)


class ResultColumns:
    def __init__(self, request: Request, elements: list[str]) -> None:
        self._request, self._elements = request, elements
        self._numbers: dict[str, np.ndarray] = {}
        self._labels: dict[str, Sequence[str]] = {}  # of the columns that hold codes
        self._limits = {
            name: {
                side: column_numbers(request.samples, f"{name}_{suffix}")
                for side, suffix in CONTENT_LIMIT.items()
                if f"{name}_{suffix}" in request.samples
            }
            for name in elements
        }

    def add(self, rows: np.ndarray, found: Reconstruction) -> None:
        """`rows` may be empty; the columns do not depend on which rows could be judged."""
        request, mass = self._request, found.mass
        mass_free, log_scale = request.mass_free[rows], np.log10(request.basis.scale[rows])
        log_mass = np.where(mass_free, mass.centre[:, 0], np.nan)
        self._put("mass_ratio", rows, _power(log_mass))
        if request.mass_change:
            low, high = log_mass - mass.below[:, 0], log_mass + mass.above[:, 0]
            self._put("mass_ratio_lo", rows, _power(low))
            self._put("mass_ratio_hi", rows, _power(high))
            self._label("mass_change", rows, _calls(low, high), CHANGES)
        self._add_settings(rows, found.logs)

        measured = request.logs(self._elements, rows)
        for column, name in enumerate(self._elements):
            protolith, unchanged, assumed = found.protolith, found.unchanged, found.assumed[:, column]
            as_reported = protolith.centre[:, column] - log_scale
            self._put(f"{name}_protolith", rows, _power(as_reported))
            self._put(f"{name}_protolith_lo", rows, _power(as_reported - protolith.below[:, column]))
            self._put(f"{name}_protolith_hi", rows, _power(as_reported + protolith.above[:, column]))

            change = np.where(assumed, 0, measured[:, column] - unchanged.centre[:, column])
            bounds = {}
            for side, limits in self._limits[name].items():
                stated = np.where((limits[rows] > 0) & np.isnan(change), limits[rows], np.nan)
                bounds[side] = np.log10(stated) + log_scale - unchanged.centre[:, column]
            low = np.fmin(change, bounds.get(AT_LEAST, np.nan)) - unchanged.above[:, column]
            high = np.fmin(change, bounds.get(AT_MOST, np.nan)) + unchanged.below[:, column]
            mobility = _power(change)
            self._put(f"{name}_mobility", rows, mobility)
            self._put(f"{name}_mobility_lo", rows, _power(low))
            self._put(f"{name}_mobility_hi", rows, _power(high))
            for side, bound in bounds.items():
                self._put(f"{name}_{MOBILITY_BOUND[side]}", rows, _power(bound))
            if request.mass_change:
                percent = _power(protolith.centre[:, column]) / (1 if unit_of(name) == "wt%" else PPM_PER_PERCENT)
                self._put(f"{name}_g_per_100g", rows, percent * (mobility - 1))
            calls = _calls(low, high)
            if name in MASS_BOUND:
                calls[~mass_free] = _NO_CALL
            calls[assumed] = CHANGES.index(ASSUMED)
            self._label(f"{name}_change", rows, calls, CHANGES)

    def frame(self, kinks: ExtensionArray | None) -> pd.DataFrame:
        request, offered = self._request, np.array(self._request.model.contents.inputs)
        columns: dict[str, Any] = {"protolith_status": code_names(request.status, STATUSES)}
        patterns, pattern_of_row = patterns_of(request.used)
        columns["immobile_used"] = code_names(pattern_of_row, [",".join(offered[used]) for used in patterns])
        if kinks is not None:
            columns[REE_KINK] = kinks
        if request.anchors:
            counts = np.array([*map(len, request.anchors.rows_of_suite), 0])
            columns["fresh_used"] = counts[np.where(request.judged, request.suites, NO_SUITE)]
        unjudged = np.flatnonzero(~request.judged)
        for name, values in self._numbers.items():
            values[unjudged] = _NO_CALL if name in self._labels else np.nan
            columns[name] = code_names(values, self._labels[name]) if name in self._labels else values
        return pd.DataFrame(columns, index=request.samples.index, copy=False)

    def _add_settings(self, rows: np.ndarray, logs: np.ndarray) -> None:
        model = self._request.model
        if model.setting_classifier:
            probabilities, untold = (
                model.setting_classifier.probabilities(logs),
                self._request.settings[rows] == NOT_GIVEN,
            )
            self._label(
                "likely_setting", rows, np.where(untold, probabilities.argmax(axis=1), _NO_CALL), model.settings
            )
            self._put("p_likely_setting", rows, np.where(untold, probabilities.max(axis=1), np.nan))

    def _put(self, name: str, rows: np.ndarray, values: np.ndarray) -> None:
        if name not in self._numbers:
            self._numbers[name] = np.empty(len(self._request.samples), values.dtype)
        self._numbers[name][rows] = values

    def _label(self, name: str, rows: np.ndarray, codes: np.ndarray, labels: Sequence[str]) -> None:
        self._labels[name] = labels
        self._put(name, rows, codes.astype(np.int8))


def _power(logs: np.ndarray) -> np.ndarray:
    return np.exp(logs * _LN_10)  # several times faster than 10 ** logs


def _calls(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A bound's interval has one end: below detection it can only show a loss, and above range only a gain."""
    calls = np.where(np.isnan(low + high), _NO_CALL, CHANGES.index(UNCHANGED))
    calls[low > 0], calls[high < 0] = CHANGES.index(GAIN), CHANGES.index(LOSS)
    return calls
