"""Queries that reach a field wherever the mapping has put it."""

from collections.abc import Iterator

from phrasemill.core.exact_json import JsonObject
from phrasemill.index.elastic.client import Server


def capabilities_of(server: Server, name: str) -> JsonObject:
    """What the field capabilities API says of a field, its parents and its children, by type."""
    reply = server.request("GET", server.index_name, "_field_caps", fields=f"{name},{name}.*")
    return dict(reply["fields"])


def within_nested(server: Server, name: str, query: JsonObject) -> JsonObject:
    """Extends a query to the `nested` objects that hold the field, which it would miss."""
    return any_of([query, *nested_forms(name, capabilities_of(server, name), query)])


def nested_forms(name: str, capabilities: JsonObject, query: JsonObject) -> Iterator[JsonObject]:
    for parent, kinds in capabilities.items():
        if "nested" in kinds and name.startswith(f"{parent}."):
            # Another index behind the same name may lack the object.
            how = {"path": parent, "score_mode": "max", "ignore_unmapped": True}
            yield {"nested": {"query": query, **how}}


def any_of(queries: list[JsonObject]) -> JsonObject:
    return {"dis_max": {"queries": queries}}
