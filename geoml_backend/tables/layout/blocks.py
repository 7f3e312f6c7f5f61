"""From a grid of cells to one row a sample: orientation, header, and the rows that are not samples."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geoml_backend.errors import GeoMLError, name_some
from geoml_backend.tables.affixes import parse_headers
from geoml_backend.tables.cells import NUMBER, matches
from geoml_backend.tables.columns import unique_names
from geoml_backend.tables.formats.grid import HEAD_ROWS, MAX_COLUMNS, Grid, check_size, grid_of, rows_of
from geoml_backend.tables.headers import CONTENT, MEASURES, parse_header
from geoml_backend.tables.layout.header_rows import (
    Header,
    Rows,
    count_analytes,
    find_header_row,
    in_groups,
    is_all_words,
    is_value,
    read_header,
)
from geoml_backend.tables.layout.long_tables import long_header_row, value_headers
from geoml_backend.tables.layout.other_rows import DEVIATION, are_notes, are_summaries
from geoml_backend.tables.layout.preamble import with_stated_positions


@dataclass
class Layout:
    cells: pa.Table  # text under distinct headers
    rows: np.ndarray  # the number of each row in the file
    row_word: str = "row"
    messages: list[str] = field(default_factory=list)


def holds_analyses(grid: Grid) -> bool:
    rows = grid.rows(0, HEAD_ROWS)
    lines = (*rows, *list(zip(*rows, strict=True))[:4])
    return any(count_analytes(cells) >= 2 for cells in lines) or long_header_row(rows) is not None


def lay_out(grid: Grid, known: Collection[str] = ()) -> Layout:
    """Find the table in a grid. `known` are headers that the user has named."""
    head = grid.rows(0, HEAD_ROWS if grid.cells.num_columns < 20 else 5)
    if not head or count_analytes(head[0], known) < 3:
        head = grid.rows(0, HEAD_ROWS)
    if not any(map(any, head)):
        raise GeoMLError("The table is empty.")
    if (start := long_header_row(head)) is not None:
        header = Header(head[start], start, start + 1, [])
        return _body(grid, header, _without_values(grid.cells, header.names, header.end), grid.cells.num_rows)
    start = find_header_row(head, known)
    down = [count_analytes(column) for column in list(zip(*head, strict=True))[:4]]
    if max(down) > max(count_analytes(head[start], known), 1):
        return _stack(_turned_blocks(grid, down.index(max(down))))
    layout = _stack(_blocks(grid, start))
    layout.cells = with_stated_positions(layout.cells, head[:start], layout.messages)
    return layout


def _stack(blocks: list[Layout]) -> Layout:
    if len(blocks) == 1:
        return blocks[0]
    cells = pa.concat_tables([block.cells for block in blocks], promote_options="default")
    messages = [message for block in blocks for message in block.messages]
    return Layout(cells, np.concatenate([block.rows for block in blocks]), blocks[0].row_word, messages)


def _blocks(grid: Grid, start: int) -> list[Layout]:
    """The tables that stand one below the other; a long table often repeats its header."""
    header = _header_at(grid, start)
    bare = _without_values(grid.cells, header.names, header.end)
    tops = [start, *_header_rows_among(grid.cells, bare, header.names)]
    blocks = []
    for top, bottom in pairwise([*tops, grid.cells.num_rows]):
        if top != start:
            again = _header_at(grid, top)
            header = replace(header, end=again.end) if grid.rows(top, 1) == grid.rows(header.row, 1) else again
            bare = _without_values(grid.cells.slice(0, bottom), header.names, min(header.end, bottom))
        blocks.append(_body(grid, header, bare[bare < bottom], bottom))
        if header.row == top != start:
            blocks[-1].messages.append(f"Another table starts at row {top + 1}; its rows were added below the first's.")
    return blocks


def _header_at(grid: Grid, row: int) -> Header:
    above = max(row - 3, 0)
    header = read_header(grid.rows(above, 12), row - above)
    return replace(header, row=row, end=above + header.end)


def _header_rows_among(cells: pa.Table, rows: np.ndarray, names: list[str]) -> list[int]:
    if not len(rows):
        return []
    wordy = np.zeros(len(rows), bool)
    for place in value_columns(names):
        wordy |= matches(cells[place].take(rows), "^ *[A-Za-z]")
    least = min(3, max(count_analytes(names), 2))
    texts = rows_of(cells.take(rows[wordy]))
    return [row for row, text in zip(rows[wordy], texts, strict=True) if count_analytes(text) >= least]


def _turned_blocks(grid: Grid, labels: int) -> list[Layout]:
    """Tables with a sample in each column, and the analytes down column `labels`."""
    check_size("A table with samples in columns", grid.cells.num_rows, MAX_COLUMNS, "rows")
    rows = grid.rows(0, grid.cells.num_rows)
    filled = [place for place, row in enumerate(rows) if any(row[labels + 1 :])]
    if not filled:
        raise GeoMLError("The table names analytes, but holds no values.")
    if grid.widths is not None:
        analytes = np.array([place for place in filled if parse_header(rows[place][labels]).role == CONTENT], int)
        above = [place for place in filled if place < analytes[0]] if len(analytes) else []
        _check_widths(grid, analytes, int(grid.widths[above or filled].max()))
    tops = [place for place in filled if _starts_table(rows, place, filled[0], labels)]
    edges = [0, *tops, len(rows)]
    return [_turned(rows[top:bottom], labels) for top, bottom in pairwise(edges)]


def _starts_table(rows: Rows, place: int, first: int, labels: int) -> bool:
    """Whether a row repeats the label of the first one, over other samples."""
    row, top = rows[place], rows[first]
    if place == first or row[labels] != top[labels] or row == top or parse_header(row[labels]).role == CONTENT:
        return False
    return bool(row[labels]) or not any(re.fullmatch(rf"\W*{NUMBER}\W*|", cell) for cell in row[labels + 1 :][:1])


def _turned(rows: Rows, labels: int) -> Layout:
    first = next((place for place, row in enumerate(rows) if parse_header(row[labels]).role == CONTENT), 0)
    last = max(place for place, row in enumerate(rows) if place == first or any(map(is_value, row)))
    counts = [sum(map(bool, row[labels + 1 :])) for row in rows]
    # Titles, headings and footnotes fill few of the columns that the samples' names do.
    is_section = [
        parse_header(row[labels]).role != CONTENT
        and (not count or (not first <= place <= last and count == 1 < max(counts[:first], default=0)))
        for place, (row, count) in enumerate(zip(rows, counts, strict=True))
    ]
    sections = [" ".join(row).strip() if section else "" for row, section in zip(rows, is_section, strict=True)]
    kept = [place for place, section in enumerate(is_section) if not section]
    turned = list(zip(*(rows[place] for place in kept), strict=True))
    header = read_header(turned, labels)
    names = [""] * len(rows)
    for place, name in zip(kept, header.names, strict=True):
        names[place] = name
    names = in_groups(names, sections)
    header = replace(header, names=[names[place] for place in kept])
    # Columns of methods or remarks, and a repeat of the labels, may stand among the samples.
    analytes = [place for place, name in enumerate(header.names) if parse_header(name).role == CONTENT]
    body = [
        ("",) * len(row) if is_all_words([row[place] for place in analytes]) else row for row in turned[header.end :]
    ]
    unnamed = _unnamed_among(body, analytes)
    body = [("",) * len(row) if place in unnamed else row for place, row in enumerate(body)]
    cells = grid_of([*turned[: header.end], *body]).cells
    layout = _body(Grid(cells), header, _without_values(cells, header.names, header.end), len(turned))
    layout.row_word = "column"
    if unnamed:
        found = name_some(header.end + place + 1 for place in unnamed)
        layout.messages.append(f"Left out column {found} of the file, as no sample is named there.")
    roles = [parse_header(name).role for name in layout.cells.column_names]
    if "sample" not in roles and CONTENT in roles[1:] and roles[0] != CONTENT:
        names_row = max(layout.cells.columns[: roles.index(CONTENT)], key=lambda row: len(row.drop_null().unique()))
        layout.cells = layout.cells.append_column("sample", names_row)
    return layout


def _unnamed_among(samples: Rows, analytes: list[int]) -> list[int]:
    """The columns with nothing above their numbers, beside samples that have names: errors, or scratch calculations."""
    filled = [place for place, cells in enumerate(samples) if any(cells)]
    unnamed = [place for place in filled if not any(samples[place][: min(analytes, default=0)])]
    return unnamed if len(unnamed) <= len(filled) / 2 else []


def value_columns(names: list[str]) -> list[int]:
    measures = [place for place, meaning in enumerate(parse_headers(names)) if meaning.role in MEASURES]
    return [*measures, *map(names.index, value_headers(names))]


def _without_values(cells: pa.Table, names: list[str], start: int) -> np.ndarray:
    """The rows from `start` on that have no number in any column of contents or coordinates."""
    columns = sorted((cells[place] for place in value_columns(names)), key=lambda column: column.null_count)
    rows = np.arange(start, cells.num_rows)
    for step, column in enumerate(columns):
        if len(rows):
            part = column.take(rows) if step else column[start:]
            is_float = pa.types.is_floating(part.type)
            rows = rows[part.is_null().to_numpy() if is_float else ~matches(part, r"^[\s<>+−.,-]*\d[^A-Za-z]*\w?$")]
    return rows


def _body(grid: Grid, header: Header, bare: np.ndarray, end: int) -> Layout:
    """The samples below a header, up to row `end`. `bare` are the rows without values."""
    cells, start = grid.cells.slice(0, end), min(header.end, end)
    roles = [parse_header(name) for name in header.names]
    named = [place for place, meaning in enumerate(roles) if meaning.role == "sample"]
    first = next((place for place, column in enumerate(cells.columns) if column[start:].null_count < end - start), 0)
    label = min(named, key=lambda place: roles[place].rank) if named else first
    keep = np.arange(end) >= start
    messages = []
    if grid.widths is not None:
        messages = _check_widths(grid, np.delete(np.arange(start, end), bare - start), int(grid.widths[header.row]))
    keep[bare[are_notes(grid, cells, bare, label, keep)]] = False
    labels = cells[label].cast(pa.string())
    for column in cells.columns[first : min(first + 3, *value_columns(header.names), len(roles))]:
        # `1σ` may stand beside a sample's name, and any label in place of one.
        if pa.types.is_string(column.type) and matches(column[:HEAD_ROWS], rf"(?i)^\s*({DEVIATION})\s*$").any():
            labels = pc.if_else(matches(column, rf"(?i)^\s*({DEVIATION})\s*$"), column, labels)
        if labels.slice(start).null_count:
            labels = pc.coalesce(labels, column.cast(pa.string()))
    summaries = are_summaries(cells, header.names, labels, keep)
    if summaries.any():
        found = name_some(labels.filter(summaries).unique().to_pylist())
        messages.append(f"Left out {found}, as statistics of the table and not samples.")
        keep &= ~summaries
    cells = cells.slice(start) if keep[start:].all() else cells.filter(keep)
    return Layout(_named(cells, header), np.flatnonzero(keep) + 1, messages=messages)


def _check_widths(grid: Grid, rows: np.ndarray, header_width: int) -> list[str]:
    """A line with a field too many or too few puts its values under the wrong headers."""
    if grid.widths is None or not len(rows):
        return []
    widths = grid.widths[rows]
    usual = int(np.bincount(np.append(widths, [header_width] * 2)).argmax())
    shifted = widths > max(usual, header_width)
    for column in grid.cells.columns[header_width:]:
        shifted |= matches(column.take(rows), r"\S")
    short = widths < (header_width if grid.spaced else min(usual, header_width))
    if short[-1] and short.sum() == 1 and rows[-1] == len(grid.widths) - 1 and grid.ends_midline:
        raise GeoMLError(f"The file is cut short in its last row, {rows[-1] + 1:,}.")
    shifted |= short & grid.spaced
    if shifted.any():
        raise GeoMLError(
            f"Row {rows[shifted][0] + 1} has {widths[shifted][0]} fields but the header has {header_width}, so its "
            "values cannot be matched to columns; look for a stray or missing separator, or an unquoted decimal comma."
        )
    if short.any():
        return [
            f"Rows with fewer fields than the header were taken to end in empty cells: {name_some(rows[short] + 1)}."
        ]
    return []


def _named(cells: pa.Table, header: Header) -> pa.Table:
    names, columns = [], []
    for place, (name, column) in enumerate(zip(header.names, cells.columns, strict=True)):
        if name or matches(column.drop_null(), r"\S").any():
            names.append(name or f"column {place + 1}")
            columns.append(column)
    for name, limit, column in zip(header.names, header.limits, cells.columns, strict=False):
        if (
            limit
            and parse_header(name).role == CONTENT
            and matches(column, r"^\s*([A-Za-z-]|<\s*[A-Za-z]|0\s*$)").any()
        ):
            names.append(f"{name} LOD")
            columns.append(pa.chunked_array([pa.repeat(limit.lstrip("< "), len(column))]))
    return pa.table(columns, names=unique_names(names))
