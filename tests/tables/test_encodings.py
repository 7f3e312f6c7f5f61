import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.reading import read_samples

TABLE = "sample,place,lat,lon,Th\r\nA1,{},20°30'S,70°15'W,0.2\r\n"


@given(
    st.text("abcnrsÅÆÉÑÖÞßàáãäåæçèéêíðñóôöøùúüý", min_size=1),
    st.sampled_from(["cp1252", "utf-8", "utf-8-sig", "utf-16"]),
)
def test_western_and_unicode_names_stay_right(tmp_path_factory, noting, place, encoding):
    path = tmp_path_factory.getbasetemp() / "western.csv"
    path.write_bytes(TABLE.format(f"x{place}").encode(encoding))
    samples, _ = noting(read_samples, path)
    assert (samples["place"].item(), samples.geometry.y.item()) == (f"x{place}", -20.5)


@pytest.mark.parametrize(
    ("encoding", "place"),
    [
        ("cp1250", "Křemže"),
        ("cp1251", "Полярный Урал"),
        ("shift_jis", "三波川"),
        ("gbk", "峨眉山"),
        ("cp949", "제주도"),
    ],
)
def test_another_code_page_is_doubted_and_can_be_named(read, encoding, place):
    assert "encoding=" in read(TABLE.format(place), encoding=encoding)[1]
    for saved_as in (encoding, "utf-8", "utf-16"):
        samples, notes = read(TABLE.format(place), encoding=saved_as, read_as=encoding)
        assert (samples["place"].item(), notes) == (place, "")


def test_a_lone_degree_or_micro_sign_keeps_the_letter_after_it(read):
    samples, notes = read("sample,lat,lon,Zr,Th (µg/g)\nA1,20.5°S,70,80,0.2\n", encoding="cp1252")
    assert (samples.geometry.y.item(), samples["Th"].item(), notes) == (-20.5, 0.2, "")


@pytest.mark.parametrize(
    ("name", "message"), [("klingon", "not a known"), ("rot13", "not text"), ("ascii", "not text")]
)
def test_a_wrong_encoding(read, name, message):
    with pytest.raises(GeoMLError, match=message):
        read(TABLE.format("Évora"), encoding="cp1252", read_as=name)


def test_inspect_shows_the_encoding(geoml, tmp_path):
    (tmp_path / "rocks.csv").write_bytes(TABLE.format("Křemže").encode("cp1250"))
    assert "encoding cp1252" in geoml("inspect", tmp_path / "rocks.csv")[1]
    assert "encoding cp1250" in geoml("inspect", tmp_path / "rocks.csv", "--encoding", "windows-1250")[1]
