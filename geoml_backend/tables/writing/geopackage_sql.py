"""Dropping and copying the layers of a GeoPackage in plain SQL, which unlike GDAL can do both in one transaction.

The database `main` is the user's file, and `new` is one that GDAL has just written.
"""

import sqlite3
from typing import Any

from geoml_backend.tables.formats.stamp import STAMP_NAME

_SYSTEMS = "gpkg_spatial_ref_sys"
_FIRST_CUSTOM_SRS_ID = 100_000

Row = dict[str, Any]


def object_names(database: sqlite3.Connection, schema: str = "main") -> set[str]:
    return {row["name"].lower() for row in _rows(database, schema, "sqlite_master")}


def drop_layer(database: sqlite3.Connection, layer: str) -> None:
    for row in _rows(database, "main", "gpkg_geometry_columns"):
        if row["table_name"] == layer:
            _run(database, "DROP TABLE IF EXISTS main.{}", _index_of(row))
    _run(database, "DROP TABLE IF EXISTS main.{}", layer)
    stamps = database.execute(
        "SELECT id FROM main.gpkg_metadata JOIN main.gpkg_metadata_reference ON id = md_file_id "
        "WHERE table_name = ? AND instr(metadata, ?)",
        (layer, f'key="{STAMP_NAME}"'),
    ).fetchall()
    database.executemany("DELETE FROM main.gpkg_metadata WHERE id = ?", stamps)
    database.executemany("DELETE FROM main.gpkg_metadata_reference WHERE md_file_id = ?", stamps)
    # What the user has said about a layer passes to its successor.
    kept = {"gpkg_metadata_reference"} if layer.lower() in object_names(database, "new") else set()
    for row in _rows(database, "main", "sqlite_master"):
        is_register = row["type"] == "table" and row["name"].startswith("gpkg_") and row["name"] not in kept
        if is_register and "table_name" in _columns(database, "main", row["name"]):
            _run(database, "DELETE FROM main.{} WHERE table_name = ?", row["name"], values=(layer,))


def copy_layers(database: sqlite3.Connection) -> None:
    """Copy every layer of `new`, with its spatial index, triggers, coordinate system and metadata."""
    if not object_names(database):
        for pragma in ("application_id", "user_version"):
            database.execute(f"PRAGMA main.{pragma} = {database.execute(f'PRAGMA new.{pragma}').fetchone()[0]}")
    objects = [row for row in _rows(database, "new", "sqlite_master") if row["sql"]]
    layers = [row["table_name"] for row in _rows(database, "new", "gpkg_contents")]
    shapes = _rows(database, "new", "gpkg_geometry_columns")
    # An index is copied as the tables that store it, which is many times faster than building it again.
    stores = [f"{_index_of(row)}_{part}" for row in shapes for part in ("node", "parent", "rowid")]
    present = object_names(database) | {"sqlite_sequence", *map(str.lower, stores)}
    created = [row for row in objects if row["type"] == "table" and row["name"].lower() not in present]
    for row in created:
        database.execute(row["sql"])
    for table in (*layers, *stores):
        _run(database, "DELETE FROM main.{}", table)
        _run(database, "INSERT INTO main.{0} SELECT * FROM new.{0}", table)
    srs_ids = _copy_systems(database)
    database.create_function("with_srs_id", 2, _with_srs_id)
    for row in shapes:
        if (srs_id := srs_ids[row["srs_id"]]) != row["srs_id"]:
            names = row["table_name"], row["column_name"]
            _run(database, "UPDATE main.{0} SET {1} = with_srs_id({1}, ?) WHERE {1} NOT NULL", *names, values=(srs_id,))
    _register(database, srs_ids)
    # Triggers come last: they call functions that only a GIS has.
    for row in objects:
        if row["type"] == "trigger" and row["tbl_name"] in (table["name"] for table in created):
            database.execute(row["sql"])


def _register(database: sqlite3.Connection, srs_ids: dict[int, int]) -> None:
    titles = {row["identifier"] for row in _rows(database, "main", "gpkg_contents")}
    for row in _rows(database, "new", "gpkg_contents"):
        title = None if row["identifier"] in titles else row["identifier"]
        _insert(database, "gpkg_contents", row | {"identifier": title, "srs_id": srs_ids.get(row["srs_id"])})
    for row in _rows(database, "new", "gpkg_geometry_columns"):
        _insert(database, "gpkg_geometry_columns", row | {"srs_id": srs_ids[row["srs_id"]]})
    database.execute("INSERT OR REPLACE INTO main.gpkg_ogr_contents SELECT * FROM new.gpkg_ogr_contents")
    key = ("table_name", "column_name", "extension_name")
    extensions = [[row[name] for name in key] for row in _rows(database, "main", "gpkg_extensions")]
    for row in _rows(database, "new", "gpkg_extensions"):
        if [row[name] for name in key] not in extensions:
            _insert(database, "gpkg_extensions", row)
    documents = {
        row["id"]: _insert(database, "gpkg_metadata", row | {"id": None})
        for row in _rows(database, "new", "gpkg_metadata")
    }
    for row in _rows(database, "new", "gpkg_metadata_reference"):
        _insert(database, "gpkg_metadata_reference", row | {"md_file_id": documents[row["md_file_id"]]})


def _copy_systems(database: sqlite3.Connection) -> dict[int, int]:
    """The id in `main` of each coordinate system of `new`. Each file numbers its custom ones in its own way."""
    for column in _columns(database, "new", _SYSTEMS) - _columns(database, "main", _SYSTEMS):
        kind = "DOUBLE" if column == "epoch" else "TEXT NOT NULL DEFAULT 'undefined'"
        _run(database, "ALTER TABLE main.{} ADD COLUMN {} " + kind, _SYSTEMS, column)
    required = dict.fromkeys(_columns(database, "main", _SYSTEMS) & {"definition_12_063"}, "undefined")
    srs_ids = {}
    for system in _rows(database, "new", _SYSTEMS):
        known = {row["srs_id"]: _identity(row) for row in _rows(database, "main", _SYSTEMS)}
        srs_id = next((srs_id for srs_id, identity in known.items() if identity == _identity(system)), None)
        if srs_id is None:
            srs_id = system["srs_id"] if system["srs_id"] not in known else max(*known, _FIRST_CUSTOM_SRS_ID) + 1
            _insert(database, _SYSTEMS, required | system | {"srs_id": srs_id})
        srs_ids[system["srs_id"]] = srs_id
    return srs_ids


def _identity(system: Row) -> tuple:
    if system["organization"].upper() != "NONE" or system["srs_id"] in (-1, 0):
        return system["organization"].upper(), system["organization_coordsys_id"], system.get("epoch")
    return (system.get("definition_12_063") if system["definition"] == "undefined" else system["definition"],)


def _with_srs_id(shape: bytes, srs_id: int) -> bytes:
    """The header of each geometry repeats the id, in the byte order that its flags give."""
    return shape[:4] + srs_id.to_bytes(4, "little" if shape[3] & 1 else "big", signed=True) + shape[8:]


def _index_of(geometry_column: Row) -> str:
    return f"rtree_{geometry_column['table_name']}_{geometry_column['column_name']}"


def _run(database: sqlite3.Connection, statement: str, *names: str, values: tuple = ()) -> sqlite3.Cursor:
    """Execute a statement, with quoted names in its braces."""
    return database.execute(statement.format(*('"' + name.replace('"', '""') + '"' for name in names)), values)


def _rows(database: sqlite3.Connection, schema: str, table: str) -> list[Row]:
    cursor = _run(database, "SELECT * FROM {}.{}", schema, table)
    return [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]


def _columns(database: sqlite3.Connection, schema: str, table: str) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM pragma_table_info(?, ?)", (table, schema))}


def _insert(database: sqlite3.Connection, table: str, row: Row) -> int | None:
    names, marks = (", ".join([mark] * len(row)) for mark in ("{}", "?"))
    statement = f"INSERT INTO main.{{}} ({names}) VALUES ({marks})"  # nosec B608
    return _run(database, statement, table, *row, values=tuple(row.values())).lastrowid
