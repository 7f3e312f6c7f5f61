"""Small results, and what users do to files."""

import sqlite3
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio

SUMMARY = pd.DataFrame({"cluster": ["L_1"], "share": [0.5]})
VERSION_1 = Path(__file__).parents[1] / "stored" / "1"


def made_by(step, rows=3, crs=4326):
    values = np.arange(rows) + 1.0
    points = gpd.points_from_xy(10 + values / rows, 20 + values / rows, crs=4326).to_crs(crs)
    frame = gpd.GeoDataFrame({"sample": [f"s{row}" for row in range(rows)], "Zr": values}, geometry=points)
    frame.attrs["geoml"] = {"version": "0.2.0", step: {"model": "test"}}
    return frame


def layers(path):
    """The number of rows of each layer."""
    return {name: pyogrio.read_info(path, name)["features"] for name, _ in pyogrio.list_layers(path)}


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def copy_layer(source, name, target, new_name):
    """As a GIS does it, with the metadata."""
    metadata = pyogrio.read_info(source, name)["layer_metadata"]
    pyogrio.write_dataframe(pyogrio.read_dataframe(source, name), target, new_name, layer_metadata=metadata)


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
