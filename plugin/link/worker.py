"""The plugin's end of the protocol that geoml_backend/worker.py defines."""

from __future__ import annotations

import json
import os
import re
import sys
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .children import Child, clean_variables
from .watching import POLL_SECONDS, Failure, Watcher

PROTOCOL = 1
BUNDLE = Path(__file__).resolve().parents[1] / "backend"  # put there by scripts/build_plugin.py
EXIT_SECONDS = 1.5


@dataclass(frozen=True)
class Report:
    summary: str
    outputs: dict[str, str]
    details: dict[str, Any]
    layers: dict[str, str]


def worker_variables(python: Path) -> dict[str, str]:
    variables = clean_variables(os.environ)
    variables.update(PYTHONPATH=str(BUNDLE), PYTHONSAFEPATH="1", PYTHONUTF8="1")
    if sys.platform == "darwin":
        # LightGBM and XGBoost look for Homebrew's libomp. Where there is none, scikit-learn's copy stands in.
        folders = [*python.parents[1].glob("lib/python3*/site-packages/sklearn/.dylibs"), "/usr/local/lib", "/usr/lib"]
        variables["DYLD_FALLBACK_LIBRARY_PATH"] = os.pathsep.join(map(str, folders))
    return variables


class Worker:
    """One backend process, started when needed and then kept warm. Jobs from any thread take turns."""

    def __init__(self, python: Path) -> None:
        self.python = python
        self._child: Child | None = None
        self._turn = threading.Lock()
        self._closed = False

    def run(self, job: str, options: dict[str, Any], watcher: Watcher) -> Report:
        is_cancelled = watcher.is_cancelled
        watcher = replace(watcher, is_cancelled=lambda: self._closed or is_cancelled())
        while not self._turn.acquire(timeout=POLL_SECONDS):
            watcher.stop_if_cancelled()
        try:
            watcher.stop_if_cancelled()
            return self._converse(json.dumps({"job": job, "options": options}), watcher)
        finally:
            self._turn.release()

    def close(self) -> None:
        """Cancel the job under way, and end the process for good."""
        self._closed = True
        with self._turn:
            if self._child:
                self._child.end(EXIT_SECONDS)

    def _converse(self, request: str, watcher: Watcher) -> Report:
        if self._child is None or self._child.process.poll() is not None:
            watcher.progress("Starting the backend", 0)
            command = [str(self.python), "-m", "geoml_backend.worker"]
            self._child = Child(command, worker_variables(self.python), merge_errors=False)
        child = self._child
        child.send(request)
        try:
            answer = _await_answer(child, watcher)
        except BaseException:  # the job's remaining messages must not reach the next one
            child.end(EXIT_SECONDS)
            raise
        if answer["type"] == "error":
            raise Failure(answer["message"], answer["traceback"], answer.get("option"))
        return Report(answer["summary"], answer["outputs"], answer["details"], answer.get("layers", {}))


def _await_answer(child: Child, watcher: Watcher) -> dict[str, Any]:
    for line in child.lines(watcher):
        if not line.startswith('{"type"'):  # printed by the interpreter's start-up scripts, before the worker began
            continue
        message = json.loads(line)
        if message["type"] == "ready" and message["protocol"] != PROTOCOL:
            raise Failure(f"Backend {message['version']} does not fit this plugin; install the plugin again.")
        if message["type"] == "progress":
            watcher.progress(message["description"], message["done"] / max(message["total"], 1))
        elif message["type"] == "note":
            watcher.note(message["message"])
        elif message["type"] in ("report", "error"):
            return message
    code = child.end(EXIT_SECONDS)
    if lacking := re.search(r"No module named '(\w+)'\s*$", child.last_errors()):  # before it could say so itself
        raise Failure(f"The backend's Python lacks the module {lacking[1]}.", child.last_errors())
    raise Failure(
        f"The backend stopped unexpectedly (exit code {code}); the next run restarts it.", child.last_errors()
    )
