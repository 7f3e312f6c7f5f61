"""The unit of each column of contents: stated in its header or its row, or else told by the size of its values."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from geoml_backend.catalog.naming import option_name
from geoml_backend.chemistry.elements import (
    MAJOR_OXIDES,
    MINERAL_OXIDE_OF,
    PPM_PER_PERCENT,
    TRACE_ELEMENTS,
    cation_fraction,
)
from geoml_backend.chemistry.reference import PRIMITIVE_MANTLE
from geoml_backend.chemistry.units import MAJOR_ELEMENTS, PPM_PER_UNIT, SPECIES, is_element, to_standard, unit_named
from geoml_backend.tables.analytes.sources import Source
from geoml_backend.tables.cells import read_cells
from geoml_backend.tables.columns import Meanings
from geoml_backend.tables.headers import CONTENT, plain_text, without_repeat_number

MOST_PERCENT = 110  # pure quartz or magnetite can total a little over 100
# Up to these values a major element with no stated unit could be in wt%; above them it is in ppm.
_MOST_PERCENT_OF = {"Ti": 15, "K": 15, "Na": 15, "Mn": 10, "P": 10}
_MOST_PERCENT_OF_TRACE = 60  # Cr in chromite
_LEAST_PERCENT = dict.fromkeys(MAJOR_OXIDES, 0.002) | {"SiO2": 0.01, "Al2O3": 0.01, "FeOT": 0.01}  # in any lava
_ORE_METALS = ("V", "Cr", "Co", "Ni", "Cu", "Zn", "As", "Mo", "Sn", "Sb", "Ba", "W", "Pb")
# Few rocks have more wt% of a trace element than these, or than 0.1 of any other.
_USUAL_MOST_PERCENT = dict.fromkeys(_ORE_METALS, 1.0) | {"Sr": 0.5, "Zr": 0.3}
_MIXED = "seemingly wt% among ppm"
CATIONS = "cations of a formula"


class Units:
    def __init__(self, frame: pd.DataFrame, meanings: Meanings, marks: str, unit_columns: dict[str, str]) -> None:
        """`unit_columns` has the column, such as `Zr_unit`, that gives a species its unit row by row."""
        self.frame, self.meanings, self.marks, self.unit_columns = frame, meanings, marks, unit_columns
        self._row_units = next((name for name, meaning in meanings.items() if meaning.role == "unit"), None)
        self.columns_of: dict[str, list[str]] = {}
        for name, meaning in meanings.items():
            if meaning.role == CONTENT:
                self.columns_of.setdefault(meaning.species, []).append(name)

    def is_usual(self, name: str) -> bool:
        """Whether nothing speaks against wt% for an oxide, or ppm for a trace element."""
        meaning = self.meanings[name]
        if meaning.chosen or meaning.species in self.unit_columns or self._row_units is not None:
            return False
        in_mineral_table = meaning.species in MINERAL_OXIDE_OF and ("Si" in self.columns_of or "Mg" in self.columns_of)
        return not is_element(meaning.species) or not (
            in_mineral_table or self._repeats_blocks or name in self._after_ppb or self._traces_are_percent
        )

    def settle(self, source: Source) -> None:
        """Give a source its unit, and doubt the cells that cannot be in it."""
        meaning = self.meanings[source.name]
        if not meaning.unit:
            stated = self._stated_in_rows(source.species)
            if is_element(source.species) and np.isnan(stated).any():
                rest = replace(source, value=np.where(np.isnan(stated), source.value, np.nan))
                self._judge_by_size(rest)
                source.unit, source.refusal = rest.unit, rest.refusal
            source.rescale(np.nan_to_num(stated / PPM_PER_UNIT[source.unit], nan=1))
        elif meaning.unit == "ppm" and source.species in MAJOR_ELEMENTS and not meaning.chosen:
            # A stated unit holds, except for a cell that as wt% would be just like the rest of its column.
            small = source.value < _MOST_PERCENT_OF.get(source.species, 100)
            if (usual := median(source.value[~small])) > 1000:
                source.doubts[_MIXED] = small & (np.abs(np.log10(source.value * PPM_PER_PERCENT / usual)) < 1)
        self._doubt_unit(source)

    def _stated_in_rows(self, species: str) -> np.ndarray:
        """The ppm per unit that each row states for a species; NaN where it states none."""
        if species in self.unit_columns:
            return self._ppm_per_unit(self.unit_columns[species])
        if self._row_units is None or species == "LOI":
            return np.full(len(self.frame), np.nan)
        return self._row_scales["trace" if is_element(species) and species not in MAJOR_ELEMENTS else "major"]

    @cached_property
    def _row_scales(self) -> dict[str, np.ndarray]:
        """A row's unit holds for all its analytes, unless it can speak only of the majors or only of the traces."""
        scales = self._ppm_per_unit(str(self._row_units))
        majors = self._largest(*MAJOR_ELEMENTS, *MAJOR_OXIDES, "FeO", "Fe2O3", "Fe2O3T")
        is_percent = scales == PPM_PER_PERCENT
        shares = [self._numbers(species) / _USUAL_MOST_PERCENT.get(species, 0.1) for species in self._plain_traces]
        look_like_ppm = 2 * sum(share >= 1 for share in shares) > sum(share < 1 for share in shares)
        return {
            "major": np.where(is_percent == (majors > MOST_PERCENT), np.nan, scales),
            "trace": np.where(is_percent & look_like_ppm, np.nan, scales),
        }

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
                advice = f"give its unit with {option_name('columns')}"
                source.doubts[f"too low for {source.unit} in such rocks, so {advice}"] = known

    def _judge_by_size(self, source: Source) -> None:
        oxide = MINERAL_OXIDE_OF.get(source.species)
        if self._repeats_blocks and not self.meanings[source.name].chosen:
            source.refusal = "one of several blocks of element symbols"
        elif (oxide or source.species in MAJOR_ELEMENTS) and self._holds_cations(source):
            source.refusal = CATIONS
        elif source.species in MAJOR_ELEMENTS:
            self._settle_major(source)
        elif source.name in self._after_ppb:
            self._settle_after_ppb(source, self._after_ppb[source.name])
        elif (source.value > _MOST_PERCENT_OF_TRACE).any():
            return
        elif oxide and median(source.value / self._from_oxide(oxide)) < 0.01:
            source.refusal = "disagrees with its oxide"
        elif self._traces_are_percent:
            source.guess_unit("wt%", ", like the major elements")

    def _settle_major(self, source: Source) -> None:
        """A major element with no stated unit is in ppm, in wt%, or a count of cations beside its oxide."""
        ceiling = _MOST_PERCENT_OF.get(source.species, 100)
        small, large = source.value < ceiling, source.value >= ceiling
        share = median(source.value[small] / self._from_oxide(MAJOR_ELEMENTS[source.species])[small])
        if 1 / 3 < share < 3 or (not small.any() and (large.any() or not (source.limits[0] < 1).any())):
            return
        if source.species in ("Ti", "K", "P") and median(source.value) > 2 and median(self._numbers("Zr")) < 5:
            return  # a peridotite's few ppm
        if large.any():
            source.doubts[_MIXED] = small
        elif np.isnan(share) or 2 / 3 < share * PPM_PER_PERCENT < 3 / 2:
            source.guess_unit("wt%", " of the element")
        else:
            source.refusal = "disagrees with its oxide"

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
            source.guess_unit("ppb", f", like '{first}'")

    def _numbers(self, species: str) -> np.ndarray:
        """The positive numbers of a species, from the first column that has one for each row."""
        numbers = np.full(len(self.frame), np.nan)
        for name in reversed(self.columns_of.get(species, [])):
            cells = read_cells(self.frame[name], self.marks)
            numbers = np.where((cells.value > 0) & (cells.side == 0), cells.value, numbers)
        return numbers

    def _largest(self, *species: str) -> np.ndarray:
        return np.fmax.reduce([self._numbers(name) for name in species])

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
    def _plain_traces(self) -> list[str]:
        """The trace elements whose headers state no unit."""
        plain = (s for s, names in self.columns_of.items() if not any(self.meanings[name].unit for name in names))
        return [species for species in plain if species in TRACE_ELEMENTS]

    @cached_property
    def _traces_are_percent(self) -> bool:
        """Portable XRF and microprobes give every element in wt%: as ppm, no rock would have so little of them all."""
        usual: dict[str, float] = {}
        for species in self._plain_traces:
            usual[species] = median(self._numbers(species))
            most = _MOST_PERCENT_OF_TRACE if species in _ORE_METALS else _USUAL_MOST_PERCENT.get(species, 0.1)
            if usual[species] >= most:
                return False
        if any(usual.get(name, np.nan) < 0.1 for name in ("Zr", "Sr")):  # a peridotite has that many ppm, but no lava
            has_titanium_of_lavas = 0.3 < median(self._largest("Ti", "TiO2")) < _MOST_PERCENT_OF["Ti"]
            return has_titanium_of_lavas or any(usual.get(name, np.nan) < 1 for name in ("V", "Cr", "Ni", "Zn"))
        is_probe = self.columns_of.keys().isdisjoint({"SiO2", "Zr", "Nb", "Y", "Sr", "Rb", "La", "Th"})
        return is_probe and not usual.keys().isdisjoint(MINERAL_OXIDE_OF) and median(self._numbers("Si")) < 100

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

    def _ppm_per_unit(self, name: str) -> np.ndarray:
        codes, labels = pd.factorize(self.frame[name])
        return np.array([*(PPM_PER_UNIT.get(unit_named(plain_text(label)), np.nan) for label in labels), np.nan])[codes]


def median(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan
