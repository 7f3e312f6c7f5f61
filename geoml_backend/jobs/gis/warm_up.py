"""Load what some jobs need, so that a worker answers them at once, or says now what it lacks."""

from importlib import import_module

from geoml_backend.jobs import Report
from geoml_backend.version import __version__


def run(jobs: list[str]) -> Report:
    for job in jobs:
        import_module(f"geoml_backend.jobs.{job}")
    return Report(f"GeoML {__version__} is ready.")
