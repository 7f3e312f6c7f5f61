import json

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from geoml_backend.figures.common import colours


def test_scheme_is_plain_json():
    scheme = colours.colour_scheme()
    assert json.loads(json.dumps(scheme)) == scheme
    assert [part["label"] for part in scheme["mobility"][::4]] == ["below ×0.1", "×0.8 to ×1.25", "×10 or more"]


def test_scale_is_centred_on_no_change_in_logs():
    logs = np.log10(colours.MOBILITY_BREAKS)
    assert logs == pytest.approx(-logs[::-1])


def test_scale_darkens_away_from_no_change_so_that_it_needs_no_hue():
    lightness = np.array([to_rgb(colour) for colour in colours.MOBILITY_COLOURS]) @ (0.21, 0.72, 0.07)
    assert (np.diff(lightness[:5]) > 0).all()
    assert (np.diff(lightness[4:]) < 0).all()


def test_clusters_have_colours_of_their_own():
    clusters = colours.colour_scheme()["clusters"]
    assert len(set(clusters.values())) == len(clusters)
    assert colours.cluster_colour("H_20") in colours.CLUSTER_COLOURS["H"]


@pytest.mark.parametrize(("most", "counts"), [(1, [1]), (12, [2, 10]), (180, [5, 20, 100])])
def test_key_of_pies(most, counts):
    assert colours.pie_key(most) == counts
