"""The hand-written gradients against central differences of losses that are written out here."""

import numpy as np
import pytest
from scipy.special import huber, log_softmax

from geoml_backend.protolith.learning.committee import HUBER_LIMIT, TAIL, Examples, quantile_epoch
from geoml_backend.protolith.learning.encoding import Encoder
from geoml_backend.protolith.learning.network import Network
from geoml_backend.protolith.learning.setting_classifier import SettingClassifier
from geoml_backend.protolith.reference.rocks import Reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def slopes(loss, values, step=1e-6):
    """`loss` reads `values`, which are changed in place and put back."""
    found = np.empty_like(values)
    for cell in np.ndindex(values.shape):
        kept = values[cell]
        values[cell] = kept + step
        higher = loss()
        values[cell] = kept - step
        found[cell], values[cell] = (higher - loss()) / (2 * step), kept
    return found


def test_back_propagation(rng):
    sizes = [(3, 5), (5, 4), (4, 2)]
    weights, biases = [rng.normal(size=size) for size in sizes], [rng.normal(size=size[1]) for size in sizes]
    network = Network(weights, biases, rng.normal(size=(3, 2)))
    features, truth = rng.normal(size=(20, 3)), rng.normal(size=(20, 2))
    layers, outputs = network.forward(features, slice(None))
    assert all(0 < (layer > 0).mean() < 1 for layer in layers[1:])
    gradients = network.backward(layers, outputs - truth)
    for values, gradient in zip([*weights, *biases, network.shortcut], gradients, strict=True):
        expected = slopes(lambda: ((network.outputs(features) - truth) ** 2).sum() / 2, values)
        np.testing.assert_allclose(gradient, expected, rtol=1e-5, atol=1e-6)


def test_the_losses_of_the_centre_and_of_each_margin(rng):
    origin, unit, folds = np.array([1.0, -2.0]), np.array([0.5, 1.5]), np.arange(90) % 3
    truth = np.where(rng.random((90, 2)) < 0.2, np.nan, rng.normal(origin, unit, (90, 2)))
    weights, spread = rng.uniform(0.5, 2, (2, 90, 2))
    examples = Examples(np.arange(90)[:, None], truth, weights, folds, spread)
    features, gradient = quantile_epoch(lambda: examples, 1, origin, unit)
    kept = features.ravel()
    assert set(folds[kept]) == {0, 2}

    target, weights, spread = (truth[kept] - origin) / unit, weights[kept] * unit / unit.mean(), spread[kept]
    centre = np.nan_to_num(target) + rng.normal(size=target.shape) * rng.choice([0.03, 1], target.shape)
    below, above = rng.uniform(0.1, 0.6, (2, *target.shape))

    def pinball(residual):
        return np.nansum(weights * np.maximum((1 - TAIL) * residual, -TAIL * residual))

    expected = [
        slopes(lambda: np.nansum(weights * huber(HUBER_LIMIT, centre - target)) / HUBER_LIMIT, centre),
        slopes(lambda: pinball((centre - target) / spread - below), below),
        slopes(lambda: pinball((target - centre) / spread - above), above),
    ]
    found = gradient(np.arange(len(kept)), np.hstack([centre, np.log(below), np.log(above)]))
    np.testing.assert_allclose(found, np.hstack(expected), atol=1e-4)


def test_the_cross_entropy_of_the_setting(made_up_reference, monkeypatch, rng):
    reference = Reference.from_samples(made_up_reference)
    encoder = Encoder.fit(reference.columns(reference.inputs), len(reference.settings))
    monkeypatch.setattr(Network, "fit", lambda draw_epoch, *_: draw_epoch())
    _, gradient = SettingClassifier.fit(reference, encoder, rng).network
    rows, outputs = np.arange(10), rng.normal(size=(10, 2))

    def loss():
        return -reference.weights[rows] @ log_softmax(outputs, axis=1)[rows, reference.setting_codes[rows]]

    np.testing.assert_allclose(gradient(rows, outputs), slopes(loss, outputs), atol=1e-6)
