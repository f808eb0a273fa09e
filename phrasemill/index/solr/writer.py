"""Writes tags by atomic update, and whole documents for `ingest`. None of this commits."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from phrasemill.core.errors import EngineError
from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.retry import with_retries
from phrasemill.core.settings import Settings, require_settings
from phrasemill.index.protocol import Rejected, StoredDocument, Update, Write
from phrasemill.index.solr import probes
from phrasemill.index.solr.client import BadRequestError, Server
from phrasemill.index.solr.cluster import Collection, collections, find_shard
from phrasemill.index.solr.documents import flattened, our_values, revealed, stored_document
from phrasemill.index.solr.probes import withheld_fields
from phrasemill.index.solr.stale_views import note_writes, refresh_if_stale, require_replayed

_MUST_BE_NEW = -1


def write_tags(
    server: Server, updates: Sequence[Update], settings: Settings
) -> list[Write | Rejected]:
    by_partition = defaultdict(list)
    for update in updates:
        by_partition[update[0].version.partition].append(update)
    results = {
        name: _write_shard(server, name, some, settings) for name, some in by_partition.items()
    }
    return [results[document.version.partition][document.id] for document, _ in updates]


def _write_shard(
    server: Server, partition: str, updates: Sequence[Update], settings: Settings
) -> dict[str, Write | Rejected]:
    collection, shard = find_shard(server, partition)
    require_settings(repr(collection.name), settings, collection.recorded_settings)
    key, stamp = collection.key, settings.fields.stamp
    ids = {document.id for document, _ in updates}
    shown = probes.checked_documents(collection, shard, ids, collection.record["pure_copies"])
    route_field, schema = collection.router.get("field"), collection.schema
    fragments = {
        document.id: {
            **{
                name: shown[document.id].get(name)
                for name in (key, "_version_", route_field)
                if name
            },
            **{n: {"set": value} for n, value in our_values(tags, settings.fields, schema).items()},
        }
        for document, tags in updates
        # Only the version that the probes have seen is known to be safe.
        if shown.get(document.id, {}).get("_version_") == document.version.number > 1
    }
    # Otherwise the first conflict would end the batch.
    parameters = {**probes.update_parameters(collection), "failOnVersionConflicts": "false"}
    if collection.router.get("name") == "implicit":
        parameters["_route_"] = shard.name

    def update(body: list[JsonObject]) -> Any:
        refresh_if_stale(shard, key)
        require_replayed(shard)  # last, since any request before it may wait out a restart
        return server.send(collection.name, "update", parameters, body)

    rejected = send_halving(fragments, lambda body: with_retries(partial(update, body)))

    # A skipped conflict is not reported, so look.
    changed = {
        str(now[key]): now
        for now in shard.latest(list(fragments), f"{key},{stamp},_version_")
        if now["_version_"] != fragments[str(now[key])]["_version_"]
    }
    note_writes(shard, {name: now["_version_"] for name, now in changed.items()})
    stamps = {
        name: [*values_at(revealed(now, settings.fields).get(stamp), "")]
        for name, now in changed.items()
    }
    results: dict[str, Write | Rejected] = {}
    for document, tags in updates:
        has_landed = stamps.get(document.id) == ([tags.stamp] if tags else [])
        results[document.id] = Write.DONE if has_landed else Write.CHANGED
    return results | rejected


def send_halving(
    documents: Mapping[str, JsonObject], post: Callable[[list[JsonObject]], Any]
) -> dict[str, Rejected]:
    """One invalid document ends its batch, so such a batch is halved until that one is alone."""
    if not documents:
        return {}
    try:
        reply = post(list(documents.values()))
    except BadRequestError as error:
        items = list(documents.items())
        if len(items) == 1:
            return {items[0][0]: Rejected(error.cause)}
        first, second = dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])
        return send_halving(first, post) | send_halving(second, post)
    # As a TolerantUpdateProcessor reports them.
    return {
        error["id"]: Rejected(error["message"])
        for error in reply["responseHeader"].get("errors", [])
        if "version conflict" not in error["message"]
    }


def get(server: Server, ids: Sequence[str], fields: Fields) -> list[StoredDocument]:
    """Without the fields that Solr makes from others, which storing again would double."""
    collection, found = only_collection(server), {}
    for shard in collection.shards:
        if not (documents := shard.latest(list(ids))):
            continue
        schema = collection.schema_in(shard)
        derived = {
            name
            for name in set().union(*documents) - set(fields.read)
            if schema.parent_of(name) or any(schema.copies_into(name))
        }
        withheld = withheld_fields(schema, shard, [str(d[schema.key]) for d in documents])
        for document in documents:
            sent = {name: value for name, value in document.items() if name not in derived}
            stored = stored_document(sent, schema.key, fields, shard.name)
            found[stored.id] = replace(stored, withheld=withheld.get(stored.id, ()))
    return [found[name] for name in ids if name in found]


def store(
    server: Server, documents: Sequence[StoredDocument], settings: Settings
) -> list[Write | Rejected]:
    collection, fields = _checked_collection(server, settings), settings.fields
    schema = collection.schema
    has_versions = "_version_" in schema.fields
    whole = {
        d.id: flattened(d.source | our_values(d.tags, fields, schema))
        | {schema.key: d.id}
        | (_condition(d) if has_versions else {})
        for d in documents
    }
    parameters = {"failOnVersionConflicts": "false"}
    rejected = send_halving(whole, partial(_post, collection, parameters))
    # A skipped conflict is not reported, so look.
    now = _latest(collection, documents, fields)

    def result(document: StoredDocument) -> Write:
        if (seen := now.get(document.id)) is None:  # with no update log, nothing shows yet
            return Write.CHANGED if document.version else Write.DONE
        is_unconditional = seen.version.number <= 0
        has_landed = _as_sent(seen) == _as_sent(document) and seen.version != document.version
        return Write.DONE if has_landed or is_unconditional else Write.CHANGED

    return [rejected.get(document.id) or result(document) for document in documents]


def delete(
    server: Server, documents: Sequence[StoredDocument], settings: Settings
) -> list[Write | Rejected]:
    collection = _checked_collection(server, settings)

    def route(document: StoredDocument) -> JsonObject:
        if collection.router.get("name") == "implicit":
            return {"_route_": document.version.partition}
        field = collection.router.get("field")
        return {"_route_": str(document.source[field])} if field else {}

    for document in documents:  # one at a time, since a conflict would end a batch
        command = {"id": document.id, **_condition(document), **route(document)}
        with suppress(BadRequestError):
            _post(collection, {}, {"delete": command})
    left = _latest(collection, documents, settings.fields)
    return [Write.CHANGED if document.id in left else Write.DONE for document in documents]


def only_collection(server: Server) -> Collection:
    first, *others = collections(server, server.index_name)
    if others:
        raise EngineError(
            f"Cannot store in {server.index_name}: it is an alias of several collections."
        )
    return first


def _post(collection: Collection, parameters: Mapping[str, str], body: object) -> Any:
    """Sends an update for `ingest`, but not while a crashed core shows old versions."""
    server = collection.server

    def attempt() -> Any:
        for shard in () if server.is_cloud else collection.shards:
            shard.searcher_state()  # waits until the core has loaded
            require_replayed(shard, must_know=False)
        return server.send(collection.name, "update", parameters, body)

    return with_retries(attempt, server.patience)


def _checked_collection(server: Server, settings: Settings) -> Collection:
    collection = only_collection(server)
    require_settings(repr(collection.name), settings, collection.recorded_settings)
    return collection


def _as_sent(document: StoredDocument) -> str:
    """The detail has a digest of the record, so this tells our write from another's."""
    return dumps(document.tags and [document.tags.stamp, document.tags.detail])


def _condition(document: StoredDocument) -> JsonObject:
    return {"_version_": max(0, document.version.number) if document.version else _MUST_BE_NEW}


def _latest(
    collection: Collection, documents: Sequence[StoredDocument], fields: Fields
) -> dict[str, StoredDocument]:
    """Each document's tags and version."""
    ids, names = [d.id for d in documents], ",".join([collection.key, "_version_", *fields.written])
    return {
        (stored := stored_document(document, collection.key, fields, shard.name)).id: stored
        for shard in collection.shards
        for document in shard.latest(ids, names)
    }
