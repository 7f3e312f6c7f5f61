"""The fresh basalts that a model learns from, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from geoml_backend.chemistry.elements import ANALYTES, DEFAULT_INPUTS, MINERAL_OXIDES
from geoml_backend.errors import GeoMLError
from geoml_backend.protolith.basis import log_contents
from geoml_backend.protolith.inputs import IMMOBILE_CANDIDATES, MIN_INPUTS, PAPER_INPUTS, places
from geoml_backend.protolith.learning.committee import FOLDS
from geoml_backend.protolith.reference.metadata import publications_of, settings_of, suites_of
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN, setting_codes

MIN_ROWS = 100
MIN_ROWS_PER_ANALYTE = 60
MIN_ROWS_PER_SETTING = 60
# A publication of n rows weighs as n ** 0.8 rows, since its rows partly repeat each other.
_PUBLICATION_DISCOUNT = 0.2
# Most metabasalts were once ocean floor or arcs, so those settings count double.
_OCEANIC = ("MORB", "OIB", "ARC", "BAB", "PLATEAU", "SEAMOUNT")
_SHARE_WITH_SETTING = 0.42
_XRF_INPUTS = (*DEFAULT_INPUTS, "Y")


@dataclass(frozen=True)
class Reference:
    analytes: list[str]
    inputs: list[str]
    settings: list[str]
    logs: np.ndarray
    setting_codes: np.ndarray
    publications: np.ndarray
    suites: np.ndarray
    folds: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_samples(cls, samples: pd.DataFrame) -> Self:
        """From a standard frame. Analytes and settings with too few rows are left out."""
        analytes = [name for name in ANALYTES if name not in MINERAL_OXIDES]
        logs = log_contents(samples, analytes)
        usable = (~np.isnan(logs[:, places(IMMOBILE_CANDIDATES, analytes)])).sum(axis=1) >= MIN_INPUTS
        samples, logs = samples[usable], logs[usable]
        common = (~np.isnan(logs)).sum(axis=0) >= MIN_ROWS_PER_ANALYTE
        analytes = np.array(analytes)[common].tolist()
        inputs = [name for name in IMMOBILE_CANDIDATES if name in analytes]
        if len(samples) < MIN_ROWS or len(inputs) < MIN_INPUTS:
            raise GeoMLError(
                f"Training needs at least {MIN_ROWS} fresh basalts with two or more of the same immobile elements, "
                f"and this table has {len(samples)}; with fewer, give them as fresh samples to the built-in model."
            )
        publications = publications_of(samples).to_numpy(str)
        publication_of_row, names = pd.factorize(publications, sort=True)
        if len(names) < FOLDS:
            raise GeoMLError(
                f"Validation needs at least {FOLDS} publications, and this table has {len(names)}; "
                "give rocks of a single study as fresh samples to the built-in model."
            )
        labels = settings_of(samples)
        settings = sorted(name for name, count in labels.value_counts().items() if count >= MIN_ROWS_PER_SETTING)
        weights = np.bincount(publication_of_row)[publication_of_row] ** -_PUBLICATION_DISCOUNT
        weights[labels.isin(_OCEANIC).to_numpy()] *= 2
        weights /= weights.mean()
        folds = np.random.default_rng(0).permutation(len(names))[publication_of_row] % FOLDS
        codes, suites = setting_codes(labels, settings), suites_of(samples)
        return cls(analytes, inputs, settings, logs[:, common], codes, publications, suites, folds, weights)

    def columns(self, names: Sequence[str]) -> np.ndarray:
        return self.logs[:, places(names, self.analytes)]

    def draw_settings(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The settings of some rows, hidden from most, as users' are."""
        return np.where(rng.random(len(rows)) < _SHARE_WITH_SETTING, self.setting_codes[rows], NOT_GIVEN)


def draw_input_sets(inputs: list[str], count: int, rng: np.random.Generator) -> np.ndarray:
    """Random choices of inputs, with the sets that users bring most drawn most."""
    default, xrf, of_paper = (np.isin(inputs, names) for names in (DEFAULT_INPUTS, _XRF_INPUTS, PAPER_INPUTS))
    uniform = rng.random((count, len(inputs)))
    anything = uniform < rng.uniform(0.15, 0.9, (count, 1))
    shares_and_sets = [
        (0.29, default),
        (0.18, xrf & (uniform < 0.62)),
        (0.26, of_paper & (uniform < rng.uniform(0.2, 0.7, (count, 1)))),
        (0.08, default | anything),
        (0.19, anything),
    ]
    shares, sets = zip(*shares_and_sets, strict=True)
    return np.choose(rng.choice(len(sets), (count, 1), p=shares), sets)
