"""The protoliths of some rows of a request, in log10 units on the volatile-free basis."""

from dataclasses import dataclass, replace

import numpy as np

from geoml_backend.protolith.anchoring.fresh_samples import NO_SUITE
from geoml_backend.protolith.inputs import rearranged
from geoml_backend.protolith.learning.estimator import Estimate
from geoml_backend.protolith.learning.mass_change import MASS_RATIO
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
    logs, estimated = request.used[rows], request.mass_estimated[rows]
    mass = Estimate(*np.zeros((3, len(rows), 1)))
    if model.mass and estimated.any():
        diluted = np.hstack([logs[estimated], request.logs(model.mass.inputs[len(offered) :], rows[estimated])])
        mass[estimated] = estimate(request, rows[estimated], diluted, [MASS_RATIO])
        logs += mass.centre

    protolith = estimate(request, rows, logs, outputs)
    given = rearranged(logs, offered, outputs)
    is_input = ~np.isnan(given)
    protolith.centre[is_input], protolith.below[is_input], protolith.above[is_input] = given[is_input], 0, 0
    if not estimated.any():
        return Reconstruction(logs, mass, protolith, protolith, is_input)

    # A larger mass ratio means a richer protolith, but also more dilution since; the two partly cancel.
    slope, step = np.zeros_like(given), mass.half_width[estimated] / 2
    one_network = np.zeros(len(step), int)  # enough for a slope that only widens intervals
    richer, poorer = (
        model.contents.predict(logs[estimated] + shift, outputs, request.settings[rows[estimated]], one_network)
        for shift in (step, -step)
    )
    slope[estimated] = (richer.centre - poorer.centre) / (2 * step)
    slope[is_input] = 1
    unchanged = replace(protolith, centre=protolith.centre - mass.centre).widened((slope - 1) * mass.half_width)
    return Reconstruction(logs, mass, protolith.widened(slope * mass.half_width), unchanged, is_input)


def estimate(request: Request, rows: np.ndarray, logs: np.ndarray, outputs: list[str]) -> Estimate:
    """Contents, or `[MASS_RATIO]`: anchored where a row's suite has fresh samples, else from the reference alone."""
    model, settings, suites = request.model, request.settings[rows], request.suites[rows]
    estimator, anchoring = model.contents, model.contents_anchoring
    if model.mass and outputs == [MASS_RATIO]:
        estimator, anchoring = model.mass, model.mass_anchoring
    anchored = suites != NO_SUITE
    if not (anchoring and request.anchors and anchored.any()):
        return estimator.predict(logs, outputs, settings)
    result = Estimate(*np.empty((3, len(rows), len(outputs))))
    result[~anchored] = estimator.predict(logs[~anchored], outputs, settings[~anchored])
    near = anchoring.predict(estimator, logs[anchored], outputs, settings[anchored], suites[anchored], request.anchors)
    result[anchored] = near
    return result
