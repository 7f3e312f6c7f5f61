"""Tables with one row for each value, as survey and drill databases export them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from geoml_backend.chemistry.units import split_units, unit_named
from geoml_backend.errors import GeoMLError, name_some
from geoml_backend.tables.cells import MISSING, as_text, holds_numbers
from geoml_backend.tables.columns import unique_names
from geoml_backend.tables.formats.grid import MAX_COLUMNS, check_size
from geoml_backend.tables.headers import CONTENT, is_limit, is_not_content, locates, method_in, parse_header, words_of
from geoml_backend.tables.layout.header_rows import Rows, count_analytes

_VALUE = r"values?|results?|concentration|conc|abundance|content|grade|amount|assay|measurement"
_ANALYTE = (
    r"(?:\w+ )?(?:element|analyte|parameter|variable|species|component|constituent|determinand|item|chem)(?: \w+)?"
)


def value_column(headers: Sequence[str]) -> str | None:
    """The header, such as `Result` or `Value (ppm)`, that holds the values of all analytes."""
    plain = {header: words_of(split_units(str(header).lower())[0]) for header in headers}
    for pattern in (_VALUE, rf"(?:\w+ )?(?:{_VALUE})(?: (?:num\w*|text|reported|measured))?"):
        for header, words in plain.items():
            if re.fullmatch(pattern, words) and not parse_header(str(header)).species and not is_not_content(words):
                return header
    return None


def long_header_row(rows: Rows) -> int | None:
    """The header row of such a table, among the first rows of a grid."""
    for place, row in enumerate(rows):
        if count_analytes(row) >= 2:
            return None
        if value_column(row) and _analyte_place(row, list(zip(*rows[place + 1 :], strict=True))) is not None:
            return place
    return None


def _analyte_place(headers: Sequence[str], columns: Sequence[Sequence[str]]) -> int | None:
    """The column that names the most analytes, if another says whose they are."""
    counts = [
        count_analytes(cells) + 2 * bool(re.fullmatch(_ANALYTE, words_of(header)) and any(cells))
        for header, cells in zip(headers, columns, strict=False)
    ]
    if max(counts, default=0) < 2:
        return None
    place = counts.index(max(counts))
    names = [cell for cell in columns[place] if cell]
    is_named = any(_identifies(header) for header in (*headers[:place], *headers[place + 1 :]))
    return place if is_named or len(set(names)) <= len(names) / 2 else None


def _identifies(header: str) -> bool:
    return parse_header(str(header)).role == "sample" or locates(header)


def pivot(frame: pd.DataFrame, messages: list[str], sample: str | None) -> tuple[pd.DataFrame, np.ndarray] | None:
    """One row a sample, and the first of each one's rows; None if the table has that form already.

    `sample` is the column of names, if the user has named one. A repeated determination starts a further row.
    """
    values = value_column(list(frame.columns))
    if values is None or count_analytes(list(map(str, frame.columns))) >= 2:
        return None
    texts = [name for name in frame if name not in (values, "geometry") and not holds_numbers(frame[name])]
    others = [name for name in frame if name not in texts]
    head = frame.iloc[:: len(frame) // 5000 + 1]
    place = _analyte_place([*texts, *others], [as_text(head[name]).fill_null("").to_pylist() for name in texts])
    if place is None:
        return None
    analytes = texts[place]
    rows = np.flatnonzero(frame[analytes].notna())
    frame = frame.iloc[rows]
    units = next((name for name in texts if name != analytes and _holds_units(head[name])), None)
    signs = next((name for name in texts if _holds_signs(head[name])), None)
    limits = next((name for name in frame if is_limit(str(name)) and "upper" not in words_of(name)), None)
    rest = [name for name in frame if name not in (analytes, values, units, signs, limits)]
    keys = _keys(frame, rest, sample)
    frame = frame.assign(**{key.name: key for key in keys if key.name in rest})
    owner = frame.groupby([key.rename(None) for key in keys], sort=False, dropna=False).ngroup().to_numpy()

    headers = _headers(frame, analytes, units, values, owner)
    column, names = pd.factorize(headers)
    check_size("The pivoted table", len(names), MAX_COLUMNS, "columns")
    repeat = pd.Series(owner).groupby([owner, column]).cumcount().to_numpy()
    _, first, row = np.unique(owner * (repeat.max() + 1) + repeat, return_index=True, return_inverse=True)
    cells = frame[values] if signs is None else frame[signs].fillna("").str.strip("=") + frame[values].astype("string")
    wide = {}
    for name, entries in zip(names, pd.Series(column).groupby(column).indices.values(), strict=True):
        wide[name] = _spread(cells, entries, row, len(first))
        if limits is not None and parse_header(name).role == CONTENT:
            wide[f"{name} LOD"] = _spread(frame[limits], entries, row, len(first))

    varying = [name for name in rest if name != "geometry" and frame[name].groupby(row).nunique().max() > 1]
    kept = frame[[name for name in rest if name not in varying]].groupby(row).first()
    samples = pd.concat([kept, pd.DataFrame(wide)], axis=1)
    samples = samples.set_crs(frame.crs, allow_override=True) if hasattr(frame, "crs") else samples
    samples.columns = unique_names(samples.columns)
    messages.append(
        f"The table has one row for each value, so it was pivoted to {len(first):,} row{'s' * (len(first) > 1)} by "
        + name_some(key.name for key in keys)
        + (f", without the columns that differ from value to value: {name_some(varying, 8)}." if varying else ".")
    )
    return samples, rows[first]


def _holds_units(column: pd.Series) -> bool:
    labels = column.dropna().astype(str).str.lower().value_counts()
    return sum(count for label, count in labels.items() if unit_named(label)) > labels.sum() / 2


def _holds_signs(column: pd.Series) -> bool:
    signs = set(column.dropna())
    return bool(signs - {"="}) and signs <= {"<", ">", "=", "<=", ">="}


def _keys(frame: pd.DataFrame, columns: list[str], sample: str | None) -> list[pd.Series]:
    """What tells samples apart: a name, and where each was taken."""
    repeating = [name for name in columns if name != "geometry" and frame[name].duplicated().any()]
    named = [name for name in columns if parse_header(str(name)).role == "sample"]
    named.sort(key=lambda name: (name not in repeating, parse_header(str(name)).rank))
    places = [frame[name] for name in columns if locates(name)]
    places += [frame["geometry"].to_wkb().rename("position")] if hasattr(frame, "crs") else []
    name = sample or next(iter(named or repeating[: not places]), None)
    if name is not None:  # a position may be given on a sample's first row alone
        return [frame[name], *(place.fillna(place.groupby(frame[name]).transform("first")) for place in places)]
    if not places:
        raise GeoMLError('The table has one row for each value; name its column of samples: --column "No=sample".')
    return places


def _headers(frame: pd.DataFrame, analytes: str, units: str | None, values: str, owner: np.ndarray) -> pd.Series:
    """Each value's header in the pivoted table: its analyte and unit, and its method if samples have several."""
    headers = frame[analytes].astype(str)
    stated = " ".join(split_units(str(values).lower())[1])
    unit = pd.Series(stated, frame.index) if units is None or stated else frame[units].fillna("").astype(str)
    is_stated = unit.map({label: not MISSING.fullmatch(label.lower()) for label in unit.unique()}).astype(bool)
    headers = headers.mask(is_stated, headers + " (" + unit + ")")
    method = next((name for name in frame if re.search("method|technique", words_of(name))), None)
    if method is not None:
        is_repeated = headers.isin(headers[pd.MultiIndex.from_arrays([owner, headers]).duplicated()].unique())
        labels = frame[method].fillna("").astype(str)
        known = labels.map({label: method_in(label) or label for label in labels.unique()})
        headers = headers.mask(is_repeated, (headers + " " + known).str.strip())
    return headers


def _spread(cells: pd.Series, entries: np.ndarray, row: np.ndarray, count: int) -> pd.Series:
    return cells.iloc[entries].set_axis(row[entries]).reindex(range(count))
