"""The screen that keeps altered rocks, old rocks and other rock types out of a reference."""

from typing import TypedDict

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import MAJOR_OXIDES, TRACE_ELEMENTS
from geoml_backend.protolith.reference.metadata import columns_like, settings_of
from geoml_backend.tables.standard import contents

_ALTERED_NAMES = (
    r"\bMETA(?!L)|(?<!UN)(?<!NON-)ALTERED|WEATHERED|SPILIT|GREENSTONE|SCHIST|AMPHIBOLITE|ECLOGITE|GRANULITE|GNEISS"
    r"|SERPENTIN|PALAGONIT|RODINGITE|HORNFELS"
)
_ALTERATION_GRADES = r"^\s*[SMET]\b|SLIGHT|MODERATE|EXTENSIVE|TOTAL|STRONG|HIGH|PERVASIVE|^\s*YES"  # GEOROC's, PetDB's
_OTHER_MATERIALS = r"^\s*(?:MIN|INC|LEACH|SED|VEIN|ORE|PLU|PER|PEG|MET|MANTLE)|PLUTONIC|XENOLITH"
_PALEOZOIC = "PALA?EOZOIC|CAMBRIAN|ORDOVICIAN|SILURIAN|DEVONIAN|CARBONIFEROUS|PERMIAN"
_ERAS = {"Mesozoic": (252, f"HADEAN|ARCHA?EAN|PROTEROZOIC|{_PALEOZOIC}")}  # its start in Ma, and what came before it
_COARSELY_ROUNDED = (1, 2, 3, 4, 5)


class Screen(TypedDict):
    oldest_era: str
    max_loi: float
    ranges: dict[str, list[float]]  # wt% of major oxides, or of their `total`


_BASALT: dict[str, list[float]] = {"SiO2": [43, 54], "MgO": [3.5, 16], "total": [96, 102]}
YOUNG_BASALTS = Screen(oldest_era="Mesozoic", max_loi=2, ranges=_BASALT)


def screen_fresh(samples: pd.DataFrame, screen: Screen) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows of a standard frame that pass, and how many rows each rule removed."""
    oxides = dict(zip(MAJOR_OXIDES, contents(samples, MAJOR_OXIDES).T, strict=True))
    (start_ma, earlier), ranges = _ERAS[screen["oldest_era"]], screen["ranges"].items()
    oxides["total"] = np.sum(list(oxides.values()), axis=0).round(6)
    at_ridge = settings_of(samples).isin(["MORB", "BAB"]).to_numpy()
    rules = {
        "described as altered or metamorphic": _says(samples, _ALTERED_NAMES, "rockname|rocktype|lithology|alteration")
        | _says(samples, _ALTERATION_GRADES, "alteration"),
        "not a volcanic rock or glass": _says(samples, _OTHER_MATERIALS, "(typeof|analy[sz]ed)?material|rocktype"),
        f"older than {screen['oldest_era']}": _says(samples, earlier, "age|geol|geologic(al)?age|(tectonic)?setting")
        | _dated_before(samples, start_ma),
        f"LOI above {screen['max_loi']}": contents(samples, ["LOI"])[:, 0] > screen["max_loi"],
        **{f"{name} outside {lo}–{hi}": (oxides[name] < lo) | (oxides[name] > hi) for name, (lo, hi) in ranges},
        "leached of potassium": (oxides["K2O"] < oxides["P2O5"]) & (oxides["P2O5"] > 0.2) & ~at_ridge,
    }
    kept, removed = np.ones(len(samples), bool), {}
    for reason, broken in rules.items():
        if count := int((kept & broken).sum()):
            removed[reason] = count
        kept &= ~broken
    fresh = samples[kept].copy()
    for name in fresh.columns.intersection(list(TRACE_ELEMENTS)):
        fresh[name] = fresh[name].mask(fresh[name].isin(_COARSELY_ROUNDED))
    return fresh, removed


def _says(samples: pd.DataFrame, words: str, headers: str) -> np.ndarray:
    found = np.zeros(len(samples), bool)
    for column in columns_like(samples, headers):
        found |= column.astype("string").str.contains(f"(?i){words}", na=False).to_numpy(bool)
    return found


def _dated_before(samples: pd.DataFrame, start_ma: float) -> np.ndarray:
    old = np.zeros(len(samples), bool)
    for headers, years in (("(min)?age(min)?(ma)?", 1e6), ("(min)?age(min)?(yrs|years)", 1)):
        for column in columns_like(samples, headers):
            ages = pd.to_numeric(column.astype("string").str.extract(r"^\s*([\d.eE+]+)")[0], errors="coerce")
            ages = ages.to_numpy(float, na_value=np.nan)
            # No rock is older than 4,600 Ma, so a column with larger numbers is in years whatever its header.
            old |= ages * (1 if (ages > 4600).any() else years) > start_ma * 1e6
    return old
