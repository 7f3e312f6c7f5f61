"""Tables that sum up classified spots, by sample and by cluster."""

import numpy as np
import pandas as pd

from geoml_backend.errors import no_results
from geoml_backend.results import columns as col
from geoml_backend.results.record import record_of
from geoml_backend.results.serpentine import class_used, clusters_in
from geoml_backend.serpentine.shares import cluster_shares
from geoml_backend.tables.detection import oxides_and_limits
from geoml_backend.tables.groups import place_names
from geoml_backend.tables.standard import standardize

# A sample is said to hold both classes once the rarer one has this share of its spots.
BOTH_FROM = 0.25


def summarize_samples(spots: pd.DataFrame) -> pd.DataFrame:
    """Sum up the spots of each sample.

    Parameters
    ----------
    spots : pandas.DataFrame
        The results of `classify_serpentine` or `cluster_serpentine`.

    Returns
    -------
    pandas.DataFrame
        A row for each sample: counts of its spots, class and cluster shares, and means over its classified spots.
        `sample_class` is `L_Srp`, `H_Srp` or `both`, since one thin section often holds several generations of
        serpentine.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> spots = gm.classify_serpentine(gm.example_spots(96))
    >>> gm.summarize_samples(spots).loc[0, ["sample", "sample_class"]].tolist()
    ['synthetic-srp-001', 'L_Srp']
    """
    locality = record_of(spots).clusters.locality
    keys = pd.DataFrame(spots[["sample"]]).reset_index(drop=True)
    if locality in spots and locality != "sample":
        keys[locality] = place_names(spots[locality])
    groups = keys.groupby(list(keys), sort=False, dropna=False, observed=True).ngroup().to_numpy()
    shares = cluster_shares(spots, groups)
    classified = class_used(spots).notna().to_numpy()
    values = spots.reindex(columns=[col.P_ANTIGORITE, col.M_T, col.MG_NUMBER]).astype(float).reset_index(drop=True)
    values.loc[~classified] = np.nan
    status = spots.get(col.SERPENTINE_STATUS, pd.Series("", spots.index))

    high = shares[col.SHARE.of(col.HIGH)]
    verdict = np.select([high < BOTH_FROM, high > 1 - BOTH_FROM, high.notna()], [0, 1, 2], -1)
    table = keys.iloc[np.unique(groups, return_index=True)[1]].reset_index(drop=True)
    return table.assign(
        sample_class=pd.Categorical.from_codes(verdict, [*col.CLASSES, "both"]),
        n_spots=np.bincount(groups),
        n_classified=shares.pop(col.N_SAMPLES),
        n_uncertain=np.bincount(groups, status.isin([col.UNCERTAIN])).astype(int),
        n_not_serpentine=np.bincount(groups, status.isin([col.NOT_SERPENTINE])).astype(int),
        **values.groupby(groups).mean().add_suffix("_mean"),
        M_T_sd=values[col.M_T].groupby(groups).std(),
        **shares,
    )


def summarize_clusters(spots: pd.DataFrame) -> pd.DataFrame:
    """Give the size, stability and typical composition of each cluster.

    Parameters
    ----------
    spots : pandas.DataFrame
        The results of `cluster_serpentine`.

    Returns
    -------
    pandas.DataFrame
        A row for each cluster: `cluster`, `n_spots`, `stability` (0 to 1) and the median of each oxide, with 0 for
        below detection.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> spots = gm.cluster_serpentine(gm.example_spots(96), k=2)
    >>> gm.summarize_clusters(spots)[["cluster", "n_spots"]]
      cluster  n_spots
    0     L_1       28
    1     L_2       19
    2     H_1       26
    3     H_2       19
    """
    if col.CLUSTER not in spots:
        raise no_results("serpentine clusters", "serpentine")
    labels = spots[col.CLUSTER].astype(object).to_numpy()
    grouped = pd.DataFrame(oxides_and_limits(standardize(spots), col.OXIDES)[0], columns=col.OXIDES).groupby(labels)
    table = grouped.median().reindex(clusters_in(spots))
    stability = {
        f"{name[:1]}_{number + 1}": value
        for name, report in (record_of(spots).clusters.classes or {}).items()
        for number, value in enumerate(report["stability"])
    }
    table.insert(0, "n_spots", grouped.size())
    table.insert(1, "stability", pd.Series(stability, dtype=float))
    return table.rename_axis("cluster").reset_index()
