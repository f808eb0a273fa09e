"""Writes tags, and for `ingest` gets, stores and deletes whole documents.

`mappings.elastic_safety` decides which kind of write is safe for each document.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from phrasemill.core.errors import EngineError, TransientError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.core.retry import with_retries
from phrasemill.core.settings import Settings, require_settings
from phrasemill.index.elastic.changes import Version, stored_document
from phrasemill.index.elastic.client import Server, describe
from phrasemill.index.elastic.indexes import ConcreteIndex, live_indexes, same_index
from phrasemill.index.protocol import Rejected, StoredDocument, Update, Write
from phrasemill.mappings.elastic_safety import (
    WriteMode,
    WritePolicy,
    is_external,
)
from phrasemill.mappings.our_fields import Tags

T = TypeVar("T")
BulkAction = tuple[JsonObject, ...]
PlannedWrite = BulkAction | Write | Rejected
"""A bulk action, or the result if there is nothing to send."""

# How long a write may wait for its shard: well within the time that a delete is remembered.
_SHARD_WAIT = "20s"
_NEVER = {"if_seq_no": 2**62, "if_primary_term": 1}
_REMOVE_FIELDS = "for (name in params.names) { ctx._source.remove(name) }"

_MOST_HITS = 10_000


def write_tags(
    server: Server, updates: Sequence[Update], settings: Settings
) -> list[Write | Rejected]:
    def plan(waiting: Sequence[Update]) -> list[PlannedWrite]:
        versions: list[Version] = [document.version for document, _ in waiting]
        indexes = {}
        for name, uuid in {(version.index, version.uuid) for version in versions}:
            index = indexes[name] = same_index(server, name, uuid)
            require_settings(f"the index {name!r}", settings, index.recorded_settings)
            index.require_safe(settings.fields)
        planners = {name: _Planner(index, settings) for name, index in indexes.items()}
        plans = [planners[d.version.index].plan(d, tags) for d, tags in waiting]
        whole = [target for each in plans if (target := _index_target(each))]
        for name, target in {target["_index"]: target for target in whole}.items():
            _require_whole_view(server, indexes[name], target)
        changed = _changed_meanwhile(
            server, [d for (d, _), each in zip(waiting, plans, strict=True) if _keeps_version(each)]
        )
        return [
            Write.CHANGED if (document.id, document.version) in changed else each
            for (document, _), each in zip(waiting, plans, strict=True)
        ]

    # The user's default pipeline has already run on these documents.
    return send_in_bulk(server, updates, plan, pipeline="_none", timeout=_SHARD_WAIT)


def send_in_bulk(
    server: Server,
    items: Sequence[T],
    plan: Callable[[Sequence[T]], list[PlannedWrite]],
    **params: str,
) -> list[Write | Rejected]:
    """Sends the planned writes as a bulk request, and retries those that were turned away.

    Plans afresh before each attempt, so that the safety checks are never stale.
    """
    results: dict[int, Write | Rejected] = {}

    def attempt() -> None:
        waiting = [number for number in range(len(items)) if number not in results]
        actions = {}
        for number, planned in zip(waiting, plan([items[n] for n in waiting]), strict=True):
            if isinstance(planned, tuple):
                actions[number] = planned
            else:
                results[number] = planned
        lines = [line for action in actions.values() for line in action]
        replies = dict(zip(actions, server.bulk(lines, **params) if lines else [], strict=True))
        busy = [reply for reply in replies.values() if _is_busy(reply)]
        for number, reply in replies.items():
            if not _is_busy(reply):
                results[number] = _result(reply)
        revived = {
            number: _index_target(actions[number])
            for number, reply in replies.items()
            if reply.get("result") == "created" and _keeps_version(actions[number])
        }
        if revived:
            _delete_again(server, list(revived.values()))
            results.update(dict.fromkeys(revived, Write.CHANGED))
        if busy:
            reason = describe(busy[0]["error"])
            raise TransientError(f"{server.url} keeps turning writes away: {reason}.")

    with_retries(attempt)
    return [results[number] for number in range(len(items))]


def address_of(document: StoredDocument) -> JsonObject:
    version: Version = document.version
    routing = {} if version.routing is None else {"routing": version.routing}
    return {"_index": version.index, "_id": document.id, **routing}


def if_unchanged(document: StoredDocument) -> JsonObject:
    version: Version = document.version
    return {"if_seq_no": version.seq_no, "if_primary_term": version.primary_term}


def _index_target(plan: PlannedWrite) -> JsonObject:
    """The metadata of an `index` action. Empty unless the plan writes a whole document."""
    return plan[0].get("index", {}) if isinstance(plan, tuple) else {}


def _keeps_version(plan: PlannedWrite) -> bool:
    return "version_type" in _index_target(plan)


def _delete_again(server: Server, targets: list[JsonObject]) -> None:
    """Deletes documents that our write revived, after the server had forgotten their delete.

    The delete names the same version, so it fails if the owner has written the document since.
    """
    send_in_bulk(server, targets, lambda waiting: [({"delete": each},) for each in waiting])


def _is_busy(reply: JsonObject) -> bool:
    """Whether a bulk item should be retried.

    A 500 is not, since here it is about one document. A cluster block is, so that the next
    attempt's checks find and name it.
    """
    is_blocked = reply.get("error", {}).get("type") == "cluster_block_exception"
    return is_blocked or reply["status"] in (429, 502, 503, 504)


def _result(reply: JsonObject) -> Write | Rejected:
    if reply["status"] < 300:
        return Write.DONE
    is_gone = "error" not in reply or reply["error"]["type"] == "document_missing_exception"
    if reply["status"] == 409 or is_gone:
        return Write.CHANGED
    return Rejected(describe(reply["error"]))


class _Planner:
    def __init__(self, index: ConcreteIndex, settings: Settings) -> None:
        self._fields = settings.fields
        self._all_external = index.has_external_versions
        self._policy = WritePolicy(index.mapping, index.settings)

    def plan(self, document: StoredDocument, tags: Tags | None) -> PlannedWrite:
        version: Version = document.version
        ours = tags.to_source(self._fields) if tags else {}
        external = self._all_external or is_external(version.number, version.seq_no)
        mode = self._policy.mode(document.source, is_external=external, is_removal=not tags)
        target = address_of(document)
        match mode:
            case WriteMode.SAME_VERSION:
                same_version = {"version": version.number, "version_type": "external_gte"}
                return {"index": target | same_version}, document.source | ours
            case WriteMode.WHOLE:
                return {"index": target | if_unchanged(document)}, document.source | ours
            case WriteMode.PARTIAL:
                change = ours or dict.fromkeys(self._fields.written)
                return {"update": target | if_unchanged(document)}, {"doc": change}
            case WriteMode.SCRIPT:
                script = {"source": _REMOVE_FIELDS, "params": {"names": [*self._fields.written]}}
                return {"update": target | if_unchanged(document)}, {"script": script}
        return Rejected(mode)


def _require_whole_view(server: Server, index: ConcreteIndex, target: JsonObject) -> None:
    """Refuses whole-document writes if field-level security may hide fields from this login.

    Such security forbids updates but not whole writes. So this sends an update that can never
    apply, and sees how it is turned down.
    """
    address = {name: target[name] for name in ("_index", "_id", "routing") if name in target}
    (reply,) = server.bulk([{"update": address | _NEVER}, {"doc": {}}])
    if _is_busy(reply):
        raise TransientError(f"{server.url} keeps turning writes away: {describe(reply['error'])}.")
    if isinstance(result := _result(reply), Rejected):
        index.refuse(
            [f"this login may not update, so it may not see whole documents ({result.cause})"]
        )


def _changed_meanwhile(
    server: Server, documents: Sequence[StoredDocument]
) -> set[tuple[str, Version]]:
    """The documents that have changed since they were read.

    An `external_gte` write cannot name a sequence number, so this is checked just before it.
    """
    if not documents:
        return set()
    wanted = {"docs": [address_of(document) for document in documents]}
    found = server.request("POST", documents[0].version.index, "_mget", wanted, _source="false")
    return {
        (document.id, document.version)
        for document, now in zip(documents, found["docs"], strict=True)
        if (now.get("_seq_no"), now.get("_primary_term"))
        != (document.version.seq_no, document.version.primary_term)
    }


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
    def action(document: StoredDocument) -> PlannedWrite:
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
    action: Callable[[StoredDocument], PlannedWrite],
) -> list[Write | Rejected]:
    def plan(waiting: Sequence[StoredDocument]) -> list[PlannedWrite]:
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
    """The ids that an alias's filter hides. A get by id ignores the filter, so this searches."""

    def unseen(ids: set[str]) -> set[str]:
        body = {"query": {"ids": {"values": list(ids)}}, "size": _MOST_HITS, "_source": False}
        hits = server.inspect(server.index_name, body)["hits"]["hits"] if ids else []
        return ids - {hit["_id"] for hit in hits}

    if not (doubtful := unseen(ids)):
        return set()
    server.request("POST", server.index_name, "_refresh")
    return unseen(doubtful)


def _routings(server: Server, ids: Sequence[str]) -> dict[str, list[str]]:
    """The custom routing values of each id, without which a get would ask the wrong shard."""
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
