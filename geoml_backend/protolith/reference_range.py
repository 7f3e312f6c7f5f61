"""Whether a rock's immobile elements could be those of a basalt, however diluted."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geoml_backend.protolith.inputs import patterns_of, rows_by_label

_MAX_COMPONENTS = 16
# The log10 mass ratio that is allowed for. Veins dilute much further than leaching concentrates.
_DILUTION_MEAN, _DILUTION_SIGMA = 0.08, 0.15
_SHARE_TOO_RARE = 0.004
_CHUNK = 20_000


@dataclass(frozen=True)
class ReferenceRange:
    """A Gaussian mixture over the log contents of the inputs."""

    inputs: list[str]
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    rarity_limits: np.ndarray  # by the number of inputs

    def outside(self, logs: np.ndarray) -> np.ndarray:
        return self._rarity(logs) > self.rarity_limits[(~np.isnan(logs)).sum(axis=1)]

    def _rarity(self, logs: np.ndarray) -> np.ndarray:
        """Minus the log density, less its usual value for the same inputs."""
        rarity = np.zeros(len(logs))
        patterns, pattern_of_row = patterns_of(logs)
        for used, rows in zip(patterns, rows_by_label(pattern_of_row), strict=True):
            roots = np.linalg.cholesky(self.covariances[:, used][:, :, used] + _DILUTION_SIGMA**2)
            heights = np.log(self.weights) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
            heights -= self.weights @ heights
            whitening, means = np.linalg.inv(roots), self.means[:, used, None] - _DILUTION_MEAN
            for start in range(0, len(rows), _CHUNK):
                chunk = rows[start : start + _CHUNK]
                scores = whitening @ (logs[chunk][:, used].T - means)
                densities = heights[:, None] - np.einsum("kin,kin->kn", scores, scores) / 2
                peak = densities.max(axis=0)
                rarity[chunk] = -peak - np.log(np.exp(densities - peak).sum(axis=0))
        return rarity

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The inputs of imaginary basalts."""
        component = rng.choice(len(self.weights), count, p=self.weights)
        noise = np.linalg.cholesky(self.covariances)[component] @ rng.normal(size=(count, len(self.inputs), 1))
        return self.means[component] + noise[..., 0]

    @classmethod
    def fitted(cls, inputs: list[str], measured: np.ndarray, completed: np.ndarray, rng: np.random.Generator) -> Self:
        from sklearn.mixture import GaussianMixture

        # Left in, the reference's own unit slips would get broad components that accept anything.
        low, middle, high = np.percentile(completed, [16, 50, 84], axis=0)
        rocks = completed[(np.abs(completed - middle) <= 3 * (high - low)).all(axis=1)]
        for _ in range(2):
            components = int(np.clip(len(rocks) // 400, 1, _MAX_COMPONENTS))
            mixture = GaussianMixture(components, reg_covar=2e-4, tol=1e-2, random_state=0).fit(rocks)
            density = mixture.score_samples(rocks)
            rocks = rocks[density > np.quantile(density, 0.01)]
        unlimited = cls(inputs, mixture.weights_, mixture.means_, mixture.covariances_, np.empty(0))
        return replace(unlimited, rarity_limits=unlimited._limits(measured, rng))

    def _limits(self, measured: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each number of inputs, the rarity that few reference rocks exceed, over several sets of that size."""
        limits = [np.inf]
        for size in range(1, len(self.inputs) + 1):
            sets = [np.arange(size), *(rng.permutation(len(self.inputs))[:size] for _ in range(5))]
            logs = np.vstack([np.where(np.isin(np.arange(len(self.inputs)), s), measured, np.nan) for s in sets])
            logs = logs[(~np.isnan(logs)).sum(axis=1) == size]
            limits.append(np.quantile(self._rarity(logs), 1 - _SHARE_TOO_RARE) if len(logs) else limits[-1])
        return np.array([limits[1], *limits[1:]])
