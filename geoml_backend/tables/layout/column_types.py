"""Turning columns of text into numbers, where nothing is lost by it."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geoml_backend.parallel import in_threads
from geoml_backend.tables.cells import NUMBER, matches, raw_text, read_text
from geoml_backend.tables.headers import CONTENT, parse_header, plain_text

_IDENTIFIER = re.compile(r"(?<![a-z])(?:id|name|sample|locality|location|site|station|hole|core|suite|code|igsn)$")
_GAP = r"(?i)^(nan?|n/a|null|#n/a)$"


def typed_frame(cells: pa.Table, marks: str, text_columns: Collection[str] = ()) -> pd.DataFrame:
    names = cells.column_names
    columns = in_threads(lambda name: _typed(name, cells[name], marks, name in text_columns), names, "Reading columns")
    return pd.DataFrame(dict(zip(names, columns, strict=True)), index=pd.RangeIndex(cells.num_rows), copy=False)


def tidy_text(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without padding, and with one spelling of each accent, so that equal names compare equal."""
    if not all(raw.isascii() for raw in raw_text(text)):
        distinct = text.combine_chunks().dictionary_encode()
        # Older Arrow's own NFC leaves accents apart from their letters.
        spelled = [unicodedata.normalize("NFC", cell).replace("\xa0", " ") for cell in distinct.dictionary.to_pylist()]
        text = pa.chunked_array([pa.array(spelled, text.type).take(distinct.indices)])
    text = pc.ascii_trim(text, " \t\r\n\x00")
    blank = pc.equal(pc.binary_length(text), 0)
    return pc.if_else(blank, pa.scalar(None, text.type), text) if pc.any(blank).as_py() else text


def _typed(name: str, text: pa.ChunkedArray, marks: str, keep_text: bool) -> np.ndarray | pd.Series:
    role = parse_header(name).role
    is_measure = role in (CONTENT, "latitude", "longitude")
    if keep_text or role == "sample" or (_IDENTIFIER.search(plain_text(name)) and not is_measure):
        return tidy_text(text.cast(pa.string())).to_pandas()
    if pa.types.is_floating(text.type):
        return np.require(text.to_numpy(), requirements="W")
    numbers = _plain_numbers(text) if "," not in marks or role in ("latitude", "longitude") else None
    if numbers is None:
        text = tidy_text(text)
        numbers = _spelled_numbers(text, marks)
    if numbers is None:
        return text.to_pandas()
    if is_measure or (numbers > np.floor(numbers)).any():
        return numbers
    # 007 and twenty-digit codes are names.
    if matches(text, r"^(0\d+|\d{16,})$").any():
        return tidy_text(text).to_pandas()
    is_whole = np.isfinite(numbers).all() and not matches(text, "[.,eE]").any()
    return numbers.astype(np.int64) if is_whole else numbers


def _plain_numbers(text: pa.ChunkedArray) -> np.ndarray | None:
    try:
        text[:100].cast(pa.float64())  # fails sooner on a column of words
        return np.require(text.cast(pa.float64()).to_numpy(), requirements="W")
    except pa.ArrowInvalid:
        return None


def _spelled_numbers(text: pa.ChunkedArray, marks: str) -> np.ndarray | None:
    """Numbers with padding, decimal commas or `NA` for gaps; None if the column holds anything else."""
    for part in (text[:100], text):
        if (matches(part, f"^{NUMBER}$") | matches(part, _GAP)).sum() < len(part) - part.null_count:
            return None
    cells = read_text(text.combine_chunks(), marks)
    only_words = np.isnan(cells.value).all() and text.null_count < len(text)
    return None if cells.unreadable.any() or only_words else cells.value
