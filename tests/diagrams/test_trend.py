import numpy as np
import pandas as pd
import pytest

from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.figures.diagrams.trend import plot_trend

DEPTH = np.arange(60) * 5.0


def categories(figure):
    return [label.get_text() for label in figure.axes[0].get_xticklabels()]


@pytest.fixture
def hole(results_of):
    grades = np.repeat(["zeolite", "greenschist", "amphibolite"], 20)
    return results_of(60, Rb=10 ** (2 - DEPTH / 200), Sr=0.3).assign(depth_m=DEPTH, grade=grades)


def test_the_running_median_recovers_a_trend(hole, points):
    (ax,) = plot_trend(hole, "Depth_M", "Rb").axes
    (median,) = (line for line in ax.lines if line.get_linewidth() > 1 and line.get_linestyle() == "-")
    assert median.get_ydata() == pytest.approx(10 ** (2 - median.get_xdata() / 200))
    assert np.array(points(ax, "o")) == pytest.approx(hole[["depth_m", "Rb_mobility"]].to_numpy())


def test_the_default_panels_are_the_elements_that_changed(hole):
    titles = [ax.get_title("left") for ax in plot_trend(hole, "depth_m").axes]
    assert len(titles) == 6
    assert {"Rb", "Sr"} <= set(titles)
    assert not {"Th", "Nb", "Zr", "Ti"} & set(titles)


def test_numbers_among_a_few_words_stay_numbers(hole, points, words):
    hole["depth_m"] = ["core top", None, *map(str, DEPTH[2:])]
    figure = plot_trend(hole, "depth_m", "Rb")
    assert [x for x, _ in points(figure.axes[0], "o")] == list(DEPTH[2:])
    assert "58 of 60 samples" in words(figure)
    assert "Left out by depth_m: 2." in words(figure)


def test_dates(hole):
    figure = plot_trend(hole.assign(day=pd.date_range("1990", periods=60, freq="180D", tz="UTC")), "day", "Rb")
    figure.draw_without_rendering()
    assert "2000" in categories(figure)


def test_categories_keep_a_meaningful_order(hole):
    assert categories(plot_trend(hole, "grade", "Rb")) == ["zeolite", "greenschist", "amphibolite"]
    assert categories(plot_trend(hole, "grade", "Rb", order=["amphibolite", "zeolite"])) == ["amphibolite", "zeolite"]
    hole["grade"] = pd.Categorical(hole["grade"], ["amphibolite", "eclogite", "greenschist", "zeolite"], ordered=True)
    assert categories(plot_trend(hole, "grade", "Rb")) == ["amphibolite", "greenschist", "zeolite"]
    assert categories(plot_trend(hole.assign(vein=DEPTH > 99), "vein", "Rb")) == ["False", "True"]


def test_each_category_gets_its_own_median(hole):
    medians = plot_trend(hole, "grade", "Rb").axes[0].collections[-1].get_segments()
    assert [segment[0, 1] for segment in medians] == pytest.approx(10 ** (2 - np.array([47.5, 147.5, 247.5]) / 200))


def test_of_too_many_categories_the_largest_are_drawn(hole):
    hole.loc[55:, "sample"] = "big"
    with pytest.warns(GeoMLWarning, match="56 categories"):
        drawn = categories(plot_trend(hole, "sample", "Rb"))
    assert (len(drawn), drawn[-1]) == (25, "big")


def test_values_below_detection_are_bounds(results_of, points):
    results = results_of(3, limits={"Rb": [np.nan, 0.635, 0]}).assign(km=[1, 2, 3])
    (ax,) = plot_trend(results, "km", "Rb").axes
    assert points(ax, "v") == [pytest.approx((2, 0.1))]
    assert [x for x, _ in points(ax, "1")] == [3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"against": "age"}, "no column 'age'"),
        ({"against": "mass_ratio"}, "is empty"),
        ({"against": "grade", "order": ["eclogite"]}, "no eclogite; it has zeolite"),
        ({"against": "grade", "elements": "Xx"}, "Xx"),
    ],
)
def test_bad_options_are_named(hole, options, cause):
    with pytest.raises(GeoMLError, match=cause):
        plot_trend(hole, **options)


def test_a_sample_that_was_not_judged_does_not_stretch_the_axis(results_of):
    (ax,) = plot_trend(results_of(3, unjudged=[2]).assign(km=[0, 10, 900]), "km", "Rb").axes
    assert ax.get_xlim() == pytest.approx((-0.5, 10.5))
