"""Running the plugin's Processing algorithms."""

from qgis import processing
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
)

from .desktop import layer_named, wait_until
from .looking import Looking


class UsingToolbox(Looking):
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
