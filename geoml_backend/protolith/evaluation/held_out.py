"""A model's estimates for fresh basalts that it never saw."""

import numpy as np
import pandas as pd

from geoml_backend.errors import GeoMLError, warn
from geoml_backend.files import FilePath
from geoml_backend.protolith.evaluation.scores import prediction_table
from geoml_backend.protolith.learning.estimator import hide_given
from geoml_backend.protolith.model import ProtolithModel, load_protolith_model
from geoml_backend.protolith.reference.metadata import columns_like, publications_of, settings_of
from geoml_backend.protolith.reference.screening import screen_fresh
from geoml_backend.protolith.request import Request
from geoml_backend.tables.columns import find_column
from geoml_backend.tables.standard import standardize


def held_out_predictions(
    basalts: pd.DataFrame,
    *,
    model: ProtolithModel | FilePath | None = None,
    immobile: str | list[str] | None = None,
    setting: str | None = None,
) -> pd.DataFrame:
    """Measured and predicted volatile-free contents of the fresh basalts that have all the inputs.

    Publications that the model was trained on are left out, as far as their names show it.
    """
    model = load_protolith_model(model)
    basalts, _ = screen_fresh(standardize(basalts))
    try:
        seen = publications_of(basalts).isin(model.about["sources"]).to_numpy()
    except GeoMLError:
        warn("The table names no publications, so the model may have been trained on these rocks.")
    else:
        if seen.any():
            warn(f"{seen.sum():,} rows are not scored, as the model was trained on their publications.")
        basalts = basalts[~seen]
    request = Request.of(basalts, model, immobile, setting, fresh=None, suite=None, mass_change=False)
    rows = np.flatnonzero((~np.isnan(request.used)).sum(axis=1) == len(request.inputs))
    if not len(rows):
        raise GeoMLError(f"No fresh basalt that is new to the model has all of {', '.join(request.inputs)}.")
    estimator, logs = model.contents, request.used[rows]
    truth = hide_given(request.logs(estimator.outputs, rows), estimator.outputs, logs, estimator.inputs)
    estimate = estimator.predict(logs, request.settings[rows], estimator.outputs)
    predictions = prediction_table(estimate, truth, estimator.outputs, settings_of(basalts).to_numpy()[rows])
    predictions.attrs = {"rows": len(rows), "turned_away": float(1 - request.judged[rows].mean())}
    return predictions


def has_split(basalts: pd.DataFrame) -> bool:
    return any({"train", "validation"} <= set(column) for column in columns_like(basalts, "split"))


def rows_of_split(basalts: pd.DataFrame, split: str | None) -> pd.DataFrame:
    if split is None:
        return basalts
    rows = basalts[basalts[find_column(basalts, "split")] == split]
    if rows.empty:
        raise GeoMLError(f"No row has '{split}' in the split column.")
    return rows
