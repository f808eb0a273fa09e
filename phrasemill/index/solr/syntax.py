"""Solr queries in which names and values stay text."""

import re
from collections.abc import Iterable

from phrasemill.index.solr.documents import as_blanks
from phrasemill.mappings.solr import Schema

_SEPARATOR = "\x1f|\x1f"  # an id may hold commas


def quoted(text: str) -> str:
    """For a value inside {!...}."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def has_value(name: str) -> str:
    return re.sub(r"(\W)", r"\\\1", name) + ":*"


def stamp_starts_with(name: str, prefix: str) -> str:
    forms = (prefix, as_blanks(prefix))
    return combined(should=[f"{{!prefix f={quoted(name)} v={quoted(form)}}}" for form in forms])


def one_of(name: str, values: Iterable[str]) -> str:
    listed = quoted(_SEPARATOR.join(values))
    return f"{{!terms f={quoted(name)} separator={quoted(_SEPARATOR)} cache=false v={listed}}}"


def combined(**clauses: list[str]) -> str:
    """Takes `must`, `filter`, `should` and `must_not`."""
    parts = (f"{role}={quoted(query)}" for role, queries in clauses.items() for query in queries)
    return f"{{!bool cache=false {' '.join(parts)}}}"


def no_children(schema: Schema) -> list[str]:
    """A labelled child is a part of its parent, and is not tagged or counted."""
    return ["-_nest_path_:*"] * ("_nest_path_" in schema.fields)
