"""One input column as a source of an analyte: its contents, its limits, and the cells that cannot be trusted."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from geoml_backend.chemistry.units import usual_unit
from geoml_backend.results import AT_LEAST, AT_MOST
from geoml_backend.tables.analytes.limits import is_code, negative_limits
from geoml_backend.tables.cells import read_cells, sides_of
from geoml_backend.tables.headers import Meaning


@dataclass
class Source:
    name: str
    species: str
    unit: str
    value: np.ndarray  # measured, else NaN
    limits: np.ndarray  # two rows: the limit where below detection, and where above range; else NaN
    doubts: dict[str, np.ndarray] = field(default_factory=dict)  # reason -> cells left unused
    guesses: dict[str, np.ndarray] = field(default_factory=dict)  # what to tell -> if any of these cells is used
    refusal: str = ""  # why no cell of it is used

    def rescale(self, factor: np.ndarray | float) -> None:
        self.value, self.limits = self.value * factor, self.limits * factor

    def guess_unit(self, unit: str, wording: str) -> None:
        self.unit = unit
        self.guesses[f"no unit is stated, so it was read as {unit}{wording}"] = ~np.isnan(self.value)


def read_source(column: pd.Series, meaning: Meaning, marks: str, signs: pd.Series | None = None) -> Source:
    """What a column's own cells say, with those of a column of `signs` such as `<`."""
    unit = meaning.unit or usual_unit(meaning.species)
    cells = read_cells(column, marks, unit)
    value, side = np.where(is_code(cells.value), np.nan, cells.value), cells.side
    if signs is not None:
        side = np.where(side == 0, sides_of(signs), side)
    limits = np.where([side == AT_MOST, (side == AT_LEAST) & (value > 0)], np.abs(value), np.nan)
    value[side != 0] = np.nan
    if meaning.species != "LOI":
        limits[0] = np.fmax(limits[0], negative_limits(value, unit))
        value[value <= 0] = np.nan
    return Source(column.name, meaning.species, unit, value, limits, {"not a number": cells.unreadable})
