"""From oxides with gaps and zeros to three principal components of their centred log-ratios."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

NEIGHBOURS = 5
COMPONENTS = 3
PAPER_ZERO = 0.0001
# Added to every oxide, in wt%. It is about a microprobe's detection limit: below it, ratios are counting noise.
NOISE_FLOOR = 0.02
_MOST_DONORS = 2000


def _logs(oxides: np.ndarray, paper_zeros: bool) -> np.ndarray:
    """Logarithms, with NaN wherever a value has to be imputed."""
    if paper_zeros:
        return np.log(np.where(oxides == 0, PAPER_ZERO, oxides))
    return np.log(np.where(oxides == 0, np.nan, oxides + NOISE_FLOOR))


def _impute(logs: np.ndarray, below: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Fill each gap from the nearest donors that have that oxide: their median, or their lowest if below detection.

    A mean would put spots between two real groups, where they would form a third.
    """
    centre, spread = np.nanmedian(donors, axis=0), np.nanstd(donors, axis=0) + 0.01
    donor_points = np.nan_to_num((donors - centre) / spread)
    gaps, filled = np.isnan(logs), logs.copy()
    patterns = gaps @ (1 << np.arange(logs.shape[1]))
    for pattern in np.unique(patterns[patterns > 0]):
        rows = np.flatnonzero(patterns == pattern)
        known = ~gaps[rows[0]]
        points = ((logs[rows] - centre) / spread)[:, known]
        for oxide in np.flatnonzero(~known):
            has_it = ~np.isnan(donors[:, oxide])
            nearest = KDTree(donor_points[has_it][:, known]).query(points, k=min(NEIGHBOURS, has_it.sum()))[1]
            values = donors[has_it, oxide][nearest.reshape(len(rows), -1)]
            filled[rows, oxide] = np.where(below[rows, oxide], values.min(axis=1), np.median(values, axis=1))
    return filled


@dataclass
class LogRatioSpace:
    paper_zeros: bool
    used: list[int]  # positions of the oxides that at least half of the spots have
    donors: np.ndarray  # oxides of the spots that fill gaps
    mean: np.ndarray
    axes: np.ndarray  # (oxides, components)
    explained: np.ndarray  # share of the variance along each axis

    @classmethod
    def fit(cls, oxides: np.ndarray, limits: np.ndarray, paper_zeros: bool) -> "LogRatioSpace":
        """Fit to spots that come in random order."""
        used = np.flatnonzero(np.isnan(_logs(oxides, paper_zeros)).mean(axis=0) <= 0.5).tolist()
        space = cls(paper_zeros, used, oxides[:_MOST_DONORS, used], *[np.empty(0)] * 3)
        ratios = space.log_ratios(oxides, limits)
        space.mean = ratios.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(ratios.T))
        largest = np.argsort(-variances)[: min(COMPONENTS, len(used) - 1)]
        axes = axes[:, largest]
        space.axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(largest))])
        space.explained = variances[largest] / max(variances.sum(), 1e-12)
        return space

    def log_ratios(self, oxides: np.ndarray, limits: np.ndarray) -> np.ndarray:
        oxides, limits = oxides[:, self.used], limits[:, self.used]
        logs = _impute(_logs(oxides, self.paper_zeros), oxides == 0, _logs(self.donors, self.paper_zeros))
        logs = np.where(limits > 0, np.minimum(logs, np.log(limits + NOISE_FLOOR)), logs)
        return logs - logs.mean(axis=1, keepdims=True)

    def components(self, oxides: np.ndarray, limits: np.ndarray) -> np.ndarray:
        return (self.log_ratios(oxides, limits) - self.mean) @ self.axes


def without_rounding(oxides: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread values over the step to which they were rounded, or 0.01, 0.02 and 0.03 wt% would pass for groups."""
    step = np.zeros(oxides.shape)
    for decimals in (3, 2, 1):
        on_grid = np.isclose(oxides, oxides.round(decimals), rtol=0, atol=1e-7) & (oxides > 0)
        # One value in ten falls on the next coarser grid by chance.
        step[on_grid & (on_grid.sum(axis=0) > 0.3 * (oxides > 0).sum(axis=0))] = 10.0**-decimals
    return oxides + step * rng.uniform(-0.5, 0.5, oxides.shape)
