"""Small neural networks that learn from tables with gaps in their targets, which library regressors refuse."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

BATCH = 256
LEARNING_RATE = 4e-3
STORED_DECIMALS = 4

# The features of one pass over the data, and the loss's gradient given a batch's rows and outputs.
Epoch = tuple[np.ndarray, Callable[[np.ndarray, np.ndarray], np.ndarray]]


@dataclass(frozen=True)
class Architecture:
    hidden: tuple[int, ...]
    epochs: int
    weight_decay: float


@dataclass(frozen=True)
class Network:
    """Rectified layers beside a linear shortcut from the features to the outputs."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]
    shortcut: np.ndarray

    def outputs(self, features: np.ndarray, columns: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self.forward(features, columns)[1]

    def forward(self, features: np.ndarray, columns: np.ndarray | slice) -> tuple[list[np.ndarray], np.ndarray]:
        """What goes into each layer, and the outputs."""
        layers = [features]
        for weights, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            layer = layers[-1] @ weights
            layer += bias
            layers.append(np.maximum(layer, 0, out=layer))
        outputs = layers[-1] @ self.weights[-1][:, columns]
        outputs += layers[0] @ self.shortcut[:, columns]
        outputs += self.biases[-1][columns]
        return layers, outputs

    def backward(self, layers: list[np.ndarray], gradient: np.ndarray) -> list[np.ndarray]:
        """From the loss's gradient in the outputs to that in the weights, the biases and the shortcut."""
        shortcut, weights, biases = layers[0].T @ gradient, [], []
        for depth in reversed(range(len(layers))):
            weights.append(layers[depth].T @ gradient)
            biases.append(gradient.sum(axis=0))
            if depth:
                gradient = gradient @ self.weights[depth].T * (layers[depth] > 0)
        return [*reversed(weights), *reversed(biases), shortcut]

    @classmethod
    def fit(
        cls, draw_epoch: Callable[[], Epoch], n_outputs: int, architecture: Architecture, rng: np.random.Generator
    ) -> Self:
        """AdamW, with a rate that falls to zero."""
        features, loss_gradient = draw_epoch()
        sizes = [features.shape[1], *architecture.hidden, n_outputs]
        weights = [(rng.normal(size=size) / np.sqrt(size[0])).astype(np.float32) for size in pairwise(sizes)]
        weights[-1] *= 0.1
        network = cls(weights, [np.zeros_like(w[0]) for w in weights], np.zeros((sizes[0], n_outputs), np.float32))
        state = [(p, np.zeros_like(p), np.zeros_like(p)) for p in (*weights, *network.biases, network.shortcut)]
        steps = 0
        for epoch in range(architecture.epochs):
            features = features.astype(np.float32, copy=False)
            batches = np.array_split(rng.permutation(len(features)), max(len(features) // BATCH, 1))
            for done, rows in enumerate(batches):
                layers, outputs = network.forward(features[rows], slice(None))
                gradient = loss_gradient(rows, outputs).astype(np.float32, copy=False)
                steps += 1
                rate = LEARNING_RATE * min(steps / 100, 1 - (epoch + done / len(batches)) / architecture.epochs)
                for (values, mean, power), slope in zip(state, network.backward(layers, gradient), strict=True):
                    # The small constant keeps idle units away from subnormal floats, which are very slow.
                    mean += 0.1 * (slope - mean) + 1e-20
                    power += 0.01 * (slope * slope - power) + 1e-20
                    values -= rate * (mean / (np.sqrt(power) + 1e-6) + architecture.weight_decay * values)
            features, loss_gradient = draw_epoch()
        # Short in a file, and in double precision so that a row's result does not depend on its neighbours.
        *stored, shortcut = (values.astype(float).round(STORED_DECIMALS) for values, _, _ in state)
        return cls(stored[: len(weights)], stored[len(weights) :], shortcut)
