"""Where a table's samples lie: their sites, their spacing, and how well their positions are known."""

from collections.abc import Mapping
from functools import cached_property
from numbers import Real
from typing import SupportsInt

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from geoml_backend.errors import GeoMLError, warn
from geoml_backend.results.columns import UNCERTAINTY
from geoml_backend.results.record import record_of
from geoml_backend.spatial.geometry.globe import mean_positions, positions_of
from geoml_backend.tables.positions.locating import as_points

SITE_KM = 0.1
MIN_KM, MAX_KM = 0.001, 2000.0
_ROUND_KM = np.array([1, 1.5, 2, 3, 5, 7.5, 10, 15, 20, 25, 30, 50, 75, 100, 150, 200, 300, 500])


class Survey:
    """The rows of a result table in space. Every array has one entry for each row."""

    def __init__(self, results: pd.DataFrame) -> None:
        if record_of(results).regions.kind:
            raise GeoMLError("This table already holds regions; give the results for the samples instead.")
        self.samples = as_points(results)
        self.positions = positions_of(self.samples)
        self.located = ~np.isnan(self.positions[:, 0])
        stated = self.samples.get(UNCERTAINTY, np.zeros(len(results)))
        self.uncertainty_km = np.nan_to_num(np.asarray(pd.to_numeric(stated, errors="coerce"), float))

    @cached_property
    def site(self) -> np.ndarray:
        """A number shared by the samples of one outcrop or hole. A sample without a position is a site of its own."""
        site = np.arange(len(self.located))
        positions = self.positions[self.located]
        if len(positions):
            # In a survey of one quarry, 100 m is no longer one place.
            size = np.clip(np.linalg.norm(np.ptp(positions, axis=0)) / 50, MIN_KM, SITE_KM)
            site[self.located] = len(site) + _gather(positions, size)
        return site

    def located_rows(self) -> np.ndarray:
        if not self.located.any():
            raise GeoMLError("No sample has a position; add latitude and longitude to the table.")
        return np.flatnonzero(self.located)

    def site_positions(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For some located rows: each one's site, numbered afresh, and the positions of those sites."""
        numbers, site = np.unique(self.site[rows], return_inverse=True)
        return site, mean_positions(self.positions[rows], site, len(numbers))

    def scale_km(self, chosen: float | None, name: str) -> float:
        """The user's distance, checked; else a round one that takes in a few sites and that most positions support."""
        located = self.located_rows()
        if chosen is not None:
            if not isinstance(chosen, Real) or not MIN_KM <= chosen <= MAX_KM:
                raise GeoMLError(f"The {name} must be a number from {MIN_KM:g} to {MAX_KM:g} km, not {chosen}.")
            return float(chosen)
        _, sites = self.site_positions(located)
        rank = int(np.clip(len(sites) // 4, 1, 6))
        distances, _ = search_tree(sites).query(sites[:: len(sites) // 5000 + 1], k=[rank + 1])
        # The sparser part of a survey decides, or clusters of outcrops would give specks on an empty map.
        spacing = 1.3 * np.quantile(distances, 0.75, method="lower") if len(sites) > 1 else 0
        known_to = np.quantile(self.uncertainty_km[self.located], 0.75, method="higher")
        wanted = max(min(spacing, _ROUND_KM[-1]), known_to)
        return float(min(_ROUND_KM[wanted <= _ROUND_KM], default=min(np.ceil(wanted), MAX_KM)))

    def rows_known_to(self, km: float) -> tuple[np.ndarray, dict[str, int]]:
        """The rows whose positions are that good, and how many others are left out for each reason."""
        rows = np.flatnonzero(self.located & (self.uncertainty_km <= km))
        if not len(rows):
            finest = self.uncertainty_km[self.located].min()
            raise GeoMLError(f"No position is known to {km:g} km; choose at least {np.ceil(finest * 10) / 10:g} km.")
        unlocated, coarse = (~self.located).sum(), self.located.sum() - len(rows)
        return rows, note_left_out({"without a position": unlocated, f"located more coarsely than {km:g} km": coarse})


def search_tree(positions: np.ndarray) -> KDTree:
    return KDTree(positions, balanced_tree=False, compact_nodes=False)


def cubes(positions: np.ndarray, size_km: float) -> tuple[np.ndarray, int]:
    """The cube of a lattice that each position falls in, numbered in the lattice's order, and how many are in use."""
    x, y, z = np.floor((positions - positions.min(axis=0)) / size_km).astype(np.int64).T
    column = np.unique(x * (y.max() + 1) + y, return_inverse=True)[1]
    used, cube = np.unique(column * (z.max() + 1) + z, return_inverse=True)
    return cube, len(used)


def _gather(positions: np.ndarray, size_km: float) -> np.ndarray:
    """Label close positions alike. Each cube joins its fullest neighbour, so that no lattice plane splits a site."""
    cube, count = cubes(positions, size_km)
    order = np.argsort(np.bincount(cube), kind="stable")
    centres = mean_positions(positions, cube, count)[order]
    emptier, fuller = search_tree(centres).query_pairs(size_km, output_type="ndarray").T
    leader = np.arange(count)
    np.maximum.at(leader, emptier, fuller)
    return leader[np.argsort(order)[cube]]


def note_left_out(reasons: Mapping[str, SupportsInt]) -> dict[str, int]:
    """Tell the user how many samples were left out, and why. Gives the reasons that apply, for the record."""
    counts = {reason: int(count) for reason, count in reasons.items() if count}
    if counts:
        warn("Samples left out: " + "; ".join(f"{count:,} {reason}" for reason, count in counts.items()) + ".")
    return counts
