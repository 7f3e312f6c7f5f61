"""The whole of GeoML on synthetic examples."""

from pathlib import Path

from geoml_backend.jobs import Report
from geoml_backend.protolith.example import example_survey
from geoml_backend.serpentine.example import example_spots
from geoml_backend.tables.writing import write_results


def run(output: str = "geoml-demo", examples_only: bool = False) -> Report:
    folder = Path(output)
    outputs = {"survey": str(folder / "survey.csv"), "probe": str(folder / "probe.csv")}
    write_results(example_survey(), outputs["survey"])
    write_results(example_spots(), outputs["probe"])
    return Report("Synthetic examples.", outputs)
