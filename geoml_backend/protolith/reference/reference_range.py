"""Whether a rock's immobile elements could be those of a basalt, however altered."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geoml_backend.protolith.inputs import patterns_of, rows_by_label

_MAX_COMPONENTS = 16
_IMAGINED_ROCKS = 2000
_CHUNK = 5000
# The log10 mass ratio that is allowed for. Veins dilute much further than leaching concentrates.
_DILUTION_MEAN, _DILUTION_SIGMA = 0.1, 0.25
# Rough log10 differences from a basalt. Dilution moves all elements alike, so it cannot imitate the first.
_FELSIC = {"Th": 0.4, "Nb": 0.2, "Ta": 0.2, "Zr": 0.3, "Hf": 0.3, "La": 0.25, "Ce": 0.2, "Nd": 0.12, "TiO2": -0.22}
_FELSIC |= {"Sc": -0.35, "V": -0.45}
_ULTRAMAFIC = {"Sc": -0.4, "V": -0.6, "Al2O3": -0.75}
_ULTRAMAFIC_OTHERS = -1.0
# The shares of ordinary basalts that may be mistaken for each.
_SHARE_FELSIC, _SHARE_ULTRAMAFIC = 0.008, 0.001
# Real basalts have longer tails than the mixture: a rock must be this much rarer (in nats) than 99% of its draws.
_RARITY_MARGIN, _RARITY_MARGIN_PER_INPUT = 1.0, 1.6


@dataclass(frozen=True)
class ReferenceRange:
    """A Gaussian mixture over the log contents of the inputs."""

    inputs: list[str]
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    imagined: np.ndarray  # basalts drawn from the mixture, which set the limits for any pattern of inputs

    def outside(self, logs: np.ndarray) -> np.ndarray:
        """Rocks that are very rare among basalts, or far likelier to be felsic or ultramafic."""
        outside = np.zeros(len(logs), bool)
        patterns, pattern_of_row = patterns_of(logs)
        for used, rows in zip(patterns, rows_by_label(pattern_of_row), strict=True):
            doubts = self._doubts(np.vstack([self.imagined[:, used], logs[rows][:, used]]), used)
            usual, doubts = np.hsplit(doubts, [len(self.imagined)])
            limits = [
                np.quantile(usual[0], 0.99) + _RARITY_MARGIN + _RARITY_MARGIN_PER_INPUT * used.sum(),
                max(np.quantile(usual[1], 1 - _SHARE_FELSIC), 1),
                max(np.quantile(usual[2], 1 - _SHARE_ULTRAMAFIC), 1),
            ]
            outside[rows] = (limits < doubts.T).any(axis=1)
        return outside

    def _doubts(self, logs: np.ndarray, used: np.ndarray) -> np.ndarray:
        """Three rows: minus the log density as a basalt, and the log odds of a felsic and of an ultramafic rock."""
        shifts = [[0, _FELSIC.get(name, 0), _ULTRAMAFIC.get(name, _ULTRAMAFIC_OTHERS)] for name in self.inputs]
        roots = np.linalg.cholesky(self.covariances[:, used][:, :, used] + _DILUTION_SIGMA**2)
        heights = np.log(self.weights) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
        whitening = np.linalg.inv(roots)
        centres = whitening @ (self.means[:, used, None] - _DILUTION_MEAN + np.array(shifts)[used])
        heights = heights[:, None] - (centres**2).sum(axis=1) / 2
        densities = np.empty((3, len(logs)))
        for start in range(0, len(logs), _CHUNK):
            scores = whitening @ logs[start : start + _CHUNK].T
            parts = centres.swapaxes(1, 2) @ scores + heights[..., None]
            parts -= np.einsum("kin,kin->kn", scores, scores)[:, None] / 2
            peak = parts.max(axis=0)
            densities[:, start : start + _CHUNK] = peak + np.log(np.exp((parts - peak).clip(-50)).sum(axis=0))
        return np.vstack([-densities[0], densities[1:] - densities[0]])

    @classmethod
    def fit(cls, inputs: list[str], rocks: np.ndarray) -> Self:
        """From log contents without gaps."""
        from sklearn.mixture import GaussianMixture

        # Left in, the reference's own unit slips would get broad components that accept anything.
        low, middle, high = np.percentile(rocks, [16, 50, 84], axis=0)
        rocks = rocks[(np.abs(rocks - middle) <= 3 * (high - low)).all(axis=1)]
        for _ in range(2):
            components = int(np.clip(len(rocks) // 400, 1, _MAX_COMPONENTS))
            mixture = GaussianMixture(components, reg_covar=2e-4, tol=1e-2, random_state=0).fit(rocks)
            density = mixture.score_samples(rocks)
            rocks = rocks[density > np.quantile(density, 0.01)]
        imagined = np.random.default_rng(0).permutation(mixture.sample(_IMAGINED_ROCKS)[0]).round(3)
        return cls(inputs, mixture.weights_, mixture.means_, mixture.covariances_, imagined)
