"""Analytes and users' text as figures and maps show them. The web map needs these without matplotlib."""

from geoml_backend.chemistry.elements import OXIDE_FORMULAS

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def plain(text: object) -> str:
    """A user's text as matplotlib must be given it, so that `$` starts no formula."""
    return " ".join(str(text).split()).replace("$", r"\$")


def analyte_label(analyte: str) -> str:
    """`TiO2` as `TiO₂`. Unicode subscripts stay editable text, and draw far faster than mathtext."""
    return analyte.translate(_SUBSCRIPTS)


def element_label(analyte: str) -> str:
    """`TiO2` as `Ti`, for ratios, which are the same for an element and its oxide."""
    return OXIDE_FORMULAS[analyte][0] if analyte in OXIDE_FORMULAS else analyte


def shortened(text: object, limit: int = 40) -> str:
    """Cut from the middle, because names in a series differ at their ends."""
    name = " ".join(str(text).split())
    return name if len(name) <= limit else f"{name[: limit // 2 - 1]}…{name[-(limit // 2) :]}"
