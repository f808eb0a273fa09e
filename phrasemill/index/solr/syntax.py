"""Builds Solr queries, escaping names and values so that they are never read as syntax."""

import re
from collections.abc import Iterable

from phrasemill.index.solr.documents import as_blanks
from phrasemill.mappings.solr import Schema

_SEPARATOR = "\x1f|\x1f"  # an id may hold commas


def quoted(text: str) -> str:
    """Quotes a value for use in local parameters, `{!...}`."""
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
    """A boolean query from `must`, `filter`, `should` and `must_not` clauses."""
    parts = (f"{role}={quoted(query)}" for role, queries in clauses.items() for query in queries)
    return f"{{!bool cache=false {' '.join(parts)}}}"


def no_children(schema: Schema) -> list[str]:
    """Filters out labelled children: they are parts of a parent, and not tagged or counted."""
    return ["-_nest_path_:*"] * ("_nest_path_" in schema.fields)
