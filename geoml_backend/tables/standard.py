"""The standard frame."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import ANALYTES, PPM_PER_PERCENT, cation_fraction

_OTHER_FORM = {
    **{
        element: (oxide, cation_fraction(oxide) * PPM_PER_PERCENT)
        for element, oxide in (("Cr", "Cr2O3"), ("Ni", "NiO"))
    },
    **{
        oxide: (element, 1 / cation_fraction(oxide) / PPM_PER_PERCENT)
        for element, oxide in (("Cr", "Cr2O3"), ("Ni", "NiO"))
    },
}


def standardize(frame: pd.DataFrame) -> pd.DataFrame:
    out = frame.copy()
    if "FeOT" not in out and "Fe2O3T" in out:
        out["FeOT"] = out["Fe2O3T"] * 0.8998
    if "FeOT" not in out and "FeO" in out:
        out["FeOT"] = out["FeO"]
    if "LOI" not in out and "L.O.I." in out:
        out["LOI"] = out["L.O.I."]
    if "sample" not in out:
        out["sample"] = [str(row + 1) for row in range(len(out))]
    for name in (*ANALYTES, "LOI"):
        if name in out:
            values = pd.to_numeric(out[name], errors="coerce").to_numpy(float, na_value=np.nan)
            if name != "LOI" and (values <= 0).any():
                out[f"{name}_detection_limit"] = np.where(values <= 0, 0.0, np.nan)
                values = np.where(values <= 0, np.nan, values)
            out[name] = values
    return out


def contents(frame: pd.DataFrame, analytes: Sequence[str]) -> np.ndarray:
    values = np.full((len(frame), len(analytes)), np.nan)
    for place, analyte in enumerate(analytes):
        if analyte in frame:
            values[:, place] = frame[analyte].to_numpy(float, na_value=np.nan)
        other, factor = _OTHER_FORM.get(analyte, (None, 1.0))
        if other in frame:
            gaps = np.isnan(values[:, place])
            values[gaps, place] = frame[other].to_numpy(float, na_value=np.nan)[gaps] * factor
    return values
