"""LightGBM corrections and a calibration of their own for the default inputs, which most runs use.

Other sets of inputs are too many to learn one by one, and trees shared between them do not help.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import lightgbm
import numpy as np

from geoml_backend.progress import track
from geoml_backend.protolith.inputs import PAPER_OUTPUTS
from geoml_backend.protolith.learning.committee import Estimate, calibration
from geoml_backend.protolith.reference.rocks import MIN_ROWS

_TREES = 20
_TREE_PARAMETERS = {
    **{"objective": "huber", "alpha": 0.25, "num_leaves": 40, "min_data_in_leaf": 30, "learning_rate": 0.12},
    **{"deterministic": True, "force_col_wise": True, "verbose": -1},
}
# The networks learn widths on their own training rocks, so their narrowest intervals are a little too narrow.
_TEMPER = 0.9


@dataclass(frozen=True)
class Refinement:
    boosters: dict[str, lightgbm.Booster]  # of the networks' miss, in half-widths of their interval
    stretch: dict[str, list[float]]  # of each output's tempered reach, below and above

    def boosted(self, estimate: Estimate, logs: np.ndarray, settings: np.ndarray, outputs: list[str]) -> Estimate:
        features, misses = _features(logs, settings), np.zeros_like(estimate.centre)
        for column, name in enumerate(outputs):
            if name in self.boosters:
                misses[:, column] = self.boosters[name].predict(features, num_threads=1)
        return replace(estimate, centre=estimate.centre + misses * estimate.half_width)

    def calibrated(self, estimate: Estimate, outputs: list[str]) -> Estimate:
        power = np.array([_TEMPER if name in self.stretch else 1 for name in outputs])
        below, above = np.array([self.stretch.get(name, [1, 1]) for name in outputs]).T
        return Estimate(estimate.centre, below * estimate.below**power, above * estimate.above**power)

    @classmethod
    def fit(
        cls,
        logs: np.ndarray,
        settings: np.ndarray,
        outputs: list[str],
        truth: np.ndarray,
        held_out: Estimate,
        together: Estimate,
    ) -> Self:
        features, misses = _features(logs, settings), (truth - together.centre) / together.half_width
        refinement = cls({}, {})
        for column, name in enumerate(track(outputs, "Boosting")):
            if (known := ~np.isnan(truth[:, column])).sum() < MIN_ROWS:
                continue
            cells = np.ix_(known, [column])
            tempered = Estimate(
                held_out.centre[cells], held_out.below[cells] ** _TEMPER, held_out.above[cells] ** _TEMPER
            )
            refinement.stretch[name] = calibration(truth[cells], tempered).ravel().tolist()
            if name in PAPER_OUTPUTS:
                examples = lightgbm.Dataset(features[known], misses[known, column], init_score=np.zeros(known.sum()))
                refinement.boosters[name] = lightgbm.train(_TREE_PARAMETERS, examples, _TREES)
        return refinement


def _features(logs: np.ndarray, settings: np.ndarray) -> np.ndarray:
    return np.column_stack([logs, *(a - b for a, b in combinations(logs.T, 2)), settings])
