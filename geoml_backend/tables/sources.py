"""One input column as a source of an analyte: its unit, and the cells that cannot be trusted."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import PPM_PER_PERCENT, cation_fraction
from geoml_backend.chemistry.units import (
    MAJOR_ELEMENTS,
    PPM_PER_UNIT,
    SPECIES,
    is_element,
    split_units,
    to_standard,
    usual_unit,
)
from geoml_backend.tables.cells import as_text, matches, read_cells
from geoml_backend.tables.columns import Meanings
from geoml_backend.tables.headers import AS_GIVEN, CONTENT, LIMIT, plain_text, without_repeat_number

MOST_PERCENT = 110  # pure quartz or magnetite can total a little over 100
# Up to these values a major element with no stated unit could be in wt%; above them it is in ppm.
_MOST_PERCENT_OF = {"Ti": 15, "K": 15, "Na": 15, "Mn": 10, "P": 10}
_NO_DATA_CODES = (-99, -999, -9999, -99999, -999.25, -999.9, -999.99, -99.9, -99.99)
_MINERAL_OXIDE = {"Cr": "Cr2O3", "Ni": "NiO"}


@dataclass
class Source:
    """A column's contents in the unit of its standard column."""

    name: str
    species: str
    unit: str
    value: np.ndarray  # measured, else NaN
    limit: np.ndarray  # where below detection, else NaN
    doubts: dict[str, np.ndarray] = field(default_factory=dict)  # reason -> cells left unused
    guess: str = ""  # to be told if the column is used
    refusal: str = ""  # why no cell of it is used


class SourceReader:
    """Reads the columns of one table, each in the light of the others."""

    def __init__(self, frame: pd.DataFrame, meanings: Meanings, marks: str) -> None:
        self.frame, self.meanings, self.marks = frame, meanings, marks
        self.columns_of: dict[str, list[str]] = {}
        for name, meaning in meanings.items():
            if meaning.role == CONTENT:
                self.columns_of.setdefault(meaning.species, []).append(name)
        self._flags = {
            meaning.species: name
            for name, meaning in meanings.items()
            if meaning.species and re.search(r"(?i)[ _](?:flag|qual|qualifier|q)$", str(name))
        }

    def is_as_written(self, name: str) -> bool:
        """Whether a standard column is in its standard unit, whatever its values."""
        meaning = self.meanings[name]
        if meaning.species in self._flags and f"{name}{AS_GIVEN}" not in self.meanings:
            return False
        if not is_element(meaning.species) or f"{name}{AS_GIVEN}" in self.meanings:
            return not meaning.chosen
        in_mineral_table = name in _MINERAL_OXIDE and ("Si" in self.columns_of or "Mg" in self.columns_of)
        return not (meaning.chosen or in_mineral_table or self._repeats_blocks or self._row_units is not None)

    def read(self, name: str) -> Source:
        meaning = self.meanings[name]
        species, unit = meaning.species, meaning.unit or usual_unit(meaning.species)
        cells = read_cells(self.frame[name], self.marks, unit)
        value = np.where(np.isin(cells.value, _NO_DATA_CODES), np.nan, cells.value)
        below = cells.below | (value <= 0) if species != "LOI" else cells.below
        if name != meaning.analyte or f"{name}{AS_GIVEN}" not in self.meanings:
            below = below | (self._flagged_below(species) & ~np.isnan(value))
        source = Source(name, species, unit, np.where(below, np.nan, value), np.where(below, value.clip(0), np.nan))
        source.doubts["not a number"] = cells.unreadable
        is_standard = name == meaning.analyte and self.is_as_written(name)
        if not meaning.unit and len(species) == 1 and cells.unreadable.any() and np.isnan(value).all():
            source.refusal = "holds no numbers"
        elif is_element(species) and not is_standard:
            self._settle_unit(source)
        if source.unit == "wt%":
            source.doubts["not possible in wt%"] = (source.value > MOST_PERCENT) | (source.value < -MOST_PERCENT / 5)
        self._state_limits(source)
        factor = to_standard(species, source.unit)
        unused = np.logical_or.reduce(list(source.doubts.values()))
        source.value = np.where(unused, np.nan, source.value * factor)
        source.limit = source.limit * factor
        return source

    def _settle_unit(self, source: Source) -> None:
        meaning = self.meanings[source.name]
        if meaning.chosen and meaning.unit:
            return
        if meaning.unit:
            if source.species in MAJOR_ELEMENTS and meaning.unit == "ppm":
                small = source.value < _MOST_PERCENT_OF.get(source.species, 100)
                if median(source.value[~small]) > 1000:
                    source.doubts["seemingly wt% among ppm"] = small
        elif self._repeats_blocks and not meaning.chosen:
            source.refusal = "one of several blocks of element symbols"
        elif source.species in MAJOR_ELEMENTS:
            self._settle_major(source)
        elif self._row_units is not None:
            source.value, source.limit = source.value * self._row_units, source.limit * self._row_units
        elif source.species in _MINERAL_OXIDE and not (source.value > 60).any():
            self._settle_chromium_or_nickel(source)

    def _settle_major(self, source: Source) -> None:
        """A major element with no stated unit is in ppm, in wt%, or a count of cations beside its oxide."""
        ceiling = _MOST_PERCENT_OF.get(source.species, 100)
        small, large = source.value < ceiling, source.value >= ceiling
        share = median(source.value[small] / self._from_oxide(MAJOR_ELEMENTS[source.species])[small])
        if 1 / 3 < share < 3 or (not small.any() and (large.any() or not (source.limit < 1).any())):
            return
        if large.any():
            source.doubts["seemingly wt% among ppm"] = small
        elif np.isnan(share) or 2 / 3 < share * PPM_PER_PERCENT < 3 / 2:
            source.unit = "wt%"
            source.guess = f"no unit is stated, so it was read as wt% of the element {source.species}"
        else:
            source.refusal = "disagrees with its oxide"

    def _settle_chromium_or_nickel(self, source: Source) -> None:
        traces = set(self.columns_of) & {"Zr", "Nb", "Y", "Sr", "Rb", "La", "Th"}
        if median(source.value / self._from_oxide(_MINERAL_OXIDE[source.species])) < 0.01:
            source.refusal = "disagrees with its oxide"
        elif not traces and "SiO2" not in self.columns_of and median(self._numbers("Si")) < 100:
            source.unit = "wt%"
            source.guess = "no unit is stated, so it was read as wt%, like Si"

    def _flagged_below(self, species: str) -> np.ndarray | bool:
        """Databases keep the `<` of a detection limit in a column of its own, such as `Rb_qual`."""
        return species in self._flags and matches(as_text(self.frame[self._flags[species]]), "^[<LU]$")

    def _state_limits(self, source: Source) -> None:
        """Give `b.d.l.` the limit that a column such as `Rb LOD` holds."""
        for name, meaning in self.meanings.items():
            if (
                meaning.role == LIMIT
                and meaning.species == source.species
                and not str(name).endswith("_detection_limit")
            ):
                stated = read_cells(self.frame[name], self.marks).value
                stated = stated * PPM_PER_UNIT[meaning.unit or source.unit] / PPM_PER_UNIT[source.unit]
                source.limit = np.where((source.limit == 0) & (stated > 0), stated, source.limit)

    def _numbers(self, species: str) -> np.ndarray:
        """The positive numbers of a species, from the first column that has one for each row."""
        numbers = np.full(len(self.frame), np.nan)
        for name in reversed(self.columns_of.get(species, [])):
            cells = read_cells(self.frame[name], self.marks)
            numbers = np.where((cells.value > 0) & ~cells.below, cells.value, numbers)
        return numbers

    def _from_oxide(self, oxide: str) -> np.ndarray:
        """The ppm of an oxide's cation that the table's columns of that oxide imply."""
        forms = ("FeOT", "Fe2O3T", "FeO", "Fe2O3") if oxide == "FeOT" else (oxide,)
        percent = np.fmax.reduce([self._numbers(form) * SPECIES[form][1] for form in forms])
        return percent * cation_fraction(oxide) * PPM_PER_PERCENT

    @cached_property
    def _repeats_blocks(self) -> bool:
        """Microprobe exports repeat the element symbols over currents, times, contents and errors."""
        plain = [name for name in self.columns_of.get("Si", []) if plain_text(without_repeat_number(name)) == "si"]
        if len(plain) != 2:
            return len(plain) > 2
        first, *others = (read_cells(self.frame[name], self.marks).value for name in plain)
        return any((np.abs(first - other) > 0).any() for other in others)

    @cached_property
    def _row_units(self) -> np.ndarray | None:
        """The ppm per unit of each row's trace elements, where a column of units gives them."""
        for name, meaning in self.meanings.items():
            if meaning.role == "unit":
                codes, labels = pd.factorize(self.frame[name])
                stated = [split_units(plain_text(label)) for label in labels]
                scales = [PPM_PER_UNIT[units.pop()] if units and not rest.strip() else 1.0 for rest, units in stated]
                if any(scale < 1 for scale in scales):
                    return np.array([*scales, 1.0])[codes].clip(max=1)
        return None


def median(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan
