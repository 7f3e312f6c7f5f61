"""The cells of a CSV or other text file."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.cells import NUMBER, matches
from geoml_backend.tables.grid import HEAD_ROWS, MAX_BYTES, MAX_COLUMNS, MAX_ROWS, Grid, check_size, grid_of
from geoml_backend.tables.headers import NOT_CONTENT, OTHER, UNCLEAR, parse_header
from geoml_backend.tables.stamp import STAMP_NAME

_HEAD_CHARACTERS = 100_000
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]


def read_text_grid(path: Path) -> Grid:
    text = _read_text(path)
    head = text[:_HEAD_CHARACTERS]
    if not head.strip():
        raise GeoMLError(f"{path} is empty.")
    try:
        separator = _separator(head)
        grid = _rectangle(text, head, separator) or grid_of(_records(text, separator))
    except csv.Error as error:
        raise GeoMLError(f"{path} is not a table, or has a quotation mark that is never closed.") from error
    check_size(str(path), grid.cells.num_rows, MAX_ROWS, "rows")
    if '"' in text:
        _refuse_swallowed_rows(path, grid, separator)
    return replace(grid, ends_midline=not text.endswith(("\n", "\r")), spaced=separator == " ")


def _read_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GeoMLError(f"{path} is damaged or cut short.") from error
    check_size(str(path), len(data), MAX_BYTES, "bytes")
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    decoded = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    text = "" if decoded is None else str(decoded).removeprefix("\ufeff")
    head = text[:_HEAD_CHARACTERS]
    if decoded is None or len(re.findall(r"[\x00-\x08\x0e-\x19]", head)) > len(head) / 25:
        raise GeoMLError(f"{path} is not a text table, a spreadsheet or a GIS layer.")
    return text


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    stripped = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(stripped if separator == " " else lines, delimiter=separator, skipinitialspace=True)


def _separator(head: str) -> str:
    """The separator that lays bare the most numbers and known headers; spaces only if no other does."""

    def score(separator: str) -> tuple[int, int]:
        rows = (row for row in islice(_records(head, separator), HEAD_ROWS) if len(row) > 1)
        cells = Counter(cell.strip() for row in rows for cell in row)
        numbers = [cell for cell in cells if re.fullmatch(NUMBER, cell)]
        found = sum(cells.pop(cell) for cell in numbers)
        headers = sum(parse_header(cell).role not in (OTHER, NOT_CONTENT, UNCLEAR) for cell in cells)
        return found + headers, headers

    scores = {separator: score(separator) for separator in "\t;,|" if separator in head} or {",": (0, 0)}
    best = max(scores, key=lambda separator: (scores[separator][1] > 1, scores[separator][0]))
    if scores[best][1] > 1 or STAMP_NAME in head:
        return best
    found, headers = score(" ")
    return " " if headers > 1 and found > 2 * scores[best][0] else best


def _rectangle(text: str, head: str, separator: str) -> Grid | None:
    """The fast way, for files whose lines all have the same number of fields."""
    if separator == " " or f'{separator} "' in head:
        return None
    width = len(next(_records(head, separator)))
    check_size("The table", width, MAX_COLUMNS, "columns")
    names = [str(place) for place in range(max(width, 1))]
    try:
        return Grid(
            pyarrow.csv.read_csv(
                pa.BufferReader(text.encode()),
                pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values='"' in text, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        )
    except pa.ArrowInvalid:
        return None


def _refuse_swallowed_rows(path: Path, grid: Grid, separator: str) -> None:
    """A stray quotation mark turns the rows after it into the text of one cell."""
    width = grid.cells.num_columns
    for column in grid.cells.columns:
        if (pc.max(pc.binary_length(column)).as_py() or 0) <= width:
            continue
        broken = np.flatnonzero(matches(column, "[\r\n]"))
        for row, cell in zip(broken, column.take(broken).to_pylist(), strict=True):
            if cell.count(separator) >= width - 1 and len(re.findall(rf"[{separator}]{NUMBER}\b", cell)) > 1:
                raise GeoMLError(f"Row {row + 1} of {path} opens a quotation mark that it does not close.")
