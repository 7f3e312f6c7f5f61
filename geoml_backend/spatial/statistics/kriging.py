"""Kriging of values at places, with scikit-learn's Gaussian process, in tiles so that the work stays bounded."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Kernel, Matern, WhiteKernel

from geoml_backend.progress import track
from geoml_backend.results import Z_90
from geoml_backend.spatial.raster import CrossValidation
from geoml_backend.spatial.survey import cubes, search_tree

_FIT_PLACES, _FIT_PATCHES = 480, 12
_NEIGHBOURS, _TILE_PLACES, _TILE_TARGETS = 32, 400, 20_000
_FOLDS, _MAX_SCORED = 5, 5000


class Kriging:
    """A smooth field (Matérn 3/2), plus a nugget (scatter between places), plus the known variance of each value."""

    def __init__(self, positions: np.ndarray, value: np.ndarray, variance: np.ndarray, scale_km: float) -> None:
        self._positions, self._value, self._variance, self._scale_km = positions, value, variance + 1e-8, scale_km

    def fit(self) -> "Kriging":
        """Find the field's sill and range, and the nugget, by maximum likelihood."""
        places = np.arange(len(self._value))
        if len(places) > _FIT_PLACES:
            # Patches show the short distances, and their spread the long ones. Half are placed where the values
            # stand out, or a small altered zone in a large survey would be missed and then smoothed away.
            tree, rng = search_tree(self._positions), np.random.default_rng(0)
            squares = (self._value - self._value.mean()) ** 2 + 1e-12
            seeds = [rng.choice(places, _FIT_PATCHES // 2, p=p) for p in (None, squares / squares.sum())]
            places = np.unique(tree.query(self._positions[np.concatenate(seeds)], k=_FIT_PLACES // _FIT_PATCHES)[1])
        start, scale = max(self._value.var() / 2, 1e-4), self._scale_km
        field = ConstantKernel(start, (1e-6, 100)) * Matern(scale, (scale / 4, scale * 100), nu=1.5)
        with warnings.catch_warnings():
            # A parameter at its bound is a finding (no pattern, or no nugget), not a failure.
            warnings.simplefilter("ignore", ConvergenceWarning)
            process = GaussianProcessRegressor(field + WhiteKernel(start, (1e-6, 100)), alpha=self._variance[places])
            process.fit(self._positions[places], self._value[places] - self._value.mean())
        self.field_: Kernel = process.kernel_.k1
        self.nugget_: float = process.kernel_.k2.noise_level
        return self

    def predict(self, targets: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The field and its variance at the targets, from the places numbered in `known`."""
        positions, values, noise = self._positions[known], self._value[known], self._variance[known] + self.nugget_
        value, variance = np.empty(len(targets)), np.empty(len(targets))
        if len(known) <= _TILE_PLACES:
            parts = np.array_split(np.arange(len(targets)), len(targets) // _TILE_TARGETS + 1)
            tiles = [(part, np.arange(len(known))) for part in parts]
        else:
            nearest = search_tree(positions).query(targets, k=_NEIGHBOURS)[1]
            tiles = list(_tiles(targets, nearest, np.arange(len(targets))))
        for tile, places in track(tiles, "Interpolating"):
            process = GaussianProcessRegressor(self.field_, alpha=noise[places], optimizer=None)
            process.fit(positions[places], values[places] - values.mean())
            value[tile], deviation = process.predict(targets[tile], return_std=True)
            variance[tile] = deviation**2
        return value + values.mean(), variance + (self.field_.k1.constant_value + noise.mean()) / len(known)

    def cross_validate(self) -> CrossValidation | None:
        """None if the places fill too few blocks to leave one out."""
        block, blocks = cubes(self._positions, self._scale_km)
        if blocks < 3:
            return None
        rng = np.random.default_rng(0)
        fold = (rng.permutation(blocks) % _FOLDS)[block]
        scored = rng.permutation(len(fold)) < _MAX_SCORED
        error, baseline, variance = np.zeros((3, len(fold)))
        for number in np.unique(fold[scored]):
            held, known = scored & (fold == number), np.flatnonzero(fold != number)
            predicted, variance[held] = self.predict(self._positions[held], known)
            error[held], baseline[held] = self._value[held] - predicted, self._value[held] - self._value[known].mean()
        inside = np.abs(error) <= Z_90 * np.sqrt(variance + self.nugget_ + self._variance)
        rmse, baseline_rmse = (float(np.sqrt(np.mean(errors[scored] ** 2))) for errors in (error, baseline))
        r2 = 1 - (rmse / baseline_rmse) ** 2 if baseline_rmse > 1e-9 else 0.0
        return CrossValidation(rmse, baseline_rmse, r2, float(inside[scored].mean()), self._scale_km, int(scored.sum()))


def _tiles(targets: np.ndarray, nearest: np.ndarray, tile: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Halve a set of targets until the places near each part are few enough to solve together."""
    if len(tile) <= _TILE_TARGETS and len(places := np.unique(nearest[tile])) <= _TILE_PLACES:
        yield tile, places
        return
    across = targets[tile, np.ptp(targets[tile], axis=0).argmax()]
    for half in np.array_split(tile[np.argsort(across)], 2):
        yield from _tiles(targets, nearest, half)
