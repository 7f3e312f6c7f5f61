"""Contents that hardly any rock has. They are reported, and still read as written."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import MAJOR_OXIDES
from geoml_backend.errors import name_some
from geoml_backend.tables.findings import Findings

_RARELY_ABOVE = {
    "TiO2": 20, "MnO": 5, "Na2O": 15, "K2O": 17, "P2O5": 15, "LOI": 55,
    "Sc": 1000, "V": 10_000, "Rb": 5000, "Sr": 50_000, "Y": 2000, "Zr": 10_000, "Nb": 2000, "La": 3000,
    "Nd": 3000, "Yb": 200, "Lu": 30, "Hf": 300, "Ta": 200, "Th": 1000, "U": 1000,
}  # fmt: skip


def report_implausible(values: Mapping[str, np.ndarray], findings: Findings) -> None:
    of_minerals = {"Cr2O3", "NiO"} & set(values) and not {"LOI", "Zr", "Sr", "Y"} & set(values)
    ceilings = {} if of_minerals else _RARELY_ABOVE
    beyond = {name: values[name] > most for name, most in ceilings.items() if name in values}
    beyond = {name: rows for name, rows in beyond.items() if rows.any()}
    majors = [name for name in beyond if name in (*MAJOR_OXIDES, "LOI")]
    for name in majors:
        rows = findings.name_rows(beyond.pop(name), pd.Series(values[name]))
        findings.messages.append(f"{name} is implausibly high for a rock in {rows}; it was read as written.")
    if "SiO2" in values and (low := (values["SiO2"] < 1) & _total_below(values, 1.1)).any():
        findings.messages.append(
            f"The oxides total about 1 or less in {findings.name_rows(low)}, as if they were fractions and not wt%; "
            "they were read as written."
        )
    if beyond:
        rows = findings.name_rows(np.logical_or.reduce(list(beyond.values())))
        findings.messages.append(
            f"Contents of {name_some(beyond)} are implausibly high in {rows}, as if they were in another unit; "
            "they were read as written."
        )


def _total_below(values: Mapping[str, np.ndarray], most: float) -> np.ndarray | bool:
    if not (values["SiO2"] < most).any():
        return False
    return np.nansum([values[name] for name in MAJOR_OXIDES if name in values], axis=0) < most
