"""How much a rock's mass changed, from the dilution of its immobile elements and Al2O3."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from geoml_backend.protolith.inputs import places
from geoml_backend.protolith.learning.estimator import Estimate
from geoml_backend.protolith.learning.network import Architecture
from geoml_backend.protolith.learning.network_estimator import NetworkEstimator
from geoml_backend.protolith.reference.rocks import Reference, draw_input_sets

MASS_RATIO = "mass_ratio"  # the name of the output in stored models
MASS_ANCHOR = "Al2O3"
# Accumulated olivine dilutes a rock just as a vein does, but raises these where a vein lowers them.
# Each may itself have moved, so it is disturbed in this share of the training examples.
OLIVINE_SIGNS = {"Cr": 0.15, "Ni": 0.3, "MgO": 0.3}
_DISTURBANCE = 0.25
# log10 of the mass ratios that are taught: a flat prior, wide enough not to pull estimates toward 1.
_LOG_MASS_RANGE = (-0.45, 0.65)


@dataclass(frozen=True)
class MassEstimator(NetworkEstimator):
    """log10 of rock mass ÷ protolith mass, learnt from reference rocks diluted by known amounts."""

    ARCHITECTURE: ClassVar[Architecture] = Architecture(hidden=(64, 64), epochs=60, weight_decay=0.03)
    SUBJECT: ClassVar[str] = "mass change"

    @classmethod
    def names(cls, reference: Reference) -> tuple[list[str], list[str]]:
        return [*reference.inputs, *(name for name in OLIVINE_SIGNS if name in reference.analytes)], [MASS_RATIO]

    @staticmethod
    def draw_used(inputs: list[str], count: int, rng: np.random.Generator) -> np.ndarray:
        signs = np.isin(inputs, list(OLIVINE_SIGNS))
        used = np.where(signs, rng.random((count, len(inputs))) < 0.9, draw_input_sets(inputs, count, rng))
        return used | np.equal(inputs, MASS_ANCHOR)

    @classmethod
    def draw_rocks(cls, reference: Reference, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        inputs, _ = cls.names(reference)
        logs = reference.columns(inputs)
        disturbed = rng.random(logs.shape) < [OLIVINE_SIGNS.get(name, 0) for name in inputs]
        logs[disturbed] += rng.normal(0, _DISTURBANCE, disturbed.sum())
        log_mass = rng.uniform(*_LOG_MASS_RANGE, (len(logs), 1))
        return logs - log_mass, log_mass + cls.truth_of_fresh(logs, inputs)

    @staticmethod
    def truth_of_fresh(logs: np.ndarray, analytes: list[str]) -> np.ndarray:
        """No change, in the rocks that have Al2O3 to show one."""
        return 0 * logs[:, places([MASS_ANCHOR], analytes)]

    def undiluted(self, logs: np.ndarray, estimate: Estimate) -> np.ndarray:
        return logs + estimate.centre
