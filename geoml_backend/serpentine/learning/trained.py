"""A classifier trained on the user's own labelled analyses."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from geoml_backend.files import FilePath
from geoml_backend.model_file import read_model, write_model
from geoml_backend.serpentine.columns import OXIDES
from geoml_backend.serpentine.crystal_chemistry import NORMALISED_TOTALS, TYPICAL_TOTAL, antigorite_log_odds
from geoml_backend.serpentine.formula import Analyses, structural_formula

KIND, FORMAT_VERSION = "serpentine classifier", 1
OURS = "This model"  # its name among the scores of a report
MATERIALS = ("mineral analyses", "whole rocks")

_MAJORS = [OXIDES.index(oxide) for oxide in ("SiO2", "Al2O3", "FeOT", "MgO")]
_RANGE_NEIGHBOURS = 3  # so that a stray training row or two do not vouch for their surroundings
_SMALLEST_REACH = 3.0  # wt%; laboratories differ by about this much
_MOST_REFERENCE_ROWS = 5000


def model_inputs(analyses: Analyses, whole_rock: bool) -> np.ndarray:
    """The eight oxides with their gaps. Mineral analyses that were normalised to 100 get their water back."""
    total = analyses.total
    normalised = (total >= NORMALISED_TOTALS[0]) & (total <= NORMALISED_TOTALS[1]) & (not whole_rock)
    return analyses.oxides * (TYPICAL_TOTAL / np.where(normalised, total, TYPICAL_TOTAL))[:, None]


def chemical_log_odds(inputs: np.ndarray) -> np.ndarray:
    return np.nan_to_num(antigorite_log_odds(structural_formula(inputs), np.nansum(inputs, axis=1)))


def training_range(inputs: np.ndarray) -> tuple[list[list[float]], float]:
    """Major oxides of the training rows, and how far from them an analysis may lie, in wt%."""
    majors = np.unique(np.nan_to_num(inputs[:, _MAJORS]).round(1), axis=0)
    majors = majors[np.random.default_rng(0).permutation(len(majors))[:_MOST_REFERENCE_ROWS]]
    spacing = _distance_to_nth(majors, majors, _RANGE_NEIGHBOURS + 1)
    return majors.tolist(), max(_SMALLEST_REACH, 2 * float(np.quantile(spacing, 0.95)))


def _distance_to_nth(reference: np.ndarray, points: np.ndarray, nth: int) -> np.ndarray:
    from scipy.spatial import KDTree

    return KDTree(reference).query(points, k=[min(nth, len(reference))])[0][:, 0]


@dataclass(frozen=True)
class TrainedClassifier:
    name: str
    trees: str  # XGBoost's own JSON
    from_chemistry: bool  # the trees add to the crystal-chemical log-odds
    whole_rock: bool
    reference: list[list[float]]
    reach: float
    report: dict[str, Any]  # scores, importance and learning curve

    @property
    def material(self) -> str:
        return MATERIALS[self.whole_rock]

    def save(self, path: FilePath) -> None:
        write_model(path, KIND, FORMAT_VERSION, asdict(self))

    @classmethod
    def load(cls, path: FilePath) -> "TrainedClassifier":
        def build(content: dict[str, Any]) -> TrainedClassifier:
            model = cls(**{**content, "name": f"{Path(path).name} ({content['name']})"})
            # A trial run, so that damage is reported as the file's.
            trial = Analyses(np.ones((1, len(OXIDES))), np.zeros((1, len(OXIDES))), np.zeros(1))
            model.log_odds(trial)
            model.out_of_range(trial)
            return model

        return read_model(path, KIND, FORMAT_VERSION, build)

    @classmethod
    def of(cls, model: "FilePath | TrainedClassifier") -> "TrainedClassifier":
        return model if isinstance(model, TrainedClassifier) else cls.load(model)

    @cached_property
    def _booster(self) -> Any:
        import xgboost

        return xgboost.Booster(model_file=bytearray(self.trees, "utf-8"))

    def log_odds(self, analyses: Analyses) -> np.ndarray:
        inputs = np.ascontiguousarray(model_inputs(analyses, self.whole_rock))
        if not len(inputs):
            return np.empty(0)
        learned = self._booster.inplace_predict(inputs, predict_type="margin").astype(float)
        return learned + chemical_log_odds(inputs) if self.from_chemistry else learned

    def out_of_range(self, analyses: Analyses) -> np.ndarray:
        reference = np.array(self.reference)
        majors = model_inputs(analyses, self.whole_rock)[:, _MAJORS]
        majors = np.where(np.isnan(majors), np.median(reference, axis=0), majors)
        return _distance_to_nth(reference, majors, _RANGE_NEIGHBOURS) > self.reach
