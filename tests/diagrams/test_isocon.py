from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text

from geoml_backend.figures.common.symbols import GAIN_COLOUR
from geoml_backend.figures.diagrams.isocon import plot_isocon


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize(("mass_ratio", "slope"), [(np.nan, 1), (1.4, 1 / 1.4)])
def test_the_isocon_runs_through_the_immobile_elements(results_of, points, count, mass_ratio, slope):
    (ax,) = plot_isocon(results_of(count, mass_ratio=mass_ratio, Rb=8)).axes
    (isocon,) = (line for line in ax.lines if line.get_linestyle() == "-")
    assert isocon.get_ydata() / isocon.get_xdata() == pytest.approx(slope)
    assert [y / x for x, y in points(ax, "D")] == pytest.approx([slope] * 4)
    assert next(label.xy for label in ax.texts if label.get_text() == "Rb") == pytest.approx((6.35, 6.35 * 8 * slope))


def test_each_of_a_few_samples_gets_a_panel(results_of, points):
    figure = plot_isocon(results_of(3, Rb=[1, 2, 4]))
    assert [ax.get_title("left") for ax in figure.axes] == ["S1", "S2", "S3"]
    assert [[y / x for x, y in points(ax, "o", GAIN_COLOUR)] for ax in figure.axes] == [[], [2], [4]]


def test_values_below_detection(results_of, points, words):
    figure = plot_isocon(results_of(limits={"Rb": 0.5, "Pb": 0}))
    assert points(figure.axes[0], "v") == [pytest.approx((6.35, 0.5))]
    assert "not drawn: Pb." in words(figure)


def test_labels_do_not_overlap(results_of):
    figure = plot_isocon(results_of())
    figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label).padded(-0.5) for label in figure.axes[0].texts if label.arrow_patch]
    assert len(boxes) == 33
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
