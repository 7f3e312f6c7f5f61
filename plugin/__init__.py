"""GeoML for QGIS: a panel and Processing algorithms. The science runs in a child process, never in QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    from .plugin import GeoMLPlugin

    return GeoMLPlugin(iface)
