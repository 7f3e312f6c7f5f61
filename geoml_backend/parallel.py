"""Work on several cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from geoml_backend.progress import track

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8  # beyond this, Python's own lock and the memory of the parts take the gain


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], description: str) -> list[Result]:
    """For work that numpy or Arrow does. An error or Ctrl+C drops the items that have not started."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        return [future.result() for future in track([pool.submit(work, item) for item in items], description)]
    finally:
        pool.shutdown(cancel_futures=True)
