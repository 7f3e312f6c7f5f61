import base64
import re
import zlib

import folium
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoml_backend import GeoMLError, web_map
from geoml_backend.figures.maps.web import map as web
from geoml_backend.figures.maps.web.payload import to_shorts


def everything_in(page):
    """The page's text, with all that is packed in it."""
    packed = re.findall(r'"(eA[\w+/=]+)"', page)
    return page + "".join(zlib.decompress(base64.b64decode(text)).decode("latin-1") for text in packed)


@given(st.floats(1e-9, 1e9))
def test_numbers_keep_three_digits(value):
    exponent, digits = divmod(int(to_shorts(np.array([value]))[0]) - 1, 900)
    assert (digits + 100) * 10.0 ** (exponent - 20) == pytest.approx(value, abs=0.5001 * 10.0 ** (exponent - 20))


def test_what_is_no_content_is_packed_as_missing():
    assert not to_shorts(np.array([np.nan, 0, -1, np.inf])).any()


def test_map_is_a_folium_map_that_links_to_no_library(survey):
    before = survey.copy()
    drawn = web_map(survey)
    page = drawn.get_root().render()
    assert type(drawn) is folium.Map
    assert not re.search(r"<script[^>]* src=|<link ", page)
    assert drawn.get_root().render().count("drawGeoML(") == 1
    pd.testing.assert_frame_equal(survey, before)


def test_layers_that_the_user_adds_keep_the_libraries_they_need(survey):
    drawn = web_map(survey)
    folium.Marker([-21, 120], popup="Camp").add_to(drawn)
    assert "jquery" in drawn.get_root().render()


def test_other_columns_and_folders_stay_out_of_the_file(results_at, spots):
    results = results_at([1, 2], 0, landowner="Private name", Au=7654.321)
    results.attrs["geoml"]["protolith"]["model"] = r"C:\Users\Private\own.geoml"
    results.attrs["geoml"]["reading"] = {"path": "/home/Private/survey.xlsx"}
    text = everything_in(web_map(results).get_root().render())
    assert '["S0","S1"]' in text
    assert "own.geoml" in text
    assert not re.search("Private|landowner|7654", text)
    text = everything_in(web_map(spots.assign(landowner="Private name")).get_root().render())
    assert "Synthetic East Hill" in text
    assert not re.search("Private|landowner|synthetic-srp", text)


def test_file_is_under_half_the_size_of_geopandas_own(survey):
    larger = pd.concat([survey] * 3, ignore_index=True)
    assert len(web_map(larger).get_root().render()) < len(larger.explore().get_root().render()) / 2


def test_too_many_rows_are_refused(survey, monkeypatch):
    monkeypatch.setattr(web, "MAX_SAMPLES", 100)
    with pytest.raises(GeoMLError, match="at most 100 rows"):
        web_map(survey)
