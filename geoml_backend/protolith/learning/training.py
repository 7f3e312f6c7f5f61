"""Training a protolith model on reference basalts."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from geoml_backend.errors import GeoMLError
from geoml_backend.protolith.anchoring.anchors import Anchoring, FreshRocks
from geoml_backend.protolith.evaluation.input_sets import cross_validated_ranking
from geoml_backend.protolith.evaluation.scores import prediction_table, score_table
from geoml_backend.protolith.inputs import DEFAULT_INPUTS, MIN_INPUTS, choose_inputs, keep_only
from geoml_backend.protolith.learning.committee import Estimate
from geoml_backend.protolith.learning.estimator import Estimator, hide_given
from geoml_backend.protolith.learning.mass_change import MASS_ANCHOR, MassEstimator
from geoml_backend.protolith.learning.paper_recipe import TRIALS, PaperEstimator
from geoml_backend.protolith.learning.setting_classifier import SettingClassifier
from geoml_backend.protolith.model import ProtolithModel
from geoml_backend.protolith.reference.reference_range import ReferenceRange
from geoml_backend.protolith.reference.rocks import Reference
from geoml_backend.protolith.reference.screening import screen_fresh
from geoml_backend.protolith.tectonic_settings import NOT_GIVEN
from geoml_backend.tables.standard import standardize

METHODS = ("geoml", "paper")


def train_protolith(
    basalts: pd.DataFrame,
    *,
    method: str = "geoml",
    immobile: str | list[str] | None = None,
    trials: int = TRIALS,
    name: str = "own reference",
    credit: str = "",
) -> ProtolithModel:
    """Train on the fresh young basalts of a table, and validate by publication.

    The `geoml` method serves every set of inputs; `immobile` only says which set is scored. The `paper` method is the
    recipe of Matsuno et al. for that one set, with `trials` steps of tuning for each output.
    """
    if method not in METHODS:
        raise GeoMLError(f"'{method}' is not a training method; choose {' or '.join(METHODS)}.")
    if trials < 1:
        raise GeoMLError("Tuning needs at least one trial.")
    fresh, removed = screen_fresh(standardize(basalts))
    reference, rng = Reference.of(fresh), np.random.default_rng(0)
    default = [name for name in DEFAULT_INPUTS if name in reference.inputs]
    inputs = choose_inputs(immobile or (default if len(default) >= MIN_INPUTS else reference.inputs), reference.inputs)
    about: dict[str, Any] = {
        "method": method,
        "credit": credit,
        "rows": len(reference.logs),
        "screened_out": removed,
        "sources": np.unique(reference.publications).tolist(),
        "scored_inputs": inputs,
    }
    # Two models of one name are told apart by what they learnt from.
    fingerprint = hashlib.sha256(np.nan_to_num(reference.logs).round(6).tobytes()).hexdigest()[:6]
    if method == "paper":
        paper, held_out = PaperEstimator.fit(reference, inputs, trials)
        about["validation"] = _validation(reference, inputs, held_out)
        logs = reference.columns(inputs)
        reference_range = ReferenceRange.fit(inputs, logs[~np.isnan(logs).any(axis=1)])
        return ProtolithModel(f"{name}, paper's recipe ({fingerprint})", about, [], reference_range, paper)

    networks = Estimator.fit(reference, rng)
    contents = networks.refined(reference)
    logs, no_setting = reference.columns(reference.inputs), np.full(len(reference.logs), NOT_GIVEN)
    held_out = contents.predict(
        keep_only(logs, inputs, reference.inputs), no_setting, contents.outputs, reference.folds
    )
    about["validation"] = _validation(reference, inputs, held_out)
    about["input_sets"] = cross_validated_ranking(contents, reference, rng)
    rocks = FreshRocks.of(reference.logs, contents, reference.folds)
    mass = MassEstimator.fit(reference, rng) if MASS_ANCHOR in reference.inputs else None
    # Gaps are filled with a draw, not the best guess, or the mixture would think that basalts are tidier than they are.
    guessed = contents.predict(logs, no_setting, reference.inputs, reference.folds)
    drawn = np.where(np.isnan(logs), guessed.centre + guessed.half_width * rng.normal(0, 0.55, logs.shape), logs)
    return ProtolithModel(
        name=f"{name} ({fingerprint})",
        about=about,
        settings=reference.settings,
        reference_range=ReferenceRange.fit(reference.inputs, drawn),
        contents=contents,
        contents_anchoring=Anchoring.fit(networks, reference, rocks, rng),
        mass=mass,
        mass_anchoring=Anchoring.fit(mass, reference, rocks, rng) if mass else None,
        setting_classifier=SettingClassifier.fit(reference, contents.encoder, rng),
    )


def _validation(reference: Reference, inputs: list[str], held_out: Estimate) -> list[dict[str, Any]]:
    """Scores over the rocks that have all the inputs, each judged without its publication."""
    logs = reference.columns(inputs)
    truth = hide_given(reference.logs, reference.analytes, logs, inputs)
    truth[np.isnan(logs).any(axis=1)] = np.nan
    settings = np.array([*reference.settings, None])[reference.setting_codes]
    return score_table(prediction_table(held_out, truth, reference.analytes, settings)).round(4).to_dict("records")
