"""Shares of each class and cluster in groups of spots."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geoml_backend.errors import GeoMLError
from geoml_backend.serpentine.columns import CLASSES
from geoml_backend.serpentine.labels import groups_of
from geoml_backend.tables.columns import find_column


def cluster_order(names: Iterable[str]) -> list[str]:
    """L_1, L_2 ... L_10, then H_1 ..."""
    return sorted(names, key=lambda name: (not name.startswith("L"), len(name), name))


def class_used(spots: pd.DataFrame) -> pd.Series:
    """Each spot's class: the user's own label where clustering was given one, else the predicted class."""
    sources = [spots[name].astype(object) for name in ("serpentine_label", "serpentine_class") if name in spots]
    if not sources:
        raise GeoMLError("The table holds no serpentine classes; run `geoml serpentine` on it first.")
    return sources[0].where(sources[0].isin(CLASSES).to_numpy(), sources[-1].to_numpy())


def cluster_shares(spots: pd.DataFrame, by: str | ArrayLike) -> pd.DataFrame:
    """A row for each group: `n_samples`, `L_Srp_share`, `H_Srp_share`, `L_1_share`... and `dominant_cluster`.

    by: a column's name, or a group for each row; the groups are the result's index. Rows without one are left out.
    Shares are of the group's classified spots, which `n_samples` counts.
    """
    keys = spots[find_column(spots, by)] if isinstance(by, str) else pd.Series(by)
    groups, names = groups_of(keys) if isinstance(by, str) else pd.factorize(keys, sort=True)
    classes = pd.Index(CLASSES).get_indexer(class_used(spots))
    counted = (groups >= 0) & (classes >= 0)
    groups = groups[counted]
    whole = np.bincount(groups, minlength=len(names))

    def shares_of(codes: np.ndarray, kinds: Iterable[str]) -> dict[str, np.ndarray]:
        return {
            f"{kind}_share": np.bincount(groups, codes[counted] == code, len(names))
            / np.where(whole > 0, whole, np.nan)
            for code, kind in enumerate(kinds)
        }

    table = pd.DataFrame(
        {"n_samples": whole, **shares_of(classes, CLASSES)},
        index=pd.Index(list(names), name=keys.name),
    )
    table["dominant_cluster"] = None
    if "serpentine_cluster" in spots and (clusters := cluster_order(spots["serpentine_cluster"].dropna().unique())):
        shares = shares_of(pd.Index(clusters).get_indexer(spots["serpentine_cluster"].astype(object)), clusters)
        values = np.nan_to_num(np.array(list(shares.values())))
        dominant = np.where(values.max(axis=0) > 0, np.array(clusters, object)[values.argmax(axis=0)], None)
        table = table.drop(columns="dominant_cluster").assign(**shares, dominant_cluster=dominant)
    return table
