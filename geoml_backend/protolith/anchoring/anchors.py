"""Estimates corrected by fresh samples of the same suite."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml_backend.chemistry.elements import TRACE_ELEMENTS
from geoml_backend.progress import track
from geoml_backend.protolith.anchoring.kriging import krige
from geoml_backend.protolith.anchoring.problems import Problems, draw_problems, group_problems
from geoml_backend.protolith.inputs import PAPER_ELEMENTS, places
from geoml_backend.protolith.learning.committee import Committee, Examples
from geoml_backend.protolith.learning.encoding import Encoder, padded
from geoml_backend.protolith.learning.estimator import Estimate, Estimator, hide_given
from geoml_backend.protolith.learning.network import Architecture
from geoml_backend.protolith.learning.network_estimator import NetworkEstimator
from geoml_backend.protolith.reference.rocks import Reference
from geoml_backend.results import LABORATORY_SIGMA, Z_90

_ARCHITECTURE = Architecture(hidden=(96, 96), epochs=8, weight_decay=0.3)
_PROBLEMS_BY_FRESH_COUNT = {1: 6000, 2: 4500, 3: 6000, 5: 9000, 9: 4500, 16: 1200}
_SHARE_WITH_GAPS = 0.25
_USUAL_HALF_WIDTH = 0.1


@dataclass(frozen=True)
class FreshRocks:
    analytes: list[str]
    measured: np.ndarray
    completed: np.ndarray  # with gaps filled from all of a rock's immobile elements, which freshness makes reliable
    rows_of_suite: list[np.ndarray]  # of a user's fresh samples; training draws its own
    folds: np.ndarray | None = None  # of reference rocks

    @classmethod
    def completed_by(
        cls, estimator: Estimator, measured: np.ndarray, suites: list[np.ndarray], folds: np.ndarray | None = None
    ) -> Self:
        """From log contents in the order of the estimator's outputs."""
        logs = measured[:, places(estimator.inputs, estimator.outputs)]
        guessed = estimator.predict(logs, estimator.outputs, folds=folds).centre
        return cls(estimator.outputs, measured, np.where(np.isnan(measured), guessed, measured), suites, folds)


@dataclass(frozen=True)
class Anchoring:
    """Kriges an estimator's residuals on the fresh samples, then refines the result with networks.

    The anchored estimate is the estimator's own, plus the kriged correction, plus the networks' correction. Its margins
    are the networks', times the kriging's spread, times the estimator's own half-width over the usual one.

    The networks learn what kriging lacks: trends within a suite differ from those between suites, an element that
    the fresh samples lack follows those that they have, and distant fresh samples may be no relatives at all.
    """

    encoder: Encoder
    within_suite: np.ndarray  # covariance of the difference between two rocks of a suite
    committee: Committee

    def predict(
        self,
        estimator: Estimator,
        logs: np.ndarray,
        outputs: list[str],
        settings: np.ndarray,
        suites: np.ndarray,
        fresh: FreshRocks,
    ) -> Estimate:
        kriging = _Kriging(estimator.unrefined(), self.encoder, self.within_suite, fresh)
        result, columns = Estimate(*np.empty((3, len(logs), len(outputs)))), places(outputs, estimator.outputs)
        for problems in group_problems(logs, settings, suites, fresh.rows_of_suite):
            rows = problems.targets
            features, centre, spread = kriging.solve(problems, logs[rows], settings[rows[:, 0]])
            refined, centre, spread = self.committee.predict(features, columns), centre[:, columns], spread[:, columns]
            result[rows.ravel()] = Estimate(centre + refined.centre, refined.below * spread, refined.above * spread)
        # Each training suite is from one publication, so the networks know nothing of a second laboratory.
        return result.widened(Z_90 * LABORATORY_SIGMA * np.isin(outputs, TRACE_ELEMENTS))

    @classmethod
    def fit(
        cls, estimator: NetworkEstimator, reference: Reference, fresh: FreshRocks, rng: np.random.Generator
    ) -> Self | None:
        """None where the reference has no suites to learn from."""
        pairs = draw_problems(reference.suites, 1, 20_000, rng)
        if len(pairs.fresh) < len(reference.suites) / 2:
            return None
        rocks = fresh.completed[:, places(estimator.inputs, fresh.analytes)]
        related = reference.suites[pairs.targets[:, 0]] == reference.suites[pairs.fresh[:, 0]]
        within_suite = Encoder.fit((rocks[pairs.targets[:, 0]] - rocks[pairs.fresh[:, 0]])[related], 0).covariance
        kriging = _Kriging(estimator, estimator.encoder, within_suite, fresh)
        batches = [
            _draw_examples(estimator, kriging, reference, problems, rng)
            for n_fresh, count in track(_PROBLEMS_BY_FRESH_COUNT.items(), f"Sampling suites for {estimator.SUBJECT}")
            if len((problems := draw_problems(reference.suites, n_fresh, count, rng)).fresh)
        ]
        examples = Examples(*map(np.concatenate, zip(*batches, strict=True)))
        committee = Committee.fit(lambda: examples, _ARCHITECTURE, rng, f"Anchoring {estimator.SUBJECT}")
        return cls(estimator.encoder, within_suite, committee)


def whitening(within_suite: np.ndarray, used: np.ndarray) -> np.ndarray:
    """For each pattern of inputs, the map under which two rocks of one suite are about 1 apart."""
    maps = np.linalg.inv(np.linalg.cholesky(padded(within_suite, used))).swapaxes(1, 2)
    return maps / np.sqrt(used.sum(axis=1).clip(1))[:, None, None]


@dataclass(frozen=True)
class _Kriging:
    estimator: Estimator
    encoder: Encoder
    within_suite: np.ndarray
    fresh: FreshRocks

    def solve(
        self, problems: Problems, logs: np.ndarray, settings: np.ndarray, unreported: np.ndarray | bool = False
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The networks' features, the kriged estimate and its spread, with a row for each target.

        `logs` is problem, target, input.
        """
        estimator, fresh, used = self.estimator, self.fresh, ~np.isnan(logs[:, 0])
        (count, n_targets, _), n_fresh = logs.shape, problems.fresh.shape[1]
        maps = whitening(self.within_suite, used)

        def describe(rocks: np.ndarray, rows: np.ndarray) -> tuple[Estimate, np.ndarray, np.ndarray]:
            rocks, their_settings = rocks.reshape(rows.size, -1), settings.repeat(rows.shape[1])
            folds = None if fresh.folds is None else fresh.folds[rows.ravel()]
            estimate = estimator.predict(rocks, estimator.outputs, their_settings, folds)
            rocks = estimator.undiluted(rocks, estimate)
            features = self.encoder.features(rocks, their_settings).reshape(*rows.shape, -1)
            return estimate, np.nan_to_num(rocks).reshape(*rows.shape, -1) @ maps, features

        # The fresh samples are estimated from the same inputs as their targets, so that they err in the same way.
        fresh_logs = fresh.completed[:, places(estimator.inputs, fresh.analytes)][problems.fresh]
        fresh_logs = np.where(used[:, None], fresh_logs, np.nan)
        of_fresh, fresh_positions, fresh_features = describe(fresh_logs, problems.fresh)
        of_targets, positions, features = describe(logs, problems.targets)

        truth = estimator.truth_of_fresh(fresh.measured[problems.fresh.ravel()], fresh.analytes)
        truth = hide_given(truth, estimator.outputs, fresh_logs.reshape(len(truth), -1), estimator.inputs)
        residuals = np.where(unreported, np.nan, (truth - of_fresh.centre).reshape(count, n_fresh, -1))
        margin = of_fresh.half_width.reshape(count, n_fresh, -1).mean(axis=1)
        kriged = krige(positions, fresh_positions, residuals, margin)

        scores = slice(len(estimator.inputs))
        half_width = of_targets.half_width.reshape(count, n_targets, -1)
        total_weight = kriged.weights.sum(axis=2, keepdims=True)
        described = [
            features,
            2 * (total_weight * features[..., scores] - kriged.weights @ fresh_features[..., scores]).clip(-3, 3),
            (kriged.correction / half_width).clip(-3, 3),
            *(total_weight, np.sqrt(kriged.variance.clip(0)), np.log1p(kriged.nearest)),
            np.log(kriged.spread).mean(axis=2, keepdims=True),
            np.full_like(total_weight, 1 / n_fresh),
        ]
        centre = of_targets.centre + kriged.correction.reshape(count * n_targets, -1)
        spread = kriged.spread * half_width / _USUAL_HALF_WIDTH
        return np.concatenate(described, axis=2).reshape(len(centre), -1), centre, spread.reshape(centre.shape)


def _draw_examples(
    estimator: NetworkEstimator, kriging: _Kriging, reference: Reference, problems: Problems, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """The fields of `Examples`, for targets that have all the inputs of their problem."""
    rocks, truth = estimator.draw_rocks(reference, rng)
    count, rows = len(problems.targets), problems.targets.ravel()
    used = estimator.draw_used(estimator.inputs, count, rng) & ~np.isnan(rocks[problems.targets[:, 0]])
    logs = np.where(used[:, None], rocks[problems.targets], np.nan)
    usable = ((np.isnan(logs) != used[:, None]).all(axis=2) & (used.sum(axis=1, keepdims=True) > 1)).ravel()
    settings = reference.draw_settings(problems.targets[:, 0], rng)
    unreported = (rng.random((count, 1, 1)) < _SHARE_WITH_GAPS) & (rng.random((count, 1, truth.shape[1])) < 0.3)
    features, centre, spread = kriging.solve(problems, logs, settings, unreported)
    errors = hide_given(truth[rows], estimator.outputs, logs.reshape(len(rows), -1), estimator.inputs) - centre
    weights = np.broadcast_to(np.where(np.isin(estimator.outputs, PAPER_ELEMENTS), 2.0, 1.0), errors.shape)
    features, errors, weights, spread = (v[usable].astype(np.float32) for v in (features, errors, weights, spread))
    return features, errors, weights, reference.folds[rows][usable], spread
