"""A user's table and options, checked and turned into arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from geoml_backend.errors import GeoMLError, name_some, warn
from geoml_backend.protolith.anchoring.anchors import FreshRocks
from geoml_backend.protolith.anchoring.fresh_samples import NO_SUITE, Fresh, find_anchors
from geoml_backend.protolith.basis import Basis, log_contents
from geoml_backend.protolith.inputs import keep_only
from geoml_backend.protolith.learning.mass_change import MASS_ANCHOR
from geoml_backend.protolith.model import ProtolithModel
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN, setting_codes, setting_named
from geoml_backend.results.columns import OK, OUTSIDE_REFERENCE, TOO_FEW_INPUTS
from geoml_backend.tables.columns import find_column

STATUSES = (OK, TOO_FEW_INPUTS, OUTSIDE_REFERENCE)


@dataclass(frozen=True)
class Request:
    model: ProtolithModel
    samples: pd.DataFrame  # a standard frame
    inputs: list[str]
    used: np.ndarray  # log contents of the model's inputs; NaN where a row does not use them
    basis: Basis
    status: np.ndarray  # places in STATUSES
    settings: np.ndarray
    anchors: FreshRocks | None
    suites: np.ndarray  # places in the anchors' suites, or NO_SUITE
    mass_estimated: np.ndarray  # the rows whose mass change is estimated
    mass_change: bool

    @property
    def judged(self) -> np.ndarray:
        return self.status == STATUSES.index(OK)

    def logs(self, analytes: list[str], rows: np.ndarray) -> np.ndarray:
        """Volatile-free log contents of some rows, which are in order."""
        span = slice(rows[0], rows[-1] + 1) if len(rows) else slice(0, 0)  # a slice of a frame copies nothing
        return log_contents(self.samples.iloc[span], analytes, self.basis.scale[span])[rows - span.start]

    @classmethod
    def of(
        cls,
        samples: pd.DataFrame,
        model: ProtolithModel,
        immobile: str | list[str] | None,
        setting: str | None,
        fresh: Fresh | None,
        suite: str | None,
        mass_change: bool | None,
    ) -> Self:
        inputs, basis, offered = model.chosen_inputs(immobile), Basis.of(samples), model.contents.inputs
        measured = log_contents(samples, offered, basis.scale)
        logs = keep_only(measured, inputs, offered)
        status = np.where(model.reference_range.outside(logs), STATUSES.index(OUTSIDE_REFERENCE), STATUSES.index(OK))
        status[(~np.isnan(logs)).sum(axis=1) < model.contents.min_inputs] = STATUSES.index(TOO_FEW_INPUTS)
        anchors, suites = None, np.full(len(samples), NO_SUITE)
        if fresh is not None:
            anchors, suites = find_anchors(samples, fresh, suite, model, inputs)

        anchoring_mass = _suites_anchoring_mass(model, anchors)
        estimated = ~np.isnan(log_contents(samples, [MASS_ANCHOR], basis.scale)[:, 0])
        if mass_change is None:
            estimated, mass_change = estimated & anchoring_mass[suites], bool(anchoring_mass.any())
        elif mass_change and model.mass is None:
            raise GeoMLError(f"'{model.name}' cannot estimate mass change; the built-in one can.", "mass_change")
        elif mass_change and not estimated.all():
            warn(f"Mass change needs Al2O3, so the {(~estimated).sum():,} rows without it assume none.")
        estimated &= bool(mass_change) & (status == STATUSES.index(OK))
        logs[estimated] = keep_only(measured[estimated], [*inputs, MASS_ANCHOR], offered)
        settings = _settings(samples, setting, model)
        return cls(model, samples, inputs, logs, basis, status, settings, anchors, suites, estimated, bool(mass_change))


def _suites_anchoring_mass(model: ProtolithModel, anchors: FreshRocks | None) -> np.ndarray:
    """Whether each suite's fresh samples have Al2O3. The last place answers for NO_SUITE."""
    if anchors is None or model.mass is None or model.mass_anchoring is None:
        return np.array([False])
    measured = ~np.isnan(model.mass.truth_of_fresh(anchors.measured, anchors.analytes))
    return np.array([*(measured[rows].any() for rows in anchors.rows_of_suite), False])


def _settings(samples: pd.DataFrame, setting: Any, model: ProtolithModel) -> np.ndarray:
    """`setting` is one setting for all rows, or the name of a column."""
    if setting is None:
        return np.full(len(samples), NOT_GIVEN)
    if not model.settings:
        raise GeoMLError(f"The model '{model.name}' was trained without tectonic settings.", "setting")
    known = ", ".join(model.settings)
    if not isinstance(setting, str):
        raise GeoMLError(f"Give the setting as one of {known}, or as the name of a column.", "setting")
    if (name := setting_named(setting)) in model.settings:
        return np.full(len(samples), model.settings.index(name))
    try:
        labels = samples[find_column(samples, setting)]
    except GeoMLError:
        raise GeoMLError(f"'{setting}' is neither a column nor one of the settings {known}.", "setting") from None
    codes = setting_codes(labels, model.settings)
    if len(unknown := labels[codes == NOT_GIVEN].dropna().unique()):
        warn(f"Rows with the setting {name_some(unknown)} are run without one; the model knows {known}.")
    return codes
