"""Dividing points into clusters: how many there are, where, and how stable."""

import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture

from geoml_backend.progress import track

MOST_CLUSTERS = 8
RESAMPLES = 20
_SILHOUETTE_POINTS = 1500
_RESAMPLED_POINTS = 2000
_SMALLEST_CLUSTER = 5
# A gap between two clusters must be this deep, and this many standard errors deep.
_GAP_DENSITY, _GAP_Z = 0.7, 2.6


@dataclass(frozen=True)
class Partition:
    """Gaussian clusters. Those of k-means are the case of equal weights and equal round covariances."""

    centres: np.ndarray
    covariances: np.ndarray
    weights: np.ndarray

    def assign(self, points: np.ndarray) -> np.ndarray:
        scores = []
        for centre, covariance, weight in zip(self.centres, self.covariances, self.weights, strict=True):
            offsets = points - centre
            distances = ((offsets @ np.linalg.inv(covariance)) * offsets).sum(axis=1)
            scores.append(2 * np.log(weight) - np.linalg.slogdet(covariance)[1] - distances)
        return np.argmax(scores, axis=0)

    def reordered(self, order: np.ndarray) -> "Partition":
        return Partition(self.centres[order], self.covariances[order], self.weights[order])


def fit_partition(points: np.ndarray, k: int, method: str, starts: int = 6) -> Partition:
    # Identical spots can leave a cluster empty; the caller drops it.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if method == "mixture":
            mixture = GaussianMixture(k, reg_covar=1e-4, n_init=starts // 2, random_state=0).fit(points)
            return Partition(mixture.means_, mixture.covariances_, mixture.weights_)
        centres = KMeans(k, init="k-means++", n_init=starts, random_state=0).fit(points).cluster_centers_
    return Partition(centres, np.tile(np.eye(points.shape[1]), (k, 1, 1)), np.full(k, 1 / k))


def _has_gap(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether points thin out, beyond chance, somewhere on the line from one cluster's centre to the other's."""
    if min(len(first), len(second)) == 0:
        return False
    start = first.mean(axis=0)
    line = second.mean(axis=0) - start
    near, far = ((cluster - start) @ line / (line @ line) for cluster in (first, second))
    # Small clusters have too few points to count on, but an empty span wider than either of them is a gap too.
    if min(len(near), len(far)) >= _SMALLEST_CLUSTER and far.min() - near.max() > max(np.ptp(near), np.ptp(far)):
        return True
    along = np.sort(np.concatenate([near, far]))
    stations = np.linspace(0, 1, 9)
    counts = np.searchsorted(along, stations + 0.25) - np.searchsorted(along, stations - 0.25)
    lower_peak = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    deep = counts < _GAP_DENSITY * lower_peak
    return bool((deep & (lower_peak - counts > _GAP_Z * np.sqrt(lower_peak + counts))).any())


def score_each_k(points: np.ndarray, method: str) -> list[dict]:
    """For each k from 2: the silhouette, and whether a gap separates every pair of clusters.

    A single cloud, however skewed, can be cut with a fair silhouette, but not along a gap.
    Points must come in random order, since the silhouette is taken on the first of them.
    """
    distances = pairwise_distances(points[:_SILHOUETTE_POINTS])
    most = min(MOST_CLUSTERS, len(points) // 3, len(np.unique(points, axis=0)))
    scored = []
    for k in track(range(2, most + 1), "Choosing the number of clusters"):
        labels = fit_partition(points, k, method).assign(points)
        sampled = labels[:_SILHOUETTE_POINTS]
        silhouette = silhouette_score(distances, sampled, metric="precomputed") if np.ptp(sampled) else 0
        separated = all(_has_gap(points[labels == a], points[labels == b]) for a, b in combinations(range(k), 2))
        smallest = int(np.bincount(labels, minlength=k).min())
        scored.append({"k": k, "silhouette": round(float(silhouette), 4), "separated": separated, "smallest": smallest})
    return scored


def best_k(scored: list[dict], along_trend: bool) -> int:
    """The k of the best silhouette among divisions along gaps; failing those, among divisions of a wide trend."""
    eligible = [entry for entry in scored if entry["separated"]]
    if along_trend and not eligible:
        eligible = [entry for entry in scored if entry["smallest"] >= _SMALLEST_CLUSTER]
    return max(eligible, key=lambda entry: entry["silhouette"])["k"] if eligible else 1


def stability(points: np.ndarray, partition: Partition, method: str) -> np.ndarray:
    """Each cluster's mean Jaccard overlap with its best match when the clusters are refitted to bootstrap samples."""
    k = len(partition.centres)
    if k == 1:
        return np.ones(1)
    rng, labels, overlaps = np.random.default_rng(0), partition.assign(points), []
    for _ in track(range(RESAMPLES), "Resampling the clusters"):
        resample = rng.choice(points, min(len(points), _RESAMPLED_POINTS))
        refitted = fit_partition(resample, k, method, starts=3).assign(points)
        shared = np.bincount(labels * k + refitted, minlength=k * k).reshape(k, k)
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        overlaps.append((shared / np.maximum(either, 1)).max(axis=1))
    return np.mean(overlaps, axis=0)
