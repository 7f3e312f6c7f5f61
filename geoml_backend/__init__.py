"""Protoliths and mass transfer of metabasalts, serpentine classes and clusters, and maps of both."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that `import geoml_backend` and `geoml --help` stay instant.
_MODULE_OF = {
    "GeoMLError": "errors",
    "GeoMLWarning": "errors",
    "read_samples": "tables.reading",
    "write_results": "tables.writing.outputs",
    "mass_transfer": "protolith.transfer",
    "summarize_calls": "protolith.summary",
    "check_immobile": "protolith.immobility",
    "rank_input_sets": "protolith.evaluation.input_sets",
    "train_protolith": "protolith.learning.training",
    "load_protolith_model": "protolith.model",
    "held_out_predictions": "protolith.evaluation.held_out",
    "example_survey": "protolith.example",
    "classify_serpentine": "serpentine.classification",
    "cluster_serpentine": "serpentine.clusters.clustering",
    "train_serpentine": "serpentine.learning.training",
    "cluster_shares": "serpentine.shares",
    "summarize_samples": "serpentine.summaries",
    "summarize_clusters": "serpentine.summaries",
    "example_spots": "serpentine.example",
    "summarize_regions": "spatial.regions",
    "hot_spots": "spatial.hot_spots",
    "interpolate_surface": "spatial.surface",
    "read_surface": "spatial.raster",
    "web_map": "figures.maps.web.map",
    "plot_map": "figures.maps.static_map",
    "plot_spider": "figures.diagrams.spider",
    "plot_mobility": "figures.diagrams.mobility",
    "plot_isocon": "figures.diagrams.isocon",
    "plot_trend": "figures.diagrams.trend",
    "plot_predicted": "figures.diagrams.accuracy",
    "plot_input_sets": "figures.diagrams.accuracy",
    "plot_oxides": "figures.diagrams.serpentine",
    "plot_components": "figures.diagrams.serpentine",
    "plot_silhouette": "figures.diagrams.serpentine",
    "plot_localities": "figures.diagrams.serpentine",
    "plot_confusion": "figures.diagrams.serpentine_training",
    "plot_importance": "figures.diagrams.serpentine_training",
    "plot_learning_curve": "figures.diagrams.serpentine_training",
    "save_figure": "figures.common.style",
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
