"""Serpentine results as later steps read them: classes, clusters and their shares, and a classifier's scores."""

import json
from collections.abc import Iterable
from os import PathLike
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from geoml_backend.errors import no_results
from geoml_backend.files import FilePath
from geoml_backend.model_file import Format, read_model
from geoml_backend.results import columns as col

CLASSIFIER_FORMAT = Format("serpentine classifier", dict[str, Any], {})  # read as plain values, with no trees built
OURS = "This model"  # its name among the scores of a report


class ScoredClassifier(Protocol):
    """What figures need of a trained classifier."""

    @property
    def report(self) -> dict[str, Any]: ...
    @property
    def from_chemistry(self) -> bool: ...


def scores_of(model: FilePath | ScoredClassifier) -> ScoredClassifier:
    """The model itself, or the scores in its file."""
    if not isinstance(model, str | PathLike):
        return model
    return SimpleNamespace(**read_model(model, CLASSIFIER_FORMAT, lambda content: json.loads(content["trees"])))


def cluster_order(names: Iterable[str]) -> list[str]:
    """L_1, L_2 ... L_10, then H_1 ..."""
    return sorted(names, key=lambda name: (not name.startswith("L"), len(name), name))


def clusters_in(table: pd.DataFrame) -> list[str]:
    """In order, the clusters that spots belong to, or that a table of regions has shares of."""
    if col.CLUSTER in table:
        return cluster_order(table[col.CLUSTER].dropna().unique())
    return [name for name in col.CLUSTERS if col.SHARE.of(name) in table]


def class_used(spots: pd.DataFrame) -> pd.Series:
    """Each spot's class: the user's own label where clustering was given one, else the predicted class."""
    sources = [spots[name].astype(object) for name in (col.LABEL, col.CLASS) if name in spots]
    if not sources:
        raise no_results("serpentine classes", "serpentine")
    return sources[0].where(sources[0].isin(col.CLASSES).to_numpy(), sources[-1].to_numpy())


def group_shares(spots: pd.DataFrame, groups: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """The columns of `cluster_shares`. `groups` holds each spot's place in `names`, or −1 for none."""
    classes = pd.Index(col.CLASSES).get_indexer(class_used(spots))
    counted = (groups >= 0) & (classes >= 0)
    whole = np.bincount(groups[counted], minlength=len(names))

    def shares_of(codes: np.ndarray, kinds: Iterable[str]) -> dict[str, np.ndarray]:
        counts = {kind: np.bincount(groups[counted], codes == code, len(names)) for code, kind in enumerate(kinds)}
        return {col.SHARE.of(kind): count / np.where(whole > 0, whole, np.nan) for kind, count in counts.items()}

    shares, dominant = {}, None
    if col.CLUSTER in spots and (clusters := clusters_in(spots)):
        shares = shares_of(pd.Index(clusters).get_indexer(spots[col.CLUSTER].astype(object))[counted], clusters)
        values = np.nan_to_num(np.array(list(shares.values())))
        dominant = np.where(values.max(axis=0) > 0, np.array(clusters, object)[values.argmax(axis=0)], None)
    columns = {col.N_SAMPLES: whole, **shares_of(classes[counted], col.CLASSES), **shares}
    return pd.DataFrame(columns | {col.DOMINANT_CLUSTER: dominant}, names)
