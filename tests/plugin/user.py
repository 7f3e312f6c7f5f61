"""Runs inside QGIS (qgis --code), and does what a user does: the tests call the methods of `User` through a pipe."""

import json
import os
import signal
import sys
import time
import traceback
from pathlib import Path

import pyplugin_installer
import qgis.utils
from qgis import processing
from qgis.core import (
    NULL,
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsMapRendererSequentialJob,
    QgsNetworkAccessManager,
    QgsNetworkRequestParameters,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProject,
    QgsRenderContext,
    QgsSettings,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QCoreApplication, QEvent, QEventLoop, QMetaObject, QSocketNotifier, Qt, QTimer
from qgis.PyQt.QtWidgets import QApplication, QDialog, QDockWidget, QFileDialog, QLineEdit

iface, project = qgis.utils.iface, QgsProject.instance()
errors, requested_urls = [], []


def wait_until(condition, seconds=800):
    """Keep QGIS running until the condition holds. Gives the longest time for which it did not respond."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=3), [time.monotonic()]

    def tick():
        ticks.append(time.monotonic())
        if condition() or ticks[-1] - ticks[0] > seconds:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    assert ticks[-1] - ticks[0] <= seconds, "waited in vain"
    return max(later - earlier for earlier, later in zip(ticks, ticks[1:]))  # noqa: B905, RUF007


def layer_named(name):
    (layer,) = project.mapLayersByName(name)
    return layer


class User:
    @property
    def plugin(self):
        return qgis.utils.plugins["geoml"]

    @property
    def panel(self):
        return self.plugin.panel

    def settle(self):
        lanes = self.panel.findChildren(type(self.panel.runs.lane))
        return wait_until(
            lambda: not any(lane.is_busy() for lane in lanes) and not self.panel.samples.pending.isActive()
        )

    # The plugin

    def install(self, plugin_zip):
        iface.mainWindow().setGeometry(0, 0, 1500, 1000)
        pyplugin_installer.instance().installFromZipFile(plugin_zip)
        self.open_panel()

    def open_panel(self):
        self.plugin.action.trigger()
        self.settle()

    def unload(self):
        assert qgis.utils.unloadPlugin("geoml")
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def load(self):
        assert qgis.utils.loadPlugin("geoml")
        assert qgis.utils.startPlugin("geoml")
        self.open_panel()

    def page(self):
        return self.panel.setup.build_button.text() if self.panel.setup.isVisible() else "analyses"

    def set_up(self, python=None, cancel_at=None):
        setup, steps = self.panel.setup, []
        setup.lane.progressed.connect(lambda description, _: steps.append(description))
        if python:
            self._answer_file_dialog(python)
        (setup.choose_button if python else setup.build_button).click()
        if cancel_at:
            wait_until(lambda: any(cancel_at in step for step in steps))
            setup.status.cancel_button.click()
        self.settle()
        return {"log": setup.status.log.toPlainText(), "steps": list(steps)}

    def state(self):
        """What the plugin has put into QGIS, or left there."""
        children = [int(pid) for task in Path("/proc/self/task").iterdir() for pid in _read(task / "children").split()]
        return {
            "version": Qgis.QGIS_VERSION,
            "workers": [pid for pid in children if "geoml_backend" in _read(Path(f"/proc/{pid}/cmdline"))],
            "panels": len(iface.mainWindow().findChildren(QDockWidget, "GeoMLPanel")),
            "algorithms": {
                algorithm.name(): algorithm.shortHelpString()
                for algorithm in QgsApplication.processingRegistry().algorithms()
                if algorithm.provider().id() == "geoml"
            },
            "modules": sorted({name.partition(".")[0] for name in sys.modules}),
            "urls": requested_urls,
        }

    def kill_workers(self):
        for pid in self.state()["workers"]:
            os.kill(pid, signal.SIGKILL)

    # The project

    def start_afresh(self):
        for layer in project.mapLayers().values():
            if isinstance(layer, QgsVectorLayer):
                layer.rollBack()
        iface.newProject(False)
        if "geoml" in qgis.utils.plugins:
            self.panel.samples.picker.layers.setCurrentIndex(0)
            self.settle()

    def save_project(self, path):
        assert project.write(path)

    def open_project(self, path):
        project.clear()
        assert project.read(path)

    def add_layer(self, name, source, provider="ogr", crs=None):
        layer = QgsVectorLayer(source, name, provider)
        assert layer.isValid()
        if crs:
            layer.setCrs(QgsCoordinateReferenceSystem(crs))
        project.addMapLayer(layer)

    def add_memory_layer(self, name, kind, fields, rows):
        """`fields` maps names to types, and each row is its geometry as WKT and then its values."""
        self.add_layer(name, "&".join([kind, *(f"field={field}:{type_}" for field, type_ in fields.items())]), "memory")
        layer, features = layer_named(name), []
        for wkt, *values in rows:
            features.append(QgsFeature(layer.fields()))
            features[-1].setGeometry(QgsGeometry.fromWkt(wkt or ""))
            features[-1].setAttributes([NULL if value is None else value for value in values])
        assert layer.dataProvider().addFeatures(features)[0]
        layer.updateExtents()

    def edit(self, name, change=(), delete=(), copy=(), save=False):
        """`change` holds [sample, field, value]. The others are names of samples."""
        layer = layer_named(name)
        features = {feature["sample"]: feature for feature in layer.getFeatures()}
        layer.startEditing()
        for sample, field, value in change:
            layer.changeAttributeValue(features[sample].id(), layer.fields().indexOf(field), value)
        layer.deleteFeatures([features[sample].id() for sample in delete])
        layer.addFeatures([features[sample] for sample in copy])
        if save:
            assert layer.commitChanges()

    def filter(self, name, condition):
        assert layer_named(name).setSubsetString(condition)

    def select(self, name, samples):
        """Gives the seconds until the panel has caught up."""
        layer = layer_named(name)
        ids = [feature.id() for feature in layer.getFeatures() if feature["sample"] in samples]
        start = time.monotonic()
        layer.selectByIds(ids)
        self.settle()
        return time.monotonic() - start

    def layers(self):
        return {node.name(): node.isVisible() for node in project.layerTreeRoot().findLayers()}

    def layer(self, name):
        layer = layer_named(name)
        about = {"path": layer.source().partition("|")[0], "crs": layer.crs().authid(), "valid": layer.isValid()}
        if not isinstance(layer, QgsVectorLayer):
            return {
                **about,
                "legend": [[label, colour.name()] for label, colour in layer.renderer().legendSymbologyItems()],
            }
        pies = layer.diagramRenderer() and layer.diagramRenderer().diagramSettings()[0]
        return {
            **about,
            "modified": layer.isModified(),
            "aliases": layer.attributeAliases(),
            "legend": [item.label() for item in layer.renderer().legendSymbolItems()] if layer.renderer() else [],
            "pies": pies and {label: pies.categoryColors[at].name() for at, label in enumerate(pies.categoryLabels)},
        }

    def rows(self, name):
        layer = layer_named(name)
        names = layer.fields().names()
        return [
            {**dict(zip(names, map(_plain, feature.attributes()))), "wkt": feature.geometry().asWkt()}  # noqa: B905
            for feature in layer.getFeatures()
        ]

    def fills(self, name):
        """The colour that QGIS gives each feature."""
        layer = layer_named(name)
        renderer, context = layer.renderer().clone(), QgsRenderContext()
        context.setExpressionContext(layer.createExpressionContext())
        renderer.startRender(context, layer.fields())
        fills = []
        for feature in layer.getFeatures(QgsFeatureRequest()):
            context.expressionContext().setFeature(feature)
            colours = [symbol.color() for symbol in renderer.symbolsForFeature(feature, context)]
            fills.append(" ".join(colour.name() if colour.alpha() else "none" for colour in colours))
        renderer.stopRender(context)
        return fills

    def render(self, name, path):
        settings, layer = iface.mapCanvas().mapSettings(), layer_named(name)
        settings.setLayers([layer])
        settings.setDestinationCrs(layer.crs())
        settings.setExtent(layer.extent().buffered(layer.extent().width() / 10))
        job = QgsMapRendererSequentialJob(settings)
        job.start()
        job.waitForFinished()
        job.renderedImage().save(path)

    # The panel

    def choose(self, table, selected_only=False, **reading):
        self._pick(self.panel.samples.picker, table, selected_only)
        self.settle()
        self._fill(self.panel.samples.form, reading)
        return self.panel.samples.summary.text()

    def correct_columns(self, corrections, picture=None):
        """`corrections` maps headers to [meaning, unit]. Gives how the columns were shown."""
        self.panel.samples.columns_button.click()
        dialog = next(dialog for dialog in self.panel.samples.findChildren(QDialog) if dialog.isVisible())
        table, shown = dialog.table, {}
        for row in range(table.rowCount()):
            header, boxes = table.item(row, 0).text(), [table.cellWidget(row, place) for place in (1, 2)]
            shown[header] = [box.currentText() for box in boxes]
            for at, text in enumerate(corrections.get(header, ())):
                boxes[at].setCurrentText(text)
        if picture:
            self.settle()
            dialog.grab().save(picture)
        dialog.accept()
        self.settle()
        return shown

    def fill(self, analysis, **options):
        """Open an analysis, and set its options; the others go back to their defaults."""
        panel = self.panel
        tab = next(tab for tab in (panel.protolith, panel.serpentine, panel.regions) if analysis in tab.forms)
        panel.analyses.setCurrentWidget(tab)
        tab.chooser.setCurrentIndex(tab.chooser.findData(analysis))
        tab.form().clear()
        self.settle()
        self._fill(tab.form(), options)
        return panel.protolith.expected_error.text()

    def run(self, analysis=None, **options):
        if analysis:
            self.fill(analysis, **options)
        return self._watch(self.panel.run_button.click)

    def start_run(self):
        """Press Run, and return once the backend is at work."""
        steps, lane = [], self.panel.runs.lane
        lane.progressed.connect(lambda description, _: steps.append(description))
        self.panel.run_button.click()
        wait_until(lambda: any(step.startswith("Reconstructing") for step in steps) or not lane.is_busy())
        assert self.panel.status.bar.isVisible()

    def finish_run(self, cancel=False):
        return self._watch(self.panel.status.cancel_button.click if cancel else lambda: None)

    def load_example(self):
        return self._watch(self.panel.samples.example_button.click)

    def open_results(self, path):
        self._answer_file_dialog(path)
        return self._watch(self.panel.results.open_button.click)

    def save(self, what, path):
        self._answer_file_dialog(path)
        return self._watch({"figure": self.panel.figure_button, "map": self.panel.results.map_button}[what].click)

    def work_on(self, name):
        self.panel.results.choose(layer_named(name))

    def show(self, theme):
        themes = self.panel.results.themes
        assert themes.findText(theme) >= 0
        themes.setCurrentText(theme)

    def diagram(self, tab, path):
        """Save the diagram on show; gives the text that stands in its place, if there is none."""
        self.panel.views.setCurrentIndex(["Report", "Spider", "Mobility"].index(tab))
        self.settle()
        picture = self.panel.views.currentWidget().picture
        if not picture.text():
            picture.pixmap().save(path)
        return picture.text()

    def screenshot(self, path, whole=True, zoom_to=None):
        iface.messageBar().clearWidgets()
        iface.statusBarIface().clearMessage()
        iface.mainWindow().findChild(QDockWidget, "Browser").hide()
        docks = [iface.mainWindow().findChild(QDockWidget, "Layers"), self.panel]
        iface.mainWindow().resizeDocks(docks, [330, 460], Qt.Orientation.Horizontal)
        if zoom_to:
            iface.mapCanvas().setExtent(layer_named(zoom_to).extent())
            iface.mapCanvas().zoomByFactor(1.12)
        soon = time.monotonic() + 1
        wait_until(lambda: time.monotonic() > soon and not iface.mapCanvas().isDrawing())
        self.settle()
        (iface.mainWindow() if whole else self.panel).grab().save(path)

    # Processing

    def process(self, algorithm, selected=None, **parameters):
        """Run an algorithm and load its output. The parameter named by `selected` takes only the selected features."""
        if selected:
            parameters[selected] = QgsProcessingFeatureSourceDefinition(layer_named(parameters[selected]).id(), True)
        before = self.layers()
        outputs = processing.runAndLoadResults(f"geoml:{algorithm}", parameters)
        return {**outputs, "layers": [name for name in self.layers() if name not in before]}

    def run_model(self, table, steps, output):
        """Chain algorithms as the model designer does, and run the model on a task's thread as its dialog does."""
        model, source = QgsProcessingModelAlgorithm("chain"), QgsProcessingModelChildParameterSource
        given = source.fromStaticValue(table)
        for at, (algorithm, parameters) in enumerate(steps):
            child = QgsProcessingModelChildAlgorithm(f"geoml:{algorithm}")
            child.setChildId(algorithm)
            child.addParameterSources("INPUT", [given])
            for name, value in parameters.items():
                child.addParameterSources(name, [source.fromStaticValue(value)])
            if at == len(steps) - 1:
                result = QgsProcessingModelOutput("result")
                result.setChildOutputName("OUTPUT")
                child.setModelOutputs({"result": result})
            model.addChildAlgorithm(child)
            given = source.fromChildOutput(algorithm, "OUTPUT")
        model.updateDestinationParameters()
        context, feedback, outcomes = QgsProcessingContext(), QgsProcessingFeedback(), []
        parameters = {model.destinationParameterDefinitions()[0].name(): output}
        task = QgsProcessingAlgRunnerTask(model, parameters, context, feedback)
        task.executed.connect(lambda succeeded, _: outcomes.append(succeeded))
        QgsApplication.taskManager().addTask(task)
        wait_until(lambda: outcomes)
        assert outcomes == [True], feedback.textLog()

    def sync_settings(self):
        QgsSettings().sync()

    def execute(self, code):
        scope = {**globals(), "self": self}
        exec(code, scope)
        return scope.get("result")

    def _watch(self, act):
        before, start = self.layers(), time.monotonic()
        act()
        clicked = time.monotonic() - start
        pause = max(clicked, self.settle())
        added = [name for name in self.layers() if name not in before]
        log = self.panel.status.log.toPlainText()
        return {"log": log, "layers": added, "seconds": time.monotonic() - start, "longest_pause": pause}

    def _pick(self, picker, table, selected_only=False):
        if project.mapLayersByName(table):
            picker.layers.setLayer(layer_named(table))
            picker.selected_only.setChecked(selected_only)
        else:
            picker.choose_file(Path(table))

    def _fill(self, form, options):
        for name, value in options.items():
            widget = form.widgets[name]
            if hasattr(widget, "choose_file"):
                self._pick(widget, *([value] if isinstance(value, str) else [value["selected_in"], True]))
            elif hasattr(widget, "setCheckedItems"):
                widget.deselectAllOptions()
                widget.setCheckedItems(value)
            elif hasattr(widget, "setFilePath"):
                widget.setFilePath(value)
            elif hasattr(widget, "setCrs"):
                widget.setCrs(QgsCoordinateReferenceSystem(value))
            elif isinstance(value, str):
                assert widget.findText(value) >= 0, f"{name} does not offer {value}"
                widget.setCurrentText(value)
            else:
                (widget.setChecked if isinstance(value, bool) else widget.setValue)(value)
            self.settle()

    def _answer_file_dialog(self, path):
        def answer():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QFileDialog):
                QTimer.singleShot(20, answer)
                return
            dialog.findChild(QLineEdit, "fileNameEdit").setText(path)
            QMetaObject.invokeMethod(dialog, "accept")

        QTimer.singleShot(20, answer)


def _plain(value):
    return None if value == NULL else value


def _read(path):
    try:
        return path.read_text()
    except OSError:  # the thread or process has ended
        return ""


def serve():
    notifier.setEnabled(False)
    line = requests.readline()
    if not line:
        user.start_afresh()
        iface.actionExit().trigger()
        return
    action, arguments, options = json.loads(line)
    result = None
    try:
        result = getattr(user, action)(*arguments, **options)
    except Exception:
        errors.append(traceback.format_exc())
    print(json.dumps({"result": result, "errors": errors}, default=str), file=answers, flush=True)
    errors.clear()
    notifier.setEnabled(True)


def note_exception(*exception, **_):
    errors.append("".join(traceback.format_exception(*exception[:3])))


sys.excepthook = qgis.utils.showException = note_exception
QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
QgsNetworkAccessManager.instance().requestAboutToBeCreated[QgsNetworkRequestParameters].connect(
    lambda request: requested_urls.append(request.request().url().toString())
)
user, requests, answers = User(), os.fdopen(os.dup(0)), os.fdopen(int(os.environ["ANSWER_FD"]), "w")
notifier = QSocketNotifier(requests.fileno(), QSocketNotifier.Type.Read)
notifier.activated.connect(serve)
