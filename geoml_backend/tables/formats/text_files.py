"""The cells of a CSV or other text file."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from bs4 import UnicodeDammit

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.cells import NUMBER, matches, raw_text
from geoml_backend.tables.formats.grid import HEAD_ROWS, MAX_BYTES, MAX_COLUMNS, MAX_ROWS, Grid, check_size, grid_of
from geoml_backend.tables.formats.stamp import STAMP_NAME
from geoml_backend.tables.headers import CONTENT, NOT_CONTENT, OTHER, UNCLEAR, parse_header
from geoml_backend.tables.layout.header_rows import count_analytes

_HEAD_BYTES = 50_000
# A table has too few words to tell code pages apart: whichever others are tried, some Western names come out garbled.
_USUAL_CODE_PAGE = "cp1252"


def read_text_grid(path: Path, encoding: str | None = None) -> Grid:
    """`encoding` is that of a file which is not Unicode."""
    data, encoding = _as_utf8(path, encoding)
    head = data[:_HEAD_BYTES].decode("utf-8-sig", "ignore")
    if not head.strip():
        raise GeoMLError(f"{path} is empty.")
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", head)) > len(head) / 25:
        raise _not_text(path)
    try:
        separator = _separator(head)
        if separator in "\t " and _lacks_first_header(head, separator):
            head, data = f"sample{separator}{head}", f"sample{separator}".encode() + data.removeprefix(codecs.BOM_UTF8)
        # Arrow, though much faster, knows neither runs of spaces nor a space before a quoted cell.
        is_loose = separator == " " or re.search(rf'(?m)^(?:[^"\n]|"[^"\n]*")*?[{separator}] "', head[:10_000])
        grid = _parse_loosely(data, separator) if is_loose else _parse(data, head, separator)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise GeoMLError(f"{path} is not a table, or has a quotation mark that is never closed.") from error
    check_size(str(path), grid.cells.num_rows, MAX_ROWS, "rows")
    if b'"' in data:
        _refuse_swallowed_rows(path, grid, separator)
    return replace(grid, ends_midline=not data.endswith((b"\n", b"\r")), spaced=separator == " ", encoding=encoding)


def _not_text(path: Path) -> GeoMLError:
    return GeoMLError(f"{path} is not a text table, a spreadsheet or a GIS layer.")


def _as_utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    try:
        if path.suffix.lower() == ".gz":
            with gzip.open(path) as stream:
                data = stream.read(MAX_BYTES + 1)
        else:
            data = path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GeoMLError(f"{path} is damaged or cut short.") from error
    check_size(str(path), len(data), MAX_BYTES, "bytes")
    tried = _codec_named(encoding or _USUAL_CODE_PAGE)
    text = UnicodeDammit(data, user_encodings=[tried] if tried.startswith("utf") else ["utf-8", tried])
    found = _codec_named(text.original_encoding or tried)
    if encoding and found != tried and not found.startswith("utf"):
        raise GeoMLError(f"{path} is not text in the encoding {encoding}.", "encoding")
    return data if found == "utf-8" else (text.unicode_markup or "").encode(), found


def _codec_named(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise GeoMLError(
            f"'{encoding}' is not a known encoding; give one such as cp1250, gbk or shift_jis.", "encoding"
        ) from None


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


def _lacks_first_header(head: str, separator: str) -> bool:
    """R and GCDkit write no header over the names of the rows."""
    header, *rows = filter(None, _records(head, separator))
    rows = rows[:-1] or rows  # the last may be cut
    if {len(row) for row in rows} != {len(header) + 1} or not any(row[-1] for row in rows):
        return False
    return count_analytes(header) >= 2 and all(parse_header(name).role != "sample" for name in header)


def _parse_loosely(data: bytes, separator: str) -> Grid:
    rows = list(_records(data.decode("utf-8-sig"), separator))
    # Among spaces, only a last column of comments can have spaces of its own.
    last = next((len(row) - 1 for row in rows[:HEAD_ROWS] if row[-1:] == ["Comment"] and len(row) > 2), None)
    if separator == " " and last:
        rows = [[*row[:last], " ".join(row[last:])] if len(row) >= last else row for row in rows]
    return grid_of(rows)


def _parse(data: bytes, head: str, separator: str) -> Grid:
    """Arrow reads the lines of the usual width; titles, footnotes and other odd lines are put back among them."""
    rows = list(_records(head, separator))
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: widths[width] * width)
    check_size("The table", width, MAX_COLUMNS, "columns")
    types = dict.fromkeys(map(str, range(width)), pa.string())
    if len(rows[0]) == width and (floats := _plain_measures(rows)):
        with suppress(pa.ArrowInvalid):  # further down, the file is less plain than its head
            body = _read_csv(data, separator, types | dict.fromkeys(floats, pa.float64()), skip=1)
            top = pa.table({name: pa.nulls(1, body[name].type) for name in types})
            return Grid(pa.concat_tables([top, body]), header=[cell.strip() for cell in rows[0]])
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    cells = _read_csv(data, separator, types, on_odd_row=set_aside)
    if not odd:
        return Grid(cells)
    rest = grid_of(next(_records(line, separator), []) for line in odd.values())
    is_odd = np.zeros(cells.num_rows + len(odd), bool)
    is_odd[list(odd)] = True
    all_widths = np.full(len(is_odd), width)
    all_widths[is_odd] = rest.widths
    order = np.where(is_odd, cells.num_rows + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    return Grid(pa.concat_tables([cells, rest.cells], promote_options="default").take(order), all_widths)


def _plain_measures(rows: list[list[str]]) -> list[str]:
    """The places of the contents and coordinates that start as plain numbers right under the first line."""
    if STAMP_NAME in rows[0] or count_analytes(rows[0]) < 3:
        return []
    columns = ["\n".join(column[1:]) for column in zip_longest(*rows[:-1], fillvalue="?")]
    if any(re.search(r"(?m)^[<-]?[\d.]*,\d+$", column) for column in columns):
        return []  # beside decimal commas, 1.234 may be a thousand
    return [
        str(place)
        for place, (name, column) in enumerate(zip(rows[0], columns, strict=False))
        if parse_header(name).role in (CONTENT, "latitude", "longitude") and re.fullmatch(r"[\d.eE+\n-]*", column)
    ]


def _read_csv(
    data: bytes, separator: str, types: dict[str, pa.DataType], skip: int = 0, on_odd_row: Callable | None = None
) -> pa.Table:
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # Threads would lose the numbers of odd rows.
        pyarrow.csv.ReadOptions(
            column_names=list(types), skip_rows_after_names=skip, block_size=1 << 21, use_threads=not on_odd_row
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True, check_utf8=False),
        pa.system_memory_pool(),  # Arrow's own takes twice as long to get this much memory from the system
    )


def _refuse_swallowed_rows(path: Path, grid: Grid, separator: str) -> None:
    """A stray quotation mark turns the rows after it into the text of one cell."""
    width = grid.cells.num_columns
    for column in grid.cells.columns:
        if not any(b"\n" in raw or b"\r" in raw for raw in raw_text(column)):
            continue
        broken = np.flatnonzero(matches(column, "[\r\n]"))
        for row, cell in zip(broken, column.take(broken).to_pylist(), strict=True):
            if cell.count(separator) >= width - 1 and len(re.findall(rf"[{separator}]{NUMBER}\b", cell)) > 1:
                raise GeoMLError(f"Row {row + 1} of {path} opens a quotation mark that it does not close.")
