"""Writing CSV and Excel files, which hold positions in ordinary columns."""

import math
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import shapely

from geoml_backend.errors import GeoMLError
from geoml_backend.progress import track
from geoml_backend.tables.arrow_tables import Output, is_text
from geoml_backend.tables.columns import free_name
from geoml_backend.tables.headers import AS_GIVEN, parse_header
from geoml_backend.tables.positions import CRS_COLUMN, WGS84
from geoml_backend.tables.stamp import FORMULA, STAMP_NAME

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


def write_csv(path: Path, output: Output) -> None:
    table = _with_position_columns(output)
    names = [re.sub(f"^({FORMULA})", r"'\1", name) for name in table.column_names]
    columns = [_escaped(column) if is_text(column) else column for column in table.columns]
    is_ascii = all(pc.all(pc.string_is_ascii(column), min_count=0).as_py() for column in columns if is_text(column))
    table = pa.table([*columns, _in_first_row(output.stamp.to_json(), table.num_rows)], names=[*names, STAMP_NAME])
    with path.open("wb") as stream:
        if not (is_ascii and "".join(names).isascii()):
            stream.write("\ufeff".encode())  # or Excel garbles the accents
        pyarrow.csv.write_csv(table, stream)


def write_excel(path: Path, sheets: dict[str, Output]) -> None:
    import xlsxwriter

    tables = {name: _with_position_columns(output) for name, output in sheets.items()}
    for table in tables.values():
        longest = max((pc.max(pc.utf8_length(c)).as_py() or 0 for c in table.columns if is_text(c)), default=0)
        if table.num_rows > _EXCEL_ROWS or table.num_columns > _EXCEL_COLUMNS or longest > _EXCEL_CHARACTERS:
            raise GeoMLError("These results have more rows, columns or text than Excel holds; write a .gpkg or .csv.")
    with path.open("wb") as stream, xlsxwriter.Workbook(stream, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", "_", name)[:31])
            sheet.freeze_panes(1, 0)
            for place, header in enumerate(table.column_names):
                sheet.set_column(place, place, min(max(len(header) + 2, 10), 30))
                sheet.write_string(0, place, header, bold)
            for start in track(range(0, table.num_rows, 1000), "Writing"):
                rows = zip(*(column.to_pylist() for column in table.slice(start, 1000).columns), strict=True)
                for row, cells in enumerate(rows, start + 1):
                    for place, cell in enumerate(cells):
                        if type(cell) in (float, int) and math.isfinite(cell):
                            sheet.write_number(row, place, cell)
                        elif isinstance(cell, bool):
                            sheet.write_boolean(row, place, cell)
                        elif cell is not None:
                            sheet.write_string(row, place, str(cell))
        stamp, sheet = next(iter(sheets.values())).stamp.to_json(), book.add_worksheet(STAMP_NAME)
        for row, piece in enumerate(re.findall(r".{1,30000}(?<! )(?! )", stamp)):
            sheet.write_string(row, 0, piece)


def _escaped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    starts = pc.is_in(pc.utf8_slice_codeunits(column, 0, 1), pa.array(list("'=@+-")))
    return pc.replace_substring_regex(column, f"^({FORMULA})", r"'\1") if pc.any(starts).as_py() else column


def _in_first_row(text: str, rows: int) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array([text]), pa.nulls(max(rows - 1, 0), pa.string())])[:rows]


def _with_position_columns(output: Output) -> pa.Table:
    """Points get WGS 84 latitudes and longitudes; other shapes and other systems also get WKT."""
    table, shapes = output.table, output.shapes
    if shapes is None or (shapes.is_empty | shapes.isna()).all():
        return table
    added = {}
    are_points = (shapely.get_type_id(np.asarray(shapes)) <= 0).all()
    if are_points and shapes.crs is not None:
        x, y = shapes.to_crs(WGS84).bounds[:, :2].T
        if not (_is_given(table, "latitude", y) and _is_given(table, "longitude", x)):
            added = {"latitude": pa.array(y, from_pandas=True), "longitude": pa.array(x, from_pandas=True)}
    if not are_points or shapes.crs != WGS84:
        added["geometry"] = pa.array(shapely.to_wkt(np.asarray(shapes), rounding_precision=-1), pa.string())
        if shapes.crs is not None:
            crs = shapes.crs.to_string()
            added[CRS_COLUMN] = pa.repeat(crs, len(table)) if len(crs) < 30 else _in_first_row(crs, len(table))
    names = table.column_names
    kept = [free_name(name + AS_GIVEN, names) if name in added else name for name in names]
    return pa.table([*table.columns, *added.values()], names=[*kept, *added])


def _is_given(table: pa.Table, axis: str, degrees: np.ndarray) -> bool:
    """Whether the column that a reader would take for this axis already holds these degrees."""
    names = [axis] if axis in table.column_names else [n for n in table.column_names if parse_header(n).role == axis]
    if len(names) != 1 or parse_header(names[0]).unit in ("S", "W"):
        return False
    column = table[names[0]]
    is_number = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
    return is_number and np.allclose(column.to_numpy(), degrees, rtol=0, atol=1e-9, equal_nan=True)
