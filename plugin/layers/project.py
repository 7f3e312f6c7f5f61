"""Where the panel's results go: lasting files that are never overwritten, and layers in the project."""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import Any

from qgis.core import QgsMarkerSymbol, QgsProject, QgsRasterLayer, QgsVectorLayer, QgsWkbTypes
from qgis.PyQt.QtCore import QStandardPaths

from ..link.watching import Failure
from .legend import Legend
from .styles import dress, legend_of

ORIGIN_PROPERTY = "geoml/origin"  # the id of the result layer that this one summarises
SERIES_PROPERTY = "geoml/series"  # shared by the runs of one analysis on one input
MAX_NAME_LENGTH = 60


def results_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(QgsProject.instance().homePath() or documents) / "GeoML results"


def unused_path(name: str, suffix: str = "") -> Path:
    folder, stem = results_folder(), re.sub(r"[^\w\- ]+", "_", name)[:MAX_NAME_LENGTH].strip()
    stems = itertools.chain([stem], (f"{stem} {number}" for number in itertools.count(2)))
    return next(path for stem in stems if not (path := folder / f"{stem}{suffix}").exists())


def add_result(path: Path, legend: Legend, series: str, origin: Any = None, theme: str | None = None) -> Any:
    """Add a styled layer, under its `origin` if it has one. Earlier layers of its series stay, but are hidden."""
    if legend["subject"] == "surface":
        layer = QgsRasterLayer(str(path), path.stem, "gdal")
    else:
        layer = QgsVectorLayer(f"{path}|layername={legend['layer']}", path.stem, "ogr")
    if not layer.isValid():
        raise Failure(f"QGIS cannot open {path}.")
    dress(layer, legend, theme)
    project = QgsProject.instance()
    tree = project.layerTreeRoot()
    for node in tree.findLayers():
        if node.layer() is not None and node.layer().customProperty(SERIES_PROPERTY) == series:
            for earlier in family_of(node.layer()):
                set_visible(earlier, False)
    layer.setCustomProperty(SERIES_PROPERTY, series)
    group, position = tree, 0
    if origin is not None and (node := tree.findLayer(origin)) is not None:
        layer.setCustomProperty(ORIGIN_PROPERTY, origin.id())
        group = node.parent()
        # Areas go under all the points that belong to this result.
        above = [origin] if _is_points(layer) else [member for member in family_of(origin) if _is_points(member)]
        siblings = group.children()
        position = 1 + max(siblings.index(found) for found in (node, *map(tree.findLayer, above)) if found in siblings)
    project.addMapLayer(layer, False)
    group.insertLayer(position, layer).setExpanded(True)
    return layer


def set_visible(layer: Any, visible: bool) -> None:
    node = QgsProject.instance().layerTreeRoot().findLayer(layer)
    if node is not None:
        node.setItemVisibilityChecked(visible)


def add_example(path: Path, name: str) -> QgsVectorLayer:
    layer = QgsVectorLayer(str(path), name, "ogr")
    layer.renderer().setSymbol(QgsMarkerSymbol.createSimple({"color": "#636363", "size": "0.7", "outline_style": "no"}))
    return QgsProject.instance().addMapLayer(layer)


def _is_points(layer: Any) -> bool:
    return isinstance(layer, QgsVectorLayer) and layer.geometryType() == QgsWkbTypes.GeometryType.PointGeometry


def result_layers() -> list[Any]:
    """The vector layers that GeoML made."""
    layers = QgsProject.instance().mapLayers().values()
    return [layer for layer in layers if isinstance(layer, QgsVectorLayer) and legend_of(layer)]


def origin_of(layer: Any) -> Any:
    return QgsProject.instance().mapLayer(layer.customProperty(ORIGIN_PROPERTY, ""))


def family_of(layer: Any) -> list[Any]:
    """A result layer and the layers that summarise it, except those whose legends cannot be read."""
    layers = filter(legend_of, QgsProject.instance().mapLayers().values())
    return [layer, *(other for other in layers if other.customProperty(ORIGIN_PROPERTY) == layer.id())]
