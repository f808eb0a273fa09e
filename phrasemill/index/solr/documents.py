"""Converts between Solr's flat documents and ours.

No field can be kept out of a `copyField *`, so the words of our detail and stamp would match the
owner's searches. Under such a schema the two are written as blanks: each octal digit of their
bytes is one of eight Unicode spaces, in which no tokeniser finds a word.
"""

from collections import defaultdict
from dataclasses import dataclass

from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields, values_at
from phrasemill.index.protocol import StoredDocument
from phrasemill.mappings.our_fields import Tags, split_source
from phrasemill.mappings.solr import Schema
from phrasemill.mappings.solr_safety import SOLRS_OWN_FIELDS

_BLANKS = "\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a"
_BLANKS_OF = {byte: "".join(_BLANKS[int(d)] for d in f"{byte:03o}") for byte in range(128)}
_CHARACTER_OF = {blanks: chr(byte) for byte, blanks in _BLANKS_OF.items()}


@dataclass(frozen=True, slots=True)
class Version:
    """A document's shard and `_version_`, for a conditional write."""

    partition: str
    number: int


def flattened(source: JsonObject) -> JsonObject:
    """Flattens objects to dotted names, since Solr takes one for a child or an atomic update.

    A single value is never left in a list, since only the schema decides whether it comes back in
    one.
    """
    flat: dict[str, list[object]] = defaultdict(list)

    def add(name: str, value: object) -> None:
        for item in values_at(value, ""):
            if isinstance(item, dict):
                for inner in item:
                    add(f"{name}.{inner}", item[inner])
            elif item != "":
                flat[name].append(item)

    for name, value in source.items():
        if name not in SOLRS_OWN_FIELDS:
            add(name, value)
    return {name: values[0] if len(values) == 1 else values for name, values in flat.items()}


def stored_document(
    document: JsonObject, key: str, fields: Fields, partition: str
) -> StoredDocument:
    source, tags = split_source(revealed(flattened(document), fields), fields)
    version = Version(partition, document.get("_version_", 0))
    return StoredDocument(str(document[key]), source, tags, version)


def our_values(tags: Tags | None, fields: Fields, schema: Schema) -> JsonObject:
    if tags is None:
        return dict.fromkeys(fields.written)
    bookkeeping = {fields.detail: dumps(tags.detail), fields.stamp: tags.stamp}
    return {fields.keyphrases: tags.keys or None} | {
        name: as_blanks(text) if schema.searchable_copies_of(name) else text
        for name, text in bookkeeping.items()
    }


def as_blanks(ascii_text: str) -> str:
    return ascii_text.translate(_BLANKS_OF)


def revealed(document: JsonObject, fields: Fields) -> JsonObject:
    """The document with our detail and stamp as text, if they were written as blanks."""
    return document | {
        name: "".join(_CHARACTER_OF.get(value[at : at + 3], "?") for at in range(0, len(value), 3))
        for name in (fields.detail, fields.stamp)
        for value in values_at(document.get(name), "")
        if isinstance(value, str) and value[:3] in _CHARACTER_OF
    }
