"""Draw the ranking of all input sets."""

from geoml_backend.figures.common.style import check_figure_output, save_figure
from geoml_backend.figures.diagrams.accuracy import plot_input_sets
from geoml_backend.files import protect_inputs
from geoml_backend.jobs import Report
from geoml_backend.protolith.evaluation.input_sets import rank_input_sets


def run(output: str, model: str | None = None) -> Report:
    check_figure_output(output)
    protect_inputs(output, model)
    ranking = rank_input_sets(model)
    save_figure(plot_input_sets(ranking), output)
    return Report(f"The best of {len(ranking)} input sets is {ranking['inputs'].iloc[0]}.", {"figure": output})
