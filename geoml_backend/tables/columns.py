"""Finding the column that a user names."""

import pandas as pd

from geoml_backend.errors import GeoMLError, name_some


def find_column(frame: pd.DataFrame, name: str) -> str:
    """The column that an option names: exactly, or else regardless of case and padding."""
    if name in frame.columns:
        return name
    wanted = " ".join(str(name).casefold().split())
    matches = [column for column in frame.columns if " ".join(str(column).casefold().split()) == wanted]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise GeoMLError(f"'{name}' could be any of the columns {name_some(matches)}; spell it exactly.")
    raise GeoMLError(f"The table has no column '{name}'; its columns are {name_some(frame.columns, 12)}.")
