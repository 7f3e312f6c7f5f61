"""The backend's Python: a private environment built in the QGIS profile, or an interpreter that the user chose.

QGIS's Python only runs pip, to unpack uv into the profile. uv then finds or downloads a Python that is new enough.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from .children import KEPT_LINES, Child, clean_variables
from .watching import Failure, Watcher
from .worker import BUNDLE, EXIT_SECONDS, Worker

RECORD_FORMAT = 1
OLDEST_PYTHON = (3, 11)
PYTHON_REQUEST = ">=3.11,<3.14"  # the newest Python often lacks ready-built packages
DOWNLOADED_PYTHON = "3.12"  # has them for older systems too
INSTALLER = "uv>=0.9,<1"
CHECKED_JOBS = ["protolith", "serpentine", "regions", "hot_spots", "surface", "map", "gis.selection_diagram"]
DOWNLOAD_ADVICE = "Check the internet connection, the proxy in QGIS's network options, and that 2 GB of disk are free."


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._record = folder / "backend.json"

    def python(self) -> Path | None:
        """The interpreter to use; None before the set-up, and after an upgrade of the plugin until it is repeated."""
        try:
            record = json.loads(self._record.read_text(encoding="utf-8"))
            current = record["format"] == RECORD_FORMAT and record["built_for"] in (None, _bundle_stamp())
            python = self.folder / record["python"]
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return python if current and python.exists() else None

    def was_set_up(self) -> bool:
        return self._record.exists()

    def choose(self, python: Path, watcher: Watcher) -> None:
        """Use an interpreter that already has the backend's requirements. Nothing is installed into it."""
        if not python.name.lower().startswith("python"):
            raise Failure(f"{python} is not a Python interpreter.")
        test = [str(python), "-c", f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"]
        failure = "{} does not run, or is older than Python {}.{}.".format(python, *OLDEST_PYTHON)
        _run(test, clean_variables(os.environ), watcher, failure)
        self._adopt(python.absolute(), None, watcher)

    def build(self, watcher: Watcher, proxy: str = "") -> None:
        network = {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy} if proxy else {}
        target, downloads = self.folder / "environment", self.folder / "downloads"
        variables = {
            **clean_variables(os.environ),
            **network,
            "UV_CACHE_DIR": str(downloads / "cache"),
            "UV_PYTHON_INSTALL_DIR": str(self.folder / "python"),
            "UV_SYSTEM_CERTS": "1",
            "UV_HTTP_TIMEOUT": "300",
            "NO_COLOR": "1",
        }
        uv = _fetch_uv(downloads / "installer", network, _step(watcher, "Fetching the installer", 0.05))

        if (self.python() or target).is_relative_to(target):  # a chosen interpreter stays until this build is whole
            self._record.unlink(missing_ok=True)
        shutil.rmtree(target, ignore_errors=True)
        _run_first_that_works(
            [[uv, "venv", "--no-project", "--allow-existing", *choice, target] for choice in _python_choices()],
            variables,
            _step(watcher, "Finding or downloading Python", 0.15),
            f"No Python 3.11 to 3.13 was found, and none could be downloaded. {DOWNLOAD_ADVICE}",
        )

        python = target / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        # Ready-built packages only: users have no compiler.
        _run(
            [uv, "pip", "install", "--python", python, "--only-binary", ":all:", "-r", BUNDLE / "requirements.txt"],
            variables,
            _step(watcher, "Installing the scientific libraries", 0.3),
            f"The scientific libraries could not be installed. {DOWNLOAD_ADVICE}"
            + " On Apple silicon they need macOS 14 or later." * (sys.platform == "darwin"),
        )
        self._adopt(python.relative_to(self.folder), _bundle_stamp(), watcher)
        shutil.rmtree(downloads, ignore_errors=True)

    def _adopt(self, python: Path, built_for: str | None, watcher: Watcher) -> None:
        with closing(Worker(self.folder / python)) as worker:
            worker.run("gis.warm_up", {"jobs": CHECKED_JOBS}, _step(watcher, "Checking the backend", 0.8))
        self.folder.mkdir(parents=True, exist_ok=True)
        record = {"format": RECORD_FORMAT, "python": str(python), "built_for": built_for}
        self._record.write_text(json.dumps(record), encoding="utf-8")


def own_pythons() -> list[Path]:
    """Where QGIS's interpreter may be. On Windows and macOS, sys.executable is QGIS itself."""
    program, prefix = Path(sys.executable), Path(sys.base_prefix)
    versioned = "python{}.{}".format(*sys.version_info)
    folders = (program.parent, program.parent / "bin", prefix / "bin", prefix)
    names = ("python3.exe", "python.exe") if sys.platform == "win32" else (versioned, "python3", "python")
    found = [folder / name for folder in folders for name in names if (folder / name).is_file()]
    return list({python.resolve(): python for python in found}.values())


def _bundle_stamp() -> str:
    """Changes with the backend's version and with its requirements."""
    files = (BUNDLE / "requirements.txt", BUNDLE / "geoml_backend" / "__init__.py")
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _fetch_uv(folder: Path, network: Mapping[str, str], watcher: Watcher) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    advice = DOWNLOAD_ADVICE
    if sys.platform == "linux":
        advice += " QGIS's Python also needs pip: the package python3-pip on Debian and Ubuntu."
    options = ["--target", str(folder), "--only-binary", ":all:", "--no-cache-dir", "--no-user", "--no-input"]
    _run_first_that_works(
        [[python, "-m", "pip", "install", *options, INSTALLER] for python in own_pythons()],
        {**os.environ, **network, "PIP_REQUIRE_VIRTUALENV": "0"},  # QGIS's Python needs QGIS's variables
        watcher,
        f"The installer (uv) could not be fetched. {advice}",
    )
    return next(folder.glob("*/uv.exe" if sys.platform == "win32" else "bin/uv"))


def _python_choices() -> list[list[str]]:
    """uv's options for the environment's interpreter, best first."""
    any_python = ["--python", PYTHON_REQUEST]
    if sys.platform != "linux":
        # There QGIS's Python runs only with QGIS's variables, and moves with every release of QGIS.
        return [["--python", DOWNLOADED_PYTHON, "--managed-python"], any_python]
    own = own_pythons()[:1] if sys.version_info >= OLDEST_PYTHON else []
    return [*(["--python", str(python)] for python in own), any_python]


def _step(watcher: Watcher, name: str, fraction: float) -> Watcher:
    """A watcher that shows whatever happens as part of one step."""
    watcher.progress(name, fraction)
    return replace(watcher, progress=lambda detail, _: watcher.progress(detail, fraction))


def _run_first_that_works(
    commands: Sequence[Sequence[str | Path]], variables: Mapping[str, str], watcher: Watcher, failure: str
) -> None:
    outputs = []
    for command in commands:
        try:
            return _run(command, variables, watcher, failure)
        except Failure as error:
            outputs.append(error.details or str(error))
    raise Failure(failure, "\n".join(outputs))


def _run(command: Sequence[str | Path], variables: Mapping[str, str], watcher: Watcher, failure: str) -> None:
    child = Child(command, variables, merge_errors=True)
    output: deque[str] = deque(maxlen=KEPT_LINES)
    try:
        for line in child.lines(watcher):
            output.append(line)
            if line.lstrip().startswith("Download"):  # a sign of life on a slow connection
                watcher.progress(line.strip()[:50], 0)
        code = child.end(10 * EXIT_SECONDS)
    finally:
        child.end(0)
    if code:
        raise Failure(failure, "".join(output))
