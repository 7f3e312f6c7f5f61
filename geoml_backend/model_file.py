"""Model files: gzip-compressed JSON, stamped with its kind and format version. Nothing in them is executed."""

import gzip
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from geoml_backend.errors import GeoMLError
from geoml_backend.files import FilePath, atomic_output, check_replaceable
from geoml_backend.version import __version__

Model = TypeVar("Model")

MAX_UNPACKED_BYTES = 500_000_000
_CONTAINERS = (".gpkg", ".sqlite", ".xlsx", ".xlsm", ".xls", ".ods", ".zip", ".qgz")


def check_model_output(path: FilePath) -> None:
    """Any name will do, except that of a file which holds layers or sheets."""
    check_replaceable(path)
    if Path(path).suffix.lower() in _CONTAINERS and Path(path).exists():
        raise GeoMLError(f"A model would replace all that {path} holds; choose a name that ends in .geoml.")


def write_model(path: FilePath, kind: str, format_version: int, content: dict[str, Any]) -> None:
    check_model_output(path)
    document = {"kind": kind, "format_version": format_version, "geoml_version": __version__, "content": content}
    with atomic_output(path) as scratch:
        scratch.write_bytes(gzip.compress(json.dumps(document, separators=(",", ":")).encode(), mtime=0))


def read_model(path: FilePath, kind: str, format_version: int, build: Callable[[dict[str, Any]], Model]) -> Model:
    """Check a model file's stamp, and hand its content to `build`."""
    try:
        with gzip.open(path) as stream:
            document = json.loads(stream.read(MAX_UNPACKED_BYTES))
        if document["kind"] != kind:
            raise GeoMLError(f"{path} holds a {document['kind']} model, but a {kind} model is needed here.")
        if document["format_version"] > format_version:
            raise GeoMLError(f"{path} was made by a newer GeoML ({document['geoml_version']}); upgrade to use it.")
        return build(document["content"])
    except GeoMLError:
        raise
    except FileNotFoundError as error:
        raise GeoMLError(f"The model file {path} does not exist.") from error
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise GeoMLError(f"{path} is damaged, or is not a GeoML model file.") from error
