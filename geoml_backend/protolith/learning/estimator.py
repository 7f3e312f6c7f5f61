"""The contents of a fresh basalt from any subset of its immobile elements."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from geoml_backend.protolith.inputs import DEFAULT_INPUTS, PAPER_ELEMENTS, keep_only, places
from geoml_backend.protolith.learning.committee import Committee, Estimate, Examples
from geoml_backend.protolith.learning.encoding import Encoder
from geoml_backend.protolith.learning.network import Architecture
from geoml_backend.protolith.learning.refinement import Refinement
from geoml_backend.protolith.reference.rocks import MIN_ROWS, Reference, draw_input_sets
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN

_INPUT_NOISE = 0.01  # log10 units, about a good laboratory's scatter


@dataclass(frozen=True)
class Estimator:
    """A committee of networks for any inputs, refined where they are the default ones."""

    ARCHITECTURE: ClassVar[Architecture] = Architecture(hidden=(128, 128, 128), epochs=120, weight_decay=0.045)
    SUBJECT: ClassVar[str] = "protoliths"

    inputs: list[str]
    outputs: list[str]
    encoder: Encoder
    committee: Committee
    refinement: Refinement | None = None

    def predict(
        self, logs: np.ndarray, settings: np.ndarray, outputs: list[str], folds: np.ndarray | None = None
    ) -> Estimate:
        """`logs` has a column for each of the model's inputs, NaN where it is not used.

        Given the folds of reference rocks, each is judged only by what never saw its publication.
        """
        estimate = self.committee.predict(self.encoder.features(logs, settings), places(outputs, self.outputs), folds)
        is_default = np.isin(self.inputs, DEFAULT_INPUTS)
        if self.refinement and (rows := (np.isnan(logs) != is_default).all(axis=1)).any():
            plain = Estimate(estimate.centre[rows], estimate.below[rows], estimate.above[rows])
            if folds is None:
                plain = self.refinement.boosted(plain, logs[rows][:, is_default], settings[rows], outputs)
            estimate.overwrite(rows, self.refinement.calibrated(plain, outputs))
        return estimate

    @classmethod
    def names(cls, reference: Reference) -> tuple[list[str], list[str]]:
        """The inputs and outputs that a reference can teach."""
        return reference.inputs, reference.analytes

    @classmethod
    def draw_used(cls, inputs: list[str], count: int, rng: np.random.Generator) -> np.ndarray:
        return draw_input_sets(inputs, count, rng)

    @classmethod
    def draw_rocks(cls, reference: Reference, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The inputs and true outputs of the reference rocks, as users might bring them."""
        return reference.columns(reference.inputs), reference.logs

    def truth_of_fresh(self, logs: np.ndarray, analytes: list[str]) -> np.ndarray:
        """The outputs as fresh rocks show them."""
        return logs[:, places(self.outputs, analytes)]

    def undiluted(self, logs: np.ndarray, estimate: Estimate) -> np.ndarray:
        """The inputs as they were in the protolith."""
        return logs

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
        rows, settings = (
            np.tile(once, 2),
            np.concatenate([reference.setting_codes[once], np.full(len(once), NOT_GIVEN)]),
        )
        truth = hide_given(reference.logs[rows], self.outputs, logs[rows], self.inputs)
        held_out, together = (
            self.predict(logs[rows], settings, self.outputs, folds) for folds in (reference.folds[rows], None)
        )
        given = logs[rows][:, np.isin(self.inputs, DEFAULT_INPUTS)]
        return replace(self, refinement=Refinement.fit(given, settings, self.outputs, truth, held_out, together))

    def unrefined(self) -> Self:
        return replace(self, refinement=None)


def hide_given(truth: np.ndarray, outputs: list[str], logs: np.ndarray, inputs: list[str]) -> np.ndarray:
    """Blank the outputs that were given as inputs, and all outputs of a row with no input."""
    given = np.zeros(truth.shape, bool)
    shared = [name for name in inputs if name in outputs]
    given[:, places(shared, outputs)] = ~np.isnan(logs[:, places(shared, inputs)])
    return np.where(given | np.isnan(logs).all(axis=1, keepdims=True), np.nan, truth)
