"""The set-up's decisions and failures. The whole build runs once, in QGIS: see conftest.py."""

import os
import sys
import venv
from pathlib import Path

import pytest

from plugin.link import environment, worker
from plugin.link.children import clean_variables
from plugin.link.environment import Environment, own_pythons
from plugin.link.watching import Failure, Watcher
from scripts.build_plugin import ROOT


def test_qgis_variables_and_folders_do_not_reach_children(tmp_path):
    leaks = ("PYTHONHOME", "PYTHONPATH", "PYTHONEXECUTABLE", "PROJ_LIB", "PROJ_DATA", "GDAL_DATA", "GDAL_DRIVER_PATH")
    inherited = {
        **dict.fromkeys((*leaks, "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OSGEO4W_ROOT"), str(tmp_path / "QGIS")),
        "SSL_CERT_FILE": str(tmp_path / "QGIS/bin/bundle.crt"),
        "PATH": os.pathsep.join([str(tmp_path / "QGIS/bin"), str(tmp_path / "QGIS tools")]),
        "HOME": "kept",
    }
    assert clean_variables(inherited) == {"PATH": str(tmp_path / "QGIS tools"), "HOME": "kept"}


@pytest.mark.parametrize(
    ("platform", "program", "prefix", "python"),
    [
        ("win32", "QGIS/bin/qgis-bin.exe", "QGIS/apps/Python39", "QGIS/bin/python3.exe"),
        ("win32", "conda/Library/bin/qgis.exe", "conda", "conda/python.exe"),
        ("darwin", "QGIS.app/Contents/MacOS/QGIS", "elsewhere", "QGIS.app/Contents/MacOS/bin/python3"),
        ("darwin", "QGIS.app/Contents/MacOS/QGIS", "QGIS.app/Contents/Frameworks", "QGIS.app/Contents/MacOS/python"),
    ],
)
def test_qgis_itself_is_never_taken_for_python(tmp_path, monkeypatch, platform, program, prefix, python):
    for file in (tmp_path / program, tmp_path / python):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    for name, value in {
        "platform": platform,
        "executable": tmp_path / program,
        "base_prefix": tmp_path / prefix,
    }.items():
        monkeypatch.setattr(sys, name, str(value))
    assert own_pythons() == [tmp_path / python]


def test_a_failed_download_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setattr(environment, "own_pythons", lambda: own_pythons()[:1])
    with pytest.raises(Failure, match=r"could not be fetched\. Check the internet connection") as failure:
        Environment(tmp_path).build(Watcher())
    assert "uv" in failure.value.details or "pip" in failure.value.details
    assert not Environment(tmp_path).was_set_up()


def test_a_python_that_is_too_old_is_neither_built_on_nor_adopted(tmp_path, monkeypatch):
    assert str(own_pythons()[0]) in environment._python_choices()[0]
    monkeypatch.setattr(environment, "OLDEST_PYTHON", (99, 0))
    assert environment._python_choices() == [["--python", environment.PYTHON_REQUEST]]
    with pytest.raises(Failure, match="older than Python 99"):
        Environment(tmp_path).choose(Path(sys.executable), Watcher())


def test_a_python_without_the_libraries_is_refused(tmp_path, monkeypatch):
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.setattr(worker, "BUNDLE", ROOT)
    with pytest.raises(Failure, match="lacks the module"):
        Environment(tmp_path).choose(tmp_path / "bare/bin/python", Watcher())
    assert Environment(tmp_path).python() is None


@pytest.mark.parametrize("record", ["", "[]", '{"format": 2, "python": "backend.json", "built_for": null}'])
def test_a_damaged_or_newer_record_means_setting_up_again(tmp_path, record):
    (tmp_path / "backend.json").write_text(record)
    assert Environment(tmp_path).python() is None
