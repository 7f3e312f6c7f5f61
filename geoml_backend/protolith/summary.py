"""A run's calls of gain and loss, beside those that chance alone would make."""

import numpy as np
import pandas as pd

from geoml_backend.protolith.learning.committee import TAIL
from geoml_backend.results import GAIN, LOSS, UNCHANGED, mobility_elements, mobility_or_bound
from geoml_backend.results.columns import CHANGE


def summarize_calls(results: pd.DataFrame) -> pd.DataFrame:
    """Count each element's calls of gain and loss, beside those that chance alone would make.

    Parameters
    ----------
    results : pandas.DataFrame
        The results of `mass_transfer`.

    Returns
    -------
    pandas.DataFrame
        A row for each element with a judged sample: `element`, `judged`, `gains`, `losses`, `each_by_chance`,
        `median_mobility` and `bounds`. The last counts the gains and losses that rest on a value above range or below
        detection. These enter the median at their bound, since leaving them out would hide the most altered samples.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> results = gm.mass_transfer(gm.example_survey(60))
    >>> calls = gm.summarize_calls(results).set_index("element")
    >>> calls.loc["Rb", ["judged", "each_by_chance"]].tolist()
    [60.0, 3.0]
    """
    rows = []
    for element in mobility_elements(results):
        calls = results[CHANGE.of(element)]
        counts = calls.value_counts().reindex([GAIN, LOSS, UNCHANGED], fill_value=0)
        if judged := int(counts.sum()):
            mobility, side = mobility_or_bound(results, element)
            called = calls[side != 0].isin([GAIN, LOSS]).to_numpy()
            median = pd.Series(np.append(mobility[side == 0], mobility[side != 0][called])).dropna().median()
            rows.append((element, judged, counts[GAIN], counts[LOSS], round(TAIL * judged, 1), median, called.sum()))
    return pd.DataFrame(
        rows, columns=["element", "judged", "gains", "losses", "each_by_chance", "median_mobility", "bounds"]
    )
