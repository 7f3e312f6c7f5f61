"""The cells of the sheets of an Excel or OpenDocument workbook."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.formats.grid import MAX_BYTES, MAX_SHEET_CELLS, Grid, check_size, grid_of

_ADDRESS = re.compile(rb'(?<=c r=")[A-Z]{1,3}\d{1,7}(?="[^>]*(?<!/)>)')  # of a cell that holds something
_WIDEST_GAP = 200
_CHEAP_CELLS = 2_000_000


@contextmanager
def open_workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        # From a stream, the format is told by the content: an .xls is often an .xlsx under another name.
        yield CalamineWorkbook.from_filelike(
            _unpacked(path) if zipfile.is_zipfile(path) else BytesIO(path.read_bytes())
        )
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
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


def _unpacked(path: Path) -> BytesIO:
    """The workbook as a plain archive. Calamine refuses the untidy ones that some laboratories' programs write."""
    stream = BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(stream, "w") as copy:
        check_size(f"Unpacked, {path}", sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes")
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            copy.writestr(name, _compacted(part, path) if re.search(r"worksheets/[^/]+\.xml$", name) else part)
    stream.seek(0)
    return stream


def _compacted(sheet: bytes, path: Path) -> bytes:
    """Bring stray cells in from far away, since calamine holds every empty cell between them and the table."""
    last = re.match(rb'row r="(\d+)', sheet[sheet.rfind(b'row r="') :][:20])
    width = 16_384 if re.search(rb'c r="[A-Z]{3}', sheet) else 702
    if last and int(last[1]) * width < max(_CHEAP_CELLS, len(sheet)):
        return sheet
    places = {address: xl_cell_to_rowcol(address.decode()) for address in _ADDRESS.findall(sheet)}
    rows, columns = (_without_gaps(place[axis] for place in places.values()) for axis in (0, 1))
    area = (max(rows.values(), default=0) + 1) * (max(columns.values(), default=0) + 1)
    check_size(f"A sheet of {path}", area, MAX_SHEET_CELLS, "cells a sheet")
    moved = {
        address: xl_rowcol_to_cell(rows[row], columns[column]).encode()
        for address, (row, column) in places.items()
        if (row, column) != (rows[row], columns[column])
    }
    return _ADDRESS.sub(lambda address: moved.get(address[0], address[0]), sheet) if moved else sheet


def _without_gaps(places: Iterable[int]) -> dict[int, int]:
    closer, earlier = {-1: -1}, -1
    for place in sorted(set(places)):
        closer[place], earlier = closer[earlier] + min(place - earlier, _WIDEST_GAP), place
    return closer
