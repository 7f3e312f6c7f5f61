"""Estimates with 90% intervals, from networks that were each trained without one fold of the publications."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from geoml_backend.progress import track
from geoml_backend.protolith.learning.network import Architecture, Epoch, Network

FOLDS = 6
TAIL = 0.05
# Errors are absolute, but rounded off within this fraction of an output's spread.
_ROUNDING = 0.05


@dataclass(frozen=True)
class Estimate:
    """In log10 units, a row per sample: the median, and how far the 90% interval reaches below and above it."""

    centre: np.ndarray
    below: np.ndarray
    above: np.ndarray

    @property
    def half_width(self) -> np.ndarray:
        return (self.below + self.above) / 2

    def widened(self, reach: np.ndarray) -> "Estimate":
        """With a further, independent error."""
        return Estimate(self.centre, np.hypot(self.below, reach), np.hypot(self.above, reach))

    def overwrite(self, rows: np.ndarray, other: "Estimate") -> None:
        self.centre[rows], self.below[rows], self.above[rows] = other.centre, other.below, other.above


@dataclass(frozen=True)
class Examples:
    features: np.ndarray
    truth: np.ndarray  # NaN where it is unknown
    weights: np.ndarray  # of each value of the truth
    folds: np.ndarray
    spread: np.ndarray  # a known factor on the width of each interval


@dataclass(frozen=True)
class Committee:
    members: list[Network]
    origin: np.ndarray  # networks work on (truth - origin) / unit
    unit: np.ndarray
    stretch: np.ndarray  # calibration of each output's reach below and above

    def predict(self, features: np.ndarray, columns: np.ndarray, folds: np.ndarray | None = None) -> Estimate:
        """The members' mean or, given the rows' folds, the verdict of the one member that never saw each row."""
        heads = (columns + len(self.unit) * np.arange(3)[:, None]).ravel()
        outputs = np.zeros((len(features), len(heads)))
        for fold, member in enumerate(self.members):
            if folds is None:
                outputs += member.outputs(features, heads)
            else:
                outputs[folds == fold] = member.outputs(features[folds == fold], heads)
        centre, below, above = np.hsplit(outputs / len(self.members) if folds is None else outputs, 3)
        unit = self.unit[columns]
        return Estimate(
            self.origin[columns] + centre * unit,
            np.exp(below) * (unit * self.stretch[0, columns]),
            np.exp(above) * (unit * self.stretch[1, columns]),
        )

    @classmethod
    def fit(cls, draw: Callable[[], Examples], shape: Architecture, rng: np.random.Generator, description: str) -> Self:
        """Train on a fresh draw of examples each epoch, then calibrate on the folds that each member left out."""
        examples = draw()
        low, origin, high = np.nanpercentile(examples.truth, [16, 50, 84], axis=0)
        unit = np.maximum((high - low) / 2, 1e-3)
        members = [
            Network.fit(partial(_epoch, draw, fold, origin, unit), 3 * len(unit), shape, rng)
            for fold in track(range(FOLDS), description)
        ]
        committee = cls(members, origin, unit, np.ones((2, len(unit))))
        held_out = committee.predict(examples.features, np.arange(len(unit)), examples.folds)
        held_out = Estimate(held_out.centre, held_out.below * examples.spread, held_out.above * examples.spread)
        return replace(committee, stretch=calibration(examples.truth, held_out))


def calibration(truth: np.ndarray, held_out: Estimate) -> np.ndarray:
    """The factors on each output's reach below and above that leave 5% of the truth beyond each end."""
    misses = truth - held_out.centre
    return np.nanquantile([-misses / held_out.below, misses / held_out.above], 1 - TAIL, axis=1)


def _epoch(draw: Callable[[], Examples], left_out: int, origin: np.ndarray, unit: np.ndarray) -> Epoch:
    examples = draw()
    kept = examples.folds != left_out
    truth = (examples.truth[kept].astype(np.float32) - origin.astype(np.float32)) / unit.astype(np.float32)
    weights = (examples.weights[kept] * ~np.isnan(truth) * (unit / unit.mean())).astype(np.float32)
    truth[np.isnan(truth)] = 0
    spread = examples.spread[kept].astype(np.float32)

    def gradient(rows: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        centre, below, above = np.hsplit(outputs, 3)
        excess, weight = centre - truth[rows], weights[rows]
        reach = excess / spread[rows]
        tail = np.float32(TAIL)
        slopes = np.clip(excess / _ROUNDING, -1, 1), tail - (reach > np.exp(below)), tail - (-reach > np.exp(above))
        return np.hstack([slope * weight for slope in slopes])

    return examples.features[kept], gradient
