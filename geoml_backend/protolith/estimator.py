"""The contents of a fresh basalt from any subset of its immobile elements."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import ClassVar, Self

import lightgbm
import numpy as np

from geoml_backend.progress import track
from geoml_backend.protolith.committee import Committee, Estimate, Examples
from geoml_backend.protolith.encoding import Encoder
from geoml_backend.protolith.inputs import DEFAULT_INPUTS, PAPER_ELEMENTS, PAPER_OUTPUTS, keep_only, places
from geoml_backend.protolith.network import Shape
from geoml_backend.protolith.reference import MIN_ROWS, Reference, draw_input_sets
from geoml_backend.protolith.settings import NOT_GIVEN

_TREES = 20
_TREE_PARAMETERS = {
    **{"objective": "huber", "alpha": 0.25, "num_leaves": 40, "min_data_in_leaf": 30, "learning_rate": 0.12},
    **{"deterministic": True, "force_col_wise": True, "verbose": -1},
}
_INPUT_NOISE = 0.01  # log10 units, about a good laboratory's scatter


@dataclass(frozen=True)
class Estimator:
    """A committee of networks, with LightGBM fitted to what they miss of the paper's elements."""

    SHAPE: ClassVar[Shape] = Shape(hidden=(128, 128, 128), epochs=120, weight_decay=0.045)
    SUBJECT: ClassVar[str] = "protoliths"

    inputs: list[str]
    outputs: list[str]
    encoder: Encoder
    committee: Committee
    boosters: dict[str, lightgbm.Booster]

    def predict(
        self, logs: np.ndarray, settings: np.ndarray, outputs: list[str], folds: np.ndarray | None = None
    ) -> Estimate:
        """`logs` has a column for each of the model's inputs, NaN where it is not used.

        Given the folds of reference rocks, each is judged only by what never saw its publication.
        """
        estimate = self.committee.predict(self.encoder.features(logs, settings), places(outputs, self.outputs), folds)
        if folds is None and self.boosters and len(rows := self._rows_with_default_inputs(logs)):
            features, half_width = self._tree_features(logs[rows], settings[rows]), estimate.half_width[rows]
            for column, name in enumerate(outputs):
                if name in self.boosters:
                    miss = self.boosters[name].predict(features, num_threads=1)
                    estimate.centre[rows, column] += miss * half_width[:, column]
        return estimate

    def _rows_with_default_inputs(self, logs: np.ndarray) -> np.ndarray:
        return np.flatnonzero((np.isnan(logs) != np.isin(self.inputs, DEFAULT_INPUTS)).all(axis=1))

    def _tree_features(self, logs: np.ndarray, settings: np.ndarray) -> np.ndarray:
        contents = logs[:, np.isin(self.inputs, DEFAULT_INPUTS)]
        return np.column_stack([contents, *(a - b for a, b in combinations(contents.T, 2)), settings])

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
    def trained(cls, reference: Reference, rng: np.random.Generator) -> Self:
        inputs, outputs = cls.names(reference)
        encoder = Encoder.fitted(cls.draw_rocks(reference, rng)[0], len(reference.settings))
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

        return cls(
            inputs, outputs, encoder, Committee.trained(draw_examples, cls.SHAPE, rng, f"Learning {cls.SUBJECT}"), {}
        )

    def boosted(self, reference: Reference) -> Self:
        """Add trees for the default inputs. On other sets, which are too many to learn one by one, they do not help."""
        logs = keep_only(reference.columns(self.inputs), DEFAULT_INPUTS, self.inputs)
        once = self._rows_with_default_inputs(logs)
        rows = np.tile(once, 2)
        settings = np.concatenate([reference.setting_codes[once], np.full(len(once), NOT_GIVEN)])
        outputs = [name for name in PAPER_OUTPUTS if name in self.outputs]
        fitted, features = self.predict(logs[rows], settings, outputs), self._tree_features(logs[rows], settings)
        misses = (reference.columns(outputs)[rows] - fitted.centre) / fitted.half_width
        boosters = {}
        for name, miss in zip(track(outputs, "Boosting"), misses.T, strict=True):
            if (known := ~np.isnan(miss)).sum() >= MIN_ROWS:
                examples = lightgbm.Dataset(features[known], miss[known], init_score=np.zeros(known.sum()))
                boosters[name] = lightgbm.train(_TREE_PARAMETERS, examples, _TREES)
        return replace(self, boosters=boosters)

    def unboosted(self) -> Self:
        return replace(self, boosters={})


def hide_given(truth: np.ndarray, outputs: list[str], logs: np.ndarray, inputs: list[str]) -> np.ndarray:
    """Blank the outputs that were given as inputs, and all outputs of a row with no input."""
    given = np.zeros(truth.shape, bool)
    shared = [name for name in inputs if name in outputs]
    given[:, places(shared, outputs)] = ~np.isnan(logs[:, places(shared, inputs)])
    return np.where(given | np.isnan(logs).all(axis=1, keepdims=True), np.nan, truth)
