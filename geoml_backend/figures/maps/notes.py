"""What a map must say about its numbers."""

from pathlib import PureWindowsPath
from typing import Any

from geoml_backend.figures.common.labels import element_label
from geoml_backend.figures.maps.content import MASS, MapContent
from geoml_backend.results import BEYOND_LIMIT, provenance


def view_label(element: str) -> str:
    return "Rock mass" if element == MASS else element_label(element)


def caption(content: MapContent, note: str | None) -> str:
    """The table's own note, such as that it is synthetic, and then the user's."""
    return " ".join(_sentence(text) for text in (content.provenance.get("note"), note) if text)


def method_notes(content: MapContent, elements: list[str]) -> str:
    made, sentences = content.provenance, []
    if layer := content.samples or content.regions:
        # The first line is the table's own note, which the caption holds.
        sentences.append(layer.table.footnote().rpartition("\n")[2])
        settings = made.get("protolith", {})
        # A table of regions does not say which of its samples were anchored or weighed.
        if not content.samples and (not settings or (settings.get("fresh") and settings.get("suite"))):
            sentences.append("Mobility is against young basalts wherever no fresh samples anchor it")
        if not content.samples and settings and not settings.get("mass_change"):
            sentences.append("Constant mass assumed")
        if any("young basalts" in sentence for sentence in sentences):
            sentences.append("In old rocks, a different mantle source can look like gain or loss")
        if settings.get("setting"):
            sentences.append(f"Setting: {settings['setting']}")
        sentences.append("Gain and loss are called beyond the 90% interval")
        sides = {side for one in content.layers for name in elements for side in one.called_bounds(name)}
        if sides:
            beyond = " or ".join(BEYOND_LIMIT[side] for side in sorted(sides))
            sentences.append(f"A value {beyond} takes the colour of its bound")
    summaries = (provenance(layer.table.frame).get("regions") for layer in content.layers)
    sentences += dict.fromkeys(_regions(settings) for settings in summaries if settings)
    sentences += [_surface(content, element) for element in elements if element in content.surfaces]
    if content.places:
        sentences.append("A pie's area is in proportion to its number of analyses")
        if label := made.get("clusters", {}).get("class_column"):
            sentences.append(f"Classes are from the column {label}")
        if len(content.shares) > 1:
            sentences.append("Cluster numbers are particular to this run")
    if unplaced := content.layers[0].unplaced:
        sentences.append(f"Not shown (no position): {unplaced:,}")
    # A model of the user's own is named without its folder, which would tell of their computer.
    models = [made[step].get("model") for step in ("protolith", "serpentine") if step in made]
    sentences += [f"Model: {PureWindowsPath(str(model)).name}" for model in models if model]
    sentences.append(f"GeoML {made.get('version', '')}")
    return " ".join(_sentence(text) for text in sentences if text)


def _regions(settings: dict[str, Any]) -> str:
    kinds = {"hexagons": f"Hexagons are {settings.get('cell_km') or 0:g} km wide", "polygons": "Summed up by polygon"}
    left_out = "; ".join(f"{count:,} {reason}" for reason, count in settings.get("left_out", {}).items())
    kind = kinds.get(settings.get("kind", ""), f"Summed up by {settings.get('by')}")
    return f"{kind} (samples left out: {left_out})" if left_out else kind


def _surface(content: MapContent, element: str) -> str:
    score = content.surfaces[element].cross_validation
    skill = f"R² {score.r2:.2f} on blocks left out" if score else "not cross-validated"
    return f"The {element_label(element)} surface is kriged ({skill})"


def _sentence(text: str) -> str:
    text = " ".join(str(text).split())
    return text if text.endswith((".", "!", "?")) else f"{text}."
