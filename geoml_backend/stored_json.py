"""Reading the small JSON records that result files carry."""

import json
from typing import Any

MAX_DEPTH = 30


def parse_record(text: str) -> Any:
    """Raises ValueError for damaged text, and for nesting so deep that copying the record would overflow the stack."""
    try:
        level = [record := json.loads(text)]
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    for _ in range(MAX_DEPTH):
        nests = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [item for nest in nests for item in nest]
    if level:
        raise ValueError("nested too deeply")
    return record
