"""Lists of elements, as users give them in options."""

from collections.abc import Iterable


def listed_names(names: str | Iterable[str] | None) -> list[str]:
    """From "Rb,K", "Rb K" or a list alike; none from None."""
    return names.replace(",", " ").split() if isinstance(names, str) else [] if names is None else list(names)
