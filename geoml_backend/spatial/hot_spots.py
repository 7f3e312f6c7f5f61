"""Places where gain or loss is concentrated: Getis and Ord's Gi*, checked against no change."""

import geopandas as gpd
import numpy as np
import pandas as pd
from scipy import sparse, stats

from geoml_backend.errors import GeoMLError, warn
from geoml_backend.progress import track
from geoml_backend.results import GAIN, LOSS, UNCHANGED, Z_90, record_step
from geoml_backend.spatial.statistics.pooling import (
    INPUT,
    JUDGED,
    UNCALLED,
    Evidence,
    Groups,
    chosen_elements,
    evidence_of,
    suite_numbers,
)
from geoml_backend.spatial.statistics.site_values import site_values
from geoml_backend.spatial.survey import Survey, note_unplaced, search_tree

NEIGHBOURS = 8
FALSE_DISCOVERY_RATE = 0.1
MIN_SITES = 6
_MIN_NEIGHBOURHOOD = 3
_CALLS = (GAIN, LOSS, UNCHANGED)


def hot_spots(
    results: pd.DataFrame,
    *,
    elements: str | list[str] | None = None,
    distance_km: float | None = None,
    suite: str | None = None,
) -> gpd.GeoDataFrame:
    """The results, with their rows, index and CRS, and two more columns for each element X that could be judged.

    A hot spot is a site and its eight nearest sites within `distance_km` that together stand out from the survey (Gi*,
    at a false discovery rate of 10%) and differ from no change (as a region would). `X_hot_spot` is `gain` or `loss`
    for that site, and for those neighbours that differ from no change on their own, if they come at least halfway to
    the spot's level; else `none`.
    `X_hot_spot_z` is the Gi* z-score. Both are empty for a sample with no value of X, with no position known to
    `distance_km`, or with fewer than two other sites in reach. `distance_km` defaults to twice the default cell size.
    `provenance(spots)["hot_spots"]` holds `distance_km`, `elements`, `suite` and `left_out`.
    """
    chosen = chosen_elements(results, elements)
    survey, suites = Survey(results), suite_numbers(results, suite)
    distance_km = survey.scale_km(distance_km, "distance") * (2 if distance_km is None else 1)
    placed = survey.rows_known_to(distance_km)
    left_out = note_unplaced(survey, placed, distance_km)

    columns, tested, network = {}, [], None
    for element in track(chosen, "Finding hot spots"):
        evidence = evidence_of(results, element)
        rows = placed[evidence.kind[placed] == JUDGED]
        if not len(rows) and not elements:
            continue
        if evidence.kind.max() in (INPUT, UNCALLED):
            cause = "was assumed immobile" if evidence.kind.max() == INPUT else "is not judged at constant mass"
            raise GeoMLError(f"{element} {cause}, so it has no hot spots.")
        if network is None or not np.array_equal(rows, network.rows):
            network = _Network(survey, rows, suites, distance_km)
        calls, scores = np.full(len(results), -1), np.full(len(results), np.nan)
        if network.testable.any():
            calls[rows], scores[rows] = (values[network.site] for values in network.test(evidence))
            tested.append(element)
        columns[f"{element}_hot_spot"] = pd.Categorical.from_codes(calls, _CALLS)
        columns[f"{element}_hot_spot_z"] = scores
    if not tested:
        warn(
            f"No hot spot could be tested: that takes {MIN_SITES} sites, some within {distance_km:g} km of two others."
        )

    kept = survey.samples.drop(columns=survey.samples.filter(regex="_hot_spot(_z)?$").columns)
    spots = pd.concat([kept, pd.DataFrame(columns, index=kept.index)], axis=1)
    spots.attrs = dict(results.attrs)
    record_step(spots, "hot_spots", distance_km=distance_km, elements=tested, suite=suite, left_out=left_out)
    return spots


class _Network:
    """The sites of some rows, each linked to itself and its nearest neighbours."""

    def __init__(self, survey: Survey, rows: np.ndarray, suites: np.ndarray, distance_km: float) -> None:
        from libpysal.graph import Graph

        self.rows, self._survey, self._suites = rows, survey, suites
        self.site, positions = survey.site_positions(rows)
        count = len(positions)
        self.testable = np.zeros(count, bool)
        if count < MIN_SITES:
            return
        # In a small survey a neighbourhood must leave enough other sites to stand out from.
        size = min(NEIGHBOURS, count // 3) + 1
        _, nearest = search_tree(positions).query(positions, k=size, distance_upper_bound=distance_km)
        nearest.sort(axis=1)
        focus, neighbour = np.nonzero(nearest < count)[0], nearest[nearest < count]
        self._links = sparse.csr_array((np.ones(len(focus)), (focus, neighbour)), shape=(count, count))
        pairs = pd.MultiIndex(levels=[range(count)] * 2, codes=[focus, neighbour], names=["focal", "neighbor"])
        self._graph = Graph(pd.Series(1.0, pairs, name="weight"), transformation="B", is_sorted=True)
        self._places = Groups(rows, self.site, count, survey.site, suites)
        self._rows_at = sparse.csr_array((np.ones(len(rows)), (self.site, rows)), shape=(count, len(suites)))
        self.testable = np.bincount(focus) >= _MIN_NEIGHBOURHOOD

    def test(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """For each site, its place in `_CALLS` (−1 if untested) and its z-score."""
        from esda.getisord import G_Local

        sites = site_values(self._places, evidence)
        value, reach = sites.value, Z_90 * np.sqrt(sites.own_variance + sites.shared_variance)
        # A few wild values would widen the survey's spread until no real spot stood out.
        wild = min(len(value) // 10, max(3, len(value) // 100))
        value = np.clip(value, *np.sort(value)[[wild, -1 - wild]])
        score = np.zeros(len(value))
        if np.ptp(value) > 1e-6:
            # Gi* wants positive values; its z-score does not depend on where they start.
            score = G_Local(value - value.min(), self._graph, transform="B", permutations=0, star=True).Zs
        chance = stats.false_discovery_control(2 * stats.norm.sf(np.abs(score[self.testable])))
        standing_out = np.flatnonzero(self.testable)[chance <= FALSE_DISCOVERY_RATE]

        links = self._links[standing_out]
        level = links @ value / links.sum(axis=1)
        around, rows = (links @ self._rows_at).nonzero()
        pooled = Groups(rows, around, len(standing_out), self._survey.site, self._suites).pool(evidence)
        calls = np.where(self.testable, _CALLS.index(UNCHANGED), -1)
        for call, side in ((GAIN, 1), (LOSS, -1)):
            hot = np.flatnonzero((pooled.change == call) & (side * score[standing_out] > 0))
            # An ordinary site is not hot for having hot neighbours.
            halfway = (side * level[hot] + max(0, side * np.median(value))) / 2
            spot, site = links[hot].nonzero()
            # On a zone's rim a site's own neighbourhood is half fresh; it joins its neighbour's if clearly changed.
            belongs = (site == standing_out[hot][spot]) | (side * value[site] > reach[site])
            joins_in = belongs & (side * value[site] > halfway[spot]) & self.testable[site]
            calls[site[joins_in]] = _CALLS.index(call)
        return calls, np.where(self.testable, score, np.nan)
