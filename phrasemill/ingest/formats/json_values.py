"""What JSON and JSON Lines share: a decoder, limits, and plain words for what is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import simplejson

from phrasemill.core import exact_json
from phrasemill.core.errors import DocumentError
from phrasemill.core.exact_json import JsonError, JsonObject, Number

MAX_NESTING = 100
_TOO_DEEP = f"the record is nested deeper than the limit of {MAX_NESTING} levels"

DECODER = simplejson.JSONDecoder(
    parse_float=Number, parse_constant=exact_json.loads, allow_nan=True
)
"""Reads values as `exact_json.loads` does, from the middle of a text."""


def reason_of(error: JsonError) -> str:
    return error.msg.replace("%r ", "").removesuffix(" at").removesuffix(" starting")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except JsonError as error:
        column = "" if error.doc.endswith("Infinity") else f" at column {error.colno}"
        raise DocumentError(f"not valid JSON{column}: {reason_of(error)}") from error
    except RecursionError:
        raise DocumentError(_TOO_DEEP) from None
    except ValueError as error:
        raise DocumentError("a number has more digits than the limit of 4,300") from error


def as_record(value: object) -> JsonObject:
    if not isinstance(value, dict):
        raise DocumentError("a record is a JSON object, and this is something else")
    level: list[Any] = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return value
    raise DocumentError(_TOO_DEEP)
