"""Readable names for the columns of results. The user's own columns keep theirs."""

from collections.abc import Iterable

from geoml_backend.chemistry.elements import ANALYTES, unit_of
from geoml_backend.serpentine.columns import CATIONS

_OF_ANALYTES = {
    "protolith": "in protolith ({unit})",
    "protolith_lo": "in protolith, 90% low ({unit})",
    "protolith_hi": "in protolith, 90% high ({unit})",
    "mobility": "mobility (now ÷ protolith)",
    "mobility_lo": "mobility, 90% low",
    "mobility_hi": "mobility, 90% high",
    "mobility_bound": "mobility, at most",
    "mobility_at_least": "mobility, at least",
    "change": "gain or loss",
    "g_per_100g": "gained (g per 100 g of protolith)",
    "detection_limit": "detection limit ({unit})",
    "upper_limit": "upper limit of the method ({unit})",
    "n": "samples used",
    "hot_spot": "hot spot",
    "hot_spot_z": "hot spot z-score",
}
_ALIASES = {
    **{
        f"{analyte}_{suffix}": f"{analyte} {words.format(unit=unit_of(analyte))}"
        for analyte in ANALYTES
        for suffix, words in _OF_ANALYTES.items()
    },
    **{f"{cation}_apfu": f"{cation} per 7 oxygens" for cation in CATIONS},
    **{f"serpentine_PC{number}": f"Principal component {number}" for number in (1, 2, 3)},
    "mass_ratio": "Rock mass (now ÷ protolith)",
    "mass_ratio_lo": "Rock mass, 90% low",
    "mass_ratio_hi": "Rock mass, 90% high",
    "mass_change": "Rock mass gain or loss",
    "protolith_status": "Protolith status",
    "immobile_used": "Immobile elements used",
    "ree_kink": "Off the rare-earth pattern",
    "fresh_used": "Fresh samples used",
    "likely_setting": "Likely setting",
    "p_likely_setting": "Probability of that setting",
    "position_uncertainty_km": "Position uncertainty (km)",
    "n_samples": "Samples",
    "serpentine_class": "Serpentine class",
    "serpentine_label": "Own label",
    "serpentine_cluster": "Cluster",
    "serpentine_status": "Serpentine status",
    "serpentine_reason": "Why turned away",
    "serpentine_model": "Serpentine model",
    "p_antigorite": "Probability of antigorite",
    "dominant_cluster": "Dominant cluster",
    "M_T": "Octahedral ÷ tetrahedral cations",
    "Mg_number": "Mg#",
}


def field_aliases(fields: Iterable[str]) -> dict[str, str]:
    aliases = {}
    for name in fields:
        if name in _ALIASES:
            aliases[name] = _ALIASES[name]
        elif name.startswith(("L_", "H_")) and name.endswith("_share"):
            aliases[name] = f"Share of {name.removesuffix('_share')}"
    return aliases
