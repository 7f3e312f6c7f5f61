"""The synthetic examples as GeoPackages, which keep their note of being synthetic on the way through a GIS."""

from pathlib import Path

from geoml_backend.jobs import Report, run_job
from geoml_backend.tables.reading import read_samples
from geoml_backend.tables.writing.outputs import write_results


def run(output: str) -> Report:
    tables = run_job("demo", {"output": output, "examples_only": True}).outputs
    layers = {
        role: write_results(read_samples(tables[role]), Path(tables[role]).with_suffix(".gpkg"))["results"]
        for role in ("survey", "probe")
    }
    return Report("Loaded two tables of made-up samples.", layers)
