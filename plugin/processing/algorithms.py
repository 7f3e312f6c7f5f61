"""One algorithm for each declared analysis, and one for the set-up."""

from __future__ import annotations

import html
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingOutputString,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterVectorDestination,
)

from ..analyses import READING, Analysis, Kind, Option
from ..backend_link import Backend
from ..layers.styles import Legend, dress
from ..layers.tables import layer_names, reload_layers_of
from ..link.watching import Cancelled, Failure, Watcher
from .parameters import parameter_for, value_of

OUTPUT, SUMMARY = "OUTPUT", "SUMMARY"

_TABLE_INPUTS = (
    Option("input", "Layer of analyses", Kind.TABLE, "Points, or a table with or without coordinates."),
    Option("file", "Or a file of analyses", Kind.FILE, "For files that QGIS misreads, such as instrument exports."),
)
_COLUMNS = Option(
    "columns", "Corrections to columns", Kind.TEXT, "HEADER=MEANING, such as: Ti=Ti ppm; Y=ignore", advanced=True
)
_RESULTS = Option("input", "Results", Kind.TABLE, "A layer made by a protolith or serpentine run.", required=True)
_PYTHON = Option(
    "python", "Or use this Python", Kind.FILE, "An interpreter that already has GeoML's libraries.", advanced=True
)


class _Algorithm(QgsProcessingAlgorithm):
    def __init__(self, backend: Backend, options: tuple[Option, ...], purpose: str) -> None:
        super().__init__()
        self._backend, self._options, self._purpose = backend, options, purpose
        self._values: dict[str, Any] = {}

    def initAlgorithm(self, configuration: Any = None) -> None:
        for option in self._options:
            self.addParameter(parameter_for(option))

    def shortHelpString(self) -> str:
        entries = [f"<b>{html.escape(option.label)}</b>: {html.escape(option.help)}" for option in self._options]
        return "\n".join([html.escape(self._purpose), *entries])

    def shortDescription(self) -> str:
        return self._purpose

    def prepareAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> bool:
        """Runs on the main thread, where layers may be looked at."""
        self._values = {option.name: value_of(option, self, parameters, context) for option in self._options}
        return True


class SetUpAlgorithm(_Algorithm):
    def __init__(self, backend: Backend) -> None:
        purpose = "Builds GeoML's private Python environment in the QGIS profile, as the panel's button does."
        super().__init__(backend, (_PYTHON,), purpose)

    def createInstance(self) -> SetUpAlgorithm:
        return SetUpAlgorithm(self._backend)

    def name(self) -> str:
        return "set_up"

    def displayName(self) -> str:
        return "Set up GeoML"

    def processAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> dict[str, Any]:
        with _watching(feedback) as watcher:
            self._backend.set_up(self._values["python"], watcher)
        return {}


class AnalysisAlgorithm(_Algorithm):
    def __init__(self, backend: Backend, analysis: Analysis) -> None:
        reads_table = analysis.source == "table"
        inputs, reading = (_TABLE_INPUTS, (*READING, _COLUMNS)) if reads_table else ((_RESULTS,), ())
        super().__init__(backend, (*inputs, *analysis.options, *reading), analysis.help)
        self._analysis = analysis
        self._written: Path | None = None

    def createInstance(self) -> AnalysisAlgorithm:
        return AnalysisAlgorithm(self._backend, self._analysis)

    def name(self) -> str:
        return self._analysis.name

    def displayName(self) -> str:
        return self._analysis.title

    def group(self) -> str:
        return self._analysis.group

    def groupId(self) -> str:
        return self._analysis.group.split()[0].lower()

    def initAlgorithm(self, configuration: Any = None) -> None:
        super().initAlgorithm()
        formats, title = self._analysis.formats, self._analysis.output
        if "gpkg" in formats:
            self.addParameter(QgsProcessingParameterVectorDestination(OUTPUT, title))
        elif "tif" in formats:
            self.addParameter(QgsProcessingParameterRasterDestination(OUTPUT, title))
        else:
            self.addParameter(QgsProcessingParameterFileDestination(OUTPUT, title, self._analysis.file_filter))
        self.addOutput(QgsProcessingOutputString(SUMMARY, "Summary"))

    def processAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> dict[str, Any]:
        is_layer = {"gpkg", "tif"} & set(self._analysis.formats)
        output = (self.parameterAsOutputLayer if is_layer else self.parameterAsFileOutput)(parameters, OUTPUT, context)
        with _watching(feedback) as watcher:
            outcome = self._backend.analyse(self._analysis, self._job_values(), Path(output).absolute(), watcher)
        feedback.pushConsoleInfo(outcome.summary)
        self._written = outcome.path
        layer, source = (outcome.legend or {}).get("layer"), output
        if layer:
            feedback.pushInfo(f"Wrote the layer '{layer}' of {output}")
            source = f"{output}|layername={layer}"  # later runs may add layers to the file
        if outcome.legend and context.willLoadLayerOnCompletion(output):
            to_load = context.layersToLoadOnCompletion()
            to_load[source] = to_load.pop(output)
            context.setLayersToLoadOnCompletion(to_load)
            context.layerToLoadOnCompletionDetails(source).setPostProcessor(_Styler(outcome.legend))
        is_first = not layer or layer_names(outcome.path)[0] == layer
        return {OUTPUT: output if is_first else source, SUMMARY: outcome.summary}

    def postProcessAlgorithm(self, context: Any, feedback: Any) -> dict[str, Any]:
        """Runs on the main thread, before the output is loaded."""
        if context.project() and self._written:
            reload_layers_of(self._written, context.project())
        return {}

    def _job_values(self) -> dict[str, Any]:
        values, self._values = self._values, {}
        tables = [table for table in (values.pop("input"), values.pop("file", None)) if table is not None]
        if len(tables) != 1:
            raise Failure("Give either a layer or a file of analyses.")
        if values.get("columns"):
            pairs = [pair.rpartition("=") for pair in values["columns"].split(";") if pair.strip()]
            if not all(header for header, _, _ in pairs):
                raise Failure(f"Write the corrections to columns as {_COLUMNS.help}")
            values["columns"] = {header.strip(): meaning.strip() for header, _, meaning in pairs}
        return {**values, self._analysis.source: tables[0]}


class _Styler(QgsProcessingLayerPostProcessorInterface):
    waiting: ClassVar[list[_Styler]] = []  # QGIS keeps no reference to the Python side of a post-processor

    def __init__(self, legend: Legend) -> None:
        super().__init__()
        self._legend = legend
        self.waiting.append(self)

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        dress(layer, self._legend)
        self.waiting.remove(self)


@contextmanager
def _watching(feedback: Any) -> Iterator[Watcher]:
    shown = ""

    def show_progress(description: str, fraction: float) -> None:
        nonlocal shown
        if description != shown:  # each text is a line of the log
            feedback.setProgressText(shown := description)
        feedback.setProgress(100 * fraction)

    try:
        yield Watcher(show_progress, feedback.pushWarning, feedback.isCanceled)
    except Cancelled:
        raise QgsProcessingException("Cancelled.") from None
    except Failure as failure:
        if failure.details:
            feedback.pushConsoleInfo(failure.details)
        raise QgsProcessingException(str(failure)) from None
