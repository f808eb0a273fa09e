"""Writes tags by atomic update, and does not commit."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import values_at
from phrasemill.core.settings import Settings
from phrasemill.index.protocol import Rejected, Update, Write, require_settings
from phrasemill.index.retrying import with_retries
from phrasemill.index.solr import probing
from phrasemill.index.solr.documents import our_values, revealed
from phrasemill.index.solr.reloading import note_writes, refresh_if_stale
from phrasemill.index.solr.replaying import require_replayed
from phrasemill.index.solr.server import BadRequestError, Server
from phrasemill.index.solr.shards import find_shard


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
    shown = probing.checked_documents(collection, shard, ids, collection.record["pure_copies"])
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
    parameters = {**probing.update_parameters(collection), "failOnVersionConflicts": "false"}
    if collection.router.get("name") == "implicit":
        parameters["_route_"] = shard.name

    def update(body: list[JsonObject]) -> Any:
        require_replayed(shard)
        refresh_if_stale(shard, key)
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
