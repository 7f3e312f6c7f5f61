"""The contents of a fresh basalt from any subset of its immobile elements."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import ClassVar, Self

import lightgbm
import numpy as np

from geoml_backend.progress import track
from geoml_backend.protolith.committee import Committee, Estimate, Examples
from geoml_backend.protolith.encoding import Encoder
from geoml_backend.protolith.inputs import DEFAULT_INPUTS, PAPER_ELEMENTS, places
from geoml_backend.protolith.network import Shape
from geoml_backend.protolith.reference import Reference, draw_input_sets

_TREES = 20
_TREE_PARAMETERS = {
    **{"objective": "huber", "alpha": 0.25, "num_leaves": 40, "min_data_in_leaf": 30, "learning_rate": 0.12},
    **{"deterministic": True, "force_col_wise": True, "verbose": -1},
}
_INPUT_NOISE = 0.01  # log10 units, about a good laboratory's scatter


@dataclass(frozen=True)
class Estimator:
    """A committee of networks, with LightGBM fitted to what they miss of the paper's elements."""

    SHAPE: ClassVar[Shape] = Shape(hidden=(128, 128, 128), epochs=80, weight_decay=0.07)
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
        completed = self.encoder.completed(logs)
        features = self.encoder.features(logs, settings, completed)
        estimate = self.committee.predict(features, places(outputs, self.outputs), folds)
        if folds is None and len(logs) and not self.boosters.keys().isdisjoint(outputs):
            tree_features, half_width = self._tree_features(logs, completed, settings), estimate.half_width
            given = {name for name, gaps in zip(self.inputs, np.isnan(logs).any(axis=0), strict=True) if not gaps}
            for column, name in enumerate(outputs):
                if name in self.boosters and name not in given:
                    estimate.centre[:, column] += self.boosters[name].predict(tree_features) * half_width[:, column]
        return estimate

    def _tree_features(self, logs: np.ndarray, completed: np.ndarray, settings: np.ndarray) -> np.ndarray:
        leading = completed[:, : len(DEFAULT_INPUTS)]
        ratios = [a - b for a, b in combinations(leading.T, 2)]
        return np.column_stack([leading, *ratios, np.isnan(logs).sum(axis=1), settings])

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

        def draw_cases() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            logs, truth = cls.draw_rocks(reference, rng)
            logs = np.where(cls.draw_used(inputs, len(rows), rng), logs[rows], np.nan)
            return logs, reference.draw_settings(rows, rng), hide_given(truth[rows], outputs, logs, inputs)

        def draw_examples() -> Examples:
            logs, settings, truth = draw_cases()
            features = encoder.features(logs + rng.normal(0, _INPUT_NOISE, logs.shape), settings)
            return Examples(features, truth, weights, reference.folds[rows], np.ones((len(rows), 1)))

        committee = Committee.trained(draw_examples, cls.SHAPE, rng, f"Learning {cls.SUBJECT}")
        networks = cls(inputs, outputs, encoder, committee, {})
        logs, settings, truth = map(np.concatenate, zip(*(draw_cases() for _ in range(3)), strict=True))
        return networks._boosted(logs, settings, truth)

    def unboosted(self) -> Self:
        return replace(self, boosters={})

    def _boosted(self, logs: np.ndarray, settings: np.ndarray, truth: np.ndarray) -> Self:
        fitted = self.predict(logs, settings, self.outputs)
        misses = dict(zip(self.outputs, ((truth - fitted.centre) / fitted.half_width).T, strict=True))
        features = self._tree_features(logs, self.encoder.completed(logs), settings)
        boosters = {}
        for name in track([name for name in PAPER_ELEMENTS if name in misses], "Boosting"):
            known = ~np.isnan(misses[name])
            rows = lightgbm.Dataset(features[known], misses[name][known], init_score=np.zeros(known.sum()))
            boosters[name] = lightgbm.train(_TREE_PARAMETERS, rows, _TREES)
        return replace(self, boosters=boosters)


def hide_given(truth: np.ndarray, outputs: list[str], logs: np.ndarray, inputs: list[str]) -> np.ndarray:
    """Blank the outputs that were given as inputs, and all outputs of a row with no input."""
    given = np.zeros(truth.shape, bool)
    shared = [name for name in inputs if name in outputs]
    given[:, places(shared, outputs)] = ~np.isnan(logs[:, places(shared, inputs)])
    return np.where(given | np.isnan(logs).all(axis=1, keepdims=True), np.nan, truth)
