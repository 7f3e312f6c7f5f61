"""Draw the features selected in a GIS. The table stays in memory, so that the next selection is drawn at once."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from geoml_backend.errors import GeoMLError
from geoml_backend.figures.common.style import PRINT_DPI, check_figure_output, save_figure
from geoml_backend.files import protect_inputs
from geoml_backend.jobs import Report
from geoml_backend.jobs.diagram import function_of
from geoml_backend.tables.formats.layers import read_fields
from geoml_backend.tables.reading import read_samples

_PLOTS = {name: function_of(name) for name in ("spider", "mobility")}  # loaded now, so that a warm worker has them


def run(
    results: str,
    layer: str,
    feature_ids: list[int],
    diagram: str,
    output: str,
    size: tuple[float, float] | None = None,
    dpi: float = PRINT_DPI,
) -> Report:
    check_figure_output(output)
    protect_inputs(output, results)
    # While a GIS holds a GeoPackage open, its saved edits may be in the journal alone.
    files = [path.stat() for path in (Path(results), Path(f"{results}-wal")) if path.exists()]
    table, ids = _read(results, layer, tuple((file.st_mtime_ns, file.st_size) for file in files if file.st_size))
    rows = ids.get_indexer(feature_ids)
    if (rows < 0).any():
        raise GeoMLError("Save the layer's edits to draw its new features.")
    save_figure(_PLOTS[diagram](table, rows=rows, size=size), output, dpi=dpi)
    return Report(f"Drew the {diagram} diagram.", {"figure": output})


@lru_cache(maxsize=2)
def _read(path: str, layer: str, _file_state: tuple) -> tuple[pd.DataFrame, pd.Index]:
    table = read_samples(path, layer=layer)
    return table, read_fields(Path(path), layer, []).index
