"""The steps that bring a stored protolith model up to date. Each works on stored keys, and never changes."""

from typing import Any

from geoml_backend.protolith.reference.reference_range import DILUTION, NOT_BASALTS
from geoml_backend.protolith.reference.screening import YOUNG_BASALTS


def _describe_reference(content: dict[str, Any]) -> None:
    """Version 1 knew only young basalts, and did not say so. Its anchorings borrowed their estimators' encoders."""
    content |= {"label": content["name"].rsplit(" (", 1)[0], "screen": YOUNG_BASALTS}
    content["reference_range"] |= {"excluded": NOT_BASALTS, "dilution": DILUTION}
    for part in ("contents", "mass"):
        if anchoring := content[f"{part}_anchoring"]:
            anchoring["encoder"] = content[part]["encoder"]


MIGRATIONS = (_describe_reference,)
