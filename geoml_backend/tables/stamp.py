"""The record that a result file carries: what made it, and what its format could not hold."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from geoml_backend import __version__
from geoml_backend.errors import GeoMLError

FORMAT_VERSION = 1
STAMP_NAME = "geoml_provenance"  # of a CSV column, an Excel sheet, or an item of a layer's metadata

# Text that a spreadsheet would run as a formula gets an apostrophe before it in a CSV file.
FORMULA = r"'*(?:[=@]|[+-].*[A-Za-z(])"


@dataclass
class Stamp:
    provenance: dict[str, Any] = field(default_factory=dict)
    version: str = __version__
    format_version: int = FORMAT_VERSION
    part_of: str | None = None  # in a further table of a run: the name of the main one
    renamed: dict[str, str] = field(default_factory=dict)  # stored name -> true name
    text: list[str] = field(default_factory=list)  # columns of text that could pass for numbers
    crs: str | None = None  # where the format forces WGS 84

    def to_json(self) -> str:
        return json.dumps(
            {key: value for key, value in asdict(self).items() if value}, default=str, separators=(",", ":")
        )


def parse_stamp(text: str | None) -> Stamp | None:
    try:
        content = json.loads(text or "")
        newer = content["format_version"] > FORMAT_VERSION
        stamp = Stamp(version=content["version"]) if newer else Stamp(**content)
    except (ValueError, LookupError, TypeError):
        return None
    if newer:
        raise GeoMLError(f"The file was made by a newer GeoML ({stamp.version}); upgrade to use it.")
    return stamp
