"""Merging the rows of one sample that different methods reported."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geoml_backend.chemistry.elements import DEFAULT_INPUTS
from geoml_backend.tables.cells import holds_numbers
from geoml_backend.tables.headers import CONTENT, parse_header, parts_samples
from geoml_backend.tables.standard import DOUBTFUL, LIMIT_SUFFIXES, STANDARD_COLUMNS, standardize


def merge_samples(samples: gpd.GeoDataFrame, part_iron: np.ndarray | None) -> gpd.GeoDataFrame:
    """One row a sample, with the median of each analyte. `part_iron` marks FeOT that rests on FeO or Fe2O3."""
    table = pd.DataFrame(samples.drop(columns="geometry"))
    groups = _sample_groups(samples)
    if part_iron is not None:
        # A titration of FeO in a row of its own is no total; it is added up again once the rows are one.
        table["FeOT"] = table["FeOT"].mask(part_iron)
    grouped = table.groupby(groups)
    merged = grouped.first()
    analytes = [name for name in STANDARD_COLUMNS if name in table]
    merged[analytes] = grouped[analytes].median()
    for name in table.columns:
        if str(name).endswith(LIMIT_SUFFIXES) and holds_numbers(table[name]):
            stated = table[name].where(table[name] > 0).groupby(groups)
            merged[name] = (stated.min() if name.endswith(LIMIT_SUFFIXES[0]) else stated.max()).fillna(merged[name])
        elif name == DOUBTFUL or not (holds_numbers(table[name]) or parse_header(str(name)).role == CONTENT):
            _join_texts(merged, table[name], groups)
    if part_iron is not None:
        iron = [name for name in merged if parse_header(str(name)).species in ("FeO", "Fe2O3")]
        merged["FeOT"] = merged["FeOT"].fillna(standardize(merged[iron]).get("FeOT", np.nan))
    placed_first = np.lexsort((samples.geometry.is_empty.to_numpy(), groups))
    rows = placed_first[np.unique(groups[placed_first], return_index=True)[1]]
    result = gpd.GeoDataFrame(merged.reset_index(drop=True), geometry=samples.geometry.array[rows])
    result.attrs = samples.attrs
    return standardize(result)


def completed_by_merging(samples: gpd.GeoDataFrame) -> int:
    """How many samples have Th, Nb, Zr and Ti only between several of their rows."""
    if not all(name in samples for name in DEFAULT_INPUTS):
        return 0
    measured = np.array([samples[name].notna() for name in DEFAULT_INPUTS])
    partial = np.flatnonzero(measured.any(axis=0) & ~measured.all(axis=0))
    if not measured[:, partial].any(axis=1).all():
        return 0
    partial = partial[samples["sample"].iloc[partial].duplicated(keep=False).to_numpy()]
    if not len(partial):
        return 0
    groups = _sample_groups(samples[["sample", "geometry", *filter(parts_samples, samples)]].iloc[partial])
    return int(pd.DataFrame(measured.T[partial]).groupby(groups).any().all(axis=1).sum())


def _sample_groups(samples: gpd.GeoDataFrame) -> np.ndarray:
    """Number the samples in order. One name at two places or depths, or on a rock and on its glass, is two samples."""
    names = pd.factorize(samples["sample"])[0]
    names = np.where(names < 0, -1 - np.arange(len(names)), names)
    decimals = 2 if samples.crs and samples.crs.is_geographic else -3
    keys = pd.DataFrame(samples.geometry.array.bounds[:, :2].round(decimals))
    if samples.geometry.has_z.any():
        keys[2] = shapely.get_z(samples.geometry.to_numpy())
    for name in filter(parts_samples, samples):
        keys[name] = samples[name].astype("string").str.replace(r"\s*\[.*", "", regex=True).str.lower().array
    keys = keys.fillna(keys.groupby(names).transform("first"))
    return keys.groupby([names, *(keys[name] for name in keys)], sort=False, dropna=False).ngroup().to_numpy()


def _join_texts(merged: pd.DataFrame, column: pd.Series, groups: np.ndarray) -> None:
    """Keep every method, reference or remark that a sample's rows give."""
    if not pd.api.types.is_string_dtype(column.dropna()):
        return
    distinct = pd.DataFrame({"group": groups, "text": column.to_numpy()}).dropna().drop_duplicates()
    several = distinct[distinct["group"].duplicated(keep=False)]
    if len(several):
        joined = several.groupby("group")["text"].agg("; ".join)
        merged.loc[joined.index, column.name] = joined
