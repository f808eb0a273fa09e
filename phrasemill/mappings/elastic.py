"""Our fields as an Elasticsearch or OpenSearch mapping."""

from collections.abc import Iterator

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.mappings.our_fields import Use, declared_fields

_MAPPING_FOR: dict[Use, JsonObject] = {
    Use.FACET: {"type": "keyword", "ignore_above": 1024},
    Use.FILTER: {"type": "keyword"},
    Use.DISPLAY: {"type": "object", "enabled": False},
}


def our_properties(fields: Fields) -> JsonObject:
    return {name: _MAPPING_FOR[use] for name, use in declared_fields(fields).items()}


def serves(mapping: JsonObject, use: Use) -> bool:
    """Whether a field that is already mapped can take our values as they are."""
    if use is Use.DISPLAY:
        return mapping.get("type", "object") == "object" and mapping.get("enabled") is False
    return (
        mapping.get("type") == "keyword"
        and mapping.get("index", True)
        and mapping.get("doc_values", True)
        and mapping.get("ignore_above", 256) >= 256
        and "normalizer" not in mapping
    )


def mapped_fields(mapping: JsonObject, prefix: str = "") -> Iterator[tuple[str, JsonObject]]:
    """Every field that holds values, with its dotted path."""
    for name, field in mapping.get("properties", {}).items():
        if "properties" in field:
            yield from mapped_fields(field, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def fields_of_type(mapping: JsonObject, *types: str) -> Iterator[str]:
    """The paths of the fields of these types, multi-fields included."""
    for name, field in mapped_fields(mapping):
        multi_fields = {f"{name}.{sub}": how for sub, how in field.get("fields", {}).items()}
        yield from (
            n for n, how in {name: field, **multi_fields}.items() if how.get("type") in types
        )


def semantic_fields(mapping: JsonObject) -> list[str]:
    """The fields whose values the server sends to a model as it indexes them."""
    return list(fields_of_type(mapping, "semantic_text", "semantic"))


def is_data_stream(mapping: JsonObject) -> bool:
    return bool(mapping.get("_data_stream_timestamp", {}).get("enabled"))
