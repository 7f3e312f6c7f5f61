import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoml_backend.tables.reading import read_samples

FACTORS = {"%": 1e-4, "ppm": 1, "PPB": 1e3}


@given(
    st.integers(0, 1000),
    st.sampled_from([("Element", "Value"), ("CHEM_CODE", "RESULT"), ("What", "Assay result")]),
    st.sampled_from(["csv", "xlsx", "gpkg"]),
)
def test_any_order_and_units_give_the_wide_table(tmp_path_factory, noting, seed, headers, suffix):
    random = np.random.default_rng(seed)
    wide = pd.DataFrame(random.uniform(1, 200, (4, 3)).round(2), list("abcd"), ["Zr", "Nb", "Sr"])
    long = wide.stack().rename_axis(["Sample", headers[0]]).reset_index(name=headers[1])
    long["UOM"], long["Batch"] = random.choice(list(FACTORS), len(long)), np.arange(len(long))
    long[headers[1]] *= long["UOM"].map(FACTORS)
    long = long.sample(frac=1, random_state=seed)
    path = tmp_path_factory.mktemp("long") / f"long.{suffix}"
    if suffix == "gpkg":
        places = long["Sample"].map(ord)
        gpd.GeoDataFrame(long, geometry=gpd.points_from_xy(places, places / 2), crs=4326).to_file(path)
    else:
        (long.to_csv if suffix == "csv" else long.to_excel)(path, index=False)
    samples, notes = noting(read_samples, path)
    samples = samples.set_index("sample").sort_index()
    np.testing.assert_allclose(samples[wide.columns], wide)
    assert "Batch" in notes
    assert suffix != "gpkg" or samples.geometry.x.tolist() == [97, 98, 99, 100]


def test_signs_limits_and_decimal_commas(read):
    samples, _ = read(
        "Export of 2 May\n\nSample;Analyte;Flag;Result;Unit;LOD\nA1;Zr;;80,5;ppm;1\nA1;Rb;<;0,2;ppm;0,2\n"
        "A1;Zn;>;1;%;0,01\nA1;Th;;bdl;ppb;50\nA1;Au;;3;ppb;1\n"
    )
    columns = ["Zr", "Rb_detection_limit", "Zn_upper_limit", "Th_detection_limit"]
    assert samples.loc[0, columns].tolist() == pytest.approx([80.5, 0.2, 10_000, 0.05])
    assert float(samples["Au (ppb)"].item()) == 3


def test_the_better_method_wins_and_a_repeat_keeps_a_row(read):
    samples, _ = read(
        "Sample,Element,Value,Method\nA1,Zr,83,XRF\nA1,Zr,80,ICP-MS\nA1,Nb,3,ICP-MS\nA2,Zr,90,XRF\nA2,Zr,92,XRF\n"
    )
    assert samples["sample"].tolist() == ["A1", "A2", "A2"]
    assert samples["Zr"].tolist() == [80, 90, 92]


def test_intervals_of_a_hole_need_no_names(read):
    text = "HoleID,From,To,Element,Value_ppm\n" + "".join(
        f"DH1,{top},{top + 2},{element},{value + top}\n" for element, value in (("Zr", 80), ("Nb", 3)) for top in (0, 2)
    )
    assert read(text)[0][["From", "Zr", "Nb"]].to_numpy().tolist() == [[0, 80, 3], [2, 82, 5]]


def test_a_table_sorted_by_analyte(read):
    rows = (f"S{number},{element},{number + 1}\n" for element in ("Au", "Zr", "Nb") for number in range(600))
    assert read("Sample,Element,Value\n" + "".join(rows))[0]["Nb"].tolist() == list(range(1, 601))


def test_samples_in_columns_beside_a_value_are_not_pivoted(read):
    samples, _ = read("Element,A1,A2,Accepted value\nTiO2,1.5,2.5,2\nZr,80,90,85\nNb,3,4,5\n")
    assert samples["Zr"].tolist()[:2] == [80, 90]


def test_a_position_on_a_samples_first_row_serves_them_all(read):
    samples, _ = read("Sample,Lat,Lon,Element,Value\nA1,1.5,2.5,Zr,80\nA1,,,Nb,3\nA2,,,Zr,90\nA2,3.5,4.5,Nb,4\n")
    assert (samples["Nb"].tolist(), samples.geometry.y.tolist()) == ([3, 4], [1.5, 3.5])


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("HoleID,FromDepth", "DH1,10", "DH1,50"),
        ("Sample,Spot", "A,1", "A,2"),
        ("Project,SampleNo", "P1,1", "P2,1"),
        ("Batch,SITE_NO", "b1,101", "b1,102"),
        ("Sample,Material", "A,glass", "A,whole rock"),
    ],
)
def test_no_sample_gets_anothers_value(read, header, first, second):
    rows = [f"{first},Zr,100", f"{first},Nb,4", f"{second},Zr,200", f"{second},Nb,20", f"{second},Th,2"]
    samples, _ = read("\n".join([f"{header},Element,AssayValue", *rows, ""]))
    np.testing.assert_allclose(samples[["Zr", "Nb", "Th"]], [[100, 4, np.nan], [200, 20, 2]])


def test_a_value_goes_with_its_own_unit_and_qualifier(read):
    samples, _ = read(
        "Sample,Grade,Element,Orig_Value,Orig_Unit,Concentration,Unit,Qualifier\n"
        "A,greenschist,Th,300,ppb,0.3,ppm,J\n,,Zr,0.01,%,100,ppm,\n,,Rb,2,ppm,2,ppm,U\n"
    )
    assert samples[["Th", "Zr", "Rb_detection_limit"]].to_numpy().tolist() == [[0.3, 100, 2]]


def test_a_partial_digest_yields_to_a_total_one(read):
    text = "Sample,Element,Result,Unit,Method\nA,Zr,8,ppm,Aqua regia ICP-MS\nA,Zr,100,ppm,XRF\nA,Nb,4,ppm,XRF\n"
    assert read(text)[0]["Zr"].tolist() == [100]


@pytest.mark.parametrize("second", ["-２１.５,119,glass", "-21.5,119,Glass ", "-21.50,119.0,glass"])
def test_another_spelling_of_a_place_parts_no_sample(read, second):
    text = f"Sample,Lat,Lon,Material,Element,Value\nA,-21.5,119,glass,Zr,100\nA,{second},Nb,4\n"
    samples, _ = read(text)
    assert (samples[["Zr", "Nb"]].to_numpy().tolist(), samples.geometry.y.tolist()) == ([[100, 4]], [-21.5])
