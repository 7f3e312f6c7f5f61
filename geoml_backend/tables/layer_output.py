"""Writing GeoPackage and GeoJSON files."""

import sqlite3
import warnings
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from geoml_backend.errors import GeoMLError
from geoml_backend.files import atomic_output
from geoml_backend.tables.arrow_tables import Output, names_apart_from_case
from geoml_backend.tables.columns import free_name
from geoml_backend.tables.layers import layer_stamps
from geoml_backend.tables.positions import WGS84
from geoml_backend.tables.stamp import STAMP_NAME

_MAX_FIELDS = 1990  # SQLite allows 2,000 columns


def write_geopackage(path: Path, layer: str | None, main: Output, extra: dict[str, Output]) -> None:
    """Replace our layer and its further tables, and keep every other layer of an existing file."""
    contents = _contents(path)
    stamps = layer_stamps(path) if contents else {}
    foreign = {name.lower() for name in contents if not stamps.get(name)}
    if layer is None:
        layer = f"layer_{path.stem}" if path.stem.lower().startswith(("gpkg", "sqlite_")) else path.stem
        layer = free_name(f"{layer}_results", foreign) if layer.lower() in foreign else layer
    layers = {layer: main}
    for name, output in extra.items():
        layers[free_name(f"{layer}_{name}", foreign)] = replace(output, stamp=replace(output.stamp, part_of=layer))
    replaced = {name.lower() for name in layers}
    stale = [name for name in contents if name.lower() in replaced or getattr(stamps.get(name), "part_of", "") == layer]
    with atomic_output(path) as scratch:
        if set(contents) - set(stale):
            _copy_without(path, scratch, stale)
        for name, output in layers.items():
            _write_layer(scratch, name, output, "GPKG")


def write_geojson(path: Path, output: Output) -> None:
    shapes, stamp = output.shapes, output.stamp
    if shapes is None:
        shapes = gpd.array.from_shapely([None] * output.table.num_rows, crs=WGS84)
    elif shapes.crs is not None and shapes.crs != WGS84:
        shapes, stamp = shapes.to_crs(WGS84), replace(stamp, crs=shapes.crs.to_string())
    _write_layer(path, path.stem, Output(output.table, shapes, stamp), "GeoJSON")


def _write_layer(path: Path, name: str, output: Output, driver: str) -> None:
    table = output.table
    if driver == "GPKG" and table.num_columns > _MAX_FIELDS:
        raise GeoMLError(f"A GeoPackage holds up to {_MAX_FIELDS:,} columns; write these {table.num_columns:,} as CSV.")
    renamed = names_apart_from_case(table.column_names)
    table = table.rename_columns([renamed.get(column, column) for column in table.column_names])
    stamp = replace(output.stamp, renamed={new: old for old, new in renamed.items()}).to_json()
    taken = {column.lower() for column in table.column_names}
    fid, geom = (
        next(name + "_" * n for n in range(len(taken) + 1) if name + "_" * n not in taken) for name in ("fid", "geom")
    )
    options: dict = {"layer_options": {"DESCRIPTION": stamp, "SIGNIFICANT_FIGURES": "17", "COORDINATE_PRECISION": "15"}}
    if driver == "GPKG":
        options = {"layer_options": {"FID": fid, "GEOMETRY_NAME": geom}, "layer_metadata": {STAMP_NAME: stamp}}
        options["dataset_options"] = {"VERSION": "1.2"}  # older QGIS warns about later versions
    if (shapes := output.shapes) is not None:
        known = np.array(shapes, object)
        known[shapes.is_empty] = None
        table = table.append_column(geom, pa.array(shapely.to_wkb(known), pa.binary()))
        crs = shapes.crs and shapes.crs.to_wkt()
        options |= {"geometry_name": geom, "geometry_type": _geometry_type(known), "crs": crs}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            # Small batches stay in the processor's cache while GDAL walks them row by row.
            pyogrio.write_arrow(table.to_reader(4096), path, layer=name, driver=driver, **options)
    except (DataSourceError, DataLayerError) as error:
        raise GeoMLError(f"Cannot write {path.name}: {str(error).rstrip('.')}.") from error


def _geometry_type(shapes: np.ndarray) -> str:
    kinds, first = np.unique(shapely.get_type_id(shapes), return_index=True)
    examples = shapes[first[kinds >= 0]]
    if len(examples) > 1:
        return "Unknown"
    return examples[0].geom_type + " Z" * bool(shapely.has_z(shapes).any()) if len(examples) else "Point"


def _contents(path: Path) -> list[str]:
    """The layers, tables and rasters of an existing GeoPackage."""
    if not path.is_file():
        return []
    try:
        with closing(sqlite3.connect(path)) as database:
            # A log left by QGIS would otherwise be replayed onto the file that replaces this one.
            if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("it is being edited in another program")
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'gpkg_contents'").fetchone():
                return []
            return [name for (name,) in database.execute("SELECT table_name FROM gpkg_contents")]
    except sqlite3.OperationalError as error:
        raise GeoMLError(f"Cannot write {path}: {error}.") from error
    except sqlite3.DatabaseError:
        return []  # no GeoPackage, so it has no layers to keep


def _copy_without(path: Path, scratch: Path, layers: Collection[str]) -> None:
    """Copy a GeoPackage, and drop some layers from the copy; pyogrio cannot delete one."""
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(scratch)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        registers = copy.execute(
            "SELECT m.name FROM sqlite_master m, pragma_table_info(m.name) c "
            "WHERE m.type = 'table' AND m.name LIKE 'gpkg%' AND c.name = 'table_name'"
        ).fetchall()
        for layer in layers:
            indexes = copy.execute(
                "SELECT 'rtree_' || table_name || '_' || column_name FROM gpkg_geometry_columns WHERE table_name = ?",
                (layer,),
            ).fetchall()
            for (table,) in [(layer,), *indexes]:
                copy.execute(f"DROP TABLE IF EXISTS {_quoted(table)}")
            for (register,) in registers:
                copy.execute(f"DELETE FROM {_quoted(register)} WHERE table_name = ?", (layer,))  # nosec B608
        copy.commit()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
