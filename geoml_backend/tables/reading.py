"""Opening a table of analyses."""

import json
from pathlib import Path
from typing import Any

import geopandas as gpd
import pandas as pd
import pyogrio

from geoml_backend.files import FilePath
from geoml_backend.tables.positions import as_points
from geoml_backend.tables.standard import standardize


def read_samples(path: FilePath, **options: Any) -> gpd.GeoDataFrame:
    suffix = Path(path).suffix.lower()
    if suffix in (".gpkg", ".geojson", ".shp"):
        layer = options.get("layer") or 0
        frame = gpd.read_file(path, layer=layer)
        frame.attrs["geoml"] = json.loads((pyogrio.read_info(path, layer)["layer_metadata"] or {}).get("geoml", "{}"))
    elif suffix == ".xlsx":
        frame = pd.read_excel(path, engine="calamine")
    else:
        frame = pd.read_csv(path, dtype={"sample": str})
    return as_points(standardize(frame))
