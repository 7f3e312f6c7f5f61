import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import pyogrio
import pytest

import geoml_backend as gm
from geoml_backend.jobs import run_job
from geoml_backend.tables.writing import geopackage
from tests.writing.things import SUMMARY, VERSION_1, copy_layer, files_in, layers, made_by, sql

pytestmark = pytest.mark.filterwarnings("ignore::geoml_backend.errors.GeoMLWarning")


def test_four_analyses_share_a_file_with_the_users_layers(geoml, inputs):
    mine = dict.fromkeys(("regions", "HOT_SPOTS"), 2)
    for name in mine:
        made_by("protolith", 2).to_file("project.gpkg", layer=name)
    runs = {
        "project": ("protolith", "survey.csv"),
        "project_serpentine": ("serpentine", "probe.csv"),
        "regions_results": ("regions", "results.gpkg"),
        "hot_spots_results": ("hot-spots", "results.gpkg"),
    }
    states = []
    for _ in range(2):
        for layer, (command, table) in runs.items():
            code, out, _ = geoml(command, inputs / table, "-o", "project.gpkg")
            assert code == 0
            assert layer in out.splitlines()[-1].replace(",", "").split()
            assert run_job("gis.legend", {"results": "project.gpkg"}).details["layer"] == layer
        states.append(layers("project.gpkg"))
    assert states[0] == states[1]
    assert states[0].items() >= mine.items()
    assert states[0].keys() >= runs.keys()
    assert run_job("gis.legend", {"results": "project.gpkg", "layer": "project"}).details["subject"] == "mobility"
    assert sql("project.gpkg", "SELECT count(*) FROM gpkg_metadata") == [(len(states[0]) - len(mine),)]


def test_regions_of_another_kind_are_another_analysis(geoml, inputs):
    for options in (["--cell-km", 5], ["--by", "sample"], ["--cell-km", 500]):
        assert geoml("regions", inputs / "results.gpkg", "-o", "out.gpkg", *options)[0] == 0
    found = layers("out.gpkg")
    assert found.pop("regions") < 4
    assert found == {"regions_protolith_column": 60}


def test_copies_and_edited_layers_are_the_users():
    gm.write_results(made_by("protolith"), "out.gpkg", extra={"samples": SUMMARY, "clusters": SUMMARY})
    copy_layer("out.gpkg", "out", "out.gpkg", "out_results")
    copy_layer("out.gpkg", "out_samples", "out.gpkg", "out_samples_annotated")
    pyogrio.write_dataframe(SUMMARY, "out.gpkg", "out_clusters", append=True)
    assert gm.write_results(made_by("protolith", 5), "out.gpkg").layers == {"results": "out"}
    assert layers("out.gpkg") == {"out": 5, "out_results": 3, "out_samples_annotated": 1, "out_clusters": 2}

    copy_layer("out.gpkg", "out", "out.gpkg", "out_copy")
    assert gm.write_results(made_by("protolith", 6), "out.gpkg").layers == {"results": "out"}
    copy_layer("out.gpkg", "out_results", "out.gpkg", "later copy")
    assert len(gm.read_samples("out.gpkg")) == 6

    copy_layer("out.gpkg", "out", "archive out.gpkg", "out")
    shutil.move("archive out.gpkg", "out.gpkg")
    with pytest.warns(gm.GeoMLWarning, match="the new one is 'out_results'"):
        gm.write_results(made_by("protolith", 7), "out.gpkg")
    assert layers("out.gpkg") == {"out": 6, "out_results": 7}


@pytest.mark.parametrize("layer", ["mine", "MINE", "spots", "plain"])
def test_a_named_layer_must_be_of_the_same_analysis(layer):
    made_by("protolith").to_file("out.gpkg", layer="mine")
    sql("out.gpkg", "CREATE TABLE plain (note TEXT)")
    gm.write_results(made_by("serpentine"), "out.gpkg", layer="spots")
    for rows in (1, 2):
        gm.write_results(made_by("protolith", rows), "out.gpkg", layer="rocks")
    gm.write_results(made_by("protolith"), "out.gpkg")
    assert layers("out.gpkg")["rocks"] == 2
    before = files_in(".")
    with pytest.raises(gm.GeoMLError, match="name another layer"):
        gm.write_results(made_by("protolith"), "out.gpkg", layer=layer)
    assert files_in(".") == before


def test_a_layer_of_format_1_is_replaced_and_its_copy_is_not():
    shutil.copy(VERSION_1 / "results.gpkg", ".")
    copy_layer("results.gpkg", "results", "results.gpkg", "results_2024")
    gm.write_results(made_by("protolith"), "results.gpkg")
    assert layers("results.gpkg") == {"results": 3, "results_2024": 12}


@pytest.mark.parametrize(
    "make", [lambda path: path.write_text("x"), lambda path: path.write_text("notes\n" * 99), None]
)
def test_another_kind_of_file_is_kept_and_refused_before_the_analysis(geoml, make):
    make(Path("out.gpkg")) if make else sql("out.gpkg", "CREATE TABLE notes (text)")
    before = files_in(".")
    code, _, err = geoml("protolith", "unread.csv", "-o", "out.gpkg")
    assert (code, files_in(".")) == (1, before)
    assert "is not a GeoPackage" in err


def test_an_empty_file_becomes_a_geopackage():
    Path("out.gpkg").touch()
    gm.write_results(made_by("protolith"), "out.gpkg", extra={"clusters": SUMMARY})
    assert layers("out.gpkg") == {"out": 3, "out_clusters": 1}
    assert sql("out.gpkg", "PRAGMA application_id") == [(int.from_bytes(b"GPKG"),)]


def test_an_open_connection_goes_on_saving_to_the_same_file():
    pyogrio.write_dataframe(SUMMARY, "out.gpkg", layer="notes")
    with closing(sqlite3.connect("out.gpkg", isolation_level=None)) as other_program:
        other_program.executescript("PRAGMA journal_mode = WAL; UPDATE notes SET share = 0.6")
        gm.write_results(made_by("protolith"), "out.gpkg")
        other_program.execute("UPDATE notes SET share = share + 1")
    assert gpd.read_file("out.gpkg", layer="notes")["share"].item() == 1.6
    assert layers("out.gpkg") == {"notes": 1, "out": 3}


def test_the_log_of_a_deleted_file_is_not_replayed():
    pyogrio.write_dataframe(SUMMARY, "other.gpkg", layer="notes")
    with closing(sqlite3.connect("other.gpkg", isolation_level=None)) as other_program:
        other_program.executescript("PRAGMA journal_mode = WAL; CREATE TABLE more (text)")
        shutil.copy("other.gpkg-wal", "out.gpkg-wal")
    gm.write_results(made_by("protolith"), "out.gpkg")
    assert layers("out.gpkg") == {"out": 3}


def test_a_lock_that_lasts_is_refused_before_the_analysis(geoml, monkeypatch):
    monkeypatch.setattr(geopackage, "BUSY_SECONDS", 0.05)
    pyogrio.write_dataframe(SUMMARY, "out.gpkg")
    with closing(sqlite3.connect("out.gpkg")) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        assert "another program keeps it locked" in geoml("protolith", "unread.csv", "-o", "out.gpkg")[2]


def test_runs_at_once_all_keep_their_layers(tmp_path):
    script = (
        "import sys; from tests.writing.things import made_by; import geoml_backend as gm\n"
        "for path in sys.stdin: gm.write_results(made_by(sys.argv[1], 200), path.strip()); print(flush=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}
    runs = [
        subprocess.Popen([sys.executable, "-c", script, s], **pipes) for s in ("protolith", "serpentine", "hot_spots")
    ]
    paths = [tmp_path / f"out{number}.gpkg" for number in range(4)]
    for path in paths * 2:
        for run in runs:
            print(path, file=run.stdin, flush=True)
        assert [run.stdout.readline() for run in runs] == ["\n"] * 3
        assert list(layers(path).values()) == [200] * 3
    assert [(run.communicate()[0], run.returncode) for run in runs] == [("", 0)] * 3


LOCAL, OTHER_LOCAL = (f"+proj=laea +lat_0=20 +lon_0={centre} +datum=WGS84" for centre in (10, 11))


@pytest.mark.parametrize(("theirs", "ours"), [(LOCAL, OTHER_LOCAL), (LOCAL, LOCAL), (4979, 32632), (32632, 4979)])
def test_an_added_layer_has_its_own_system_and_a_working_index(theirs, ours):
    made_by("protolith", crs=theirs).to_file("out.gpkg", layer="mine")
    results = made_by("protolith", 500, ours)
    gm.write_results(results, "out.gpkg")
    systems = sql("out.gpkg", "SELECT * FROM gpkg_spatial_ref_sys")
    gm.write_results(results, "out.gpkg")
    assert sql("out.gpkg", "SELECT * FROM gpkg_spatial_ref_sys") == systems
    assert gpd.read_file("out.gpkg", layer="mine").crs.equals(theirs)
    assert gpd.read_file("out.gpkg", layer="out").crs.equals(ours)
    ((srs_id, shape),) = sql("out.gpkg", "SELECT srs_id, geom FROM gpkg_contents, out WHERE table_name = 'out' LIMIT 1")
    assert int.from_bytes(shape[4:8], "little") == srs_id
    pyogrio.write_dataframe(results[:1], "out.gpkg", "out", append=True)
    assert len(gpd.read_file("out.gpkg", layer="out", bbox=tuple(results[:10].total_bounds))) == 11
    assert sql("out.gpkg", "SELECT rtreecheck('rtree_out_geom'), count(*) FROM rtree_out_geom") == [("ok", 501)]
    assert sql("out.gpkg", "PRAGMA foreign_key_check") == []
