"""Users' names for the serpentine minerals, and the columns that hold them."""

import re

import numpy as np
import pandas as pd

from geoml_backend.catalog.naming import option_name
from geoml_backend.errors import GeoMLError, name_some, warn
from geoml_backend.results.columns import CLASSES, SERPENTINE_COLUMNS
from geoml_backend.tables.columns import find_column

# In the order of CLASSES, and matched against a label's words.
_NAMES = (
    re.compile(r"\b(lizardite?s?|\w*chrysotile?s?|lz|liz|lzd|ctl|chry|chrys|l ?srp|low t|polygonal)\b|^l$"),
    re.compile(r"\b(antigorite?s?|atg|ant|antig|h ?srp|high t)\b|^h$"),
)
_DOUBT = re.compile(r"\?|\b(not|no|non)\b")
# What follows these words is the mineral that was replaced: "antigorite after lizardite".
_PRECURSOR = re.compile(r"\b(after|replacing)\b.*")
_LABEL_HEADER = re.compile("label|class|polymorph|mineral|species|phase|raman|xrd|type", re.IGNORECASE)


def _class_code(label: object) -> int:
    words = _PRECURSOR.sub("", re.sub(r"[^a-z?]+", " ", str(label).lower())).strip()
    named = [code for code, names in enumerate(_NAMES) if names.search(words)]
    return named[0] if len(named) == 1 and not _DOUBT.search(words) else -1


def class_codes(labels: pd.Series) -> np.ndarray:
    """0 for L_Srp, 1 for H_Srp, and -1 for a label that is blank, queried, or names both classes or neither."""
    codes, names = pd.factorize(labels)
    return np.array([*map(_class_code, names), -1])[codes]


def read_labels(table: pd.DataFrame, column: str) -> pd.Categorical:
    """The classes that a column names, with a note of the labels that were not understood."""
    labels = table[find_column(table, column, "class_column")]
    codes = class_codes(labels)
    if (codes < 0).all():
        raise GeoMLError(f"The column '{column}' holds no label such as antigorite, Atg or Ctl.", "class_column")
    unread = labels[codes < 0].dropna().astype(str).str.strip()
    if len(unread := unread[unread != ""]):
        warn(f"{len(unread):,} labels name no single serpentine class and were not used: {name_some(unread.unique())}.")
    return pd.Categorical.from_codes(codes, CLASSES)


def find_label_column(table: pd.DataFrame) -> str:
    """The column that labels most rows. GeoML's own predictions are never taken for labels."""
    text = table.select_dtypes(include=["object", "string", "category"])
    codes = {name: class_codes(text[name]) for name in text if name not in SERPENTINE_COLUMNS}
    codes = {name: found for name, found in codes.items() if (found == 0).any() and (found == 1).any()}
    if not codes:
        raise GeoMLError("No column labels rows as antigorite and as lizardite or chrysotile.", "class_column")
    likely = [name for name in codes if _LABEL_HEADER.search(str(name))] or list(codes)
    best = max(likely, key=lambda name: (codes[name] >= 0).sum())
    for name in likely:
        if (codes[name] + codes[best] == 1).any():
            advice = f"choose one with {option_name('class_column')}"
            raise GeoMLError(f"The columns '{best}' and '{name}' give different labels; {advice}.", "class_column")
    return best
