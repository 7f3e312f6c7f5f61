"""LightGBM corrections and a calibration of their own for the default inputs, which most runs use.

Other sets of inputs are too many to learn one by one, and trees shared between them do not help.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import lightgbm
import numpy as np

from geoml_backend.progress import track
from geoml_backend.protolith.inputs import PAPER_OUTPUTS
from geoml_backend.protolith.learning.committee import calibration
from geoml_backend.protolith.learning.estimator import Estimate
from geoml_backend.protolith.reference.rocks import MIN_ROWS

_TREES = 20
_TREE_PARAMETERS = {
    **{"objective": "huber", "alpha": 0.25, "num_leaves": 40, "min_data_in_leaf": 30, "learning_rate": 0.12},
    **{"deterministic": True, "force_col_wise": True, "verbose": -1},
}
# The networks learn widths on their own training rocks, so their narrowest intervals are a little too narrow.
_MARGIN_POWER = 0.9


@dataclass(frozen=True)
class Refinement:
    boosters: dict[str, lightgbm.Booster]  # of the networks' residual, in half-widths of their interval
    scale_factors: dict[str, list[float]]  # of each output's margins, below and above, once raised to _MARGIN_POWER

    def apply(self, estimate: Estimate, features: np.ndarray, outputs: list[str], held_out: bool) -> Estimate:
        """A held-out estimate is only calibrated, since the trees saw every publication."""
        centre, half_width = estimate.centre.copy(), estimate.half_width
        for column, name in enumerate(outputs):
            if name in self.boosters and not held_out:
                centre[:, column] += self.boosters[name].predict(features, num_threads=1) * half_width[:, column]
        power = np.array([_MARGIN_POWER if name in self.scale_factors else 1 for name in outputs])
        below, above = np.array([self.scale_factors.get(name, [1, 1]) for name in outputs]).T
        return Estimate(centre, below * estimate.below**power, above * estimate.above**power)

    @classmethod
    def fit(
        cls, features: np.ndarray, outputs: list[str], truth: np.ndarray, held_out: Estimate, in_sample: Estimate
    ) -> Self:
        residuals = (truth - in_sample.centre) / in_sample.half_width
        refinement = cls({}, {})
        for column, name in enumerate(track(outputs, "Boosting")):
            if (known := ~np.isnan(truth[:, column])).sum() < MIN_ROWS:
                continue
            own = held_out[known, column]
            compressed = Estimate(own.centre, own.below**_MARGIN_POWER, own.above**_MARGIN_POWER)
            refinement.scale_factors[name] = calibration(truth[known, column], compressed).tolist()
            if name in PAPER_OUTPUTS:
                examples = lightgbm.Dataset(features[known], residuals[known, column], init_score=np.zeros(known.sum()))
                refinement.boosters[name] = lightgbm.train(_TREE_PARAMETERS, examples, _TREES)
        return refinement


def tree_features(logs: np.ndarray, settings: np.ndarray) -> np.ndarray:
    return np.column_stack([logs, *(a - b for a, b in combinations(logs.T, 2)), settings])
