"""A long-lived child process that runs jobs for another program: `python -m geoml_backend.worker`.

Protocol 1. Each message is one line of JSON. The parent writes requests to standard input:

    {"job": NAME, "options": {...}}

The worker writes to standard output: `ready` once, then for each request any number of `progress` and `note`
messages and exactly one `report` or `error`.

    {"type": "ready", "protocol": 1, "version": ...}
    {"type": "progress", "description": ..., "done": ..., "total": ...}
    {"type": "note", "message": ...}
    {"type": "report", "summary": ..., "outputs": {...}, "details": {...}, "layers": {...}}
    {"type": "error", "message": ..., "traceback": ..., "option": ...}

The traceback is empty when the user can fix the cause, and `option` then names the one that it concerns, if any.

Whatever libraries print goes to standard error. When standard input closes, because the parent cancels or has died,
the worker abandons its job and exits.
"""

import _thread
import json
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from contextlib import suppress
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any, TextIO

from geoml_backend.catalog.declarations import QGIS
from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.jobs import run_job
from geoml_backend.progress import reporting_to
from geoml_backend.version import __version__

PROTOCOL = 1
CLEAN_UP_SECONDS = 1.0


def main() -> None:
    incoming, outgoing = _take_standard_streams()
    queue: SimpleQueue[str | None] = SimpleQueue()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a parent started in the background passes on "ignore"
    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=_listen, args=(incoming, queue), daemon=True).start()
        _send(outgoing, "ready", protocol=PROTOCOL, version=__version__)
        while (request := queue.get()) is not None:
            _answer(request, outgoing)
    os._exit(0)  # taking the scientific libraries down in order is slow, and saves nothing


def _take_standard_streams() -> tuple[TextIO, TextIO]:
    """Move the protocol to private descriptors, out of reach of libraries, compiled ones included.

    Standard input moves too: on Windows, loading a DLL can hang while another thread waits on it.
    """
    streams = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


def _listen(incoming: TextIO, queue: "SimpleQueue[str | None]") -> None:
    for line in incoming:
        queue.put(line)
    _thread.interrupt_main()  # lets a job remove its half-written files
    queue.put(None)
    time.sleep(CLEAN_UP_SECONDS)
    os._exit(0)


def _answer(line: str, outgoing: TextIO) -> None:
    def show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if issubclass(category, GeoMLWarning):
            _send(outgoing, "note", message=str(message))
        else:
            print(f"{category.__name__}: {message}", file=sys.stderr)

    def show_progress(description: str, done: int, total: int) -> None:
        _send(outgoing, "progress", description=description, done=done, total=total)

    try:
        request = json.loads(line)
        with warnings.catch_warnings(), reporting_to(show_progress):
            warnings.simplefilter("always", GeoMLWarning)
            warnings.showwarning = show_warning
            _send(outgoing, "report", **asdict(run_job(request["job"], request["options"], QGIS)))
    except GeoMLError as error:
        _send(outgoing, "error", message=str(error), traceback="", option=error.option)
    except Exception as error:
        _send(outgoing, "error", message=_explain(error), traceback=traceback.format_exc())


def _explain(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"The backend's Python ({sys.executable}) lacks the module {error.name}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory."
    if "libomp" in str(error):
        return "The OpenMP library is missing or too old; install it with Homebrew (brew install libomp)."
    return f"The backend failed unexpectedly ({type(error).__name__}: {error})."


def _send(outgoing: TextIO, kind: str, **content: Any) -> None:
    outgoing.write(json.dumps({"type": kind, **content}) + "\n")
    outgoing.flush()


if __name__ == "__main__":
    main()
