"""Reading the analyte columns of one table, each in the light of the others."""

import re

import numpy as np
import pandas as pd

from geoml_backend.catalog.naming import correction
from geoml_backend.chemistry.units import PPM_PER_UNIT, to_standard, usual_unit
from geoml_backend.results.columns import DETECTION_LIMIT
from geoml_backend.tables.analytes.content_units import Units
from geoml_backend.tables.analytes.limits import repeated_floors
from geoml_backend.tables.analytes.sources import Source, read_source
from geoml_backend.tables.cells import as_text, holds_numbers, matches, read_cells
from geoml_backend.tables.columns import Meanings
from geoml_backend.tables.headers import AS_GIVEN, CONTENT, LIMIT, Meaning


class SourceReader:
    def __init__(self, frame: pd.DataFrame, meanings: Meanings, marks: str) -> None:
        self.frame, self.meanings, self.marks = frame, meanings, marks
        self.units = Units(frame, meanings, marks, self._companions("units?"))
        self._signs = self._companions("flag|qual|qualifier|q")
        # A column of signs belongs to the analyte that it names, or else to the next.
        for (name, meaning), following in zip(meanings.items(), [*meanings.values(), Meaning()][1:], strict=True):
            species = meaning.species or following.species
            if species and meaning.role != CONTENT and AS_GIVEN not in str(name) and not holds_numbers(frame[name]):
                signs = as_text(frame[name].iloc[:1000])
                if matches(signs, "[<>]").any() and not matches(signs, "[^<>=]").any():
                    self._signs[species] = name

    def _companions(self, ending: str) -> dict[str, str]:
        """Databases keep the `<` or the unit of a value in a column of its own, such as `Rb_qual` or `Rb_unit`."""
        named = ((meaning.species, name) for name, meaning in self.meanings.items() if meaning.species)
        return {species: name for species, name in named if re.search(rf"(?i)[ _](?:{ending})$", str(name))}

    def is_as_written(self, name: str) -> bool:
        """Whether a column of positive numbers has no signs, no other unit and no floor."""
        species = self.meanings[name].species
        return (
            species not in self._signs
            and self.units.is_usual(name)
            and not repeated_floors(self.frame[name].to_numpy(), usual_unit(species))
        )

    def read(self, name: str) -> Source:
        """A column in the unit of its standard column."""
        meaning = self.meanings[name]
        signs = self.frame[self._signs[meaning.species]] if meaning.species in self._signs else None
        source = read_source(self.frame[name], meaning, self.marks, signs)
        if not meaning.unit and len(meaning.species) == 1 and _holds_only_words(source):
            source.refusal = "holds no numbers"
            return source
        self.units.settle(source)
        self._state_limits(source)
        source.value[np.logical_or.reduce(list(source.doubts.values()))] = np.nan
        # A column that marks what is below detection has no need of placeholders.
        if not meaning.chosen and meaning.species != "LOI" and np.isnan(source.limits[0]).all():
            self._censor_floors(source)
        source.rescale(to_standard(source.species, source.unit))
        return source

    def _state_limits(self, source: Source) -> None:
        """Give `b.d.l.` the limit that a column such as `Rb LOD` holds."""
        for name, meaning in self.meanings.items():
            if (meaning.role, meaning.species) == (LIMIT, source.species) and not str(name).endswith(DETECTION_LIMIT):
                stated = read_cells(self.frame[name], self.marks).value
                stated = stated * PPM_PER_UNIT[meaning.unit or source.unit] / PPM_PER_UNIT[source.unit]
                source.limits[0] = np.where((source.limits[0] == 0) & (stated > 0), stated, source.limits[0])

    def _censor_floors(self, source: Source) -> None:
        for floor in repeated_floors(source.value, source.unit):
            rows = source.value == floor
            if self._are_different_rocks(np.flatnonzero(rows)[:200], source.name):
                source.value[rows], source.limits[0, rows] = np.nan, 2 * floor
                remark = f"{floor:g} recurs in {rows.sum():,} rows like half a detection limit, so it was read as"
                advice = f"if it was measured, give {correction(source.name, source.species)}"
                source.guesses[f"{remark} <{2 * floor:g}; {advice}"] = rows

    def _are_different_rocks(self, rows: np.ndarray, floored: str) -> bool:
        """Copies of one analysis repeat every value, and show no floor."""
        others = [name for name, meaning in self.meanings.items() if meaning.role == CONTENT and name != floored]
        levels = self.frame.iloc[rows][others].nunique()
        return bool((levels > 2).sum() > (levels > 0).sum() / 2)


def _holds_only_words(source: Source) -> bool:
    return bool(source.doubts["not a number"].any() and np.isnan([source.value, *source.limits]).all())
