"""Fit the hyperparameters of the anchoring's kriging, and compare them with those in use.

    python scripts/fit_kriging.py [--model M] [--seed N]

Needs the reference basalts in ../shared. M is a model of their `train` rows; without it, one is trained first.
Each rock's residual comes from the network that never saw its publication. The covariance and the noise are fitted to
the mean absolute error of the kriged residuals, and then the spread to their Laplace likelihood.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import geoml_backend as gm
from geoml_backend.chemistry.elements import DEFAULT_INPUTS
from geoml_backend.protolith.anchoring.anchors import whitening
from geoml_backend.protolith.anchoring.kriging import FITTED, Hyperparameters, krige
from geoml_backend.protolith.anchoring.problems import draw_problems
from geoml_backend.protolith.inputs import PAPER_OUTPUTS, keep_only
from geoml_backend.protolith.model import ProtolithModel
from geoml_backend.protolith.reference.rocks import Reference
from geoml_backend.protolith.reference.screening import screen_fresh

BASALTS = Path(__file__).resolve().parents[2] / "shared" / "data" / "basalts.csv.gz"
FRESH_COUNTS, PROBLEMS = (1, 2, 3, 5, 9), 800
OF_SPREAD = ["variance_floor", "prior_samples", "usual_misfit"]
OF_CORRECTION = [name for name in Hyperparameters._fields if name not in OF_SPREAD]
# A neutral start, so that the values in use cannot attract the fit.
START = Hyperparameters(1, 1, 1, 1, 0.1, 0.1, 0.1, 1, 1)


class Batch(NamedTuple):
    given: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # the arguments of `krige`
    residuals: np.ndarray  # of the targets
    half_width: np.ndarray


def draw_batches(model: ProtolithModel, reference: Reference, rng: np.random.Generator) -> Iterator[Batch]:
    """Problems as training draws them, from the rocks that have the default inputs."""
    estimator, outputs = model.contents.unrefined(), list(PAPER_OUTPUTS)
    assert model.contents_anchoring, "the model must be one that takes fresh samples"
    rows = ~np.isnan(reference.columns(DEFAULT_INPUTS)).any(axis=1)
    logs = keep_only(reference.columns(estimator.inputs)[rows], DEFAULT_INPUTS, estimator.inputs)
    estimate = estimator.predict(logs, outputs, folds=reference.folds[rows])
    residuals, half_width = reference.columns(outputs)[rows] - estimate.centre, estimate.half_width
    places = np.nan_to_num(logs) @ whitening(model.contents_anchoring.within_suite, ~np.isnan(logs[:1]))[0]
    for n_fresh in FRESH_COUNTS:
        problems = draw_problems(reference.suites[rows], n_fresh, PROBLEMS, rng)
        targets, fresh = problems.targets, problems.fresh
        given = places[targets], places[fresh], residuals[fresh], half_width[fresh].mean(axis=1)
        yield Batch(given, residuals[targets], half_width[targets])


def errors_and_scales(batches: list[Batch], using: Hyperparameters) -> tuple[np.ndarray, np.ndarray]:
    errors, scales = [], []
    for batch in batches:
        kriged, known = krige(*batch.given, using), ~np.isnan(batch.residuals)
        errors.append(np.abs(batch.residuals - kriged.correction)[known])
        scales.append((kriged.spread * batch.half_width)[known])
    return np.concatenate(errors), np.concatenate(scales)


def mean_error(batches: list[Batch], using: Hyperparameters) -> float:
    return float(errors_and_scales(batches, using)[0].mean())


def log_loss(batches: list[Batch], using: Hyperparameters) -> float:
    """Minus the mean log likelihood, at the best common factor on the scales, which the networks supply in use."""
    errors, scales = errors_and_scales(batches, using)
    return float(np.log(2 * scales * np.mean(errors / scales)).mean() + 1)


def fit(loss: Callable[..., float], batches: list[Batch], start: Hyperparameters, names: list[str]) -> Hyperparameters:
    def at(logs: np.ndarray) -> Hyperparameters:
        return start._replace(**dict(zip(names, np.exp(logs), strict=True)))

    first, scale = np.log([getattr(start, name) for name in names]), 100 / abs(loss(batches, start))
    bounds, options = [(-9, 5)] * len(names), {"ftol": 1e-6, "eps": 1e-4}
    return at(minimize(lambda logs: scale * loss(batches, at(logs)), first, bounds=bounds, options=options).x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="trained on the train rows")
    parser.add_argument("--seed", type=int, default=0, help="of the draw of problems")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", gm.GeoMLWarning)
    train = gm.read_samples(BASALTS).query("split == 'train'")
    model = gm.load_protolith_model(arguments.model) if arguments.model else gm.train_protolith(train)
    reference = Reference.from_samples(screen_fresh(train, model.screen)[0])
    if np.unique(reference.publications).tolist() != model.about["sources"]:
        parser.error("the model was not trained on the train rows, so its folds are not theirs")
    rng = np.random.default_rng(arguments.seed)
    fitting, scoring = (list(draw_batches(model, reference, rng)) for _ in range(2))
    refitted = fit(log_loss, fitting, fit(mean_error, fitting, START, OF_CORRECTION), OF_SPREAD)
    columns = {
        label: {**using._asdict(), "mean error": mean_error(scoring, using), "log loss": log_loss(scoring, using)}
        for label, using in {"in use": FITTED, "refitted": refitted, "start": START}.items()
    }
    print(pd.DataFrame(columns).to_string(float_format="{:.4f}".format))
    print("The last two rows are scored on a second draw of problems.")


if __name__ == "__main__":
    main()
