"""Errors and coverage of estimates for rocks whose true contents are known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from geoml_backend.protolith.inputs import PAPER_OUTPUTS
from geoml_backend.protolith.learning.estimator import Estimate

PAPER_SETTINGS = ("MORB", "OIB", "ARC")
ALL = "all"


def prediction_table(
    estimate: Estimate, truth: np.ndarray, elements: Sequence[str], settings: np.ndarray
) -> pd.DataFrame:
    """A row for each measured value: `element`, `setting`, `measured`, `predicted`, `lo` and `hi`."""
    rows, columns = np.nonzero(~np.isnan(truth - estimate.centre))
    logs = {"measured": truth, "predicted": estimate.centre}
    logs |= {"lo": estimate.centre - estimate.below, "hi": estimate.centre + estimate.above}
    labels = {"element": np.array(elements)[columns], "setting": pd.Series(settings[rows]).fillna("other")}
    return pd.DataFrame(labels | {name: 10 ** values[rows, columns] for name, values in logs.items()})


def score_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """`n`, `mae`, `rmse` (log10 units) and `coverage`, for each element in each setting and in `all` of them."""
    error = np.log10(predictions["predicted"] / predictions["measured"])
    covered = predictions["measured"].between(predictions["lo"], predictions["hi"])
    rows = predictions[["element", "setting"]].assign(error=error.abs(), squared=error**2, covered=covered)
    of_paper = rows[rows["setting"].isin(PAPER_SETTINGS)].assign(setting="+".join(PAPER_SETTINGS))
    scores = (
        pd.concat([rows, of_paper, rows.assign(setting=ALL)])
        .groupby(["element", "setting"], sort=False)
        .agg(n=("error", "size"), mae=("error", "mean"), rmse=("squared", "mean"), coverage=("covered", "mean"))
    )
    return scores.assign(rmse=scores["rmse"] ** 0.5).reset_index()


def headline(scores: pd.DataFrame) -> pd.DataFrame:
    """For each setting, the mean scores of the paper's twelve outputs."""
    return scores[scores["element"].isin(PAPER_OUTPUTS)].groupby("setting")[["mae", "rmse", "coverage"]].mean()
