"""One input column as a source of an analyte: its unit, and the cells that cannot be trusted."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import MAJOR_OXIDES, PPM_PER_PERCENT, cation_fraction
from geoml_backend.chemistry.reference import PRIMITIVE_MANTLE
from geoml_backend.chemistry.units import (
    MAJOR_ELEMENTS,
    PPM_PER_UNIT,
    SPECIES,
    is_element,
    to_standard,
    unit_named,
    usual_unit,
)
from geoml_backend.tables.cells import as_text, holds_numbers, matches, read_cells
from geoml_backend.tables.columns import Meanings
from geoml_backend.tables.headers import AS_GIVEN, CONTENT, LIMIT, Meaning, plain_text, without_repeat_number

MOST_PERCENT = 110  # pure quartz or magnetite can total a little over 100
# Up to these values a major element with no stated unit could be in wt%; above them it is in ppm.
_MOST_PERCENT_OF = {"Ti": 15, "K": 15, "Na": 15, "Mn": 10, "P": 10}
_LEAST_PERCENT = dict.fromkeys(MAJOR_OXIDES, 0.002) | {"SiO2": 0.01, "Al2O3": 0.01, "FeOT": 0.01}  # in any lava
_NO_DATA_CODES = (-99, -999, -9999, -99999, -999.25, -999.9, -999.99, -99.9, -99.99)
_MINERAL_OXIDE = {"Cr": "Cr2O3", "Ni": "NiO"}
CATIONS = "cations of a formula"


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

    def rescale(self, factor: np.ndarray | float) -> None:
        self.value, self.limit = self.value * factor, self.limit * factor


class SourceReader:
    """Reads the columns of one table, each in the light of the others."""

    def __init__(self, frame: pd.DataFrame, meanings: Meanings, marks: str) -> None:
        self.frame, self.meanings, self.marks = frame, meanings, marks
        self.columns_of: dict[str, list[str]] = {}
        for name, meaning in meanings.items():
            if meaning.role == CONTENT:
                self.columns_of.setdefault(meaning.species, []).append(name)
        self._flags, self.unit_columns = self._companions("flag|qual|qualifier|q"), self._companions("units?")
        # A column of signs belongs to the analyte that it names, or else to the next.
        for (name, meaning), following in zip(meanings.items(), [*meanings.values(), Meaning()][1:], strict=True):
            species = meaning.species or following.species
            if species and meaning.role != CONTENT and AS_GIVEN not in str(name) and not holds_numbers(frame[name]):
                signs = as_text(frame[name].iloc[:1000])
                if matches(signs, "<").any() and not matches(signs, "[^<>=]").any():
                    self._flags[species] = name

    def _companions(self, ending: str) -> dict[str, str]:
        """Databases keep the `<` or the unit of a value in a column of its own, such as `Rb_qual` or `Rb_unit`."""
        named = ((meaning.species, name) for name, meaning in self.meanings.items() if meaning.species)
        return {species: name for species, name in named if re.search(rf"(?i)[ _](?:{ending})$", str(name))}

    def _was_standardized(self, name: str) -> bool:
        return name == self.meanings[name].analyte and f"{name}{AS_GIVEN}" in self.meanings

    def is_as_written(self, name: str) -> bool:
        """Whether a standard column is in its standard unit, whatever its values."""
        meaning = self.meanings[name]
        first = next(n for n, m in self.meanings.items() if m.role == CONTENT and m.analyte == meaning.analyte)
        if self._was_standardized(name) or name != first:  # a standard column is added after its source
            return not meaning.chosen
        if meaning.species in self._flags | self.unit_columns or name in self._after_ppb:
            return False
        if not is_element(meaning.species):
            return not meaning.chosen
        in_mineral_table = meaning.species in _MINERAL_OXIDE and ("Si" in self.columns_of or "Mg" in self.columns_of)
        return not (meaning.chosen or in_mineral_table or self._repeats_blocks or self._row_units is not None)

    def read(self, name: str) -> Source:
        meaning = self.meanings[name]
        species, unit = meaning.species, meaning.unit or usual_unit(meaning.species)
        cells = read_cells(self.frame[name], self.marks, unit)
        value = np.where(np.isin(cells.value, _NO_DATA_CODES), np.nan, cells.value)
        below = cells.below | (value <= 0) if species != "LOI" else cells.below
        if species in self._flags and not self._was_standardized(name):
            below = below | (matches(as_text(self.frame[self._flags[species]]), "^[<LU]$") & ~np.isnan(value))
        source = Source(name, species, unit, np.where(below, np.nan, value), np.where(below, value.clip(0), np.nan))
        source.doubts["not a number"] = cells.unreadable
        is_standard = name == meaning.analyte and self.is_as_written(name)
        if not meaning.unit and len(species) == 1 and cells.unreadable.any() and np.isnan(value).all():
            source.refusal = "holds no numbers"
        elif species in self.unit_columns and not (is_standard or meaning.unit):
            source.rescale(np.nan_to_num(self._ppm_per_unit(self.unit_columns[species]) / PPM_PER_UNIT[unit], nan=1))
        elif is_element(species) and not is_standard:
            self._settle_unit(source)
        self._doubt_unit(source)
        self._state_limits(source)
        source.value[np.logical_or.reduce(list(source.doubts.values()))] = np.nan
        source.rescale(to_standard(species, source.unit))
        return source

    def _doubt_unit(self, source: Source) -> None:
        """Where most of a column is impossible in its unit, the cells that happen to be possible are no better."""
        known, meaning = ~np.isnan(source.value), self.meanings[source.name]
        if source.unit == "wt%":
            wrong = (source.value > MOST_PERCENT) | (source.value < -MOST_PERCENT / 5)
            source.doubts["not possible in wt%"] = known if wrong.sum() >= max(known.sum() / 2, 2) else wrong
        elif meaning.unit and not meaning.chosen and self._is_crustal:
            trace = 0 if source.unit == "ppm" else PRIMITIVE_MANTLE.get(meaning.analyte, 0) / 100
            least = _LEAST_PERCENT.get(meaning.analyte, trace)
            if np.fmax.reduce(source.value, initial=0) * to_standard(source.species, source.unit) < least:
                source.doubts[f"too low for {source.unit} in such rocks, so give its unit with --column"] = known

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
        elif source.species in (*MAJOR_ELEMENTS, *_MINERAL_OXIDE) and self._holds_cations(source):
            source.refusal = CATIONS
        elif source.species in MAJOR_ELEMENTS:
            self._settle_major(source)
        elif self._row_units is not None:
            source.rescale(self._row_units)
        elif source.name in self._after_ppb:
            self._settle_after_ppb(source, self._after_ppb[source.name])
        elif source.species in _MINERAL_OXIDE and not (source.value > 60).any():
            self._settle_chromium_or_nickel(source)

    def _settle_major(self, source: Source) -> None:
        """A major element with no stated unit is in ppm, in wt%, or a count of cations beside its oxide."""
        ceiling = _MOST_PERCENT_OF.get(source.species, 100)
        small, large = source.value < ceiling, source.value >= ceiling
        share = median(source.value[small] / self._from_oxide(MAJOR_ELEMENTS[source.species])[small])
        if 1 / 3 < share < 3 or (not small.any() and (large.any() or not (source.limit < 1).any())):
            return
        if source.species in ("Ti", "K", "P") and median(source.value) > 2 and median(self._numbers("Zr")) < 5:
            return  # a peridotite's few ppm
        if large.any():
            source.doubts["seemingly wt% among ppm"] = small
        elif np.isnan(share) or 2 / 3 < share * PPM_PER_PERCENT < 3 / 2:
            source.unit = "wt%"
            source.guess = "no unit is stated, so it was read as wt% of the element"
        else:
            source.refusal = "disagrees with its oxide"

    def _settle_chromium_or_nickel(self, source: Source) -> None:
        traces = set(self.columns_of) & {"Zr", "Nb", "Y", "Sr", "Rb", "La", "Th"}
        if median(source.value / self._from_oxide(_MINERAL_OXIDE[source.species])) < 0.01:
            source.refusal = "disagrees with its oxide"
        elif not traces and "SiO2" not in self.columns_of and median(self._numbers("Si")) < 100:
            source.unit = "wt%"
            source.guess = "no unit is stated, so it was read as wt%, like Si"

    def _holds_cations(self, source: Source) -> bool:
        """Where `Si` is not the silicon of `SiO2`, it and the other small numbers under bare symbols are a formula."""
        if "Si" not in self.columns_of or self.meanings[self.columns_of["Si"][0]].unit:
            return False
        silicon = self._numbers("Si")
        share = median(silicon * PPM_PER_PERCENT / self._from_oxide("SiO2"))
        return (share < 0.8 or 1.25 < share < 5) and not median(source.value) > 3 * median(silicon)

    def _settle_after_ppb(self, source: Source, first: str) -> None:
        """Journals state a unit once for a run of elements. It holds for those that the mantle has in like ratio."""
        anchor = self.meanings[first].species
        ratio = median(source.value / self._numbers(anchor)) * PRIMITIVE_MANTLE[anchor]
        if ratio / PRIMITIVE_MANTLE[source.species] > 1000**-0.5:
            source.unit, source.guess = "ppb", f"no unit is stated, so it was read as ppb, like '{first}'"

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
        return np.where(percent > MOST_PERCENT, np.nan, percent) * cation_fraction(oxide) * PPM_PER_PERCENT

    @cached_property
    def _repeats_blocks(self) -> bool:
        """Microprobe exports repeat the element symbols over currents, times, contents and errors."""
        plain = [name for name in self.columns_of.get("Si", []) if plain_text(without_repeat_number(name)) == "si"]
        if len(plain) != 2:
            return len(plain) > 2
        first, *others = (read_cells(self.frame[name], self.marks).value for name in plain)
        return any((np.abs(first - other) > 0).any() for other in others)

    @cached_property
    def _is_crustal(self) -> bool:
        """Whether the rocks have the Zr of lavas, so that none can have as little Ti or Th as a peridotite."""
        in_ppm = all(self.meanings[name].unit in ("", "ppm") for name in self.columns_of.get("Zr", []))
        return in_ppm and "Zr" not in self._after_ppb and 20 < median(self._numbers("Zr")) < 2000

    @cached_property
    def _after_ppb(self) -> dict[str, str]:
        """The incompatible elements without a unit that follow one in ppb, each with that one's column."""
        followers, first = {}, None
        analytes = [meaning.analyte for meaning in self.meanings.values() if meaning.role == CONTENT]
        for name, meaning in self.meanings.items():
            comparable = is_element(meaning.analyte) and meaning.species in PRIMITIVE_MANTLE
            if meaning.role == CONTENT and meaning.unit:
                first = name if meaning.unit == "ppb" and comparable else None
            elif meaning.role == CONTENT and first and comparable and analytes.count(meaning.analyte) == 1:
                followers[name] = first
        return followers

    @cached_property
    def _row_units(self) -> np.ndarray | None:
        """The ppm per unit of each row's trace elements, where a column of units gives them."""
        for name, meaning in self.meanings.items():
            if meaning.role == "unit":
                scales = self._ppm_per_unit(name)
                # `wt%` speaks of the major elements alone, unless Zr and Sr are too small for ppm.
                applies = (scales < 1) | ((scales > 1) & (np.fmax(self._numbers("Zr"), self._numbers("Sr")) < 1))
                if applies.any():
                    return np.where(applies, scales, 1)
        return None

    def _ppm_per_unit(self, name: str) -> np.ndarray:
        codes, labels = pd.factorize(self.frame[name])
        return np.array([*(PPM_PER_UNIT.get(unit_named(plain_text(label)), np.nan) for label in labels), np.nan])[codes]


def median(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan
