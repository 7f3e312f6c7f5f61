"""The one colour scheme of web maps, static maps and QGIS layers."""

import re
from itertools import pairwise
from typing import Any

from geoml_backend.results.columns import HIGH, LOW

# Symmetric in log10 about no change. A class runs from its lower break, inclusive, to its upper one.
MOBILITY_BREAKS = (0.1, 0.2, 0.5, 0.8, 1.25, 2.0, 5.0, 10.0)
# ColorBrewer's RdBu (Cynthia Brewer), which colour-blind readers can tell apart: blue is loss and red is gain.
MOBILITY_COLOURS = ("#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7", "#fddbc7", "#f4a582", "#d6604d", "#b2182b")

# Only a gain or a loss takes the colour of its mobility. `size` is relative to such a sample's symbol.
SYMBOLS: dict[str, dict[str, Any]] = {
    "changed": {"label": "Gain or loss", "shape": "circle", "size": 1.0, "fill": None, "outline": "#222222"},
    "none": {"label": "Within uncertainty", "shape": "circle", "size": 0.6, "fill": "#bdbdbd", "outline": "#636363"},
    "assumed": {"label": "Assumed immobile", "shape": "square", "size": 0.55, "fill": "#ffffff", "outline": "#636363"},
    "unjudged": {"label": "Not judged", "shape": "cross", "size": 0.55, "fill": None, "outline": "#636363"},
}  # fmt: skip

# A style is a place in `map_symbols()`: a class of mobility, or one of these.
NO_CHANGE, TAKEN_AS_IMMOBILE, NOT_JUDGED = range(len(MOBILITY_COLOURS), len(MOBILITY_COLOURS) + 3)
# Of regions and surfaces, by style. Their grey is lighter than a sample's, which must show on it.
AREA_FILLS = (*MOBILITY_COLOURS, "#dadada")
# From the greatest gain, through no change, to the greatest loss.
SECTOR_ORDER = (8, 7, 6, 5, 4, NO_CHANGE, 3, 2, 1, 0)

CLASS_COLOURS = {LOW: "#0072b2", HIGH: "#d55e00"}
CLASS_LABELS = {LOW: "L_Srp (lizardite, chrysotile)", HIGH: "H_Srp (antigorite)"}
# Cool for the low-temperature class and warm for the high; neighbours differ in lightness as well as hue.
CLUSTER_COLOURS = {
    "L": ("#0072b2", "#9ad4f5", "#009e73", "#1b1464", "#b8e3b0", "#8c7fd1", "#004d40", "#5fc9c0"),
    "H": ("#d55e00", "#f0e442", "#7a1737", "#e8a6c8", "#e69f00", "#4d2c0c", "#b5409a", "#fbe3c2"),
}


def cluster_colour(name: str) -> str:
    """The colour of a serpentine class (`L_Srp`) or cluster (`H_2`); grey for anything else."""
    if cluster := re.fullmatch(r"([LH])_(\d+)", name):
        palette = CLUSTER_COLOURS[cluster[1]]
        return palette[(int(cluster[2]) - 1) % len(palette)]
    return CLASS_COLOURS.get(name, SYMBOLS["none"]["fill"])


def mobility_classes() -> list[dict[str, Any]]:
    """The classes of mobility from loss to gain: `lower` and `upper` (None at the open ends), `colour`, `label`."""
    classes = []
    for (lower, upper), colour in zip(pairwise((None, *MOBILITY_BREAKS, None)), MOBILITY_COLOURS, strict=True):
        label = f"below ×{upper:g}" if lower is None else f"×{lower:g} " + (f"to ×{upper:g}" if upper else "or more")
        classes.append({"lower": lower, "upper": upper, "colour": colour, "label": label})
    return classes


def map_symbols() -> list[dict[str, Any]]:
    changed = [SYMBOLS["changed"] | {"fill": colour} for colour in MOBILITY_COLOURS]
    return [*changed, SYMBOLS["none"], SYMBOLS["assumed"], SYMBOLS["unjudged"]]


def pie_growth(samples: int) -> tuple[float, float]:
    """How much a symbol grows each time that its count of judged samples doubles, and the most that it may grow to."""
    return 0.17, 2.0 if samples <= 1000 else 1.1


def pie_key(most: int) -> list[int]:
    """Round counts for the legend of pies whose largest holds `most`."""
    counts = [step * 10**power for power in range(8) for step in (1, 2, 5) if step * 10**power <= max(most, 1)]
    return counts[::-2][:3][::-1]


def colour_scheme() -> dict[str, Any]:
    """The whole scheme as plain JSON values, for the browser and for QGIS."""
    clusters = [f"{kind}_{number + 1}" for kind, palette in CLUSTER_COLOURS.items() for number in range(len(palette))]
    return {
        "version": 1,
        "mobility": mobility_classes(),
        "symbols": {name: dict(symbol) for name, symbol in SYMBOLS.items()},
        "hot_spots": {"gain": MOBILITY_COLOURS[-1], "loss": MOBILITY_COLOURS[0], "none": SYMBOLS["none"]["fill"]},
        "classes": {name: {"colour": colour, "label": CLASS_LABELS[name]} for name, colour in CLASS_COLOURS.items()},
        "clusters": {name: cluster_colour(name) for name in clusters},
    }
