"""Reading a layer of a GeoPackage, shapefile or GeoJSON file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.column_types import tidy_text
from geoml_backend.tables.grid import MAX_ROWS, check_size
from geoml_backend.tables.header_rows import count_analytes
from geoml_backend.tables.stamp import STAMP_NAME, Stamp, parse_stamp

# Checking the first bytes keeps a file from passing as another format, some of which point to other files or servers.
_SIGNATURES = {".gpkg": b"SQLite format 3", ".shp": b"\x00\x00\x27\x0a", ".geojson": b"{", ".json": b"{"}


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    damaged = GeoMLError(f"{path} is damaged, cut short, or not the kind of file that its name says.")
    with path.open("rb") as stream:
        if not stream.read(200).lstrip(b"\xef\xbb\xbf \r\n\t").startswith(_SIGNATURES[path.suffix.lower()]):
            raise damaged
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # GDAL's own remarks
            yield
    except (DataSourceError, DataLayerError, pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged from error


def _stamp(info: dict) -> Stamp | None:
    metadata = info["layer_metadata"] or {}
    return parse_stamp(metadata.get(STAMP_NAME) or metadata.get("DESCRIPTION"))


def layer_stamps(path: Path) -> dict[str, Stamp | None]:
    with _opening(path):
        return {name: _stamp(pyogrio.read_info(path, name)) for name, _ in pyogrio.list_layers(path)}


def layers_by_promise(path: Path) -> dict[str, bool]:
    """Whether each layer holds results or analyses: our latest results first, then analyses, then the rest."""
    if path.suffix.lower() != ".gpkg":
        return {path.stem: True}
    with _opening(path):
        names = [name for name, _ in pyogrio.list_layers(path)]
        if len(names) < 2:
            return dict.fromkeys(names, True)
        infos = {name: pyogrio.read_info(path, name) for name in names}
    stamps = {name: _stamp(info) for name, info in infos.items()}
    results = [name for name, stamp in reversed(stamps.items()) if stamp and not stamp.part_of]
    analyses = [name for name in names if not stamps[name] and count_analytes(list(infos[name]["fields"])) >= 2]
    promising = dict.fromkeys(results + analyses, True)
    return promising | {name: False for name in names if name not in promising}


def read_layer(path: Path, name: str) -> tuple[pd.DataFrame, Stamp | None]:
    layer = name if path.suffix.lower() == ".gpkg" else 0
    is_json = _SIGNATURES[path.suffix.lower()] == b"{"
    options = {"DATE_AS_STRING": "YES"} if is_json else {}
    with _opening(path):
        info = pyogrio.read_info(path, layer, **options)
        check_size(str(path), info["features"], MAX_ROWS, "rows")
        meta, table = pyogrio.read_arrow(path, layer, **options)
        if table.num_rows < info["features"]:
            raise DataLayerError
        geometry_name = meta["geometry_name"] or "wkb_geometry"
        shapes = None
        if meta["geometry_type"] is not None:
            shapes = gpd.array.from_wkb(table[geometry_name].to_numpy(), crs=meta["crs"], on_invalid="ignore")
            table = table.drop_columns(geometry_name)
        stamp = _stamp(info)
        if not stamp:
            table = pa.table(
                [tidy_text(c) if pa.types.is_string(c.type) else c for c in table.columns], table.column_names
            )
        frame = table.to_pandas()
    if stamp:
        # GeoJSON has no types, so a column without values comes back as text.
        empty = [
            field for field in table.column_names if table[field].null_count == len(table) and field not in stamp.text
        ]
        frame = frame.astype(dict.fromkeys(empty, float)) if is_json else frame
    if shapes is None:
        return frame, stamp
    frame = gpd.GeoDataFrame(frame.rename(columns={"geometry": "geometry_as_given"}), geometry=shapes)
    return (frame.to_crs(stamp.crs) if stamp and stamp.crs else frame), stamp
