"""Compact JSON, for what is written and read at every move.

Pydantic's codec is several times quicker than Python's, but refuses half a surrogate pair.
"""

import json
from typing import Any

from pydantic_core import from_json, to_json


def encode(data: object) -> str:
    try:
        return to_json(data).decode()
    except ValueError:
        return json.dumps(data, separators=(",", ":"))


def decode(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:
        return json.loads(text)
