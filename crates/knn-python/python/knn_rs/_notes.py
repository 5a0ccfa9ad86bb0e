"""The text of a file's Python record. It is JSON, so that loading a file runs no code from it."""

import json
from typing import Any

import numpy as np

_PAIRS = "pairs"
_DECODER = json.JSONDecoder(object_hook=lambda held: dict(held[_PAIRS]))


def to_json(notes: dict[str, Any]) -> str:
    return json.dumps(_plain(notes))


def from_json(text: str) -> dict[str, Any]:
    notes: dict[str, Any] = _DECODER.decode(text)
    return notes


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        # As pairs, because JSON would turn a class label that is a key into text.
        return {_PAIRS: [_plain(pair) for pair in value.items()]}
    if isinstance(value, (list, tuple, range, set)):
        return [_plain(item) for item in value]
    if hasattr(value, "__array__"):
        return _plain(np.asarray(value).tolist())
    if value is None or isinstance(value, (str, int, float)):
        return value
    return None if callable(value) else str(value)
