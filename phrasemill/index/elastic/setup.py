"""Checks every index behind a name, and only then maps our fields and records the settings."""

import logging

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.settings import STAMP_PREFIXES, Settings
from phrasemill.index.elastic.changes import by_seq_no
from phrasemill.index.elastic.client import Server
from phrasemill.index.elastic.indexes import META_KEY, ConcreteIndex, concrete_indexes, live_indexes
from phrasemill.mappings.elastic import is_data_stream, our_properties
from phrasemill.mappings.elastic_safety import (
    external_version_risks,
    is_external,
    version_keeping_risk,
)
from phrasemill.mappings.our_fields import occupied_risk, split_source

logger = logging.getLogger(__name__)


def prepare(server: Server, settings: Settings, *, external_versions: bool) -> None:
    indexes = live_indexes(server)
    if retired := len(concrete_indexes(server, server.index_name)) - len(indexes):
        logger.warning(
            "Read-only indexes of %s that are left as they are: %d.", server.index_name, retired
        )
    changes = [_checked_change(server, index, settings, external_versions) for index in indexes]
    for index, change in zip(indexes, changes, strict=True):
        if change:
            server.request("PUT", index.name, "_mapping", change)


def _checked_change(
    server: Server, index: ConcreteIndex, settings: Settings, external_versions: bool
) -> JsonObject | None:
    fields = settings.fields
    index.require_safe(fields)
    server.request("POST", index.name, "_refresh")
    mapped = index.mapping.get("properties", {})
    recorded = index.recorded_settings
    if recorded is None or recorded.fields.written != fields.written:
        taken = [
            n for n in fields.written if n in mapped and _has_foreign(server, index, n, fields)
        ]
        index.refuse([occupied_risk(name, fields) for name in taken])
    # Recorded once seen, because our own writes raise the sequence numbers that give it away.
    external = external_versions or index.has_external_versions or _looks_external(server, index)
    if external:
        index.refuse(list(external_version_risks(index.mapping, index.settings)))
    record = settings.to_json() | {"external_versions": external}
    missing = {name: how for name, how in our_properties(fields).items() if name not in mapped}
    if record == index.record and not missing:
        return None
    risk = version_keeping_risk(index.mapping, index.settings)
    if risk and not is_data_stream(index.mapping):
        logger.warning(
            "Tags raise the version numbers in %s, because otherwise %s. If your application "
            "numbers its own versions, tag its records with `phrasemill enrich` instead.",
            index.name,
            risk,
        )
    # A new _meta replaces the old one whole.
    return {"_meta": index.mapping.get("_meta", {}) | {META_KEY: record}, "properties": missing}


def _has_foreign(server: Server, index: ConcreteIndex, name: str, fields: Fields) -> bool:
    """Whether the field holds values that we did not write.

    Those are values with no stamp beside them, or keys that differ from the detail field's.
    """
    has_value = {"exists": {"field": name}}
    stamped = [{"prefix": {fields.stamp: state}} for state in STAMP_PREFIXES]
    unstamped = {"query": {"bool": {"filter": has_value, "must_not": stamped}}, "_source": False}
    if server.inspect(index.name, unstamped)["hits"]["hits"]:
        return True
    sample = {"query": has_value, "size": 100, "_source": list(fields.written)}
    hits = server.inspect(index.name, sample)["hits"]["hits"]
    return any(
        tags and tags.keys != [*values_at(tags.detail, "keyphrases.key")]
        for _, tags in (split_source(hit["_source"], fields) for hit in hits)
    )


def _looks_external(server: Server, index: ConcreteIndex) -> bool:
    oldest = {"sort": by_seq_no("asc"), "size": 100, "_source": False}
    reply = server.inspect(index.name, oldest | {"version": True, "seq_no_primary_term": True})
    return any(is_external(hit["_version"], hit["_seq_no"]) for hit in reply["hits"]["hits"])
