"""One value of an element for each place, as hot spots and surfaces need."""

from dataclasses import dataclass

import numpy as np

from geoml_backend.spatial.pooling import Evidence, Groups, expected_below


@dataclass(frozen=True)
class SiteValues:
    value: np.ndarray  # log10 mobility
    own_variance: np.ndarray
    shared_variance: np.ndarray


def site_values(places: Groups, evidence: Evidence) -> SiteValues:
    """Pool each place's samples. Where all are below detection, take what the other places suggest under that bound."""
    pooled = places.pool(evidence)
    value, own, bounds = pooled.value.copy(), pooled.own_variance.copy(), pooled.is_bound
    if bounds.any() and not bounds.all():
        # A limit above everything that was measured says nothing, and must not widen the spread.
        known = np.minimum(value, value[~bounds].max())
        spread = np.sqrt(known.var() + own.mean() + 1e-12)
        value[bounds], hidden = expected_below(value[bounds], known.mean(), spread)
        own[bounds] += hidden
    return SiteValues(value, own, pooled.shared_variance)
