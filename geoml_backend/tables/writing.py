"""Results to files."""

import json
from pathlib import Path

import pandas as pd

from geoml_backend.errors import GeoMLError
from geoml_backend.files import FilePath, atomic_output
from geoml_backend.tables.positions import as_points


def check_output(path: FilePath) -> None:
    if Path(path).suffix.lower() not in (".gpkg", ".geojson", ".csv", ".xlsx"):
        raise GeoMLError(f"Cannot write {path}: end its name in .gpkg, .geojson, .csv or .xlsx.")


def write_results(
    frame: pd.DataFrame, path: FilePath, *, layer: str | None = None, extra: dict[str, pd.DataFrame] | None = None
) -> dict[str, str]:
    check_output(path)
    path = Path(path)
    with atomic_output(path) as scratch:
        if path.suffix in (".gpkg", ".geojson"):
            metadata = {"geoml": json.dumps(frame.attrs.get("geoml", {}))}
            as_points(frame).to_file(scratch, layer=layer, layer_metadata=metadata)
        elif path.suffix == ".csv":
            frame.drop(columns="geometry", errors="ignore").to_csv(scratch, index=False)
        else:
            frame.drop(columns="geometry", errors="ignore").to_excel(scratch, index=False)
    written = {"results": str(path)}
    for name, table in (extra or {}).items():
        written[name] = write_results(table, path.with_stem(f"{path.stem}_{name}"))["results"]
    return written
