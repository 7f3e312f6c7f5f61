"""The first step of a job that reads a table."""

from typing import Any

import geopandas as gpd

from geoml_backend.files import protect_inputs
from geoml_backend.tables.reading import read_samples


def read_input(table: str, reading: dict[str, Any] | None, output: str, *other_inputs: str | None) -> gpd.GeoDataFrame:
    """Read the table, once it is sure that the output would replace none of the job's inputs."""
    reading = reading or {}
    protect_inputs(output, table, reading.get("positions"), *other_inputs)
    return read_samples(table, **reading)
