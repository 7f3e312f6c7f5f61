import numpy as np
import pytest

from geoml_backend.errors import GeoMLError
from geoml_backend.figures.diagrams.spider import plot_spider


def protolith_lines(ax):
    return [line.get_ydata() for line in ax.lines if line.get_linestyle() == "--"]


def test_rock_protolith_interval_and_inputs(results_of, by_element):
    ax = plot_spider(results_of(Rb=11, K2O=4)).axes[0]
    measured = by_element(ax, "o")
    assert list(measured)[:8] == ["Cs", "Rb", "Ba", "Th", "U", "Nb", "Ta", "K"]
    assert [measured[name] for name in ("Rb", "K", "Ti", "Yb")] == pytest.approx([110, 40, 10, 10])
    assert protolith_lines(ax)[0] == pytest.approx(10)
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((10 / 1.5, 15))
    assert set(by_element(ax, "D")) == {"Th", "Nb", "Zr", "Ti"}
    assert ax.get_yscale() == "log"


def test_values_below_detection_are_bounds_off_the_line(results_of, by_element):
    ax = plot_spider(results_of(limits={"Rb": 1.27, "Pb": 0}, Sr=np.nan)).axes[0]
    assert by_element(ax, "v") == pytest.approx({"Rb": 2})
    assert set(by_element(ax, "1")) == {"Pb"}
    assert not {"Rb", "Pb", "Sr"} & set(by_element(ax, "o"))


def test_a_sample_that_was_not_judged_keeps_its_own_pattern(results_of, points):
    ax = plot_spider(results_of(2, unjudged=[1], Rb=[2, 3]), elements="Rb").axes[0]
    assert np.array(points(ax, "o")) == pytest.approx(np.array([(0, 20), (0, 30)]))
    assert np.ravel(protolith_lines(ax)) == pytest.approx([10, np.nan], nan_ok=True)


def test_many_samples_give_the_medians_of_the_same_judged_rocks(results_of, by_element):
    results = results_of(21, unjudged=range(10), Rb=[1000] * 10 + [np.nan] * 6 + [1, 2, 3, 4, 5])
    results.loc[10:15, "Rb_protolith"] *= 50
    ax = plot_spider(results).axes[0]
    assert by_element(ax, "o")["Rb"] == pytest.approx(30)
    assert protolith_lines(ax)[0] == pytest.approx(10)


def test_needs_protoliths_and_mantle_values(results_of):
    with pytest.raises(GeoMLError, match="no protoliths"):
        plot_spider(results_of().filter(like="_mobility"))
    with pytest.raises(GeoMLError, match="cannot show SiO2"):
        plot_spider(results_of(), elements="Rb,Si")


def test_a_kink_is_left_out_and_named(results_of, by_element, words):
    figure = plot_spider(results_of(Gd=0.2, Tb=5.5).assign(ree_kink="Gd,Tb"))
    assert {"Sm", "Gd", "Tb", "Dy"} & set(by_element(figure.axes[0], "o")) == {"Sm", "Dy"}
    assert "off the rare-earth pattern: Gd, Tb." in words(figure)
