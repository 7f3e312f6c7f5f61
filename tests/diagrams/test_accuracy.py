from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from geoml_backend.errors import GeoMLError
from geoml_backend.figures.diagrams.accuracy import plot_input_sets, plot_predicted


def test_predictions_are_scored_by_element_and_coloured_by_setting(words):
    measured = np.array([1.0, 10, 100, 1000, np.nan])
    rb = pd.DataFrame({"element": "Rb", "setting": ["MORB", "MORB", "OIB", None, "OIB"], "measured": measured})
    rb = rb.assign(predicted=measured * [10, 0.1, 1, 1, 1], lo=measured * [2, 0, 0, 0, 0], hi=measured * 20)
    figure = plot_predicted(pd.concat([rb, rb.assign(element="K2O", predicted=measured)]))
    assert [ax.get_title("left") for ax in figure.axes] == ["Rb (ppm)", "K₂O (wt%)"]
    assert "MAE 0.500 cover 75% n = 4" in words(figure.axes[0])
    assert "MAE 0.000" in words(figure.axes[1])
    dots = figure.axes[0].collections[0]
    colours = dict(zip(dots.get_offsets()[:, 0], map(tuple, dots.get_facecolors()), strict=True))
    assert colours[1] == colours[10] != colours[100]
    assert [text.get_text() for text in figure.axes[0].get_legend().texts] == ["MORB", "OIB", "Other"]


def test_input_sets_are_ranked_and_grouped(words, points):
    worth = {"Th": 0.08, "Nb": 0.04, "Zr": 0.02, "Ti": 0.01}
    sets = [inputs for size in (1, 2, 3, 4) for inputs in combinations(worth, size)]
    errors = [0.25 - sum(map(worth.get, inputs)) for inputs in sets]
    figure = plot_input_sets(pd.DataFrame({"inputs": map(",".join, sets), "n_inputs": map(len, sets), "error": errors}))
    curve, grid, by_size, by_element = figure.axes
    assert curve.lines[0].get_ydata() == pytest.approx(sorted(errors))
    assert [label.get_text() for label in by_element.get_xticklabels()] == list(worth)
    assert grid.images[0].get_array()[:, 1].tolist() == [True, True, True, False]
    assert [y for _, y in points(by_size, "o")] == pytest.approx([0.2125, 0.175, 0.1375, 0.1])
    assert "Th, Nb, Zr, Ti: rank 1, error 0.100" in words(figure)


@pytest.mark.parametrize("plot", [plot_predicted, plot_input_sets])
def test_the_wrong_table_is_refused(plot):
    with pytest.raises(GeoMLError, match="lacks the columns"):
        plot(pd.DataFrame({"Rb": [1.0]}))


def test_a_slip_of_unit_is_counted_but_does_not_set_the_scale(words):
    predicted = np.linspace(1, 5, 500)
    frame = pd.DataFrame({"element": "Yb", "setting": "OIB", "predicted": predicted, "lo": 0.5, "hi": 6})
    figure = plot_predicted(frame.assign(measured=[1000, *predicted[1:]]))
    assert figure.axes[0].get_xlim()[1] < 20
    assert "MAE 0.006 cover 100% n = 500 1 off scale" in words(figure)
