"""The vocabulary of serpentine results."""

from typing import Any

import pandas as pd

LOW, HIGH = "L_Srp", "H_Srp"
CLASSES = (LOW, HIGH)

OK, UNCERTAIN, NOT_SERPENTINE, TOO_FEW_INPUTS = "ok", "uncertain", "not_serpentine", "too_few_inputs"
STATUSES = (OK, UNCERTAIN, NOT_SERPENTINE, TOO_FEW_INPUTS)
# The reasons that give `too_few_inputs`; all others give `not_serpentine`.
NO_MAJORS, NO_IRON = "SiO2 or MgO is missing", "FeOT is missing"

# The eight oxides of Ji et al., and the cation of each.
OXIDES = ("SiO2", "TiO2", "Al2O3", "Cr2O3", "FeOT", "MnO", "NiO", "MgO")
CATIONS = ("Si", "Ti", "Al", "Cr", "Fe", "Mn", "Ni", "Mg")

APFU_COLUMNS = tuple(f"{cation}_apfu" for cation in CATIONS)
COMPONENT_COLUMNS = ("serpentine_PC1", "serpentine_PC2", "serpentine_PC3")
CLUSTER_COLUMNS = ("serpentine_label", "serpentine_cluster", *COMPONENT_COLUMNS)
SERPENTINE_COLUMNS = (
    *("serpentine_class", "p_antigorite", "serpentine_status", "serpentine_reason", "serpentine_model"),
    *("M_T", "Mg_number", *APFU_COLUMNS, *CLUSTER_COLUMNS),
)


def with_columns(frame: pd.DataFrame, added: dict[str, Any]) -> pd.DataFrame:
    """Join columns in one step: pandas warns when they are inserted one by one into a wide table."""
    joined = pd.concat([frame, pd.DataFrame(added, index=frame.index, copy=False)], axis=1)
    joined.attrs = dict(frame.attrs)
    return joined
