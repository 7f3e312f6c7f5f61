"""A Gaussian process that carries the model's misses on fresh samples over to their altered relatives.

Arrays hold many small problems at once: the first axis is the problem, the second its fresh samples or its targets.
"""

from dataclasses import dataclass

import numpy as np

# The kernel, over distances in units of the usual difference within a suite. It has no constant term,
# so a fresh sample of a very different magma has almost no say.
# Fitted to cross-validated training suites. Stored models were trained on these values, so they are part of the format.
_SUITE_RANGE, _SUITE_DECAY = 2.1, 1.75
_NEAR_SHARE, _NEAR_RANGE = 1.35, 0.8
_NOISE, _OUTLIER = 0.0025, 0.2
_UNMEASURED = 1e6
_SPREAD_FLOOR = 0.08
_PRIOR_SAMPLES = 4.0
_USUAL_SURPRISE = 0.25


@dataclass(frozen=True)
class Kriged:
    correction: np.ndarray  # problem, target, output
    spread: np.ndarray  # problem, target, output: the relative size of the error that remains
    weights: np.ndarray  # problem, target, fresh sample: as they would be with no gaps and no outliers
    variance: np.ndarray  # problem, target, 1: likewise
    nearest: np.ndarray  # problem, target, 1: distance to the nearest fresh sample


def krige(targets: np.ndarray, fresh: np.ndarray, misses: np.ndarray, typical_miss: np.ndarray) -> Kriged:
    """Interpolate `misses` (problem, fresh sample, output; NaN for gaps) between whitened compositions."""
    distances = _distances(targets, fresh)
    reach, among = _kernel(distances), _kernel(_distances(fresh, fresh))
    identity, prior = np.eye(fresh.shape[1]), _kernel(np.zeros(1))
    known = ~np.isnan(misses).swapaxes(1, 2)
    values = np.nan_to_num(misses).swapaxes(1, 2)

    def solve(noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inverse = np.linalg.inv(among[:, None] + noise[..., None] * identity)
        return inverse, (inverse @ values[..., None])[..., 0]

    noise = np.where(known, _NOISE, _UNMEASURED)
    inverse, coefficients = solve(noise)
    # A value that the other fresh samples do not predict is probably altered or mistyped, and is trusted less.
    surprise = coefficients**2 / np.diagonal(inverse, axis1=2, axis2=3) / typical_miss[..., None] ** 2 * known
    inverse, coefficients = solve(noise + _OUTLIER * surprise)

    variance = prior - np.einsum("beqm,bqm->bqe", reach[:, None] @ inverse, reach)
    scatter = _PRIOR_SAMPLES + np.minimum(surprise / _USUAL_SURPRISE, 9).sum(axis=2)
    scatter /= _PRIOR_SAMPLES + known.sum(axis=2)
    weights = reach @ np.linalg.inv(among + _NOISE * identity)
    return Kriged(
        correction=reach @ coefficients.swapaxes(1, 2),
        spread=np.sqrt((variance / prior + _SPREAD_FLOOR) * scatter[:, None]),
        weights=weights,
        variance=1 - (weights * reach).sum(axis=2, keepdims=True) / prior,
        nearest=distances.min(axis=2, keepdims=True),
    )


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    differences = first[:, :, None] - second[:, None]
    return np.sqrt(np.einsum("...i,...i", differences, differences))


def _kernel(distances: np.ndarray) -> np.ndarray:
    suite = (1 + (distances / _SUITE_RANGE) ** 2) ** -_SUITE_DECAY
    return suite + _NEAR_SHARE * np.exp(-distances / _NEAR_RANGE)
