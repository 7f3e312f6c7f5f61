"""One value of an element for each place, as hot spots and surfaces need."""

from dataclasses import dataclass

import numpy as np

from geoml_backend.results import AT_MOST
from geoml_backend.spatial.statistics.pooling import Evidence, Groups, expected_beyond


@dataclass(frozen=True)
class SiteValues:
    value: np.ndarray  # log10 mobility
    own_variance: np.ndarray
    shared_variance: np.ndarray


def site_values(places: Groups, evidence: Evidence) -> SiteValues:
    """Pool each place's samples. Where all are bounds, take what the other places suggest beyond that bound."""
    pooled = places.pool(evidence)
    value, own, side, bounds = pooled.value.copy(), pooled.own_variance.copy(), pooled.side, pooled.side != 0
    if bounds.any() and not bounds.all():
        # A bound that every measured value meets says nothing, and must not widen the spread.
        least, most = value[~bounds].min(), value[~bounds].max()
        known = np.where(side == AT_MOST, np.minimum(value, most), np.maximum(value, least))
        spread = np.sqrt(known.var() + own.mean() + 1e-12)
        value[bounds], hidden = expected_beyond(value[bounds], side[bounds], known.mean(), spread)
        own[bounds] += hidden
    return SiteValues(value, own, pooled.shared_variance)
