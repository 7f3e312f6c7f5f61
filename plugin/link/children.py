"""Starting child processes, free of QGIS's libraries and settings."""

from __future__ import annotations

import os
import subprocess  # nosec B404
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from .watching import POLL_SECONDS, Failure, Watcher

# These would make a child load QGIS's Python, GDAL, PROJ or Qt in place of its own.
LEAKING_VARIABLES = (
    *("PYTHON", "__PYVENV", "VIRTUAL_ENV", "CONDA_", "LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_"),
    *("PROJ_", "GDAL_", "OGR_", "GEOTIFF_", "QT_", "QGIS_", "OSGEO4W", "MPLBACKEND"),
)
KEPT_LINES = 60


def clean_variables(inherited: Mapping[str, str]) -> dict[str, str]:
    """The environment variables without QGIS's own, and the search path without its folders."""
    roots = [os.path.realpath(inherited[name]) for name in ("OSGEO4W_ROOT", "CONDA_PREFIX") if inherited.get(name)]
    roots += [str(folder) for folder in Path(sys.executable).parents if folder.suffix == ".app"]

    def belongs_to_qgis(path: str) -> bool:
        return any(
            Path(os.path.realpath(path)).is_relative_to(root) for root in roots
        )  # resolve() can raise on Windows

    variables = {name: value for name, value in inherited.items() if not name.upper().startswith(LEAKING_VARIABLES)}
    folders = variables.get("PATH", "").split(os.pathsep)
    variables["PATH"] = os.pathsep.join(folder for folder in folders if folder and not belongs_to_qgis(folder))
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):  # QGIS's certificates would hide an institution's own
        if name in variables and belongs_to_qgis(variables[name]):
            del variables[name]
    return variables


class Child:
    """A program whose output is read line by line, with no console window and no wait that cannot be cancelled."""

    def __init__(self, command: Sequence[str | Path], variables: Mapping[str, str], *, merge_errors: bool) -> None:
        try:
            self.process: Any = subprocess.Popen(  # nosec B603
                [str(part) for part in command],
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_errors else subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise Failure(f"Cannot start {command[0]}: {error.strerror}.") from error
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._errors: deque[str] = deque(maxlen=KEPT_LINES)
        self._error_reader = None if merge_errors else _drain(self.process.stderr, self._errors.append)
        _drain(self.process.stdout, self._lines.put)

    def lines(self, watcher: Watcher) -> Iterator[str]:
        """The lines of standard output, until the program ends."""
        while True:
            watcher.stop_if_cancelled()
            with suppress(Empty):
                line = self._lines.get(timeout=POLL_SECONDS)
                if not line:
                    return
                yield line

    def send(self, line: str) -> None:
        with suppress(OSError, ValueError):  # a dead child shows as the end of its output
            self.process.stdin.write(line + "\n")
            self.process.stdin.flush()

    def end(self, patience: float) -> int:
        """Close the program's input, kill it if it is still there after `patience` seconds, and give its exit code."""
        with suppress(OSError):
            self.process.stdin.close()
        try:
            return self.process.wait(patience)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()

    def last_errors(self) -> str:
        """The end of the standard error of a program that has ended."""
        if self._error_reader:
            self._error_reader.join(1)
        return "".join(list(self._errors))


def _drain(stream: Any, receive: Callable[[str], None]) -> threading.Thread:
    def read() -> None:
        with stream:
            for line in stream:
                receive(line)
        receive("")

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    return reader
