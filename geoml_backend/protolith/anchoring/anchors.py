"""Estimates corrected by fresh samples of the same suite."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml_backend.chemistry.elements import TRACE_ELEMENTS
from geoml_backend.progress import track
from geoml_backend.protolith.anchoring.episodes import Episodes, draw_episodes, group_episodes
from geoml_backend.protolith.anchoring.kriging import krige
from geoml_backend.protolith.inputs import PAPER_ELEMENTS, places
from geoml_backend.protolith.learning.committee import Committee, Estimate, Examples
from geoml_backend.protolith.learning.encoding import Encoder, padded
from geoml_backend.protolith.learning.estimator import Estimator, hide_given
from geoml_backend.protolith.learning.network import Architecture
from geoml_backend.protolith.reference.rocks import Reference
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN
from geoml_backend.results import LABORATORY_SIGMA, Z_90

_SHAPE = Architecture(hidden=(96, 96), epochs=8, weight_decay=0.3)
_EPISODES_BY_FRESH_COUNT = {1: 6000, 2: 4500, 3: 6000, 5: 9000, 9: 4500, 16: 1200}
_SHARE_WITH_GAPS = 0.25
_USUAL_HALF_WIDTH = 0.1


@dataclass(frozen=True)
class FreshRocks:
    analytes: list[str]
    measured: np.ndarray
    completed: np.ndarray  # with gaps filled from all of a rock's immobile elements, which freshness makes reliable

    @classmethod
    def of(cls, measured: np.ndarray, estimator: Estimator, folds: np.ndarray | None = None) -> Self:
        """From log contents in the order of the estimator's outputs."""
        logs = measured[:, places(estimator.inputs, estimator.outputs)]
        guessed = estimator.predict(logs, np.full(len(logs), NOT_GIVEN), estimator.outputs, folds).centre
        return cls(estimator.outputs, measured, np.where(np.isnan(measured), guessed, measured))


@dataclass(frozen=True)
class Anchors:
    rocks: FreshRocks
    rows_of_suite: list[np.ndarray]


@dataclass(frozen=True)
class _Evidence:
    """What fresh samples say of each target."""

    features: np.ndarray
    centre: np.ndarray
    spread: np.ndarray


@dataclass(frozen=True)
class Anchoring:
    """Kriges an estimator's misses on the fresh samples, then refines the result with networks.

    The networks learn what kriging lacks: trends within a suite differ from those between suites, an element that
    the fresh samples lack follows those that they have, and distant fresh samples may be no relatives at all.
    """

    within_suite: np.ndarray  # covariance of the difference between two rocks of a suite
    committee: Committee

    def predict(
        self,
        estimator: Estimator,
        logs: np.ndarray,
        settings: np.ndarray,
        suites: np.ndarray,
        anchors: Anchors,
        outputs: list[str],
    ) -> Estimate:
        # Anchoring was learnt on the networks alone, since the trees saw every publication.
        estimator, columns = estimator.unrefined(), places(outputs, estimator.outputs)
        result = Estimate(*np.empty((3, len(logs), len(columns))))
        for episodes in group_episodes(logs, settings, suites, anchors.rows_of_suite):
            targets, fresh = episodes.targets, anchors.rocks
            evidence = _gather(estimator, self.within_suite, episodes, logs[targets], settings[targets[:, 0]], fresh)
            refined, spread = self.committee.predict(evidence.features, columns), evidence.spread[:, columns]
            centre = evidence.centre[:, columns] + refined.centre
            result.overwrite(targets.ravel(), Estimate(centre, refined.below * spread, refined.above * spread))
        # Each training suite is from one publication, so the networks know nothing of a second laboratory.
        return result.widened(Z_90 * LABORATORY_SIGMA * np.isin(outputs, TRACE_ELEMENTS))

    @classmethod
    def fit(
        cls, estimator: Estimator, reference: Reference, fresh: FreshRocks, rng: np.random.Generator
    ) -> Self | None:
        """None where the reference has no suites to learn from."""
        pairs = draw_episodes(reference.suites, 1, 20_000, rng)
        if len(pairs.fresh) < len(reference.suites) / 2:
            return None
        rocks = fresh.completed[:, places(estimator.inputs, fresh.analytes)]
        related = reference.suites[pairs.targets[:, 0]] == reference.suites[pairs.fresh[:, 0]]
        within_suite = Encoder.fit((rocks[pairs.targets[:, 0]] - rocks[pairs.fresh[:, 0]])[related], 0).covariance
        batches = [
            _draw_examples(estimator, within_suite, reference, fresh, episodes, rng)
            for n_fresh, count in track(_EPISODES_BY_FRESH_COUNT.items(), f"Sampling suites for {estimator.SUBJECT}")
            if len((episodes := draw_episodes(reference.suites, n_fresh, count, rng)).fresh)
        ]
        examples = Examples(*map(np.concatenate, zip(*batches, strict=True)))
        return cls(within_suite, Committee.fit(lambda: examples, _SHAPE, rng, f"Anchoring {estimator.SUBJECT}"))


def _draw_examples(
    estimator: Estimator,
    within_suite: np.ndarray,
    reference: Reference,
    fresh: FreshRocks,
    episodes: Episodes,
    rng: np.random.Generator,
) -> tuple[np.ndarray, ...]:
    """The fields of `Examples`, for targets that have all the inputs of their episode."""
    rocks, truth = estimator.draw_rocks(reference, rng)
    count, rows = len(episodes.targets), episodes.targets.ravel()
    used = estimator.draw_used(estimator.inputs, count, rng) & ~np.isnan(rocks[episodes.targets[:, 0]])
    logs = np.where(used[:, None], rocks[episodes.targets], np.nan)
    usable = (np.isnan(logs) != used[:, None]).all(axis=2) & (used.sum(axis=1, keepdims=True) > 1)
    settings = reference.draw_settings(episodes.targets[:, 0], rng)
    unreported = (rng.random((count, 1, 1)) < _SHARE_WITH_GAPS) & (rng.random((count, 1, truth.shape[1])) < 0.3)
    evidence = _gather(estimator, within_suite, episodes, logs, settings, fresh, reference.folds, unreported)
    misses = hide_given(truth[rows], estimator.outputs, logs.reshape(len(rows), -1), estimator.inputs) - evidence.centre
    weights = np.broadcast_to(np.where(np.isin(estimator.outputs, PAPER_ELEMENTS), 2.0, 1.0), misses.shape)
    features, misses, weights, spread = (
        values[usable.ravel()].astype(np.float32) for values in (evidence.features, misses, weights, evidence.spread)
    )
    return features, misses, weights, reference.folds[rows][usable.ravel()], spread


def _gather(
    estimator: Estimator,
    within_suite: np.ndarray,
    episodes: Episodes,
    logs: np.ndarray,
    settings: np.ndarray,
    fresh: FreshRocks,
    folds: np.ndarray | None = None,
    unreported: np.ndarray | bool = False,
) -> _Evidence:
    """`logs` is episode, target, input; the result has a row for each target."""
    (count, n_targets, _), n_fresh = logs.shape, episodes.fresh.shape[1]
    used = ~np.isnan(logs[:, 0])
    whitening = np.linalg.inv(np.linalg.cholesky(padded(within_suite, used))).swapaxes(1, 2)
    whitening /= np.sqrt(used.sum(axis=1).clip(1))[:, None, None]

    def judge(rocks: np.ndarray, rows: np.ndarray) -> tuple[Estimate, np.ndarray, np.ndarray]:
        rocks, their_settings = rocks.reshape(rows.size, -1), settings.repeat(rows.shape[1])
        their_folds = None if folds is None else folds[rows.ravel()]
        estimate = estimator.predict(rocks, their_settings, estimator.outputs, their_folds)
        rocks = estimator.undiluted(rocks, estimate)
        features = estimator.encoder.features(rocks, their_settings).reshape(*rows.shape, -1)
        return estimate, np.nan_to_num(rocks).reshape(*rows.shape, -1) @ whitening, features

    # The fresh samples are judged from the same inputs as their targets, so that they miss in the same way.
    fresh_logs = fresh.completed[:, places(estimator.inputs, fresh.analytes)][episodes.fresh]
    fresh_logs = np.where(used[:, None], fresh_logs, np.nan)
    of_fresh, fresh_positions, fresh_features = judge(fresh_logs, episodes.fresh)
    of_targets, positions, features = judge(logs, episodes.targets)

    truth = estimator.truth_of_fresh(fresh.measured[episodes.fresh.ravel()], fresh.analytes)
    truth = hide_given(truth, estimator.outputs, fresh_logs.reshape(len(truth), -1), estimator.inputs)
    misses = np.where(unreported, np.nan, (truth - of_fresh.centre).reshape(count, n_fresh, -1))
    kriged = krige(positions, fresh_positions, misses, of_fresh.half_width.reshape(count, n_fresh, -1).mean(axis=1))

    scores = slice(len(estimator.inputs))
    half_width = of_targets.half_width.reshape(count, n_targets, -1)
    say = kriged.weights.sum(axis=2, keepdims=True)
    described = [
        features,
        2 * (say * features[..., scores] - kriged.weights @ fresh_features[..., scores]).clip(-3, 3),
        (kriged.correction / half_width).clip(-3, 3),
        *(say, np.sqrt(kriged.variance.clip(0)), np.log1p(kriged.nearest)),
        np.log(kriged.spread).mean(axis=2, keepdims=True),
        np.full_like(say, 1 / n_fresh),
    ]
    flat = (count * n_targets, -1)
    return _Evidence(
        np.concatenate(described, axis=2).reshape(flat),
        of_targets.centre + kriged.correction.reshape(flat),
        (kriged.spread * half_width / _USUAL_HALF_WIDTH).reshape(flat),
    )
