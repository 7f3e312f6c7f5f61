"""What holds for every diagram of results."""

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.figures.common.sheet import log_axis, log_limits
from geoml_backend.figures.common.style import new_figure
from geoml_backend.figures.diagrams.isocon import plot_isocon
from geoml_backend.figures.diagrams.mobility import plot_mobility
from geoml_backend.figures.diagrams.spider import plot_spider
from geoml_backend.figures.diagrams.trend import plot_trend


def plot_rb_trend(results, **options):
    return plot_trend(results, "sample" if len(results) < 9 else "Rb", "Rb", **options)


every_diagram = pytest.mark.parametrize("plot", [plot_spider, plot_mobility, plot_isocon, plot_rb_trend])


@every_diagram
@pytest.mark.parametrize("count", [1, 4, 40])
def test_long_and_odd_texts_stay_inside_a_small_figure(results_of, words, plot, count):
    results = results_of(count, Rb=9, Sr=0.3, limits={"Cs": 0.01, "Pb": 0}, unjudged=[2])
    results["sample"] = [rf"_$\frac{{ WM-2019 eclogite from the upper unit $ {row}" for row in range(count)]
    results.attrs["geoml"] = {"note": "Synthetic survey: not real rocks."}
    before = results.copy()
    figure = plot(results, size=(4.3, 3))
    assert "Synthetic survey: not real rocks." in words(figure)
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert (drawn.min >= 0).all()
    assert (drawn.max <= figure.get_size_inches()).all()
    pd.testing.assert_frame_equal(results, before)


@every_diagram
def test_draws_on_the_given_axes_and_leaves_the_layout_alone(results_of, plot):
    figure = matplotlib.figure.Figure()
    left, right = figure.subfigures(1, 1).subplots(1, 2)
    place = right.get_position().bounds
    assert plot(results_of(), ax=right) is figure
    assert right.has_data()
    assert not left.has_data()
    assert right.get_position().bounds == place


@every_diagram
@pytest.mark.parametrize("count", [1, 10])
def test_samples_that_were_not_judged_give_a_figure_that_says_so(results_of, words, plot, count):
    with pytest.warns(GeoMLWarning, match="judged"):
        figure = plot(results_of(count, unjudged=range(count)))
    figure.draw_without_rendering()
    assert "Not judged (outside the reference)" in words(figure)


@every_diagram
def test_thousands_of_samples_need_no_more_artists_than_hundreds(results_of, plot):
    few, many = (len(plot(results_of(count)).findobj()) for count in (200, 5000))
    assert many <= few


@pytest.mark.parametrize("size", [(1, 1), (5,), (500, 5), (float("nan"), 5)])
def test_a_bad_size_is_refused(results_of, size):
    with pytest.raises(GeoMLError, match="inches"):
        plot_spider(results_of(), size=size)


def test_several_panels_do_not_fit_one_axes(results_of):
    with pytest.raises(GeoMLError, match="2 panels"):
        plot_isocon(results_of(2), ax=new_figure().add_subplot())


@settings(max_examples=15)
@given(st.lists(st.floats(1e-6, 1e6) | st.just(np.nan), max_size=4), st.integers(4, 9))
def test_a_log_axis_holds_its_values_and_can_be_read(values, most_ticks):
    ax = new_figure().add_subplot()
    log_axis(ax, "y", log_limits(np.array(values)), most_ticks=most_ticks)
    low, high = ax.get_ylim()
    assert all(low < value < high for value in values if value > 0)
    assert 1 <= len(ax.get_yticks()) <= most_ticks
    assert [float(label.get_text()) for label in ax.get_yticklabels()] == pytest.approx(ax.get_yticks())
