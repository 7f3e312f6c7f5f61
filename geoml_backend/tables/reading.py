"""Reading a table of analyses from a file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj

from geoml_backend.errors import GeoMLError, name_some
from geoml_backend.files import FilePath
from geoml_backend.tables.cells import holds_numbers
from geoml_backend.tables.columns import Meanings, column_meanings
from geoml_backend.tables.findings import Findings
from geoml_backend.tables.headers import UNCLEAR
from geoml_backend.tables.joining import join_positions
from geoml_backend.tables.merging import completed_by_merging, merge_samples
from geoml_backend.tables.opening import OpenedTable, open_table
from geoml_backend.tables.plausibility import report_implausible
from geoml_backend.tables.positions import UNCERTAINTY, Positions, has_geometry, locate, parse_crs, with_positions
from geoml_backend.tables.sources import CATIONS
from geoml_backend.tables.standard import Standardizer, as_names

_RESULT_ENDINGS = ("_mobility", "_protolith", "_share", "serpentine_class")


@dataclass(frozen=True)
class Reading:
    samples: gpd.GeoDataFrame
    table: OpenedTable
    columns: Standardizer


def read_samples(
    path: FilePath,
    *,
    sheet: str | int | None = None,
    layer: str | None = None,
    crs: object = None,
    columns: Mapping[str, str] | None = None,
    positions: FilePath | None = None,
    join_on: str | None = None,
    merge: bool = False,
) -> gpd.GeoDataFrame:
    """Read analyses, or earlier results, from a text table, a workbook or a GIS layer.

    The frame has every column of the file, `sample`, and the analytes under their standard names in wt% (oxides)
    or ppm. Its geometry is empty where no position is known.

    `sheet` (a name, or a number from 1) and `layer` default to the first that holds analyses. `crs` is the
    coordinate system of eastings and northings. `columns` says what a column holds, such as
    `{"Ti": "Ti ppm", "Lab no": "sample", "Y": "ignore"}`. `positions` is a second table, joined on the sample or
    locality or on the column `join_on`. `merge` makes one row of the rows that share a name, position and material.
    """
    reading = read_table(
        path, sheet=sheet, layer=layer, crs=crs, columns=columns, positions=positions, join_on=join_on, merge=merge
    )
    require_analyses(reading, path)
    reading.columns.findings.warn()
    return reading.samples


def read_table(
    path: FilePath,
    *,
    sheet: str | int | None = None,
    layer: str | None = None,
    crs: object = None,
    columns: Mapping[str, str] | None = None,
    positions: FilePath | None = None,
    join_on: str | None = None,
    merge: bool = False,
) -> Reading:
    """`read_samples`, with how each column was read, and with the messages kept instead of shown."""
    if join_on is not None and positions is None:
        raise GeoMLError("A column to join on was given, but no table of positions (--positions).")
    given_crs = None if crs is None else parse_crs(crs)
    table = open_table(path, layer if sheet is None else sheet, columns or {})
    frame = table.frame
    if not len(frame) and not table.stamp:
        raise GeoMLError(f"{path} has a header, but no rows of samples.")
    frame.index = pd.RangeIndex(1, len(frame) + 1)  # the names of samples that have none
    meanings = column_meanings(frame, columns)
    findings = Findings(table.rows, row_word=table.row_word, messages=table.messages)
    standardizer = Standardizer(frame, meanings, findings, table.marks)
    standard = standardizer.build()
    if holds_numbers(standard["sample"]):
        standard["sample"] = as_names(standard["sample"])
    if table.stamp and not standardizer.values and "sample" not in frame:
        standard = standard.drop(columns="sample")  # regions have none
    if not table.stamp:  # said when the results were made
        _report_unread(standardizer)
        report_implausible(standardizer.values, findings)

    found = _own_positions(path, table, meanings, findings, given_crs, quiet=positions is not None)
    if positions is not None:
        found = join_positions(
            standard, found, _read_places(positions, given_crs, findings), join_on, findings.messages
        )
    if (standardizer.values or not table.stamp) and (positions is not None or UNCERTAINTY not in standard):
        standard = pd.concat([standard.drop(columns=UNCERTAINTY, errors="ignore"), _uncertainty(found, frame)], axis=1)
        standard.attrs = frame.attrs
    samples = with_positions(standard, found)
    samples.index = pd.RangeIndex(len(samples))
    if merge:
        samples = merge_samples(samples, standardizer.part_iron)
        if len(apart := samples["sample"][samples["sample"].duplicated()].dropna().unique()):
            findings.messages.append(f"Rows that differ in position or material were kept apart: {name_some(apart)}.")
    elif not table.stamp and (count := completed_by_merging(samples)):
        findings.messages.append(
            f"Rows of the same sample were kept apart; merging them (--merge) would give {count:,} "
            f"sample{'s' * (count > 1)} all of Th, Nb, Zr and Ti."
        )
    return Reading(samples, table, standardizer)


def require_analyses(reading: Reading, path: FilePath) -> None:
    if not reading.columns.values and not _holds_results(reading.table):
        raise GeoMLError(
            f"No analyses were found in {path}: none of its columns ({name_some(reading.table.frame.columns)}) "
            "plainly names an element or oxide, such as SiO2 or Zr; say what they hold with --column."
        )


def _holds_results(table: OpenedTable) -> bool:
    return table.stamp is not None or any(str(name).endswith(_RESULT_ENDINGS) for name in table.frame.columns)


def _uncertainty(positions: Positions, frame: pd.DataFrame) -> pd.Series:
    return pd.Series(np.round(positions.uncertainty_km, 4), frame.index, name=UNCERTAINTY)


def _own_positions(
    path: FilePath, table: OpenedTable, meanings: Meanings, findings: Findings, crs: pyproj.CRS | None, quiet: bool
) -> Positions:
    found = locate(
        table.frame, meanings, replace(findings, messages=[]) if quiet else findings, crs, table.marks or "."
    )
    if has_geometry(table.frame) and found.geometry.crs is None and not table.stamp:
        raise GeoMLError(f"{path} does not state its coordinate system; give it with --crs, such as EPSG:32750.")
    return found


def _read_places(path: FilePath, crs: pyproj.CRS | None, findings: Findings) -> gpd.GeoDataFrame:
    reading = read_table(path, crs=crs)
    findings.messages += [f"In {path}: {message}" for message in reading.columns.findings.messages]
    if reading.columns.findings.names is None:
        return reading.samples.drop(columns="sample")  # row numbers name nothing
    return reading.samples


def _report_unread(columns: Standardizer) -> None:
    """Name the columns that look like an analyte which the table otherwise lacks."""
    unread = [
        name
        for name, meaning in columns.meanings.items()
        if (meaning.role == UNCLEAR and len(meaning.species) > 1) or columns.refused.get(name, CATIONS) != CATIONS
        if not {meaning.analyte, f"{meaning.analyte}O", f"{meaning.analyte}2O3"} & set(columns.values)
        if holds_numbers(columns.frame[name]) and columns.frame[name].notna().any()
    ]
    if unread:
        columns.findings.messages.append(
            f"It is not clear what these columns hold, so they were not used: {name_some(unread, 8)}. "
            'Say so with --column, such as "Zr lab=Zr ppm".'
        )
