"""Results summarised by hexagon, polygon or column."""

from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import ANALYTES
from geoml_backend.errors import GeoMLError
from geoml_backend.progress import track
from geoml_backend.results import MOBILITY_BOUND, mobility_elements, provenance, record_step
from geoml_backend.serpentine.labels import groups_of
from geoml_backend.serpentine.shares import cluster_shares
from geoml_backend.spatial.geometry.globe import mean_positions, points_at
from geoml_backend.spatial.geometry.hexagons import hexagons
from geoml_backend.spatial.geometry.polygons import Polygons, as_polygons, members, widths_km
from geoml_backend.spatial.statistics.pooling import Groups, Pooled, evidence_of, suite_numbers
from geoml_backend.spatial.survey import Survey, note_left_out, note_unplaced
from geoml_backend.tables.columns import find_column

# The mass ratio is pooled as an element's mobility is.
_MASS_NAMES = {"mass_mobility": "mass_ratio", "mass_mobility_lo": "mass_ratio_lo", "mass_mobility_hi": "mass_ratio_hi"}
_EARLIER_RESULTS = (
    f"^({'|'.join(ANALYTES)}|mass)_(mobility|ratio|change|n)(_lo|_hi|_bound|_at_least)?$"
    "|^[LH]_(Srp|[0-9]+)_share$|^dominant_cluster$"
)


@dataclass(frozen=True)
class _Regions:
    frame: gpd.GeoDataFrame
    rows: np.ndarray  # with `region`: which row of the results lies in which row of `frame`
    region: np.ndarray
    settings: dict[str, Any]


def summarize_regions(
    results: pd.DataFrame,
    *,
    cell_km: float | None = None,
    polygons: Polygons | None = None,
    by: str | None = None,
    suite: str | None = None,
) -> gpd.GeoDataFrame:
    """Summarise the results of `mass_transfer`, or of the serpentine steps, with one row for each region.

    Give at most one kind of region:

    - `cell_km` (the default, sized from the sample spacing): equal-area hexagons that wide between opposite sides.
      Only occupied cells are returned, numbered in `cell`, in the CRS of the results. One that crosses the
      antimeridian is a multipolygon.
    - `polygons`, a frame or a file: all of them are returned, with their own index, columns and CRS.
    - `by`, a column: a row for each of its values, with a point at the group's centre (empty if it has no position).

    Every region has `n_samples`. For each element X it has `X_mobility` (a robust geometric mean in which each site
    has the same weight), the 90% interval `X_mobility_lo` to `X_mobility_hi`, `X_change`, and `X_n`, the samples used.
    Where all of these are below detection there are only `X_mobility_bound` and `X_mobility_hi`, as for one sample;
    where all are above range, only `X_mobility_at_least` and `X_mobility_lo`.
    `mass_ratio` is summarised likewise. Serpentine results give the columns of `cluster_shares`.

    A region's samples are taken to be one suite, which shares much of its model error, unless `suite` names a column.
    `provenance(regions)["regions"]` holds `kind` (hexagons, polygons or column), `cell_km` or `by`, `suite`,
    `label` (the column that names a region, if any) and `left_out` (the number of samples for each reason).
    """
    if sum(option is not None for option in (cell_km, polygons, by)) > 1:
        raise GeoMLError("Choose one kind of region: a cell size, polygons or a column.")
    elements = mobility_elements(results)
    has_classes = "serpentine_class" in results or "serpentine_label" in results
    if not elements and not has_classes:
        raise GeoMLError("The table holds no results; run `geoml protolith` or `geoml serpentine` on it first.")
    survey, suites = Survey(results), suite_numbers(results, suite)
    if by is not None:
        regions = _by_column(survey, find_column(results, by))
    else:
        regions = _by_hexagon(survey, cell_km) if polygons is None else _by_polygon(survey, polygons)

    columns: dict[str, Any] = _share_columns(results, regions) if has_classes else {}
    if elements:
        groups = Groups(regions.rows, regions.region, len(regions.frame), survey.site, suites)
        columns["n_samples"] = np.bincount(groups.group, minlength=groups.count)
        for element in track(elements, "Summarising regions"):
            columns |= _mobility_columns(element, groups.pool(evidence_of(results, element)))
        if "mass_ratio" in results and results["mass_ratio"].notna().any():
            mass = results.filter(regex="^mass_|^fresh_used$").rename(
                columns={old: new for new, old in _MASS_NAMES.items()}
            )
            pooled = _mobility_columns("mass", groups.pool(evidence_of(mass, "mass")))
            columns |= {_MASS_NAMES.get(name, name): values for name, values in pooled.items()}
    if regions.settings.get("by") in columns:
        raise GeoMLError(f"'{by}' is one of the summary's own columns; copy it under another name to group by it.")

    frame, geometry = regions.frame, regions.frame.geometry.name
    given = {name: frame[name].array for name in frame if name not in columns and name != geometry}
    summary = gpd.GeoDataFrame({**given, **columns, geometry: frame.geometry.array}, frame.index, geometry=geometry)
    summary.attrs["geoml"] = provenance(results)
    record_step(summary, "regions", **regions.settings, suite=suite)
    return summary


def _by_hexagon(survey: Survey, cell_km: float | None) -> _Regions:
    cell_km = survey.scale_km(cell_km, "cell size")
    rows, crs = survey.rows_known_to(cell_km), survey.samples.crs
    cell, outlines = hexagons(survey.positions[rows], cell_km, crs)
    frame = gpd.GeoDataFrame({"cell": np.arange(len(outlines)) + 1}, geometry=outlines, crs=crs)
    settings = {
        "kind": "hexagons",
        "label": "cell",
        "cell_km": cell_km,
        "left_out": note_unplaced(survey, rows, cell_km),
    }
    return _Regions(frame, rows, cell, settings)


def _by_polygon(survey: Survey, polygons: Polygons) -> _Regions:
    frame, located = as_polygons(polygons), survey.located_rows()
    # An earlier summary can lend its outlines, but not its numbers.
    frame = frame.drop(columns=frame.filter(regex=_EARLIER_RESULTS).columns)
    position, polygon = members(frame, survey.positions[located])
    if not len(position):
        raise GeoMLError("No sample lies in any of the polygons; check the coordinate systems of both.")
    rows = located[position]
    kept = ~(survey.uncertainty_km[rows] > widths_km(frame)[polygon])
    inside, placed = np.count_nonzero(np.bincount(rows)), np.count_nonzero(np.bincount(rows[kept]))
    left_out = note_left_out(
        {
            "without a position": len(survey.located) - len(located),
            "outside every polygon": len(located) - inside,
            "located more coarsely than their polygon is wide": inside - placed,
        }
    )
    label = next((name for name in frame if pd.api.types.is_string_dtype(frame[name].dropna())), None)
    settings = {"kind": "polygons", "label": label, "left_out": left_out}
    return _Regions(frame, rows[kept], polygon[kept], settings)


def _by_column(survey: Survey, by: str) -> _Regions:
    if by == survey.samples.geometry.name:
        raise GeoMLError("Regions cannot be grouped by their geometry; name a column of labels.")
    group, labels = groups_of(survey.samples[by])
    if not len(labels):
        raise GeoMLError(f"The column '{by}' is empty.")
    rows = np.flatnonzero(group >= 0)
    located = rows[survey.located[rows]]
    one_a_site = located[~pd.Index(survey.site[located] * len(labels) + group[located]).duplicated()]
    centres = mean_positions(survey.positions[one_a_site], group[one_a_site], len(labels))
    frame = gpd.GeoDataFrame({by: labels}, geometry=points_at(centres, survey.samples.crs), crs=survey.samples.crs)
    left_out = note_left_out({f"with nothing in '{by}'": len(group) - len(rows)})
    return _Regions(frame, rows, group[rows], {"kind": "column", "label": by, "by": by, "left_out": left_out})


def _mobility_columns(element: str, pooled: Pooled) -> dict[str, Any]:
    columns = {
        "mobility": np.where(pooled.side, np.nan, 10**pooled.value),
        "mobility_lo": 10**pooled.low,
        "mobility_hi": 10**pooled.high,
        "change": pooled.change,
        "n": pooled.count,
    }
    for side, name in MOBILITY_BOUND.items():
        if (bounded := pooled.side == side).any():
            columns[name] = np.where(bounded, 10**pooled.value, np.nan)
    return {f"{element}_{name}": values for name, values in columns.items()}


def _share_columns(results: pd.DataFrame, regions: _Regions) -> dict[str, Any]:
    spots = results.filter(regex="^serpentine_").iloc[regions.rows]
    shares = cluster_shares(spots, regions.region).reindex(range(len(regions.frame)))
    shares["n_samples"] = shares["n_samples"].fillna(0).astype(int)
    return {name: shares[name].array for name in shares}
