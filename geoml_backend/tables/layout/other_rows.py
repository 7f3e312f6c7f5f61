"""The rows of a table that are not samples: headings, instructions, footnotes and statistics."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.cells import matches
from geoml_backend.tables.formats.grid import Grid, rows_of
from geoml_backend.tables.headers import parse_header
from geoml_backend.tables.layout.header_rows import is_value

DEVIATION = r"±? ?[12]? ?(σ|s\.d\.?|st(andar)?d?\.? ?dev\w*\.?)|[12] ?sd|±|\+ ?/? ?[-−]"  # names no place or sample
_SPREAD = (
    rf"(.* )?({DEVIATION})|totals?|sum|count|min(imum)?\.?|max(imum)?\.?|%? ?[12]? ?(r?s\.?d\.?|s\.?e\.?|sigma)|"
    r"errors?|det(ection|\.) limits?|lod|d\.l\.|mdl"
)
_CENTRE = r"mean|average|avg\.?|median"


def are_notes(grid: Grid, cells: pa.Table, rows: np.ndarray, label: int, body: np.ndarray) -> np.ndarray:
    """Which rows without values are blank, headings or footnotes, and not samples that lack analyses."""
    if not len(rows):
        return np.zeros(0, bool)
    bare = cells.take(rows)
    filled = np.array([matches(column, r"[^\s–—-]") for column in bare.columns])
    count = filled.sum(axis=0)
    samples = body.copy()
    samples[rows] = False
    if not samples.any():
        return count < 2
    names = cells[label].filter(samples)[:1000].cast(pa.string())
    longest = pc.max(pc.utf8_length(names)).as_py() or 0
    opening = pc.coalesce(*(column.cast(pa.string()) for column in bare.columns)).fill_null("")
    is_prose = matches(opening, r"^\s*[*†‡#`]|:\s*$|(\S+\s+){3}\S") & (filled.argmax(axis=0) <= label)
    is_prose &= ~filled[label] | (pc.utf8_length(opening).to_numpy() > longest) | matches(opening, r"^\s*[*†‡`]")
    unlike_names = ~matches(opening, r"\d") & (matches(names.fill_null("0"), r"\d").mean() > 0.75)
    notes = (count == 0) | ((count == 1) & (~filled[label] | is_prose | unlike_names))
    first, last = np.flatnonzero(samples)[[0, -1]]
    notes |= is_prose & ((rows < first) | ((rows > last) & (count <= 3)))
    if grid.widths is not None:
        is_short = grid.widths[rows] < np.median(grid.widths[: len(samples)][samples])
        is_last = (rows == grid.cells.num_rows - 1) & ~((count == 1) & matches(opening, r"\w\W? \w"))
        if grid.ends_midline and (is_short & is_last & ~notes & ~is_prose & samples[rows - 1]).any():
            raise GeoMLError(f"The file is cut short in its last row, {grid.cells.num_rows:,}.")
        notes |= is_short & ((count == 1) | is_prose | (rows > last))
    return notes


def are_summaries(cells: pa.Table, names: list[str], labels: pa.ChunkedArray, body: np.ndarray) -> np.ndarray:
    found = matches(labels, rf"(?i)^\s*({_SPREAD}|{_CENTRE}) ?(%|\(.*\)|of .*)?:?\s*$") & body
    latitudes = [place for place, name in enumerate(names) if parse_header(name).role == "latitude"]
    places = np.flatnonzero(found)
    for place, row in zip(places, rows_of(cells.take(places)) if len(places) else (), strict=True):
        # A described and located row is a sample, even one called "2 SE".
        found[place] = not (any(row[axis] for axis in latitudes) and sum(not is_value(c) for c in row if c) > 1)
    places = np.flatnonzero(found)
    means = places[matches(labels.take(places), f"(?i){_CENTRE}")]
    # Where a table gives little else, its means are its samples.
    if len(means) >= body.sum() - found.sum():
        found[means] = False
    return found
