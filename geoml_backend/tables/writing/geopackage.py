"""Writing into a GeoPackage: which layers a run may replace, and what the new ones are called."""

import html
import os
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from geoml_backend.errors import GeoMLError, warn
from geoml_backend.files import scratch_beside
from geoml_backend.tables.formats.stamp import MAIN, STAMP_NAME, VERSION_1_TABLES, Stamp, known_stamp
from geoml_backend.tables.writing.arrow_tables import Output
from geoml_backend.tables.writing.geopackage_sql import copy_layers, drop_layer, object_names
from geoml_backend.tables.writing.layer_output import DISK_FAILURE, write_layer

BUSY_SECONDS = 30


@dataclass(frozen=True)
class _Plan:
    names: dict[str, str]  # of the layer for each table
    replaced: list[str]


def check_geopackage(path: Path) -> None:
    """Refuse a file that is something else, or that another program keeps locked."""
    if path.exists():
        with _transaction(path):
            pass


def write_geopackage(path: Path, tables: dict[str, Output], wanted: str, *, insist: bool) -> dict[str, str]:
    """Add the tables as layers, in place of those of the same analysis; gives the name of each.

    An existing file is changed in one transaction and never swapped, since other programs may have it open.
    If the name `wanted` is taken, the layer gets another, unless the caller must `insist`.
    """

    def plan_for(database: sqlite3.Connection) -> _Plan:
        plan = _plan(database, tables[MAIN].stamp, tables.keys() - {MAIN}, wanted, insist)
        if insist and plan.names[MAIN] != wanted:
            raise GeoMLError(
                f"The layer '{wanted}' of {path} is not as this analysis wrote it, so it is kept; name another layer."
            )
        return plan

    with _transaction(path) if path.exists() else closing(sqlite3.connect(":memory:")) as database:
        plan = plan_for(database)
    # The file is not locked while the layers are made, so another run may take their names meanwhile.
    while True:
        names = plan.names
        with scratch_beside(path) as scratch:
            _write_new(scratch, tables, names)
            if _take_free_place(scratch, path):
                break
            with _transaction(path, scratch) as database:
                if (plan := plan_for(database)).names == names:
                    for layer in plan.replaced:
                        drop_layer(database, layer)
                    copy_layers(database)
                    database.commit()
                    break
    if names[MAIN] != wanted and names[MAIN] not in plan.replaced:
        warn(f"The layer '{wanted}' of {path} holds other results or your own work, so the new one is '{names[MAIN]}'.")
    return names


@contextmanager
def _transaction(path: Path, new: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Hold SQLite's write lock, with the file `new` attached. What is not committed is undone."""
    other_kind = GeoMLError(f"{path} is damaged or is not a GeoPackage, so it is kept; choose another name.")
    try:
        with closing(sqlite3.connect(path.absolute(), timeout=BUSY_SECONDS, isolation_level=None)) as database:
            database.set_progress_handler(lambda: None, 100_000)  # lets Ctrl+C and Cancel stop a long copy
            if new:
                database.execute("ATTACH ? AS new", (str(new),))
            database.execute("BEGIN IMMEDIATE")
            # SQLite takes a file of one byte for an empty one.
            if "gpkg_contents" not in object_names(database) and path.stat().st_size:
                raise other_kind
            yield database
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise other_kind from error
        if code == sqlite3.SQLITE_BUSY:
            raise GeoMLError(
                f"Cannot write {path}: another program keeps it locked; save or close it there, or choose another name."
            ) from error
        raise GeoMLError(f"Cannot write {path}: {error}.") from error


def _plan(database: sqlite3.Connection, stamp: Stamp, further: Collection[str], wanted: str, insist: bool) -> _Plan:
    stamps = dict(_unchanged_layers(database))
    own = {name: found for name, found in stamps.items() if found.analysis == stamp.analysis}
    of_analysis = f"{wanted}_{'_'.join(step for step in stamp.analysis if step != wanted) or 'table'}"
    usual = re.escape(wanted) + ("" if insist else rf"|({re.escape(wanted)}_results|{re.escape(of_analysis)})(\.\d+)?")
    earlier = min((name for name in own if not own[name].part_of and re.fullmatch(usual, name, re.I)), default=None)
    taken = object_names(database)

    def is_free(name: str) -> bool:
        # A layer that was renamed may have left its index or its triggers under the old name.
        needed = {name.lower(), f"rtree_{name.lower()}_geom", f"trigger_insert_feature_count_{name.lower()}"}
        return name.lower() in map(str.lower, replaced) or not needed & taken

    def free(name: str) -> str:
        return next(filter(is_free, (f"{name}.{n}" if n else name for n in range(len(taken) + 1))))

    replaced = [earlier] if earlier else []
    if earlier and earlier.lower() != wanted.lower():
        main = earlier
    elif is_free(wanted):
        main = wanted
    else:
        main = free(of_analysis if wanted in stamps.keys() - own.keys() else f"{wanted}_results")
    version_1_names = {f"{main}_{table}".lower() for table in (*further, *VERSION_1_TABLES)}
    replaced += [
        name
        for name, found in own.items()
        if (found.part_of or "").lower() == main.lower() and (found.name or name.lower() in version_1_names)
    ]
    return _Plan({MAIN: main} | {table: free(f"{main}_{table}") for table in sorted(further)}, replaced)


def _unchanged_layers(database: sqlite3.Connection) -> Iterator[tuple[str, Stamp]]:
    """The layers that GeoML wrote here, and that were not renamed, copied in or edited since."""
    if not {"gpkg_metadata", "gpkg_metadata_reference"} <= object_names(database):
        return
    for name, last_change, metadata in database.execute(
        "SELECT table_name, last_change, CAST(metadata AS TEXT) FROM main.gpkg_contents "
        "JOIN main.gpkg_metadata_reference USING (table_name) JOIN main.gpkg_metadata ON id = md_file_id"
    ).fetchall():
        item = re.search(f'<MDI key="{STAMP_NAME}">([^<]*)', metadata or "")
        stamp = known_stamp(html.unescape(item[1])) if item else None
        if stamp and (stamp.format_version == 1 or (stamp.name, stamp.written) == (name, last_change)):
            yield name, stamp


def _write_new(scratch: Path, tables: dict[str, Output], names: dict[str, str]) -> None:
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    for table, output in tables.items():
        stamp = replace(output.stamp, name=names[table], written=now, part_of=None if table == MAIN else names[MAIN])
        write_layer(scratch, names[table], replace(output, stamp=stamp), "GPKG")
    try:
        with closing(sqlite3.connect(scratch)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("UPDATE gpkg_contents SET last_change = ?", (now,))
            # GDAL adds these as it closes the file, and does not tell if that fails.
            stamped, objects = dict(_unchanged_layers(database)), object_names(database)
            indexes = database.execute("SELECT table_name, column_name FROM gpkg_geometry_columns").fetchall()
            if len(stamped) < len(tables) or any(f"rtree_{t}_{c}_delete".lower() not in objects for t, c in indexes):
                raise sqlite3.DataError
    except sqlite3.Error as error:
        raise OSError(DISK_FAILURE) from error


def _take_free_place(scratch: Path, path: Path) -> bool:
    """Make the scratch file the output, unless there is one already. Of two runs at once, only one can."""
    target = path.resolve()
    # The journal of a deleted file would be replayed onto this one.
    if not any(Path(f"{target}-{journal}").exists() for journal in ("wal", "journal")):
        with suppress(OSError):  # also on a disk that has no links
            os.link(scratch, target)
            return True
    return False
