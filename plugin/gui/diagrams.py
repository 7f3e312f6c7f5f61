"""The diagram of the features selected on the map."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt, QTimer, pyqtSignal
from qgis.PyQt.QtGui import QImage, QPixmap
from qgis.PyQt.QtWidgets import QSizePolicy, QWidget

from ..backend_link import PREVIEWS, Backend
from ..layers.styles import legend_of
from ..layers.tables import stored_as
from ..link.watching import Watcher
from .background import Lane
from .widgets import plain_label, stack

HINT = "Select samples of a protolith result on the map, or in its attribute table."
SCREEN_DPI = 105  # a little over life size, so that the small print can be read
SMALLEST_INCHES = 2.5
RESIZE_DELAY_MS = 200


class DiagramView(QWidget):
    changed = pyqtSignal()

    def __init__(self, backend: Backend, diagram: str) -> None:
        super().__init__()
        self._backend, self._diagram, self._layer_id = backend, diagram, ""
        self.lane = Lane(self)
        self.picture = plain_label(HINT)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(round(SMALLEST_INCHES * SCREEN_DPI))
        stack(self, fill=self.picture, margin=0)

        self._after_resize = QTimer(self, singleShot=True, interval=RESIZE_DELAY_MS, timeout=self.redraw)
        self.lane.failed.connect(lambda message, _: self.picture.setText(message))
        self._drawn_size: Any = None

    def follow(self, layer: Any) -> None:
        self._layer_id = layer.id()
        self.redraw()

    def request(self) -> dict[str, Any] | None:
        """The job's options for the present selection, if there is one."""
        layer = QgsProject.instance().mapLayer(self._layer_id)
        stored, legend = (None, None) if layer is None else (stored_as(layer), legend_of(layer))
        if not (stored and legend and layer.selectedFeatureCount()):
            return None
        ids = sorted(layer.selectedFeatureIds())
        return {"results": stored.path, "layer": legend["layer"], "feature_ids": ids, "diagram": self._diagram}

    def redraw(self) -> None:
        request, self._drawn_size = self.request(), self.size()
        self.changed.emit()
        if request is None or not self.isVisible():
            self.lane.forget()
            self.picture.setText(HINT)
            return
        request["size"] = [max(pixels / SCREEN_DPI, SMALLEST_INCHES) for pixels in (self.width(), self.height())]
        request["dpi"] = SCREEN_DPI * self.devicePixelRatioF()

        def draw(watcher: Watcher) -> QImage:
            with tempfile.TemporaryDirectory(prefix="geoml-") as folder:
                output = Path(folder, "diagram.png")
                self._backend.run("gis.selection_diagram", {**request, "output": output}, watcher, PREVIEWS)
                return QImage(str(output))

        self.lane.start(draw, self._show)

    def showEvent(self, event: Any) -> None:
        self.redraw()

    def resizeEvent(self, event: Any) -> None:
        if self.isVisible() and self.size() != self._drawn_size:
            self._after_resize.start()

    def _show(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(QPixmap.fromImage(image))
