import pytest

import geoml_backend as gm


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A folder with `survey.csv`, `probe.csv`, and the survey's `results.gpkg`."""
    folder = tmp_path_factory.mktemp("inputs")
    gm.write_results(gm.example_survey(60), folder / "survey.csv")
    gm.write_results(gm.example_spots()[::4], folder / "probe.csv")
    gm.write_results(gm.mass_transfer(gm.example_survey(60)), folder / "results.gpkg")
    return folder


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
