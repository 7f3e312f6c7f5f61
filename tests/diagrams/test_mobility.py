import numpy as np
import pytest

from geoml_backend.figures.common.symbols import GAIN_COLOUR, LOSS_COLOUR, SERIES_COLOURS
from geoml_backend.figures.diagrams.mobility import plot_mobility


def test_only_calls_are_coloured(results_of, by_element):
    ax = plot_mobility(results_of(Rb=11, Sr=0.4, Ba=1.3, SiO2=2, Tm=np.nan)).axes[0]
    assert by_element(ax, "o", GAIN_COLOUR) == pytest.approx({"Rb": 11})
    assert by_element(ax, "o", LOSS_COLOUR) == pytest.approx({"Sr": 0.4})
    assert by_element(ax, "o", "white")["Ba"] == pytest.approx(1.3)
    assert by_element(ax, "x") == pytest.approx({"Si": 2})
    assert set(by_element(ax, "D")) == {"Th", "Nb", "Zr", "Ti"}
    assert "Tm" not in [label.get_text().strip() for label in ax.get_xticklabels()]


def test_bars_are_the_intervals(results_of):
    ax = plot_mobility(results_of(Rb=3), elements="Rb").axes[0]
    assert ax.collections[0].get_segments()[0][:, 1] == pytest.approx([2, 4.5])


def test_values_below_detection_are_bounds(results_of, by_element):
    ax = plot_mobility(results_of(limits={"Rb": 0.635, "Ba": 69.89, "Pb": 0})).axes[0]
    assert by_element(ax, "v") == pytest.approx({"Rb": 0.1, "Ba": 1})
    assert set(by_element(ax, "v", LOSS_COLOUR)) == {"Rb"}
    assert set(by_element(ax, "1")) == {"Pb"}


def test_a_sample_keeps_its_colour_beside_one_that_was_not_judged(results_of, by_element):
    ax = plot_mobility(results_of(3, unjudged=[0], Rb=[2, 3, 4])).axes[0]
    heights = [by_element(ax, "o", colour).get("Rb") for colour in SERIES_COLOURS[:3]]
    assert heights == [None, pytest.approx(3), pytest.approx(4)]


def test_many_samples_give_boxes(results_of, by_element):
    results = results_of(101, Rb=np.logspace(0, 2, 101), limits={"Cs": [0.0079] * 60 + [np.nan] * 41})
    ax = plot_mobility(results, elements="Rb,Cs").axes[0]
    box = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (box.min(), box.max()) == pytest.approx((10**0.5, 10**1.5))
    assert by_element(ax, "v") == pytest.approx({"Cs": 0.1})


def test_draws_regions_without_claiming_constant_mass(results_of, words):
    text = words(plot_mobility(results_of(8).filter(regex="_mobility|_change")))
    assert "8 regions" in text
    assert "Constant mass" not in text
