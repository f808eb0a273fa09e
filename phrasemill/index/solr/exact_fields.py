"""Finds where a field's whole values are: in the field itself, or in a copy of it."""

from phrasemill.index.searching import UncountableFieldError
from phrasemill.mappings.solr import Schema


def exact_field(name: str, schema: Schema) -> str | None:
    if schema.field(name) is None:
        return None
    # A copy that other fields feed as well would give away their values.
    copies = [
        target
        for target in schema.copies_of(name)
        if all(copy.pattern == name for copy in schema.copies_into(target))
    ]
    for candidate in (name, *copies):
        field = schema.field(candidate) or {}
        can_count = field.get("docValues") or (field.get("indexed") and field.get("uninvertible"))
        if can_count and not field.get("tokenized"):
            return candidate
    raise UncountableFieldError(
        name, "make it a string field with docValues, or copy it to one of its own"
    )
