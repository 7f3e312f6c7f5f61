"""Writing files so that nothing is lost."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geoml_backend.errors import GeoMLError

FilePath = str | os.PathLike[str]


@contextmanager
def atomic_output(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` only once it is complete."""
    target = Path(path).resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".geoml-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            scratch.replace(target)
    except OSError as error:
        raise GeoMLError(f"Cannot write {path}: {error.strerror or error}.") from error


def protect_inputs(output: FilePath, *inputs: FilePath | None) -> None:
    """Refuse an output that is one of the inputs, under whatever name."""
    for source in inputs:
        if source is not None and Path(output).exists() and Path(source).exists() and Path(output).samefile(source):
            raise GeoMLError(f"{output} is an input of this run; choose another name for the output.")
