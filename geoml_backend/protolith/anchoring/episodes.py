"""Which fresh samples anchor which rows, in equal-shaped batches that can be solved together."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from geoml_backend.protolith.inputs import patterns_of, rows_by_label

_TARGETS_PER_EPISODE = 8
_SHARE_UNRELATED = 0.12
_SHARE_WITH_STRANGER = 0.08


@dataclass(frozen=True)
class Episodes:
    """Each episode is some rows of one suite with the same inputs and setting, and that suite's fresh samples."""

    targets: np.ndarray  # episode, row number
    fresh: np.ndarray  # episode, row number


def group_episodes(
    logs: np.ndarray, settings: np.ndarray, suites: np.ndarray, fresh_of_suite: list[np.ndarray]
) -> Iterator[Episodes]:
    """Cover every row. Rows are repeated to fill a batch's shape."""
    _, patterns = patterns_of(logs)
    labels = np.unique(np.column_stack([suites, patterns, settings]), axis=0, return_inverse=True)[1].ravel()
    batches = defaultdict(list)
    for rows in rows_by_label(labels):
        fresh = fresh_of_suite[suites[rows[0]]]
        size = 1 << (len(rows) - 1).bit_length()
        batches[size, len(fresh)].append((np.resize(rows, size), fresh))
    for batch in batches.values():
        yield Episodes(*map(np.array, zip(*batch, strict=True)))


def draw_episodes(suites: np.ndarray, n_fresh: int, count: int, rng: np.random.Generator) -> Episodes:
    """Random episodes for training. Some are given the fresh samples of another suite, as users may do."""
    order = np.lexsort((rng.random(len(suites)), suites))
    _, first, sizes = np.unique(suites[order], return_index=True, return_counts=True)
    first, sizes = first[sizes > n_fresh], sizes[sizes > n_fresh]
    if not len(sizes):
        return Episodes(np.empty((0, _TARGETS_PER_EPISODE), int), np.empty((0, n_fresh), int))
    count = min(count, 2 * sizes.sum())
    suite = rng.choice(len(sizes), (count, 1), p=sizes**0.8 / (sizes**0.8).sum())
    size: np.ndarray = sizes[suite]
    start = rng.integers(size)
    fresh = order[first[suite] + (start + np.arange(n_fresh)) % size]
    targets = order[first[suite] + (start + n_fresh + np.arange(_TARGETS_PER_EPISODE) % (size - n_fresh)) % size]
    strangers = rng.random((count, 1)) < _SHARE_UNRELATED
    strangers = strangers | ((rng.random((count, 1)) < _SHARE_WITH_STRANGER) & (np.arange(n_fresh) == 0))
    return Episodes(targets, np.where(strangers, rng.permutation(fresh), fresh))
