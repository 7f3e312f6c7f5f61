import numpy as np
import pandas as pd
import pytest
import rasterio

from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.spatial.raster import read_surface
from geoml_backend.spatial.statistics.evidence import SHARED_VARIANCE
from geoml_backend.spatial.surface import interpolate_surface


def test_a_planted_zone_is_recovered_anywhere(anywhere, surface_at):
    surface = interpolate_surface(anywhere, "rb")
    value, sigma = surface_at(surface, anywhere)
    assert value[anywhere["km"] < 5].mean() == pytest.approx(0.7, abs=0.06)
    assert np.abs(value[anywhere["km"] > 10]).mean() < 0.05
    assert sigma.min() > 0.15 * np.sqrt(SHARED_VARIANCE)
    assert surface.cross_validation.r2 > 0.4
    assert surface.cross_validation.coverage == pytest.approx(0.9, abs=0.07)


def test_the_surface_is_less_sure_away_from_samples_and_then_blank(planted, made_up, surface_at):
    results = planted()
    surface = interpolate_surface(results[(results["km"] < 3) | (results["km"] > 17)], "Rb", reach_km=6)
    value, sigma = surface_at(surface, made_up(119, -21 + np.array([0, 5, 10]) / 111))
    assert sigma[1] > sigma[0]
    assert np.isnan([value[2], sigma[2]]).all()


def test_noise_is_not_sold_as_a_pattern(planted):
    with pytest.warns(GeoMLWarning, match="hardly better than one average"):
        surface = interpolate_surface(planted(inside=0), "Rb")
    assert np.nanmax(np.abs(surface.log_mobility) / surface.sigma) < 1


def test_a_large_survey_keeps_its_detail(planted, surface_at):
    results = planted(count=2500)
    value, _ = surface_at(interpolate_surface(results, "Rb"), results)
    assert value[results["km"] < 6].min() > 0.5
    assert np.abs(value[results["km"] > 8]).max() < 0.2


def test_a_loss_below_detection_shows(planted, below_detection, surface_at):
    results = planted(inside=-0.7)
    value, _ = surface_at(interpolate_surface(below_detection(results, results["km"] < 7), "Rb"), results)
    assert value[results["km"] < 5].mean() < -0.6


def test_a_worldwide_table_has_no_seam(made_up, surface_at):
    random = np.random.default_rng(0)
    east, north = random.uniform(-180, 180, 300), random.uniform(-85, 85, 300)
    results = made_up(np.r_[east, 179], np.r_[north, 0], np.cos(np.radians(np.r_[east, 179])))
    surface = interpolate_surface(results, "Rb")
    assert surface.crs == 4326
    value, _ = surface_at(surface, made_up([179.99, -179.92], 0))
    np.testing.assert_allclose(value, -1, atol=0.15)


def test_a_wrong_sign_does_not_coarsen_the_surface(planted, made_up):
    with pytest.warns(GeoMLWarning, match="1 far from the rest"):
        surface = interpolate_surface(pd.concat([planted(), made_up(119, 21)]), "Rb")
    assert surface.transform.a < 500


def test_the_geotiff_holds_everything(planted, tmp_path):
    surface, path = interpolate_surface(planted(count=80), "Rb"), tmp_path / "Rb é.tif"
    surface.save(path)
    with rasterio.open(path) as raster:
        assert "log10" in raster.descriptions[0]
        assert "standard deviation" in raster.descriptions[1]
        assert np.isnan(raster.nodata)
        value, _, significant = raster.read()
        assert significant[value > 0.5] == pytest.approx(value[value > 0.5])
        assert not significant[np.abs(value) < 0.1].any()
        assert np.array_equal(np.isnan(significant), np.isnan(value))
        assert raster.lnglat() == pytest.approx((119, -21), abs=0.05)
    reopened = read_surface(path)
    np.testing.assert_array_equal([reopened.log_mobility, reopened.sigma], [surface.log_mobility, surface.sigma])
    assert (reopened.cross_validation, reopened.provenance) == (surface.cross_validation, surface.provenance)
    with rasterio.open(path, "r+") as raster:
        raster.update_tags(format_version=99)
    with pytest.raises(GeoMLError, match="newer GeoML"):
        read_surface(path)
    with pytest.raises(GeoMLError, match="does not exist"):
        read_surface(tmp_path / "absent.tif")


def test_what_cannot_be_mapped_is_refused(planted, below_detection):
    results = planted()
    for table, cause in (
        (results.iloc[:4], "5 or more sites"),
        (results.assign(Rb_change="assumed"), "assumed to be immobile"),
        (below_detection(results, results["km"] >= 0), "below detection in every sample"),
    ):
        with pytest.raises(GeoMLError, match=cause):
            interpolate_surface(table, "Rb")


def test_a_gain_above_range_shows(planted, above_range, surface_at):
    results = planted()
    value, _ = surface_at(interpolate_surface(above_range(results, results["km"] < 7), "Rb"), results)
    assert 0.6 < np.median(value[results["km"] < 5]) < 1
    with pytest.raises(GeoMLError, match="above range in every sample"):
        interpolate_surface(above_range(results, results["km"] >= 0), "Rb")
