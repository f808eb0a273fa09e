"""Writes tags so that nothing else about a document changes, not even its version number.

An update takes the next version number, which an application that numbers its own versions is
about to use. Nothing tells such an application's 1, 2, 3 from the server's. So the usual write
sends the whole document back at the version that it has, with `external_gte`. Any later write or
delete has a higher version, and makes ours fail.

Where that write is not safe, the write is conditional on the sequence number. It is a partial
update, unless that would respell a number (`1.10` as `1.1`) or need a script.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TypeVar

from phrasemill.core.exact_json import JsonObject, Number, numbers_in
from phrasemill.core.settings import Settings
from phrasemill.index.elastic.concrete import ConcreteIndex, same_index
from phrasemill.index.elastic.reading import Version, is_external
from phrasemill.index.elastic.server import Server, describe
from phrasemill.index.protocol import Rejected, StoredDocument, Update, Write, require_settings
from phrasemill.index.retrying import TransientError, with_retries
from phrasemill.mappings.declared import Tags
from phrasemill.mappings.elastic import semantic_fields
from phrasemill.mappings.elastic_safety import rewrite_risk, version_keeping_risk

T = TypeVar("T")
Action = tuple[JsonObject, ...]
Plan = Action | Write | Rejected
"""A bulk action, or the result if there is nothing to send."""

# How long a write may wait for its shard: well within the time that a delete is remembered.
_SHARD_WAIT = "20s"
_NEVER = {"if_seq_no": 2**62, "if_primary_term": 1}
_REMOVE_FIELDS = "for (name in params.names) { ctx._source.remove(name) }"


def write_tags(
    server: Server, updates: Sequence[Update], settings: Settings
) -> list[Write | Rejected]:
    def plan(waiting: Sequence[Update]) -> list[Plan]:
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
    server: Server, items: Sequence[T], plan: Callable[[Sequence[T]], list[Plan]], **params: str
) -> list[Write | Rejected]:
    """Plans afresh before each attempt, so that no check is older than a moment."""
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


def _index_target(plan: Plan) -> JsonObject:
    """Empty unless the plan is to write a whole document."""
    return plan[0].get("index", {}) if isinstance(plan, tuple) else {}


def _keeps_version(plan: Plan) -> bool:
    return "version_type" in _index_target(plan)


def _delete_again(server: Server, targets: list[JsonObject]) -> None:
    """Takes back writes that came so late that the server had forgotten the document's delete.

    At the same version, so this fails if the owner has written the document since.
    """
    send_in_bulk(server, targets, lambda waiting: [({"delete": each},) for each in waiting])


def _is_busy(reply: JsonObject) -> bool:
    """A 500 here is about one document. A block is found, and named, by the next attempt."""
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
        self._takes_no_scripts = bool(semantic_fields(index.mapping))
        self._all_external = index.has_external_versions
        self._rewrite_risk = rewrite_risk(index.mapping, index.settings)
        self._keeping_risk = version_keeping_risk(index.mapping, index.settings)

    def plan(self, document: StoredDocument, tags: Tags | None) -> Plan:
        version: Version = document.version
        ours = tags.to_source(self._fields) if tags else {}
        target = address_of(document)
        if not self._keeping_risk:
            same_version = {"version": version.number, "version_type": "external_gte"}
            return {"index": target | same_version}, document.source | ours
        if self._all_external or is_external(version.number, version.seq_no):
            return Rejected(f"its version is external, and {self._keeping_risk}")
        target |= if_unchanged(document)
        respelled = [number for number in numbers_in(document.source) if _is_respelled(number)]
        if (respelled or not tags) and not self._rewrite_risk:
            return {"index": target}, document.source | ours
        if damaged := next(filter(_loses_digits, respelled), None):
            return Rejected(
                f"an update would drop digits of the number {damaged}, and if the document "
                f"were written whole, {self._rewrite_risk}"
            )
        removal = {"source": _REMOVE_FIELDS, "params": {"names": list(self._fields.written)}}
        if tags or self._takes_no_scripts:
            return {"update": target}, {"doc": ours or dict.fromkeys(self._fields.written)}
        return {"update": target}, {"script": removal}


def _require_whole_view(server: Server, index: ConcreteIndex, target: JsonObject) -> None:
    """Field-level security hides fields, and forbids updates but not whole writes.

    So ask for an update that can never apply, and see how it is turned down.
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
    """`external_gte` cannot name a sequence number, so look again just before writing."""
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


def _is_respelled(number: Number) -> bool:
    """In a keyword field, another spelling is another value."""
    return _as_java_prints(number) != str(number)


def _loses_digits(number: Number) -> bool:
    written, kept = Decimal(str(number)), Decimal(_as_java_prints(number))
    return written != kept or len(written.as_tuple().digits) > len(kept.as_tuple().digits)


def _as_java_prints(number: Number) -> str:
    value = float(str(number))
    if value == 0 or 1e-3 <= abs(value) < 1e7 or math.isinf(value):
        return repr(value)
    digits, _, exponent = f"{Decimal(repr(value)).normalize():E}".partition("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"
