"""Writing files so that nothing is lost."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from geoml_backend.errors import GeoMLError

FilePath = str | os.PathLike[str]


@contextmanager
def _explaining_failure(path: FilePath) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:  # all that Windows says of a file that is open elsewhere
        raise GeoMLError(
            f"Cannot write {path}: it is open in another program, or protected; "
            "close it there (in QGIS, remove its layer), or choose another name."
        ) from error
    except OSError as error:
        raise GeoMLError(f"Cannot write {path}: {str(error.strerror or error).rstrip('.')}.") from error


def check_writable(path: FilePath) -> None:
    """Refuse a place that cannot be written to, or that its owner has made read-only."""
    with _explaining_failure(path):
        target = Path(os.path.realpath(path))
        folder = next((parent for parent in target.parents if parent.exists()), target.parent)
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise GeoMLError(f"Cannot write {path}: {folder} is not a folder that you may write to; choose another.")
        if not target.exists():
            return
        if not target.is_file():
            raise GeoMLError(f"Cannot write {path}: it is a folder or a device; name a file.")
        # An administrator has access whatever the mode says.
        if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise GeoMLError(f"Cannot write {path}: it is read-only; make it writable, or choose another name.")


def check_replaceable(path: FilePath) -> None:
    """`check_writable` for a file that is replaced whole, which no other program may hold."""
    check_writable(path)
    with _explaining_failure(path), suppress(FileNotFoundError):
        os.close(os.open(path, os.O_RDWR))


@contextmanager
def scratch_beside(path: FilePath) -> Iterator[Path]:
    """Yield a free path with the suffix of `path`, on the same disk, in a folder that is removed afterwards."""
    with _explaining_failure(path):
        parent = Path(path).resolve().parent
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=".geoml-", ignore_cleanup_errors=True) as folder:
            yield Path(folder, f"output{Path(path).suffix}")


@contextmanager
def atomic_output(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` only once it is complete, and takes over its permissions."""
    check_replaceable(path)
    target = Path(path).resolve()
    with scratch_beside(path) as scratch:
        yield scratch
        if target.exists():
            earlier = target.stat()
            with suppress(OSError, AttributeError):  # not every user, disk or system can
                shutil.copymode(target, scratch)
                os.chown(scratch, -1, earlier.st_gid)
                os.chown(scratch, earlier.st_uid, -1)
        scratch.replace(target)


def protect_inputs(output: FilePath, *inputs: FilePath | None) -> None:
    """Refuse an output that is one of the inputs, under whatever name."""
    for source in filter(None, inputs):
        with suppress(OSError):  # one of the two does not exist
            if Path(output).samefile(Path(source).expanduser()):
                raise GeoMLError(f"{output} is an input of this run; choose another name for the output.")
