"""Tables with one row for each value, as survey and drill databases export them."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
import pandas as pd

from geoml_backend.catalog.naming import correction
from geoml_backend.chemistry.units import split_units, unit_named
from geoml_backend.errors import GeoMLError, name_some
from geoml_backend.results import AT_MOST
from geoml_backend.tables.cells import MISSING, as_text, holds_numbers, read_cells, sides_of
from geoml_backend.tables.columns import unique_names
from geoml_backend.tables.formats.grid import MAX_COLUMNS, check_size
from geoml_backend.tables.groups import place_names
from geoml_backend.tables.headers import (
    CONTENT,
    is_limit,
    is_not_content,
    locates,
    method_in,
    parse_header,
    parts_samples,
    words_of,
)
from geoml_backend.tables.layout.header_rows import Rows, count_analytes

_VALUE = re.compile(r"values?|results?|concentration|conc|abundance|content|grade|amount|assay|measurement", re.I)
_PARTIAL = re.compile("aqua|partial|leach", re.I)
_ANALYTE = (
    r"(?:\w+ )?(?:element|oxide|analyte|parameter|variable|species|component|constituent|determinand|characteristic|"
    r"item|chem)(?: \w+)?"
)


def value_headers(headers: Sequence[str]) -> list[str]:
    """The headers, such as `Result` or `Value (ppm)`, that may be over all analytes' values; the best first."""
    plain = {header: split_units(words_of(header))[0].strip() for header in headers if _VALUE.search(str(header))}
    found = [
        header
        for header, words in plain.items()
        if re.fullmatch(rf"(?:\w+ ){{0,2}}(?:{_VALUE.pattern})(?: (?:num\w*|text|reported|measured))?", words)
        if not parse_header(str(header)).species and not is_not_content(words)
    ]
    return sorted(found, key=lambda header: " " in plain[header]) if found and count_analytes(headers) < 2 else []


def long_header_row(rows: Rows) -> int | None:
    """The header row of such a table, among the first rows of a grid."""
    for place, row in enumerate(rows):
        if count_analytes(row) >= 2:
            return None
        if value_headers(row) and _analyte_place(row, list(zip(*rows[place + 1 :], strict=True))) is not None:
            return place
    return None


def _analyte_place(headers: Sequence[str], columns: Sequence[Sequence[str]]) -> int | None:
    """The column that names the most analytes, if they repeat or another column says whose they are."""
    is_so_headed = [bool(re.fullmatch(_ANALYTE, words_of(header))) for header in headers]
    counts = [count_analytes(cells) + 2 * (so and any(cells)) for so, cells in zip(is_so_headed, columns, strict=False)]
    if max(counts, default=0) < 2:
        return None
    place = counts.index(max(counts))
    names = [cell for cell in columns[place] if cell]
    others = (*headers[:place], *headers[place + 1 :])
    is_named = any(parse_header(str(header)).role == "sample" or locates(header) for header in others)
    return place if is_named or len(set(names)) <= len(names) * (0.75 if is_so_headed[place] else 0.5) else None


def pivot(frame: pd.DataFrame, messages: list[str], sample: str | None) -> tuple[pd.DataFrame, np.ndarray] | None:
    """One row a sample, and the first of each one's rows; None if the table has that form already.

    `sample` is the column of names, if the user has named one. A repeated determination starts a further row.
    """
    if (parts := _Parts.of(frame)) is None:
        return None
    rows = np.flatnonzero(frame[parts.analytes].notna())
    frame = frame.iloc[rows]
    rest = [name for name in frame if name not in astuple(parts)]
    keys = _keys(frame, rest, sample)
    frame = frame.assign(**{key.name: key for key in keys if key.name in rest})
    owner = frame.groupby([key.rename(None) for key in keys], sort=False, dropna=False).ngroup().to_numpy()
    column, names = pd.factorize(_headers(frame, parts, owner))
    check_size("The pivoted table", len(names), MAX_COLUMNS, "columns")
    owner = _parted(frame[[name for name in rest if name != "geometry"]], owner, column)
    repeat = pd.Series(owner).groupby([owner, column]).cumcount().to_numpy()
    _, first, row = np.unique(owner * (repeat.max() + 1) + repeat, return_index=True, return_inverse=True)

    cells, wide = frame[parts.values], {}
    if parts.signs is not None:
        side, text = sides_of(frame[parts.signs]), cells.astype("string")
        cells = text.mask(side != 0, np.where(side == AT_MOST, "<", ">") + text.str.lstrip("<>-"))
    for name, entries in zip(names, pd.Series(column).groupby(column).indices.values(), strict=True):
        wide[name] = _spread(cells, entries, row, len(first))
        if parts.limits is not None and parse_header(name).role == CONTENT:
            wide[f"{name} LOD"] = _spread(frame[parts.limits], entries, row, len(first))
    varying = [name for name in rest if name != "geometry" and frame[name].groupby(row).nunique().max() > 1]
    kept = frame[[name for name in rest if name not in varying]].groupby(row).first()
    samples = pd.concat([kept, pd.DataFrame(wide)], axis=1)
    samples = samples.set_crs(frame.crs, allow_override=True) if hasattr(frame, "crs") else samples
    samples.columns = unique_names(samples.columns)
    messages.append(
        f"The table has one row for each value, so it was pivoted to {len(first):,} row{'s' * (len(first) > 1)}"
        + (f", without the columns that differ from value to value: {name_some(varying, 8)}." if varying else ".")
        + f" {(repeat > 0).sum():,} repeated values went to further rows, in their order." * bool(repeat.any())
    )
    return samples, rows[first]


@dataclass(frozen=True)
class _Parts:
    """The columns that describe each value."""

    analytes: str
    values: str
    units: str | None
    signs: str | None
    limits: str | None

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self | None:
        head, names = frame.iloc[:: len(frame) // 5000 + 1], list(frame.columns)
        values = next(
            (name for name in value_headers(names) if np.isfinite(read_cells(head[name], ".").value).any()), None
        )
        if values is None:
            return None
        texts = [name for name in names if name not in (values, "geometry") and not holds_numbers(frame[name])]
        headers = [*texts, *(name for name in names if name not in texts)]
        place = _analyte_place(headers, [as_text(head[name]).fill_null("").to_pylist() for name in texts])
        if place is None:
            return None
        analytes = texts.pop(place)
        # A table may give its values twice, each with a unit and a sign beside it.
        texts.sort(key=lambda name: abs(names.index(name) - names.index(values) - 0.25))
        units = next((name for name in texts if _holds_units(head[name])), None)
        signs = next((name for name in texts if _holds_signs(frame[name])), None)
        limits = next((name for name in names if is_limit(str(name)) and "upper" not in words_of(name)), None)
        return cls(analytes, values, units, signs, limits)


def _holds_units(column: pd.Series) -> bool:
    labels = column.dropna().astype(str).str.lower().value_counts()
    return sum(count for label, count in labels.items() if unit_named(label)) > labels.sum() / 2


def _holds_signs(column: pd.Series) -> bool:
    is_so_headed = re.search("qual|flag|sign|operator|remark", words_of(column.name))
    return bool(sides_of(column).any() if is_so_headed else column.isin(["<", ">"]).any())


def _keys(frame: pd.DataFrame, columns: list[str], sample: str | None) -> list[pd.Series]:
    """What tells samples apart: a name, where each was taken, and its material."""
    repeating = [name for name in columns if name != "geometry" and frame[name].duplicated().any()]
    named = [name for name in columns if parse_header(str(name)).role == "sample"]
    named.sort(key=lambda name: (name not in repeating, parse_header(str(name)).rank))
    places = [frame[name] for name in columns if locates(name) or parts_samples(name)]
    places = [place_names(place).set_axis(frame.index).astype(place.dtype) for place in places]
    places += [frame["geometry"].to_wkb().rename("position")] if hasattr(frame, "crs") else []
    name = sample or next(iter(named or repeating[: not places]), None)
    if name is not None:  # a name or a position may be given on a sample's first row alone
        names = frame[name].ffill() if frame[name].isna().mean() >= 0.5 else frame[name]
        return [names, *(place.fillna(place.groupby(names).transform("first")) for place in places)]
    if not places:
        advice = f"name its column of samples, as with {correction('No', 'sample')}"
        raise GeoMLError(f"The table has one row for each value; {advice}.", "columns")
    return places


def _parted(others: pd.DataFrame, owner: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Where one name has an analyte twice, a column that tells the two apart, such as a spot, tells samples apart."""

    def repeats(owner: np.ndarray) -> np.ndarray:
        return pd.Index(owner * (column.max() + 1) + column).duplicated()

    for name in others.nunique().sort_values(kind="stable").index if repeats(owner).any() else ():
        doubtful = np.isin(owner, owner[repeats(owner)])
        labels = np.where(doubtful, pd.factorize(others[name])[0] + 1, 0)
        finer = pd.factorize(owner * (labels.max() + 1) + labels)[0]
        numbers_the_rows = len(np.unique(finer[doubtful])) == doubtful.sum()
        if repeats(finer).sum() < repeats(owner).sum() and not numbers_the_rows:
            owner = finer
    return owner


def _headers(frame: pd.DataFrame, parts: _Parts, owner: np.ndarray) -> pd.Series:
    """Each value's header in the pivoted table: its analyte and unit, and its method if samples have several."""
    headers = frame[parts.analytes].astype(str)
    stated = " ".join(split_units(str(parts.values).lower())[1])
    unit = (
        pd.Series(stated, frame.index) if parts.units is None or stated else frame[parts.units].fillna("").astype(str)
    )
    is_stated = unit.map({label: not MISSING.fullmatch(label.lower()) for label in unit.unique()}).astype(bool)
    headers = headers.mask(is_stated, headers + " (" + unit + ")")
    method = next((name for name in frame if re.search("method|technique", words_of(name))), None)
    if method is not None:
        is_repeated = headers.isin(headers[pd.MultiIndex.from_arrays([owner, headers]).duplicated()].unique())
        labels = frame[method].fillna("").astype(str)
        # A partial digest keeps its words, which rank it last.
        known = labels.map(
            {label: label if _PARTIAL.search(label) else method_in(label) or label for label in labels.unique()}
        )
        headers = headers.mask(is_repeated, (headers + " " + known).str.strip())
    return headers


def _spread(cells: pd.Series, entries: np.ndarray, row: np.ndarray, count: int) -> pd.Series:
    return cells.iloc[entries].set_axis(row[entries]).reindex(range(count))
