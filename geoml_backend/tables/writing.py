"""Writing results, so that nothing is lost and an earlier file stays whole until the new one is."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pandas as pd

from geoml_backend.errors import GeoMLError
from geoml_backend.files import FilePath, atomic_output
from geoml_backend.results import provenance
from geoml_backend.tables.arrow_tables import Output, attribute_table, text_like_numbers
from geoml_backend.tables.columns import with_unique_columns
from geoml_backend.tables.flat_output import write_csv, write_excel
from geoml_backend.tables.positions import as_points, has_geometry
from geoml_backend.tables.stamp import STAMP_NAME, Stamp

FORMATS = (".gpkg", ".geojson", ".csv", ".xlsx")
_STAMP_WITHIN_BYTES = 1_000_000


def check_output(path: FilePath) -> None:
    """Refuse, before any work is done, an output that cannot be written."""
    suffix = Path(path).suffix.lower()
    if suffix == ".shp":
        raise GeoMLError(
            "A shapefile cuts column names to ten characters, which would merge result columns; write a .gpkg instead."
        )
    if suffix not in FORMATS:
        raise GeoMLError(f"Cannot write {path}: end its name in {', '.join(FORMATS[:-1])} or {FORMATS[-1]}.")
    if Path(path).is_dir():
        raise GeoMLError(f"Cannot write {path}: it is a folder.")


def write_results(
    frame: pd.DataFrame, path: FilePath, *, layer: str | None = None, extra: dict[str, pd.DataFrame] | None = None
) -> dict[str, str]:
    """Write a frame as GeoPackage, GeoJSON, CSV or Excel, with the version, model and settings that made it.

    `layer` names the layer or sheet. Each `extra` table becomes the layer LAYER_NAME, the sheet NAME, or the
    file STEM_NAME beside the output; those of an earlier run are removed. Other layers of a GeoPackage are kept.
    Returns the path of `results` and of each extra table.
    """
    check_output(path)
    path = Path(path)
    suffix = path.suffix.lower()
    stamp = Stamp(provenance(frame))
    main = _output(as_points(frame) if suffix in (".gpkg", ".geojson") else frame, stamp)
    others = {name: _output(table, Stamp(stamp.provenance, part_of=path.stem)) for name, table in (extra or {}).items()}
    paths = dict.fromkeys(("results", *others), path)
    if suffix == ".gpkg":
        from geoml_backend.tables.layer_output import write_geopackage

        write_geopackage(path, layer, main, others)
    elif suffix == ".xlsx":
        with atomic_output(path) as scratch:
            write_excel(scratch, {layer or "results": main, **others})
    else:
        paths |= {name: _sibling(path, name) for name in others}
        _write_files(path, {paths[name]: output for name, output in {"results": main, **others}.items()})
    return {name: str(written) for name, written in paths.items()}


def _output(frame: pd.DataFrame, stamp: Stamp) -> Output:
    frame = with_unique_columns(frame)
    geometry = frame.geometry if has_geometry(frame) else None
    table = attribute_table(frame, None if geometry is None else geometry.name)
    return Output(table, None if geometry is None else geometry.array, replace(stamp, text=text_like_numbers(table)))


def _sibling(path: Path, name: str) -> Path:
    return path.with_stem(f"{path.stem}_{name}")


def _write_files(path: Path, outputs: dict[Path, Output]) -> None:
    write = write_csv
    if path.suffix.lower() == ".geojson":
        from geoml_backend.tables.layer_output import write_geojson as write
    earlier = [file for file in path.parent.glob("*_*") if _is_part_of(file, path)]
    for file in outputs:
        if file != path and file.exists() and file not in earlier:
            raise GeoMLError(f"This run also writes {file}, which is another table; choose another output name.")
    with ExitStack() as unfinished:
        for file, output in outputs.items():
            write(unfinished.enter_context(atomic_output(file)), output)
        for file in set(earlier) - set(outputs):
            file.unlink()


def _is_part_of(file: Path, main: Path) -> bool:
    """Whether a file is a further table that an earlier run wrote beside `main`."""
    if not (file.name.startswith(f"{main.stem}_") and file.suffix == main.suffix and file.is_file()):
        return False
    with file.open("rb") as stream:
        head = stream.read(_STAMP_WITHIN_BYTES).replace(b'""', b'"').replace(b'\\"', b'"').replace(b"\\\\", b"\\")
    has_no_rows = head.rstrip().endswith(f'"{STAMP_NAME}"'.encode())
    return has_no_rows or f'"part_of":{json.dumps(main.stem)}'.encode() in head
