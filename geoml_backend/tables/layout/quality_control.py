"""The blanks and reference materials that a laboratory reports among the samples."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from geoml_backend.tables.cells import as_text, holds_numbers, matches
from geoml_backend.tables.columns import Meanings
from geoml_backend.tables.headers import locates, words_of

_CONTROL = r"blanks?|standards?|std|crm|srm|(?:certified )?ref(?:erence)?(?: mat\w*)?"
_KIND_HEADER = r"(?:(?:sample|samp|qa ?qc|qc|check|control) ?)?(?:type|category|class)|qa ?qc|qc"
# Reference rocks and glasses of the USGS, GSJ, CRPG, NIST, CCRMP, MINTEK and ORE.
_MATERIALS = (
    r"(?:bhvo|bcr|bir|agv|gsp|rgm|stm|dnc|dts|pcc|qlo|sco|sdc|sgr|mag|mrg|sy|w|g|j[abgpr]|jgb)[ _-]?[1-4][a-g]?|"
    r"(?:be|br|ub|dr|gs|ac|pm|ws)-[nes]|nim-[dglnps]|(?:oreas|nist|srm|sarm|amis|gbw)[ _-]*(?:srm ?)?\d\w*"
)
_NAMED = (
    r"(?i)^(?:(?:(?:method|prep\w*|lab|reagent) )?(?:blank|standard|std|crm)(?:[\W_\d].*)?|"
    rf"(?:{_MATERIALS})(?:[ _(].*)?)$"
)


def are_controls(frame: pd.DataFrame, meanings: Meanings) -> np.ndarray:
    """Rows that a column of sample types calls so, or that bear such a name and were taken nowhere."""
    found = np.zeros(len(frame), bool)
    for name in frame:
        if re.fullmatch(_KIND_HEADER, words_of(name)) and not holds_numbers(frame[name]):
            called = matches(as_text(frame[name]), rf"(?i)^(?:\w+ )?(?:{_CONTROL}|blk)$")
            found |= called & (called.mean() <= 0.5)  # or `Standard` is the ordinary kind of sample
    for name in (name for name, meaning in meanings.items() if meaning.role == "sample"):
        found |= _named_as_controls(frame, name)
    return found & ~found.all()  # a table of nothing else is analysed on purpose


def _named_as_controls(frame: pd.DataFrame, column: str) -> np.ndarray:
    names = as_text(frame[column])
    called = matches(names, _NAMED)
    found = called.copy()
    for place in filter(locates, frame.columns) if called.any() else ():
        found &= frame[place].isna().to_numpy()
    if found.any():
        # JB-2 among JB-7 and JB-12 bears its collector's initials.
        series = pc.utf8_lower(pc.struct_field(pc.extract_regex(names, r"^(?P<series>[A-Za-z]+)[ _-]?\d"), 0))
        found &= ~pc.is_in(series, series.filter(~called).drop_null().unique()).to_numpy(zero_copy_only=False)
    return found
