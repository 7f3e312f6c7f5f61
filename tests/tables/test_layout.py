import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.reading import read_samples

LAYOUTS = {
    "title and notes": "Zr, Nb\n\nSample,TiO2,Zr,Th\nA1,1.5,80,0.2\n\nA2,2.5,90,0.3\n* Th: MS, Zr: XRF\n",
    "padded notes": "T1,,,\nSample,TiO2,Zr,Th\nDykes,,,\nA1,1.5,80,0.2\nA2,2.5,90,0.3\nAll iron is as FeO.,,,\n",
    "units below": "Sample,TiO2,Zr,Th\n,wt%,ppm,ppb\nA1,1.5,80,200\nA2,2.5,90,300\n",
    "units above": ",wt%,ppm,ppb\nSample,TiO2,Zr,Th\nA1,1.5,80,200\nA2,2.5,90,300\n",
    "groups above": "Sample,Majors (wt%),,,Traces (ppb),\n,TiO2,MgO,Zr,Th,U\nA1,1.5,7,80,200,1\nA2,2.5,7,90,300,1\n",
    "errors above": ",Contents,,,2 sigma,,\nSample,TiO2,Zr,Th,TiO2,Zr,Th\nA1,1.5,80,0.2,1,1,1\nA2,2.5,90,0.3,1,1,1\n",
    "errors below": "Sample,TiO2,Zr,Th,Th\n,%,ppm,2σ,ppm\nA1,1.5,80,0.01,0.2\nA2,2.5,90,0.01,0.3\n",
    "certificate": "Report 12\nAnalyte Symbol,TiO2,Zr,Th\nUnit Symbol,%,ppm,ppb\nDetection Limit,0.01,1,50\n"
    "Analysis Method,FUS-ICP,FUS-MS,FUS-MS\nA1,1.5,80,200\nA2,2.5,90,300\n",
    "methods first": ",ME-ICP06,MS81,MS81\nSAMPLE,TiO2,Zr,Th\nDESCRIPTION,%,ppm,ppm\nA1,1.5,80,0.2\nA2,2.5,90,0.3\n",
    "header again": "Sample,TiO2,Zr,Th\n,%,ppm,ppb\nA1,1.5,80,200\nSample,TiO2,Zr,Th\nA2,2.5,90,300\n",
    "other order": "Sample,TiO2,Zr,Th\nA1,1.5,80,0.2\n\nSample,Th,TiO2,Zr\nA2,0.3,2.5,90\n",
    "statistics": "Sample,TiO2,Zr,Th\nA1,1.5,80,0.2\nA2,2.5,90,0.3\nMean,2,85,0.25\nSD,0.5,5,0.05\n",
    "in columns": "Table 2\n,A1,A2\nTiO2,1.5,2.5\nZr,80,90\nTh,0.2,0.3\n",
    "in sections": "Site,N,N\nNo.,A1,A2\nwt%\nTiO2,1.5,2.5\nZr,80,90\nTraces (ppb)\nTh,200,300\nn.d., not determined\n",
    "unit column": "Element,Unit,DL,A1,A2\nTiO2,%,0.01,1.5,2.5\nZr,ppm,1,80,90\nTh,ppb,5,200,300\n",
    "error columns": "Sample,A1,2σ,A2,2σ\nTiO2,1.5,0.1,2.5,0.1\nZr,80,1,90,1\nTh,0.2,0.1,0.3,0.1\n",
    "continued": "Sample,A1\nTiO2,1.5\nZr,80\nTh,0.2\nTable 1 (continued)\nSample,A2\nTiO2,2.5\nZr,90\nTh,0.3\n",
    "remarks column": "Sample,A1,A2,Method\nTiO2,1.5,2.5,XRF\nZr,80,90,XRF\nTh,0.2,0.3,ICP-MS\n",
    "dashes below": "Sample,TiO2,Zr,Th\n-,-,-,-\nA1,1.5,80,0.2\nA2,2.5,90,0.3\n",
    "total on the left": "Year,Sample,TiO2,Zr,Th\n1990,A1,1.5,80,0.2\n1990,A2,2.5,90,0.3\nTotal,,4,170,0.5\n",
    "indented title": ",Model errors,,,,\n,Sample,TiO2,Ti,Zr,Th\n,A1,1.5,,80,0.2\n,A2,2.5,,90,0.3\n",
    "template": ",,PARAMETER,TiO2,Zr,Th\n,,METHOD CODE [list]:,1,2,2\n,,UNIT,wt%,ppm,ppb\nSAMPLE NAME,LATITUDE,,,,\n"
    "A1,,,1.5,80,200\nA2,,,2.5,90,300\n",
    "elements in wt%": ",Weight%,,,,,Atomic%,\nSample,Si,Zr,Th,TiO2,O,Si,Zr\nA1,20,0.008,0.00002,1.5,40,15,1\n"
    "A2,20,0.009,0.00003,2.5,40,15,1\n",
    "names under the limits": ",,Method,ICP95,ICP95,ICP95,IMS95\n,,Analyte,TiO2,Zr,Th,Th\n,,Unit,%,ppm,ppm,ppm\n"
    ",,MDL,0.01,1,1,0.1\nSample,Type,,,,,\nA1,Rock,,1.5,80,1,0.2\nPulps,,,,,,\nA2,Rock,,2.5,90,2,0.3\n",
    "two limits": "Sample,TiO2,Zr,Th\nLower detection,0.01,1,0.1\nUpper detection,100,9000,900\n"
    "Method,FB1/XRF,4A/MS,4A/MS\nA1,1.5,80,0.2\nA2,2.5,90,0.3\n",
    "units between": "Sample,%,TiO2,ppm,Zr,ppb,Th\nA1,,1.5,,80,,200\nA2,,2.5,,90,,300\n",
    "unit said once": "Sample,A1,A2\nTiO2 (%),1.5,2.5\nLa (ppb),3000,4000\nZr,80,90\nTh,200,300\n",
    "worded statistics": "Sample,TiO2,Zr,Th\nA1,1.5,80,0.2\nA2,2.5,90,0.3\nMean (n=2),2,85,0.25\n%RSD,1,5,5\n",
    "deviations beside": "Sample,A1,A1,A2,\nRock,lava,s.d.,dyke,SD\nTiO2,1.5,1,2.5,1\nZr,80,1,90,1\nTh,0.2,1,0.3,1\n",
    "row names of R": "TiO2\tZr\tTh\nA1\t1.5\t80\t0.2\nA2\t2.5\t90\t0.3\n",
    "methods over groups": ",XRF,,,ICP-MS,\nSample,TiO2,Zr,Th,Zr,Th\nA1,1.5,83,1,80,0.2\nA2,2.5,95,1,90,0.3\n",
    "plus or minus": ",A1,+/-,A2\nTiO2,1.5,0.1,2.5\nZr,80,1,90\nTh,0.2,0.1,0.3\n",
    "scratch columns": "Sample,A1,,A2,,\nTiO2,1.5,,2.5,,0.6\nZr,80,,90,,0.89\nTh,0.2,,0.3,,\n",
    "instructions": "Sample,Material,TiO2,Zr,Th\nMust match a name on the first tab,e.g. glass,,,\n"
    "A1,rock,1.5,80,0.2\nA2,rock,2.5,90,0.3\n",
    "shared suffix": "Title\nSample_ID,TiO2_Liq,Zr_Liq,Th_Liq\nA1,1.5,80,0.2\nA2,2.5,90,0.3\nMean,2,85,0.25\n",
    "shared prefix": "fid,lab_Sample,lab_TiO2,lab_Zr,lab_Th_ppb\n1,A1,1.5,80,200\n2,A2,2.5,90,300\n",
    "spaces": "Sample  TiO2  Zr   Th\nA1      1.5   80  0.2\nA2      2.5   90  0.3\n",
    "separator line": "sep=;\nSample;TiO2;Zr;Th\nA1;1,5;80;0,2\nA2;2,5;90;0,3\n",
    "spaced quotes": 'Sample, Rock, TiO2, Zr, Th\n"A1", "a, b", 1.5, 80, 0.2\n"A2", "c", 2.5, 90, 0.3',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_finds_the_table(read, layout):
    samples, _ = read(LAYOUTS[layout])
    assert samples["sample"].tolist() == ["A1", "A2"]
    np.testing.assert_allclose(samples[["TiO2", "Zr", "Th"]], [[1.5, 80, 0.2], [2.5, 90, 0.3]])


def test_a_point_is_not_guessed_among_both_decimal_marks(read):
    samples, notes = read("Sample;Zr;Rb;Th ppb\nA1;80,5;0.5;270\nA2;90;1.234;1.040\n")
    np.testing.assert_allclose(samples[["Rb", "Th"]], [[0.5, 0.27], [1.234, np.nan]])
    assert "A2: 1.040" in notes


def test_a_normalised_block_holds_no_contents(read):
    samples, _ = read("Sample,A1\nLa,3\nCe,9\nTh,0.2\nChondrite-normalised,\nLa,13\nCe,15\nYb,17\n")
    assert (samples["La"].item(), "Yb" in samples) == (3, False)


def test_tables_side_by_side_must_name_the_same_samples(read):
    text = "Sample,TiO2,,Sample,Zr\nA1,1.5,,{},80\nA2,2.5,,{},90\n"
    assert read(text.format("A1", "A2"))[0]["Zr"].tolist() == [80, 90]
    with pytest.raises(GeoMLError, match="names other samples"):
        read(text.format("A2", "A1"))
    assert read(text.format("1", "2"), columns={"Sample.1": "ignore"})[0]["Zr"].tolist() == [80, 90]


def test_a_sample_without_analyses_keeps_its_row(read):
    samples, _ = read("Sample,TiO2,Zr\nA1,,\nA2,n.d.,bdl\nA3,1.5,80\nA4,,\n")
    assert samples["sample"].tolist() == ["A1", "A2", "A3", "A4"]


def test_a_located_sample_is_never_taken_for_a_statistic(read):
    assert len(read("Sample,Rock,Lat,Lon,Zr\nA1,basalt,1,2,80\n2 SE,basalt,1,2,90\n")[0]) == 2


@pytest.mark.parametrize("ending", ["", "\n", "B1,<1,3,0.2\n", "Sample,Zr,Nb,Th\n", "* Th by ICP-MS\n", "SD,1,1,1\n"])
def test_a_long_file_that_is_plain_only_at_its_head(read, ending):
    samples, _ = read("Sample,Zr,Nb,Th\n" + "A1,80,3,0.25\n" * 5000 + ending + "A2,90,,0.5\n")
    assert samples["Zr"].dropna().tolist() == [80] * 5000 + [90]
    assert len(samples) == 5001 + ending.startswith("B1")


def test_comments_among_spaces(read):
    spots, _ = read(" No. SiO2  MgO   FeO  Comment\n 1  42.1  38.0  3.1  vein 1 rim\n 2  41.0  39.0  2.0\n")
    assert (spots["sample"].iloc[0], spots["FeOT"].tolist()) == ("vein 1 rim", [3.1, 2])


def test_samples_named_like_elements_do_not_turn_the_table(read):
    samples, _ = read("Sample,Zr,Nb\n" + "".join(f"{name},80,3\n" for name in "BKPUVWY"))
    assert samples["Zr"].tolist() == [80] * 7


def test_a_row_of_detection_limits_serves_its_columns(read):
    samples, _ = read("Sample,Rb,Zr\nDetection limit,0.2,1\nA1,bdl,80\nA2,3,90\n")
    assert samples["Rb_detection_limit"].iloc[0] == 0.2


def test_messages_count_rows_as_the_file_does(read):
    assert "row 5 (A2: ??1)" in read("Title\n\nSample,Zr,Nb\nA1,80,3\nA2,??1,3\n")[1]
    assert "row 4 (A2: ??1)" in read("Sample,Zr,Nb\nA1,80,3\n\nA2,??1,3\n")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Sample,TiO2,Zr\nA1,1.5,80\nA2,2,5,90\nA3,1.5,80\n", "Row 3 has 4 fields"),
        ("Sample,Rock,TiO2,Zr\nA1,a,1.5,80\nA2,b, c,2.5,\nA3,c,1.5,80\n", "Row 3 has 5 fields"),
        ("Sample TiO2 Zr Nb\nA1 1.5 80 3\nA2     90 3\nA3 1.5 80 3\n", "Row 3 has 3 fields"),
        ('Sample,Rock,TiO2,Zr\nA1,",1.5,80\nA2,",2.5,90\n', "Row 2 .* quotation mark"),
        ("Sample,TiO2,Zr,Nb\nA1,1.5,80,3\nA2,2.5,9", "cut short"),
        ("Sample,Rock,TiO2,Zr\nA1,basalt,1.5,80\nA2,bas", "cut short"),
    ],
)
def test_refuses_what_would_be_misread(read, text, message):
    with pytest.raises(GeoMLError, match=message):
        read(text)


PIECES = [
    "",
    "",
    "Sample",
    "A1",
    "Zr",
    "TiO2",
    "Ti",
    "FeO",
    "ppm",
    "X",
    "Y",
    "lat",
    "lon",
    "1.5",
    "0",
    "<1",
    "SD",
    "LOD",
    "a b",
]


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6), max_size=7), st.sampled_from(",; "), st.booleans())
def test_any_grid_is_read_or_refused_in_words(tmp_path_factory, noting, rows, separator, merge):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(separator.join(row) for row in rows))
    try:
        samples, _ = noting(read_samples, path, merge=merge)
    except GeoMLError:
        return
    assert 0 < len(samples) <= 7 * 6
    assert "sample" in samples
