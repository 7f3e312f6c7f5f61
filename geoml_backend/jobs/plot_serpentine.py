"""Draw one of the serpentine figures, from results or from a trained model."""

from typing import Any

from geoml_backend.errors import GeoMLError
from geoml_backend.figures.common.style import PRINT_DPI, check_figure_output, save_figure
from geoml_backend.figures.diagrams import serpentine, serpentine_training
from geoml_backend.files import protect_inputs
from geoml_backend.jobs import Report

_OF_MODELS = {
    "confusion": serpentine_training.plot_confusion,
    "importance": serpentine_training.plot_importance,
    "learning": serpentine_training.plot_learning_curve,
}
_OF_RESULTS = {
    "oxides": serpentine.plot_oxides,
    "clusters": lambda spots: serpentine.plot_oxides(spots, by="cluster"),
    "silhouette": serpentine.plot_silhouette,
    "components": serpentine.plot_components,
}


def run(
    results: str,
    output: str,
    figure: str,
    locality: str | None = None,
    dpi: float = PRINT_DPI,
    reading: dict[str, Any] | None = None,
) -> Report:
    """`results` is a model file for the figures of training."""
    check_figure_output(output)
    protect_inputs(output, results)
    if figure in _OF_MODELS:
        drawn = _OF_MODELS[figure](results)
    elif figure in (*_OF_RESULTS, "localities"):
        from geoml_backend.tables.reading import read_samples

        spots = read_samples(results, **reading or {})
        drawn = _OF_RESULTS[figure](spots) if figure in _OF_RESULTS else serpentine.plot_localities(spots, locality)
    else:
        raise GeoMLError(f"There is no serpentine figure called '{figure}'.")
    save_figure(drawn, output, dpi=dpi)
    return Report(f"Drew the {figure} figure.", {"figure": output})
