"""A model's dataclasses as plain JSON values, and back. Their field names are the file format."""

from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import lightgbm
import numpy as np


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    if isinstance(value, lightgbm.Booster):
        return value.model_to_string()
    return value.tolist() if isinstance(value, np.ndarray) else value


def from_plain(kind: Any, plain: Any) -> Any:
    """Build the declared type. The file names no class, so it cannot choose what is built."""
    origin, members = get_origin(kind), get_args(kind)
    if origin is UnionType:
        if plain is None and NoneType in members:
            return None
        (kind,) = (
            member for member in members if is_dataclass(member) and {f.name for f in fields(member)} == {*plain}
        )
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{field.name: from_plain(hints[field.name], plain[field.name]) for field in fields(kind)})
    if origin is dict:
        return {key: from_plain(members[1], item) for key, item in dict(plain).items()}
    if origin is list:
        return [from_plain(members[0], item) for item in plain]
    if kind is lightgbm.Booster:
        return lightgbm.Booster(model_str=plain)
    return np.array(plain, dtype=float) if kind is np.ndarray else plain
