"""Shares of each class and cluster in groups of spots."""

import pandas as pd
from numpy.typing import ArrayLike

from geoml_backend.results.serpentine import group_shares
from geoml_backend.tables.columns import find_column
from geoml_backend.tables.groups import groups_of


def cluster_shares(spots: pd.DataFrame, by: str | ArrayLike) -> pd.DataFrame:
    """Give the share of each class and cluster in groups of spots.

    Parameters
    ----------
    spots : pandas.DataFrame
        The results of `classify_serpentine` or `cluster_serpentine`.
    by : str or array-like
        A column's name, or a group for each row. Rows without a group are left out.

    Returns
    -------
    pandas.DataFrame
        A row for each group, indexed by it: `n_samples`, `L_Srp_share`, `H_Srp_share`, `L_1_share`... and
        `dominant_cluster`. Shares are of the group's classified spots, which `n_samples` counts.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> spots = gm.classify_serpentine(gm.example_spots(96))
    >>> gm.cluster_shares(spots, "locality").loc["Synthetic West Ridge", ["n_samples", "L_Srp_share"]].tolist()
    [16.0, 1.0]
    """
    keys = spots[find_column(spots, by)] if isinstance(by, str) else pd.Series(by)
    groups, names = groups_of(keys) if isinstance(by, str) else pd.factorize(keys, sort=True)
    return group_shares(spots, groups, pd.Index(list(names), name=keys.name))
