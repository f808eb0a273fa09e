"""Gets, stores and deletes whole documents by id, for `ingest`."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from phrasemill.core.errors import EngineError
from phrasemill.core.fields import Fields
from phrasemill.core.settings import Settings
from phrasemill.index.elastic.concrete import live_indexes
from phrasemill.index.elastic.reading import stored_document
from phrasemill.index.elastic.server import Server, describe
from phrasemill.index.elastic.writing import Plan, address_of, if_unchanged, send_in_bulk
from phrasemill.index.protocol import Rejected, StoredDocument, Write, require_settings

_MOST_HITS = 10_000


def get(server: Server, ids: Sequence[str], fields: Fields) -> list[StoredDocument]:
    routings = _routings(server, ids)
    wanted = [
        {"_id": name, **({"routing": routings[name][0]} if routings[name] else {})} for name in ids
    ]
    found = server.request("POST", server.index_name, "_mget", {"docs": wanted})["docs"]
    for document in found:
        # Behind an alias of several indexes, say, storing by id alone could duplicate it.
        if "error" in document:
            raise EngineError(
                f"Cannot store in {server.index_name}: {describe(document['error'])}."
            )
    hits = [hit for hit in found if hit["found"]]
    hidden = _hidden_by_alias(server, {h["_id"] for h in hits if h["_index"] != server.index_name})
    return [stored_document(hit, fields) for hit in hits if hit["_id"] not in hidden]


def store(
    server: Server, documents: Sequence[StoredDocument], settings: Settings
) -> list[Write | Rejected]:
    def action(document: StoredDocument) -> Plan:
        source = document.source | (
            document.tags.to_source(settings.fields) if document.tags else {}
        )
        if document.version is None:
            return {"create": {"_index": server.index_name, "_id": document.id}}, source
        return {"index": address_of(document) | if_unchanged(document)}, source

    return _send(server, documents, settings, action)


def delete(
    server: Server, documents: Sequence[StoredDocument], settings: Settings
) -> list[Write | Rejected]:
    return _send(
        server, documents, settings, lambda d: ({"delete": address_of(d) | if_unchanged(d)},)
    )


def _send(
    server: Server,
    documents: Sequence[StoredDocument],
    settings: Settings,
    action: Callable[[StoredDocument], Plan],
) -> list[Write | Rejected]:
    def plan(waiting: Sequence[StoredDocument]) -> list[Plan]:
        for index in live_indexes(server):
            require_settings(f"the index {index.name!r}", settings, index.recorded_settings)
            if index.has_external_versions:
                index.refuse(
                    ["another application numbers its versions, so only that one may store"]
                )
        routings = _routings(server, [document.id for document in waiting])
        ambiguous = Rejected("several documents have this id, with different routing")
        return [ambiguous if len(routings[d.id]) > 1 else action(d) for d in waiting]

    return send_in_bulk(server, documents, plan)


def _hidden_by_alias(server: Server, ids: set[str]) -> set[str]:
    """Getting by id ignores an alias's filter, and a search does not."""

    def unseen(ids: set[str]) -> set[str]:
        body = {"query": {"ids": {"values": list(ids)}}, "size": _MOST_HITS, "_source": False}
        hits = server.inspect(server.index_name, body)["hits"]["hits"] if ids else []
        return ids - {hit["_id"] for hit in hits}

    if not (doubtful := unseen(ids)):
        return set()
    server.request("POST", server.index_name, "_refresh")
    return unseen(doubtful)


def _routings(server: Server, ids: Sequence[str]) -> dict[str, list[str]]:
    """A routed document is on a shard where its id alone would not find it."""
    routed = [{"ids": {"values": list(ids)}}, {"exists": {"field": "_routing"}}]
    body = {
        "query": {"bool": {"filter": routed}},
        "size": min(2 * len(ids), _MOST_HITS),
        "_source": False,
    }
    routings = defaultdict(list)
    for hit in server.inspect(server.index_name, body)["hits"]["hits"]:
        routings[hit["_id"]].append(hit["_routing"])
    return routings
