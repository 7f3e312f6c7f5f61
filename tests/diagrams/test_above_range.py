from functools import partial

import numpy as np
import pytest

from geoml_backend import plot_isocon, plot_mobility, plot_spider, plot_trend

DIAGRAMS = [plot_spider, plot_mobility, plot_isocon, partial(plot_trend, against="depth")]


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize(("plot", "height"), list(zip(DIAGRAMS, [200, 20, 20 * 69.89, 20], strict=True)))
def test_a_value_above_range_is_a_triangle_at_its_limit(results_of, points, words, plot, height, count):
    results = results_of(count, Ba=20).assign(depth=np.arange(count))
    results = results.assign(Ba_upper_limit=results["Ba"], Ba_mobility_at_least=results["Ba_mobility"])
    results[["Ba", "Ba_mobility", "Ba_mobility_hi"]] = np.nan
    figure = plot(results, elements="Ba,Th,Nb")
    heights = [y for _, y in points(figure.axes[0], "^")]
    assert heights
    assert heights == pytest.approx([height] * len(heights))
    assert "Above range (at least)" in words(figure)
    assert "Below" not in words(figure)
