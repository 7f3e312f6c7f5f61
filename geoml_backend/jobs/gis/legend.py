"""Tell a GIS how to show a result file: its themes, colours, headings and the readable names of its columns."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from geoml_backend.errors import GeoMLError
from geoml_backend.figures.common.colours import AREA_FILLS, CLASS_LABELS, NO_CHANGE, cluster_colour, colour_scheme
from geoml_backend.jobs import Report
from geoml_backend.jobs.gis.aliases import field_aliases
from geoml_backend.results import ASSUMED, mobility_elements
from geoml_backend.serpentine.shares import cluster_order
from geoml_backend.tables.formats.layers import describe_layers, read_fields, result_layers

FORMAT = 1
_FIRST_CHOICES = ("Rb", "K2O", "Ba", "Sr", "Clusters")

Themes = dict[str, dict[str, Any]]


def run(results: str, layer: str | None = None) -> Report:
    """`layer` is by default the latest results in a GeoPackage."""
    path = Path(results)
    legend = _of_surface(path) if path.suffix.lower() in (".tif", ".tiff") else _of_layer(path, layer)
    made, themes = legend.pop("provenance"), legend["themes"]
    judged = [name for name, theme in themes.items() if theme.get("judged", True)] or list(themes)
    legend |= {
        "format": FORMAT,
        "colours": colour_scheme() | {"unchanged_area": AREA_FILLS[NO_CHANGE]},
        "first_theme": next((name for name in (*_FIRST_CHOICES, *judged) if name in judged), None),
        "caveats": _caveats(made, legend["subject"]),
        "locality": made.get("clusters", {}).get("locality"),
    }
    return Report(f"Opened {path.name}.", details=legend)


def _of_surface(path: Path) -> dict[str, Any]:
    from geoml_backend.spatial.raster import read_surface

    surface = read_surface(path)
    return {"subject": "surface", "themes": {surface.element: {}}, "provenance": surface.provenance}


def _of_layer(path: Path, layer: str | None) -> dict[str, Any]:
    layers = describe_layers(path) if path.suffix.lower() == ".gpkg" else {}
    ours = result_layers(layers)
    layer = layer or next(iter(ours), "")
    if layer not in ours:
        raise GeoMLError(f"{path} is not a GeoPackage of results that GeoML wrote.")
    stamp, fields = ours[layer], list(layers[layer]["fields"])
    wanted = [name for name in fields if name.endswith(("_change", "_hot_spot", "serpentine_cluster"))]
    calls = read_fields(path, layer, wanted)

    if "hot_spots" in stamp.provenance and any(name.endswith("_hot_spot") for name in fields):
        subject, themes = "hot_spots", _hot_spot_themes(calls)
    elif elements := mobility_elements(pd.DataFrame(columns=fields)):
        subject, themes = "mobility", _mobility_themes(elements, fields, calls)
    elif "serpentine_class" in fields:
        subject, themes = "serpentine", _spot_themes(fields, calls)
    elif "L_Srp_share" in fields:
        subject, themes = "shares", _share_themes(fields)
    else:
        raise GeoMLError(f"{path} holds no results; choose it under Samples to analyse it.")
    label = stamp.provenance.get("regions", {}).get("label") or "sample"
    return {
        "subject": subject,
        "layer": layer,
        "themes": themes,
        "aliases": field_aliases(fields),
        "label": label if label in fields else None,
        "provenance": stamp.provenance,
    }


def _mobility_themes(elements: list[str], fields: list[str], calls: pd.DataFrame) -> Themes:
    def theme(title: str, call: str, *values: str) -> dict[str, Any]:
        judged = call in calls and bool((calls[call].dropna() != ASSUMED).any())
        return {"title": title, "call": call, "values": [name for name in values if name in fields], "judged": judged}

    themes = {
        name: theme(
            f"{name}: now ÷ protolith",
            f"{name}_change",
            f"{name}_mobility",
            f"{name}_mobility_bound",
            f"{name}_mobility_at_least",
        )
        | {"is_element": True}
        for name in sorted(elements)
    }
    mass = theme("Rock mass: now ÷ protolith", "mass_change", "mass_ratio")
    return themes | ({"Rock mass": mass} if mass["judged"] else {})


def _hot_spot_themes(calls: pd.DataFrame) -> Themes:
    names = sorted(name.removesuffix("_hot_spot") for name in calls if name.endswith("_hot_spot"))
    return {name: {"title": f"{name}: hot spots", "call": f"{name}_hot_spot"} for name in names}


def _spot_themes(fields: list[str], calls: pd.DataFrame) -> Themes:
    clusters = calls["serpentine_cluster"].dropna().unique() if "serpentine_cluster" in calls else []
    themes = _serpentine_themes(cluster_order(clusters))
    class_columns = [name for name in ("serpentine_label", "serpentine_class") if name in fields]
    for name, theme in themes.items():
        theme["columns"] = class_columns if name == "Classes" else ["serpentine_cluster"]
        theme["others"] = "Not classified" if name == "Classes" else "Not in these clusters"
    return themes


def _share_themes(fields: list[str]) -> Themes:
    shares = [name.removesuffix("_share") for name in fields if name.endswith("_share")]
    return _serpentine_themes(cluster_order(name for name in shares if name[:2] in ("L_", "H_") and name[2:].isdigit()))


def _serpentine_themes(clusters: list[str]) -> Themes:
    views = {
        "Clusters": ("Serpentine clusters", clusters),
        "Classes": ("Serpentine classes", list(CLASS_LABELS)),
        **{
            f"{kind} clusters": (f"Clusters of {label}", [name for name in clusters if name[0] == kind[0]])
            for kind, label in CLASS_LABELS.items()
        },
    }
    return {
        view: {"title": title, "parts": [_part(name) for name in names]}
        for view, (title, names) in views.items()
        if names
    }


def _part(name: str) -> dict[str, str]:
    return {"name": name, "label": CLASS_LABELS.get(name, name), "colour": cluster_colour(name)}


def _caveats(made: dict[str, Any], subject: str) -> list[str]:
    caveats = [made["note"]] if made.get("note") else []
    if "protolith" in made and subject in ("mobility", "hot_spots", "surface"):
        step = made["protolith"]
        anchored = "Against fresh samples" + (" where a suite has any" if step.get("suite") else "")
        reference = re.sub(r" \(\w+\)$", "", step["model"])  # without the model's checksum
        caveats.append(anchored if step["fresh"] else f"Against {reference}")
    return caveats
