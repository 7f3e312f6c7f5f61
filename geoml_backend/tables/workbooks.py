"""The cells of the sheets of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.grid import MAX_BYTES, MAX_SHEET_CELLS, Grid, check_size, grid_of


@contextmanager
def open_workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked_size(path)
        # From a stream, the format is told by the content: an .xls is often an .xlsx under another name.
        with path.open("rb") as stream:
            yield CalamineWorkbook.from_filelike(stream)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise GeoMLError(f"{path} is damaged, cut short, locked by a password, or not a spreadsheet.") from error


def sheet_names(workbook: CalamineWorkbook) -> list[str]:
    """The sheets of cells, with hidden ones last."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]


def read_sheet_grid(workbook: CalamineWorkbook, name: str, rows: int | None = None) -> Grid:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    cells = sheet.to_python(skip_empty_area=False, nrows=rows)
    # A cell merged downward, such as the latitude of a site, belongs to each of its rows.
    for (top, left), (bottom, right) in merged:
        for row in cells[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = cells[top][left]
    return Grid(
        grid_of([str(c).removesuffix(".0") if type(c) is float else str(c) for c in row] for row in cells).cells
    )


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_size(f"Unpacked, {path}", sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(2000))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                check_size(f"A sheet of {path}", columns * int(corner[2]), MAX_SHEET_CELLS, "cells a sheet")
