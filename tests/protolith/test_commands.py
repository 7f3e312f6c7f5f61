import pytest

import geoml_backend as gm
from geoml_backend.jobs import run_job


@pytest.fixture
def table(survey, tmp_path):
    survey.assign(least=survey.index < 5).to_csv(tmp_path / "survey.csv", index=False)
    return tmp_path / "survey.csv"


def test_the_command_equals_the_function_and_counts_its_calls(geoml, table, tmp_path):
    code, out, _ = geoml("protolith", table, "-o", tmp_path / "out.gpkg", "--immobile", "th,Zr,Ti", "--setting", "MORB")
    expected = gm.mass_transfer(gm.read_samples(table), immobile=["Th", "Zr", "TiO2"], setting="MORB")
    assert code == 0
    assert gm.read_samples(tmp_path / "out.gpkg")["Rb_mobility"].tolist() == expected["Rb_mobility"].tolist()
    calls = [str((expected["Rb_change"] == call).sum()) for call in ("gain", "loss")]
    assert ["Rb", "400", *calls, "20.0"] in [line.split()[:5] for line in out.splitlines()]


def test_fresh_samples_are_a_file_or_a_column(geoml, survey, table, tmp_path):
    survey.head(5).to_csv(tmp_path / "fresh.csv", index=False)
    for name, fresh in (("a.csv", tmp_path / "fresh.csv"), ("b.csv", "least")):
        assert "5 fresh samples" in geoml("protolith", table, "-o", tmp_path / name, "--fresh", fresh)[1]
    first, second = (gm.read_samples(tmp_path / name)["mass_ratio"] for name in ("a.csv", "b.csv"))
    assert first.tolist() == pytest.approx(second.tolist())
    code, _, err = geoml("protolith", table, "-o", tmp_path / "fresh.csv", "--fresh", tmp_path / "fresh.csv")
    assert code == 1
    assert "is an input" in err


def test_a_table_without_immobile_elements_leaves_no_output(geoml, tmp_path):
    gm.example_spots().to_csv(tmp_path / "probe.csv", index=False)
    code, _, err = geoml("protolith", tmp_path / "probe.csv", "-o", tmp_path / "out.csv")
    assert code == 1
    assert "immobile elements" in err
    assert not (tmp_path / "out.csv").exists()


def test_evaluate_prints_both_errors_by_element_and_setting(geoml, made_up_reference, tmp_path):
    made_up_reference.to_csv(tmp_path / "basalts.csv", index=False)
    for arguments in ([], [tmp_path / "basalts.csv"]):
        code, out, _ = geoml("evaluate", *arguments)
        assert code == 0
        assert all(word in out for word in ("Mean absolute error", "RMSE", "MORB", "OIB", "\nYb "))
    assert geoml("plot", "predicted", tmp_path / "basalts.csv", "-o", tmp_path / "fit.svg")[0] == 0
    assert "MORB" in (tmp_path / "fit.svg").read_text()


def test_better_inputs_promise_less_error():
    poor, good = (run_job("input_sets", {"immobile": inputs}).details for inputs in (["Yb", "Lu"], None))
    assert poor["expected_error"] > 2 * good["expected_error"]
    assert next(iter(poor["gains"])) in ("Th", "La", "Ce")
