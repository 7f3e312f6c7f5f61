import dask.dataframe as dd
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.columns import find_column
from geoml_backend.tables.standard import contents, standardize

nan = np.nan


def close(column, expected):
    np.testing.assert_allclose(column, expected, rtol=2e-4)


@pytest.mark.parametrize(
    ("columns", "analyte", "expected"),
    [
        ({"Th (ppb)": [370]}, "Th", [0.37]),
        ({"Th": [nan, 1], "Th ppb": [370, 5]}, "Th", [0.37, 1]),
        ({"Ti": [5993, 11986]}, "TiO2", [1, 2]),
        ({"Ti": [0.5993, 1.1986]}, "TiO2", [1, 2]),
        ({"Ti": [11.986, 5993], "TiO2": [0.002, nan]}, "TiO2", [0.002, 1]),
        ({"TiO2": [nan, nan], "Ti": [5993, nan]}, "TiO2", [1, nan]),
        ({"MnO ppm": [1500]}, "MnO", [0.15]),
        ({"BaO": [0.1]}, "Ba", [895.6]),
        ({"Cr (%)": [0.2]}, "Cr", [2000]),
        ({"Si": [20.1], "Mg": [24.0], "Cr": [0.2]}, "Cr", [2000]),
        ({"Fe2O3": [10, 2, nan], "FeO": [nan, 7, 9]}, "FeOT", [8.998, 8.7996, 9]),
        ({"Fe2O3": [2], "FeO": [7], "FeO*": [9]}, "FeOT", [9]),
        ({"Fe2O3T": [10, nan], "FeO": [7, 8]}, "FeOT", [8.998, 8]),
        ({"Fe2O3": [10, 12], "FeO": [9, 10.8]}, "FeOT", [8.998, 10.798]),
        ({"SiO2": [50], "Al2O3": [16], "MgO": [9], "CaO": [13], "Fe2O3": [12], "FeO": [8]}, "FeOT", [10.798]),
        ({"SiO2": [50], "Al2O3": [16], "MgO": [9], "CaO": [13], "Fe2O3": [7], "FeO": [5]}, "FeOT", [11.299]),
        ({"Fe": [7.773]}, "FeOT", [10]),
        ({"SiO2": [42, 41], "TiO2": [0.1, nan], "Ti": [0.003, 0.002]}, "TiO2", [0.1, nan]),
        (
            {"Zr": ["1,250", "980.5", "1 100", "12 ± 3", "15(2)", "7*", "9 [1234]"]},
            "Zr",
            [1250, 980.5, 1100, 12, 15, 7, 9],
        ),
        ({"Zr": ["1,250", "0,5", "1.234,5"]}, "Zr", [1.25, 0.5, 1234.5]),
        ({"Th": ["370 ppb", "2 ppm"]}, "Th", [0.37, 2]),
        ({"Th": [1, 2], "Units": ["ppb", "ppm"]}, "Th", [0.001, 2]),
        ({"Unnamed: 0": ["<", None], "Th": [0.5, 0.7]}, "Th", [nan, 0.7]),
        ({"Th": [0.5, 0.7], "Th_sign": ["<", "="], "U": 1}, "Th", [nan, 0.7]),
        ({"Zr": [0.5, 0.4], "K": [8.302, 83.02]}, "K2O", [0.001, 0.01]),
        ({"TH": [200], "TH_UNIT": "ppb"}, "Th", [0.2]),
        ({"TH": [200], "Units": "ppb"}, "Th", [0.2]),
        ({"Zr": ["<"], "Th": [0.2]}, "Th", [0.2]),
        ({"BaO": [0.1], "Units": "ppb"}, "Ba", [895.6]),
        ({"Th": ["ppb", 370]}, "Th", [nan, 0.37]),
        ({"Zr": [0.008, 90, 70], "Zr_UNIT": ["%", "ppm", None]}, "Zr", [80, 90, 70]),
        ({"Ti": [0.5993, 5993], "Ti unit": ["%", "ppm"]}, "TiO2", [1, 1]),
        ({"Zr": [0.008, 90], "Units": ["%", "wt%"]}, "Zr", [80, 90]),
        ({"La (ppb)": [3000], "Th": [200], "Zr": [80]}, "Th", [0.2]),
        ({"Th (ppb)": [200], "La": [3], "Ni": [900]}, "La", [3]),
        ({"Zr": [2, 3], "Ti (ppm)": [5.993, nan]}, "TiO2", [0.001, nan]),
        ({"Rb": [0.2, 3], "Rb_qual": ["<", None]}, "Rb", [nan, 3]),
        ({"Zr ppm rock": [80, nan], "Zr ppm cpx": [8, 9]}, "Zr", [80, nan]),
        ({"LOI": [-0.3, 0, -999]}, "LOI", [-0.3, 0, nan]),
        ({"Zr": pd.array([3, None], "Int64")}, "Zr", [3, nan]),
    ],
)
def test_converts(noting, columns, analyte, expected):
    standard, _ = noting(standardize, pd.DataFrame(columns))
    close(standard[analyte], expected)
    again, notes = noting(standardize, standard)
    pd.testing.assert_frame_equal(again, standard)
    assert notes == ""


def test_detection_limits():
    cells = ["<0.2", "< 0,3", "b.d.l.", "<LOD", 0, -1, "n.d.", "-", -9999, 4]
    standard = standardize(pd.DataFrame({"Rb": cells}))
    close(standard["Rb"], [nan] * 9 + [4])
    close(standard["Rb_detection_limit"], [0.2, 0.3, 0, 0, 0, 1, nan, nan, nan, nan])
    assert standard["Rb_as_given"].tolist() == cells


def test_limits_are_converted_and_yield_to_measurements():
    standard = standardize(pd.DataFrame({"K ppm": ["<83", "<83", "bdl"], "K2O": [nan, 0.005, nan], "K ppm LOD": 166}))
    close(standard["K2O"], [nan, 0.005, nan])
    close(standard["K2O_detection_limit"], [0.009998, nan, 0.019996])


def test_doubtful_cells_stay_unused_in_any_part_of_the_table(noting):
    frame = pd.DataFrame({"sample": list("abcd"), "Ti": [1.2, 7200, 8000, 1.4], "Zr": ["80", "lost", "1000?", "90"]})
    standard, notes = noting(standardize, frame)
    close(standard["TiO2"], [nan, 1.2013, 1.3348, nan])
    close(standard["Zr"], [80, nan, nan, 90])
    assert "'Ti'" in notes
    assert "0 (a: 1.2), 3 (d: 1.4)" in notes
    assert "b: lost" in notes
    assert standardize(standard.iloc[[0, 3]])["TiO2"].isna().all()


@pytest.mark.parametrize(
    ("header", "cells", "analyte"),
    [
        ("Ti (ppm)", [0.9, 0.7, 1.1], "TiO2"),
        ("SiO2 ppm", [49, 50, 51], "SiO2"),
        ("Th (ppb)", [0.3, 0.2, 0.4], "Th"),
        ("NiO", [130, 120, 90], "NiO"),
    ],
)
def test_a_column_in_the_wrong_unit_goes_unused(noting, header, cells, analyte):
    standard, notes = noting(standardize, pd.DataFrame({"Zr": [80, 90, 70], header: cells}))
    assert standard[analyte].isna().all()
    assert f"'{header}': left unused" in notes


def test_a_table_keeps_one_habit_for_iron(noting):
    frame = pd.DataFrame({"SiO2": 50, "Al2O3": 16, "MgO": 9, "CaO": 13, "Fe2O3": 12, "FeO": [8, 7, 2]})
    close(noting(standardize, frame)[0]["FeOT"], [10.798] * 3)


def test_a_p_beside_a_t_is_a_pressure():
    assert "P2O5" not in standardize(pd.DataFrame({"P": [2.5], "T": 500, "SiO2": 42}))


def test_columns_share_a_note(noting):
    _, notes = noting(standardize, pd.DataFrame({"La ppb": [3000], "Ce": [9000], "Th": [200]}))
    assert notes == "Columns 'Ce', 'Th': no unit is stated, so it was read as ppb, like 'La ppb'."


def test_an_ambiguous_comma_is_not_guessed(noting):
    standard, notes = noting(standardize, pd.DataFrame({"Th": ["0.5", "1,234", "0.7"]}))
    close(standard["Th"], [0.5, nan, 0.7])
    assert "1,234" in notes


def test_cations_beside_oxides_are_not_contents():
    standard = standardize(pd.DataFrame({"SiO2": [42.0], "Cr2O3": [0.5], "Si": [1.98], "Cr": [0.018], "Mn": 0.01}))
    assert "MnO" not in standard
    close(contents(standard, ["Cr", "SiO2", "Zr"])[0], [3421, 42, nan])
    assert standard["Cr_as_given"].item() == 0.018


def test_keeps_the_input_its_index_and_its_type():
    frame = gpd.GeoDataFrame(
        {"TH": [1, 0], 5: "x"}, index=["b", "b"], geometry=gpd.points_from_xy([1, 2], [3, 4]), crs=3857
    )
    frame = frame.rename_geometry("place")
    frame.attrs["geoml"] = {"version": "1"}
    before = frame.copy()
    standard = standardize(frame)
    standard.iloc[0, 0] = 9
    pd.testing.assert_frame_equal(frame, before)
    assert list(standard.index) == list(standard["sample"]) == ["b", "b"]
    assert (standard.crs, standard.geometry.name, standard.attrs) == (frame.crs, "place", frame.attrs)


def test_repeated_and_stacked_headers():
    assert standardize(pd.DataFrame([[nan, 2.0]], columns=["Ni", "Ni"]))["Ni"].item() == 2
    stacked = pd.DataFrame([[370]], columns=pd.MultiIndex.from_tuples([("Th", "ppb")]))
    assert standardize(stacked)["Th"].item() == pytest.approx(0.37)


def test_runs_per_partition(noting):
    standard, _ = noting(standardize, pd.DataFrame({"Ti": [1.2, 1.3, 7200, 8000], "RB": ["<1", "2", "3", "4"]}))
    parts = dd.from_pandas(standard, npartitions=2).map_partitions(standardize).compute()
    for column in ("TiO2", "Rb", "Rb_detection_limit"):
        close(parts[column], standard[column])


HEADERS = [
    "Ti",
    "TiO2",
    "TI",
    "Ti ppm",
    "FeO",
    "Fe2O3",
    "FeOT",
    "Fe",
    "Y",
    "X",
    "y",
    "Cr",
    "Cr2O3",
    "Si",
    "Si.1",
    "SiO2",
    *("Ti_unit", "La ppb", "Th", "Zr", "Zr_unit", "Units"),
]
CELLS = [None, 0, -1, 0.02, 1.2, 9.0, 45.0, 7200, "<0.5", "bdl", "n.d.", "x", "1,5", "1,234", np.inf, "ppb", "%", "<"]


@settings(max_examples=150)
@given(
    st.dictionaries(
        st.sampled_from([*HEADERS, "LOI", "BaO", "Ba"]), st.lists(st.sampled_from(CELLS), min_size=3, max_size=3)
    )
)
def test_is_idempotent_and_loses_no_column(noting, columns):
    frame = pd.DataFrame(columns)
    standard, _ = noting(standardize, frame)
    pd.testing.assert_frame_equal(noting(standardize, standard)[0], standard)
    for place, name in enumerate(frame.columns):
        assert standard.columns[place] in (name, f"{name}_as_given", f"{name}_coordinate")


def test_finds_a_column_however_it_is_typed():
    frame = pd.DataFrame(columns=["Rock name", "Co", "CO"])
    assert (find_column(frame, "rock_name"), find_column(frame, "CO")) == ("Rock name", "CO")
    for name, message in (("co", "spell it exactly"), ("site", "no column 'site'")):
        with pytest.raises(GeoMLError, match=message):
            find_column(frame, name)
