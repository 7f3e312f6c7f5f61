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
    """Predict the contents of fresh rocks that a model never saw, beside what was measured.

    Rows must have all the inputs and pass the model's own screen. Publications that the model was trained on are left
    out, as far as their names show it.

    Parameters
    ----------
    basalts : pandas.DataFrame
        Whole-rock analyses of fresh rocks, with a publication, citation or reference column if there is one.
    model : ProtolithModel or path, optional
        A model from `train_protolith`, or its file. By default, the built-in one.
    immobile : str or list of str, optional
        The elements taken not to have moved, such as ``"Nb,Zr,Ti,Y"``. By default Th, Nb, Zr and Ti.
    setting : str, optional
        A tectonic setting (MORB, OIB, ARC...) for all rows, or the name of a column of them.

    Returns
    -------
    pandas.DataFrame
        A row for each measured value that was not an input: its ``element`` and ``setting``, the ``measured`` and
        ``predicted`` volatile-free contents, and the 90% interval from ``lo`` to ``hi``. ``attrs`` holds the number of
        ``rows`` scored, and the share of them that `mass_transfer` would have ``turned_away``.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> fresh = gm.example_survey(60).query("not in_planted_zone").assign(publication="new")
    >>> predictions = gm.held_out_predictions(fresh)
    >>> predictions.columns.tolist()
    ['element', 'setting', 'measured', 'predicted', 'lo', 'hi']
    >>> "Rb" in set(predictions["element"]), "Th" in set(predictions["element"])
    (True, False)
    """
    model = load_protolith_model(model)
    basalts, _ = screen_fresh(standardize(basalts), model.screen)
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
    estimate = estimator.predict(logs, estimator.outputs, request.settings[rows])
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
        raise GeoMLError(f"No row has '{split}' in the split column.", "split")
    return rows
