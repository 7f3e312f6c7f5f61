"""Positions that a file states above its header, as PANGAEA does for each of its events."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from geoml_backend.tables.headers import PAIRS, parse_header
from geoml_backend.tables.layout.header_rows import Rows

_DEGREES = r"(?: start)? ?[:=] ?([+-]?\d+\.\d+(?: ?°? ?[NSEW]\b)?)"
# `MEDIAN LATITUDE` and the like describe the whole survey, and no site.
_SITE = re.compile(rf"(?i)(?:^|[*:,;] ?|  )latitude{_DEGREES}.*?\blongitude{_DEGREES}")


def with_stated_positions(cells: pa.Table, preamble: Rows, messages: list[str]) -> pa.Table:
    """Add each row's latitude and longitude: those of the site that it names, or of the only site."""
    if any(
        parse_header(name).role in ("latitude", "longitude", "easting", "northing", *PAIRS[:2])
        for name in cells.column_names
    ):
        return cells
    sites = {}
    for line in ("  ".join(filter(None, row)) for row in preamble):
        if found := _SITE.search(line):
            label = re.sub(r"^[^*]*?:\s+", "", line[: found.start() + 1]).partition("*")[0]
            sites[re.sub(r" \(.*", "", label).strip(" ,;:")] = found.groups()
    if not sites:
        return cells
    labels = pa.array(list(sites))
    places = max(
        (pc.index_in(pc.utf8_trim_whitespace(column.cast(pa.string())), labels) for column in cells.columns),
        key=lambda places: -places.null_count,
    )
    if places.null_count == len(places):
        if len(set(sites.values())) > 1:
            messages.append("The lines above the header give several positions, but no column says whose they are.")
            return cells
        places = pa.repeat(0, cells.num_rows)
    messages.append("The positions were taken from the lines above the header.")
    for axis, degrees in zip(("latitude", "longitude"), zip(*sites.values(), strict=True), strict=True):
        cells = cells.append_column(axis, pa.array(degrees).take(places))
    return cells
