"""The blanks and reference materials that a laboratory reports among the samples."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from geoml_backend.tables.cells import as_text, holds_numbers, matches
from geoml_backend.tables.columns import Meanings
from geoml_backend.tables.headers import locates, words_of

_KIND_HEADER = r"(?:(?:sample|samp|qa ?qc|qc|check|control) ?)?(?:type|category|class)|qa ?qc|qc"
_KIND = r"(?i)^(?:\w+ )?(?:blanks?|blk|std|crm|srm|(?:certified )?ref\w* mat\w*)$"
# Reference rocks, glasses and ores of the USGS, NIST, MINTEK and commercial suppliers.
_MATERIALS = (
    r"(?:bhvo|bcr|bir|agv|gsp|rgm|dnc|dts|qlo|tdb)[ _-]?[12][a-g]?|nim-[dglnps]|"
    r"(?:oreas|nist|sarm|amis|gbw|gbm|mrgeo|cdn-[a-z]+)[ _-]*(?:srm ?)?\d\w*"
)
_CONTROL = r"blk|(?:(?:method|prep\w*|lab|reagent) )?(?:blank|standard|std|crm)(?:\W*\d{1,3}|[\W_]+[a-z]+[-_]?\d.*)?"
_PLAIN_NAME = rf"(?i)^(?:{_CONTROL}|(?:{_MATERIALS})(?:[ _(-].*)?)$"
# Reference rocks whose names could as well be a collector's.
_SHORT_NAME = r"(?i)^(?:[gw]-2a?|j[abgpr]-[123][ab]?|(?:sy|mrg|stm|sco|sgr|mag|pcc)-[1-4]|(?:be|ub|dr|gs)-n)(?: .*)?$"


def are_controls(frame: pd.DataFrame, meanings: Meanings) -> np.ndarray:
    """Rows that a column of sample types calls so, or that bear such a name and were taken nowhere."""
    found = np.zeros(len(frame), bool)
    for name in frame:
        if re.fullmatch(_KIND_HEADER, words_of(name)) and not holds_numbers(frame[name]):
            kinds = as_text(frame[name])
            standard = matches(kinds, r"(?i)^(?:\w+ )?standards?$")
            found |= matches(kinds, _KIND)
            found |= standard & (2 * standard.sum() < (~found).sum())  # unless it is the ordinary kind of sample
    for name in (name for name, meaning in meanings.items() if meaning.role == "sample"):
        names = as_text(frame[name])
        plain, short = matches(names, _PLAIN_NAME), matches(names, _SHORT_NAME)
        if (plain | short).any():
            placed = _are_placed(frame)
            found |= plain & ~placed
            if found.any() or placed.any():
                found |= short & ~placed & ~_in_series(names, ~short)
    return found & ~found.all()  # a table of nothing else is analysed on purpose


def _are_placed(frame: pd.DataFrame) -> np.ndarray:
    placed = np.zeros(len(frame), bool)
    for name in filter(locates, frame.columns):
        column = frame[name]
        placed |= (
            (column.abs() > 0).to_numpy(bool, na_value=False)
            if holds_numbers(column)
            else matches(as_text(column), "[1-9]")
        )
    return placed


def _in_series(names: pa.Array, samples: np.ndarray) -> np.ndarray:
    """JB-2 among JB-7 and JB-12 bears its collector's initials."""
    series = pc.utf8_lower(pc.struct_field(pc.extract_regex(names, r"^(?P<series>[A-Za-z]+)[ _-]?\d"), 0))
    return pc.is_in(series, series.filter(samples).drop_null().unique()).to_numpy(zero_copy_only=False)
