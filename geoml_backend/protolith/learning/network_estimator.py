"""The contents of a fresh basalt from any subset of its immobile elements."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from geoml_backend.chemistry.elements import DEFAULT_INPUTS
from geoml_backend.protolith.inputs import PAPER_ELEMENTS, keep_only, places
from geoml_backend.protolith.learning.committee import Committee, Examples
from geoml_backend.protolith.learning.encoding import Encoder
from geoml_backend.protolith.learning.estimator import Estimate, Estimator, hide_given
from geoml_backend.protolith.learning.network import Architecture
from geoml_backend.protolith.learning.refinement import Refinement, tree_features
from geoml_backend.protolith.reference.rocks import MIN_ROWS, Reference, draw_input_sets
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN

_INPUT_NOISE = 0.01  # log10 units, about a good laboratory's scatter


@dataclass(frozen=True)
class NetworkEstimator(Estimator):
    """A committee of networks for any inputs, refined where they are the default ones."""

    ARCHITECTURE: ClassVar[Architecture] = Architecture(hidden=(128, 128, 128), epochs=120, weight_decay=0.045)
    SUBJECT: ClassVar[str] = "protoliths"
    draw_used = staticmethod(draw_input_sets)

    inputs: list[str]
    outputs: list[str]
    encoder: Encoder
    committee: Committee
    refinement: Refinement | None = None

    def predict(
        self, logs: np.ndarray, outputs: list[str], settings: Any = NOT_GIVEN, folds: np.ndarray | None = None
    ) -> Estimate:
        estimate = self.committee.predict(self.encoder.features(logs, settings), places(outputs, self.outputs), folds)
        is_default = np.isin(self.inputs, DEFAULT_INPUTS)
        if self.refinement and (rows := (np.isnan(logs) != is_default).all(axis=1)).any():
            features = tree_features(logs[rows][:, is_default], np.broadcast_to(settings, len(logs))[rows])
            estimate[rows] = self.refinement.apply(estimate[rows], features, outputs, held_out=folds is not None)
        return estimate

    @classmethod
    def names(cls, reference: Reference) -> tuple[list[str], list[str]]:
        """The inputs and outputs that a reference can teach."""
        return reference.inputs, reference.analytes

    @classmethod
    def draw_rocks(cls, reference: Reference, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The inputs and true outputs of the reference rocks, as users might bring them."""
        return reference.columns(reference.inputs), reference.logs

    @classmethod
    def fit(cls, reference: Reference, rng: np.random.Generator) -> Self:
        inputs, outputs = cls.names(reference)
        encoder = Encoder.fit(cls.draw_rocks(reference, rng)[0], len(reference.settings))
        # Small references are passed over more often, so that the networks take enough steps.
        rows = np.tile(np.arange(len(reference.logs)), max(3000 // len(reference.logs), 1))
        weights = reference.weights[rows, None] * np.where(np.isin(outputs, PAPER_ELEMENTS), 2.0, 1.0)

        def draw_examples() -> Examples:
            logs, truth = cls.draw_rocks(reference, rng)
            logs = np.where(cls.draw_used(inputs, len(rows), rng), logs[rows], np.nan)
            noisy = logs + rng.normal(0, _INPUT_NOISE, logs.shape)
            features = encoder.features(noisy, reference.draw_settings(rows, rng))
            truth = hide_given(truth[rows], outputs, logs, inputs)
            return Examples(features, truth, weights, reference.folds[rows], np.ones((len(rows), 1)))

        committee = Committee.fit(draw_examples, cls.ARCHITECTURE, rng, f"Learning {cls.SUBJECT}")
        return cls(inputs, outputs, encoder, committee)

    def refined(self, reference: Reference) -> Self:
        """From the rocks that have the default inputs, each once with its setting and once without."""
        logs = keep_only(reference.columns(self.inputs), DEFAULT_INPUTS, self.inputs)
        once = np.flatnonzero((~np.isnan(logs)).sum(axis=1) == len(DEFAULT_INPUTS))
        if len(once) < MIN_ROWS:
            return self
        rows = np.tile(once, 2)
        settings = np.concatenate([reference.setting_codes[once], np.full(len(once), NOT_GIVEN)])
        truth = hide_given(reference.logs[rows], self.outputs, logs[rows], self.inputs)
        held_out = self.predict(logs[rows], self.outputs, settings, reference.folds[rows])
        in_sample = self.predict(logs[rows], self.outputs, settings)
        features = tree_features(logs[rows][:, np.isin(self.inputs, DEFAULT_INPUTS)], settings)
        return replace(self, refinement=Refinement.fit(features, self.outputs, truth, held_out, in_sample))

    def unrefined(self) -> Self:
        return replace(self, refinement=None)
