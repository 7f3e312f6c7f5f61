"""Tectonic settings, under the names that users, GEOROC and PetDB give them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

NOT_GIVEN = -1

# Matched against the whole label, in capitals and with everything but letters removed.
_SPELLINGS = {
    "MORB": r"[NETD]?MORBS?|MOR|MIDOCEAN(IC)?RIDGE(BASALT)?S?|SPREADINGCENT(ER|RE)S?",
    "OIB": r"OIBS?|OCEAN(IC)?ISLAND(BASALT)?S?",
    "ARC": r"(ISLAND|VOLCANIC|CONTINENTAL|OCEANIC)?ARC(BASALT)?S?|IAB|IAT|CAB|VAB|CONVERGENTMARGINS?",
    "BAB": r"BABB?|BACKARC(BASIN)?(BASALT)?S?",
    "INTRAPLATE": r"(CONTINENTAL)?INTRAPLATE(VOLCANICS|CRATON|OFFCRATON)?",
    "CFB": r"CFB|(CONTINENTAL)?FLOODBASALTS?",
    "RIFT": r"(CONTINENTAL)?RIFT(VOLCANIC)?S?",
    "PLATEAU": r"(OCEANIC)?PLATEAUS?|OPB",
    "SEAMOUNT": r"SEAMOUNTS?",
    "COMPLEX": r"COMPLEX(VOLCANICSETTINGS?)?",
}


def setting_named(label: object) -> str | None:
    letters = re.sub("[^A-Z]", "", str(label).upper())
    return next((name for name, spellings in _SPELLINGS.items() if re.fullmatch(spellings, letters)), None)


def setting_codes(labels: pd.Series, known: Sequence[str]) -> np.ndarray:
    """Each label's place among the known settings, or NOT_GIVEN."""
    label_of_row, distinct = pd.factorize(labels)
    codes = [known.index(name) if name in known else NOT_GIVEN for name in map(setting_named, distinct)]
    return np.array([*codes, NOT_GIVEN])[label_of_row]
