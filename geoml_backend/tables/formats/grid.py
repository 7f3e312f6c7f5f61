"""A file's cells as text, before any of them is known to be a header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa

from geoml_backend.errors import GeoMLError

MAX_BYTES = 2_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 16_384
MAX_SHEET_CELLS = 100_000_000
HEAD_ROWS = 500  # the header must lie within these


@dataclass(frozen=True)
class Grid:
    cells: pa.Table  # strings, or floats under `header`; an empty cell is null
    widths: np.ndarray | None = None  # how many fields each line of a ragged text file has
    ends_midline: bool = False
    spaced: bool = False  # separated by runs of spaces, so that an empty cell leaves no trace
    header: list[str] | None = None  # the first row, which columns of floats cannot hold
    encoding: str | None = None  # of a text file

    def rows(self, start: int, count: int) -> list[list[str]]:
        rows = rows_of(self.cells.slice(start, count))
        return [self.header, *rows[1:]] if self.header and start == 0 else rows


def rows_of(cells: pa.Table) -> list[list[str]]:
    columns = (column.cast(pa.string()).to_pylist() for column in cells.columns)
    return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]


def check_size(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise GeoMLError(f"{what} is too large: GeoML reads up to {limit:,} {unit}, so split it into parts.")


def grid_of(rows: Iterable[Sequence[str]]) -> Grid:
    """Gather rows of any lengths, a batch at a time to spare memory."""
    tables, widths, remaining = [], [], iter(rows)
    while batch := list(islice(remaining, 20_000)):
        widths += [len(row) for row in batch]
        check_size("The table", max(widths[-len(batch) :]), MAX_COLUMNS, "columns")
        columns = list(zip_longest(*batch)) or [("",) * len(batch)]
        arrays = (pa.array([cell or None for cell in column], pa.string()) for column in columns)
        tables.append(pa.table({str(place): array for place, array in enumerate(arrays)}))
    return Grid(pa.concat_tables(tables, promote_options="default") if tables else pa.table({}), np.array(widths))
