"""Tables that sum up classified spots, by sample and by cluster."""

import numpy as np
import pandas as pd

from geoml_backend.errors import GeoMLError
from geoml_backend.results import provenance
from geoml_backend.serpentine.columns import CLASSES, HIGH, LOW, NOT_SERPENTINE, OXIDES, UNCERTAIN
from geoml_backend.serpentine.formula import analyses_of
from geoml_backend.serpentine.labels import place_names
from geoml_backend.serpentine.shares import class_used, cluster_order, cluster_shares
from geoml_backend.tables.standard import standardize

# A sample is said to hold both classes once the rarer one has this share of its spots.
BOTH_FROM = 0.25


def summarize_samples(spots: pd.DataFrame) -> pd.DataFrame:
    """A row for each sample: counts of its spots, class and cluster shares, and means over its classified spots.

    `sample_class` is `L_Srp`, `H_Srp` or `both`: one thin section often holds several generations of serpentine.
    """
    locality = provenance(spots).get("clusters", {}).get("locality")
    keys = pd.DataFrame(spots[["sample"]]).reset_index(drop=True)
    if locality in spots and locality != "sample":
        keys[locality] = place_names(spots[locality])
    groups = keys.groupby(list(keys), sort=False, dropna=False, observed=True).ngroup().to_numpy()
    shares = cluster_shares(spots, groups)
    classified = class_used(spots).notna().to_numpy()
    values = spots.reindex(columns=["p_antigorite", "M_T", "Mg_number"]).astype(float).reset_index(drop=True)
    values.loc[~classified] = np.nan
    status = spots["serpentine_status"] if "serpentine_status" in spots else pd.Series("", spots.index)

    high = shares.pop(f"{HIGH}_share")
    verdict = np.select([high < BOTH_FROM, high > 1 - BOTH_FROM, high.notna()], [0, 1, 2], -1)
    table = keys.iloc[np.unique(groups, return_index=True)[1]].reset_index(drop=True)
    return table.assign(
        sample_class=pd.Categorical.from_codes(verdict, [*CLASSES, "both"]),
        n_spots=np.bincount(groups),
        n_classified=shares.pop("n_samples"),
        **{f"n_{name}": np.bincount(groups, status.isin([name])).astype(int) for name in (UNCERTAIN, NOT_SERPENTINE)},
        **values.groupby(groups).mean().add_suffix("_mean"),
        M_T_sd=values["M_T"].groupby(groups).std(),
        **{f"{LOW}_share": shares.pop(f"{LOW}_share"), f"{HIGH}_share": high},
        **shares,
    )


def summarize_clusters(spots: pd.DataFrame) -> pd.DataFrame:
    """A row for each cluster: its size, its stability (0 to 1), and its median oxides, with 0 for below detection."""
    if "serpentine_cluster" not in spots:
        raise GeoMLError("The table holds no serpentine clusters; run cluster_serpentine on it first.")
    labels = spots["serpentine_cluster"].astype(object).to_numpy()
    grouped = pd.DataFrame(analyses_of(standardize(spots)).oxides, columns=list(OXIDES)).groupby(labels)
    table = grouped.median().reindex(cluster_order(grouped.groups))
    stability = {
        f"{name[0]}_{number + 1}": value
        for name, report in provenance(spots).get("clusters", {}).get("classes", {}).items()
        for number, value in enumerate(report["stability"])
    }
    table.insert(0, "n_spots", grouped.size())
    table.insert(1, "stability", pd.Series(stability, dtype=float))
    return table.rename_axis("cluster").reset_index()
