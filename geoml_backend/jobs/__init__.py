"""Whole tasks from files to files. The command line and the QGIS plugin both run these, and nothing else.

Each module is one job: a `run` function that takes plain JSON values and returns a `Report`.
"""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from geoml_backend.catalog.declarations import COMMAND_LINE
from geoml_backend.catalog.naming import speaking_for


@dataclass(frozen=True)
class Report:
    summary: str  # for people
    outputs: dict[str, str] = field(default_factory=dict)  # role -> path of each file written
    details: dict[str, Any] = field(default_factory=dict)  # for programs; plain JSON values
    layers: dict[str, str] = field(default_factory=dict)  # role -> name of each layer written to a GeoPackage


def run_job(name: str, options: dict[str, Any], front_end: str = COMMAND_LINE) -> Report:
    """Messages name options as `front_end` does."""
    with speaking_for(front_end, name):
        return import_module(f"{__name__}.{name}").run(**options)
