"""Small made-up files, each with an awkwardness that real ones have."""

import zipfile
from pathlib import Path

import openpyxl
import pytest

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.formats.workbooks import open_workbook
from geoml_backend.tables.reading import read_samples

FOLDER = Path(__file__).parent / "made_up"

# file: rows, and the first one's name, contents, and longitude and latitude
READINGS = {
    "west_letter_o.csv": (3, "KD-1", {"Zr": 92}, (-44.872, 12.415)),
    "pxrf_all_percent.tsv": (3, "QB-1", {"Zr": 112, "Sr": 185, "Ni": 94, "TiO2": 1.553}, None),
    "units_column_mixed.csv": (6, "NT-1", {"TiO2": 1.403, "FeOT": 9.793, "Zr": 98}, None),
    "stated_ppm_low_value.csv": (10, "DL-1", {"FeOT": 0.01189}, None),
    "long_with_codes.csv": (2, "7001", {"FeOT": 10.807}, (135.4121, -31.2214)),
    "plus_minus_column.xlsx": (2, "Upper unit", {"SiO2": 49.8}, None),
    "template_header_below_units.xlsx": (2, "VR-1", {"SiO2": 49.6}, None),
    "zip_times_differ.xlsx": (2, "HT-1", {"TiO2": 1.634, "Zr": 103}, None),
    "probe_oxide_percents.xlsx": (3, "21", {"SiO2": 42.61, "MgO": 39.42}, None),
    "phase_suffix.csv": (3, "GL-1", {"SiO2": 50.4, "FeOT": 9.8}, None),
    "events_in_preamble.tab": (3, "1a", {"Zr": 95}, (-11.62, -21.25)),
    "declared2.xlsx": (2, "a", {"Zr": 100}, None),
    "stray.xlsx": (2, "a", {"Zr": 100}, None),
}


@pytest.mark.parametrize("name", READINGS)
def test_opens_with_no_options(noting, name):
    rows, sample, expected, position = READINGS[name]
    samples, _ = noting(read_samples, FOLDER / name)
    first = samples.iloc[0]
    assert (len(samples), first["sample"]) == (rows, sample)
    assert first[list(expected)].to_dict() == pytest.approx(expected, rel=5e-4)
    assert list(first.geometry.coords) == ([position] if position else [])


def test_a_choice_keeps_the_hemisphere_and_unit_of_its_header(read):
    choices = {"Ship (oW)": "longitude", "Ship (S)": "latitude", "Leeds Th ppb": "Th"}
    samples, _ = read("Sample,Ship (oW),Ship (S),Leeds Th ppb\nA1,44.5,12.5,200\n", columns=choices)
    assert (samples.geometry.item().coords[0], samples["Th"].item()) == ((-44.5, -12.5), 0.2)


def test_each_event_lends_its_position_to_its_rows(noting, read):
    assert noting(read_samples, FOLDER / "events_in_preamble.tab")[0].geometry.y.tolist() == [-21.25, -21.25, -21.35]
    one = "Event(s):\tX-1 (old X1) * LATITUDE START: 5.5 * LONGITUDE START: -3.5\n"
    table = "Sample\tTiO2\tZr\tNb\nA1\t1.5\t80\t3\n"
    assert read(one + table)[0].geometry.item().coords[0] == (-3.5, 5.5)
    samples, notes = read(f"{one}\tX-2 * LATITUDE: 6.5 * LONGITUDE: -4.5\n{table}")
    assert samples.geometry.is_empty.all()
    assert "no column says whose" in notes


def test_two_phases_need_a_choice(read):
    text = "Sample,SiO2_Liq,MgO_Liq,CaO_Liq,SiO2_Cpx,MgO_Cpx,CaO_Cpx\nA1,50,7,11,52,16,20\n"
    with pytest.raises(GeoMLError, match='"SiO2_Liq": "SiO2"'):
        read(text)
    assert read(text, columns={"SiO2_Cpx": "SiO2"})[0].loc[0, ["SiO2", "MgO", "CaO"]].tolist() == [52, 16, 20]


@pytest.mark.parametrize("header", ["{}_err", "sd_{}", "{}_Y", "{}_n", "{}_pred", "{}_CI", "{}_cpx", "D_{}"])
def test_derived_columns_beside_plain_ones_are_no_contents(read, header):
    names = ",".join(header.format(name) for name in ("Zr", "Nb", "Th"))
    assert "Zr" not in read(f"Sample,SiO2,TiO2,{names}\nA1,50,1.5,1,2,3\n")[0]


def test_a_joined_table_is_read_with_a_note(read):
    samples, notes = read(
        "Sample,SiO2,TiO2,assays_Zr,assays_Nb,assays_Th,assays_X,assays_Y\nA1,50,1.5,80,3,0.2,700100,7660000\n",
        crs=32750,
    )
    assert (samples["Zr"].item(), samples.geometry.y.item(), "Y" in samples) == (80, 7_660_000, False)
    assert "'assays' was passed over" in notes


@pytest.mark.parametrize(
    ("text", "analyte", "expected"),
    [
        ("Sample,Units,SiO2,Cr,Ni,Nb,Th\nA,wt%,50,300,90,4,0.3\n", "Nb", 4),
        ("Sample,SiO2,TiO2,MgO,Zr,Y,Sr\nA,44,0.12,40,0.06,0.09,0.08\n", "Zr", 0.06),
        ("Sample,Ti,Fe,Sr,Rb,Ba\nA,0.84,7.6,0.0185,0.0012,1.4\n", "Sr", 185),
    ],
    ids=["a unit of the majors alone", "a peridotite", "portable XRF of a rock with barite"],
)
def test_trace_elements_are_in_percent_only_where_that_fits(read, text, analyte, expected):
    assert read(text)[0][analyte].item() == pytest.approx(expected)


def test_cells_far_from_the_table_cost_nothing_and_are_kept(tmp_path, noting):
    book = openpyxl.Workbook()
    for row in (["Sample", "TiO2", "Zr"], ["A1", 1.5, 80]):
        book.active.append(row)
    for address, value in {"A900000": "A2", "B900000": 2.5, "C900000": 90, "XFD1048576": "x"}.items():
        book.active[address] = value
    book.save(tmp_path / "far.xlsx")
    with open_workbook(tmp_path / "far.xlsx") as opened:
        assert max(opened.get_sheet_by_index(0, load_merged_cells=False).end) < 1000
    assert noting(read_samples, tmp_path / "far.xlsx")[0]["Zr"].tolist() == [80, 90]


def test_a_workbook_with_a_corrupt_part_is_called_damaged(tmp_path):
    data = bytearray((FOLDER / "plus_minus_column.xlsx").read_bytes())
    with zipfile.ZipFile(FOLDER / "plus_minus_column.xlsx") as book:
        start = book.getinfo("xl/worksheets/sheet1.xml").header_offset + 100
    data[start : start + 50] = bytes(50)
    (tmp_path / "bad.xlsx").write_bytes(data)
    with pytest.raises(GeoMLError, match="damaged"):
        read_samples(tmp_path / "bad.xlsx")
