"""Columns of labels, such as localities and suites, as groups of rows."""

from unicodedata import normalize

import numpy as np
import pandas as pd

from geoml_backend.tables.columns import find_column


def locality_column(table: pd.DataFrame, name: str | None) -> str | None:
    """The column that the user names, or else a filled one headed "locality" or "location"."""
    if name is not None:
        return find_column(table, name, "locality")
    headed = (column for column in table if str(column).strip().lower() in ("locality", "location"))
    return next((column for column in headed if table[column].notna().any()), None)


def place_names(column: pd.Series) -> pd.Series:
    """Names that differ only in case, width or spacing take their first spelling, and blank ones are missing."""
    codes, names = pd.factorize(column)
    spelling: dict[str, str | None] = {"": None}
    keys = {name: " ".join(normalize("NFKC", name).casefold().split()) for name in names if isinstance(name, str)}
    tidy = [spelling.setdefault(keys[name], name.strip()) if name in keys else name for name in names]
    return pd.Series(np.array([*tidy, None], object)[codes], name=column.name, dtype=object)


def groups_of(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """The number of each row's group (−1 if blank), and the groups' names in order, tidied as place names are."""
    numbers, names = pd.factorize(column)
    renumbered, tidy = pd.factorize(place_names(pd.Series(names)).infer_objects(), sort=True)
    return np.append(renumbered, -1)[numbers], tidy
