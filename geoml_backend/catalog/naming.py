"""How messages name an option or an analysis: as the front end that runs the job shows it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import ANALYSES
from .declarations import COMMAND_LINE, PYTHON, QGIS

_listener: ContextVar[tuple[str, str]] = ContextVar("front_end_and_job", default=(PYTHON, ""))


@contextmanager
def speaking_for(front_end: str, job: str) -> Iterator[None]:
    token = _listener.set((front_end, job))
    try:
        yield
    finally:
        _listener.reset(token)


def option_name(name: str) -> str:
    """`--join-on`, `join_on=` or `'Join positions on'`."""
    front_end, job = _listener.get()
    analyses = sorted(ANALYSES.values(), key=lambda analysis: analysis.job != job)
    option = next(option for analysis in analyses for option in analysis.all_options if option.name == name)
    return {COMMAND_LINE: option.flags[0], QGIS: f"'{option.label}'"}.get(front_end, f"{name}=")


def correction(header: object, meaning: str) -> str:
    """The way to say what a column holds."""
    option = option_name("columns")
    spelled = {COMMAND_LINE: f'{option} "{header}={meaning}"', QGIS: f"{header}={meaning} under {option}"}
    return spelled.get(_listener.get()[0], f'{option}{{"{header}": "{meaning}"}}')


def analysis_name(name: str) -> str:
    """`geoml protolith`, `mass_transfer` or `'Protolith and mass transfer'`."""
    analysis = ANALYSES[name]
    spelled = {COMMAND_LINE: f"`geoml {analysis.command}`", QGIS: f"'{analysis.title}'"}
    return spelled.get(_listener.get()[0], analysis.function or name)
