"""How long work reports to the user, and how it ends early."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

POLL_SECONDS = 0.05


class Failure(Exception):
    """Work that failed. The message is for the user, the details for the log; `option` may fix it."""

    def __init__(self, message: str, details: str = "", option: str | None = None) -> None:
        super().__init__(message)
        self.details, self.option = details, option


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Watcher:
    progress: Callable[[str, float], None] = lambda description, fraction: None
    note: Callable[[str], None] = lambda message: None
    is_cancelled: Callable[[], bool] = lambda: False

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise Cancelled
