"""Progress of long work, reported to whoever listens: a terminal, QGIS, or nobody."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]  # description, steps done, steps in all

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Collection[Item], description: str) -> Iterator[Item]:
    """Yield the items, and report each one as a step."""
    listener = _listener.get()
    for done, item in enumerate(items):
        if listener:
            listener(description, done, len(items))
        yield item
    if listener:
        listener(description, len(items), len(items))
