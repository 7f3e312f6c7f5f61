"""What GeoML says to its users when something is wrong."""

import warnings
from collections.abc import Iterable


class GeoMLError(ValueError):
    """A problem that the user can fix. The message is one sentence that names the cause."""


class GeoMLWarning(UserWarning):
    """Something that the user should know about a run that still completes."""


def warn(message: str) -> None:
    warnings.warn(message, GeoMLWarning, stacklevel=3)


def name_some(items: Iterable[object], limit: int = 5) -> str:
    """List the first few items for a message, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
