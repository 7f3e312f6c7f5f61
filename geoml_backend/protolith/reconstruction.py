"""The protoliths of some rows of a request, in log10 units on the volatile-free basis."""

from dataclasses import dataclass, replace

import numpy as np

from geoml_backend.protolith.anchoring.anchors import Anchoring
from geoml_backend.protolith.anchoring.fresh_samples import NO_SUITE
from geoml_backend.protolith.inputs import places
from geoml_backend.protolith.learning.committee import Estimate
from geoml_backend.protolith.learning.estimator import Estimator
from geoml_backend.protolith.learning.mass_change import MASS
from geoml_backend.protolith.learning.paper_recipe import PaperEstimator
from geoml_backend.protolith.request import Request


@dataclass(frozen=True)
class Reconstruction:
    logs: np.ndarray  # the inputs as they were in the protolith; NaN where not used
    mass: Estimate  # zero where mass is taken as constant
    protolith: Estimate
    unchanged: Estimate  # the contents that the rock would have now, had nothing moved
    assumed: np.ndarray  # which outputs were inputs


def reconstruct(request: Request, rows: np.ndarray, outputs: list[str]) -> Reconstruction:
    model, offered = request.model, request.model.contents.inputs
    logs, mass_free = request.used[rows], request.mass_free[rows]
    mass = Estimate(*np.zeros((3, len(rows), 1)))
    if model.mass and mass_free.any():
        diluted = np.hstack([logs[mass_free], request.logs(model.mass.inputs[len(offered) :], rows[mass_free])])
        mass.overwrite(mass_free, estimate(request, model.mass, model.mass_anchoring, rows[mass_free], diluted, [MASS]))
        logs += mass.centre

    protolith = estimate(request, model.contents, model.contents_anchoring, rows, logs, outputs)
    given, assumed = np.full_like(protolith.centre, np.nan), [name for name in offered if name in outputs]
    given[:, places(assumed, outputs)] = logs[:, places(assumed, offered)]
    is_input = ~np.isnan(given)
    protolith.centre[is_input], protolith.below[is_input], protolith.above[is_input] = given[is_input], 0, 0
    if not (mass_free.any() and isinstance(model.contents, Estimator)):
        return Reconstruction(logs, mass, protolith, protolith, is_input)

    # A larger mass ratio means a richer protolith, but also more dilution since; the two partly cancel.
    slope, step = np.zeros_like(given), mass.half_width[mass_free] / 2
    one_network = np.zeros(len(step), int)  # enough for a slope that only widens intervals
    richer, poorer = (
        model.contents.predict(logs[mass_free] + shift, request.settings[rows[mass_free]], outputs, one_network)
        for shift in (step, -step)
    )
    slope[mass_free] = (richer.centre - poorer.centre) / (2 * step)
    slope[is_input] = 1
    unchanged = replace(protolith, centre=protolith.centre - mass.centre).widened((slope - 1) * mass.half_width)
    return Reconstruction(logs, mass, protolith.widened(slope * mass.half_width), unchanged, is_input)


def estimate(
    request: Request,
    estimator: Estimator | PaperEstimator,
    anchoring: Anchoring | None,
    rows: np.ndarray,
    logs: np.ndarray,
    outputs: list[str],
) -> Estimate:
    """Anchored for the rows whose suite has fresh samples, and from the reference alone for the others."""
    settings, suites = request.settings[rows], request.suites[rows]
    anchored = suites != NO_SUITE
    if not (anchoring and request.anchors and isinstance(estimator, Estimator) and anchored.any()):
        return estimator.predict(logs, settings, outputs)
    result = Estimate(*np.empty((3, len(rows), len(outputs))))
    result.overwrite(~anchored, estimator.predict(logs[~anchored], settings[~anchored], outputs))
    near = anchoring.predict(estimator, logs[anchored], settings[anchored], suites[anchored], request.anchors, outputs)
    result.overwrite(anchored, near)
    return result
