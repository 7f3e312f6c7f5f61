"""Protoliths and mass transfer of metabasalts, serpentine classes and clusters, and maps of both."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `import geoml_backend` and `geoml --help` stay instant.
_MODULE_OF = {
    "GeoMLError": "errors",
    "GeoMLWarning": "errors",
    "read_samples": "tables.reading",
    "write_results": "tables.writing",
    "mass_transfer": "protolith.transfer",
    "classify_serpentine": "serpentine.classification",
    "cluster_serpentine": "serpentine.clustering",
    "summarize_regions": "spatial.regions",
    "web_map": "figures.web.map",
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
