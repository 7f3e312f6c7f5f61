"""The tectonic setting that a rock's immobile elements suggest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from geoml_backend.protolith.learning.encoding import Encoder
from geoml_backend.protolith.learning.network import Architecture, Epoch, Network
from geoml_backend.protolith.reference.rocks import Reference, draw_input_sets
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN

_ARCHITECTURE = Architecture(hidden=(64, 64), epochs=40, weight_decay=0.3)


@dataclass(frozen=True)
class SettingClassifier:
    encoder: Encoder
    network: Network

    def probabilities(self, logs: np.ndarray) -> np.ndarray:
        return softmax(self.network.outputs(self.encoder.features(logs)), axis=1)

    @classmethod
    def fit(cls, reference: Reference, encoder: Encoder, rng: np.random.Generator) -> Self | None:
        if len(reference.settings) < 2:
            return None
        labelled = reference.setting_codes != NOT_GIVEN
        logs, weights = reference.columns(reference.inputs)[labelled], reference.weights[labelled, None]
        truth = np.eye(len(reference.settings))[reference.setting_codes[labelled]]

        def draw_epoch() -> Epoch:
            features = encoder.features(np.where(draw_input_sets(reference.inputs, len(logs), rng), logs, np.nan))
            return features, lambda rows, outputs: (softmax(outputs, axis=1) - truth[rows]) * weights[rows]

        return cls(encoder, Network.fit(draw_epoch, len(reference.settings), _ARCHITECTURE, rng))
