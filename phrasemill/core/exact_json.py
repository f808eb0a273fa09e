"""JSON that keeps every number as it was written, since `1.10` must not come back as `1.1`."""

from collections.abc import Iterator
from typing import Any

import simplejson

JsonObject = dict[str, Any]
JsonError = simplejson.JSONDecodeError


class Number(simplejson.RawJSON):
    """A number with a fraction or an exponent, kept as its original text."""

    def __str__(self) -> str:
        return self.encoded_json

    def __repr__(self) -> str:
        return f"Number({self.encoded_json!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Number) and self.encoded_json == other.encoded_json


def loads(text: str | bytes) -> Any:
    return simplejson.loads(text, parse_float=Number, parse_constant=_constant, allow_nan=True)


def _constant(name: str) -> None:
    """Reads NaN as null, since pandas and Python write missing values so. Rejects Infinity."""
    if name != "NaN":
        raise JsonError(f"JSON has no {name}", name, 0)


def dumps(value: object) -> str:
    return simplejson.dumps(value, separators=(",", ":"))


def numbers_in(value: object) -> Iterator[Number]:
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Number):
            yield item
        elif isinstance(item, dict):
            waiting.extend(item.values())
        elif isinstance(item, list):
            waiting.extend(item)


def as_json(value: object) -> Any:
    """Copies a Python value as JSON would carry it: NaN becomes null, and a date its text."""
    return loads(simplejson.dumps(value, ignore_nan=True, default=str))
