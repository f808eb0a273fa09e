"""Adds our fields to the schema, and records the settings, without publishing anything."""

import time
from collections.abc import Sequence
from functools import partial

from phrasemill.core.errors import EngineError, MissingIndexError, UnsafeIndexError
from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields
from phrasemill.core.settings import STAMP_PREFIXES, Settings
from phrasemill.index.solr import commits, syntax
from phrasemill.index.solr.client import BadRequestError, Server
from phrasemill.index.solr.cluster import Collection, collections
from phrasemill.mappings.solr import classic_lines
from phrasemill.mappings.solr_safety import fields_to_add

_SPARE_SECONDS = 1


def create(server: Server) -> None:
    name = server.index_name
    try:
        for collection in collections(server, name):
            collection.shards[0].searcher_state()
    except MissingIndexError as error:
        if not server.is_cloud:
            # The API could only point it at a configset that other cores use too.
            raise MissingIndexError(
                f"{error} Create it with `bin/solr create -c {name}`."
            ) from error
        server.send("admin", "collections", {"action": "CREATE", "name": name, "numShards": 1})


def prepare(
    server: Server, settings: Settings, pure_copies: Sequence[str], *, commit: bool
) -> None:
    found = collections(server, server.index_name)
    lacking = [_lacking_fields(collection, settings) for collection in found]
    extended = set()
    for collection, declarations in zip(found, lacking, strict=True):
        if declarations and collection.config_name not in extended:
            _require_nothing_hidden(collection, commit=commit)
            began = time.monotonic()
            _add_fields(collection, declarations)
            if server.is_cloud:
                _outlast_other_reloads(time.monotonic() - began)
            extended.add(collection.config_name)
        copies = sorted({*collection.record.get("pure_copies", []), *pure_copies})
        record = settings.to_json() | {"pure_copies": copies}
        if record != collection.record:
            # A parameter set, because a user property would reload the core, and that commits.
            change = {"set": {collection.record_name: {"record": dumps(record)}}}
            server.request(collection.name, "config/params", body=change)


def _lacking_fields(collection: Collection, settings: Settings) -> list[JsonObject]:
    in_use = {name for shard in collection.shards for name in shard.field_names()}
    has_foreign = partial(_has_foreign, collection, fields=settings.fields)
    return fields_to_add(collection.name, collection.schema, settings, in_use, has_foreign)


def _has_foreign(collection: Collection, name: str, fields: Fields) -> bool:
    schema = collection.schema
    states = STAMP_PREFIXES if schema.is_searchable(fields.stamp) else ()
    stamped = [syntax.stamp_starts_with(fields.stamp, state) for state in states]
    unstamped = syntax.combined(filter=[syntax.has_value(name)], must_not=stamped)
    return schema.is_searchable(name) and any(s.count(unstamped) for s in collection.shards)


def _require_nothing_hidden(collection: Collection, *, commit: bool) -> None:
    """Refuses a schema change that would publish uncommitted writes.

    The change reloads every core of the configuration, and a reload commits.
    """
    if commits.auto_commit_seconds(collection):
        return
    commits.publish(collection, commit=commit)
    sharing = [collection]
    if collection.config_name:
        everything = collections(collection.server, None)
        sharing += [other for other in everything if other.config_name == collection.config_name]
    for other in filter(commits.hides_writes, sharing):
        raise UnsafeIndexError(
            f"Adding our fields would publish the uncommitted changes in {other.name!r}. Run this "
            f"again once they are committed{', or with --commit' * (other is collection)}."
        )


def _add_fields(collection: Collection, declarations: list[JsonObject]) -> None:
    try:
        collection.server.send(collection.name, "schema", body={"add-field": declarations})
    except BadRequestError as error:
        if "already exists" in error.cause:  # another of our processes was first
            return
        raise EngineError(
            f"Solr would not add our fields to {collection.name!r} ({error.cause}). Put these "
            f"lines in its schema, and reload it: {' '.join(classic_lines(declarations))}"
        ) from error


def _outlast_other_reloads(first_reload_seconds: float) -> None:
    """Sleeps until the other cores should have reloaded after a schema change.

    Solr answers once one core has reloaded. Another that is still reloading would miss our record
    and our commit, and cannot be told from one that took the schema without a reload.
    """
    time.sleep(first_reload_seconds + _SPARE_SECONDS)
