"""Finds what has changed by each shard's sequence numbers, cuts it into slices, and reads those."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields
from phrasemill.index.elastic.client import NotAllowedError, Server
from phrasemill.index.elastic.indexes import concrete_indexes, live_indexes, same_index
from phrasemill.index.elastic.queries import any_of, within_nested
from phrasemill.index.protocol import PAGE_CHARACTERS, Position, Scope, Slice, StoredDocument, Sweep
from phrasemill.mappings.our_fields import split_source

_FIRST_PAGE = 10
_LARGEST_PAGE = 500

_BEFORE_ALL = -1
_AFTER_ALL = 2**62
_BARE_WORDS = re.compile(r'(?!.*\bNOT\b)[\w\s"]+', re.S)


@dataclass(frozen=True, slots=True)
class Version:
    """Where a document is stored and which version was read, for a conditional write."""

    index: str
    uuid: str
    routing: str | None
    seq_no: int
    primary_term: int
    number: int


@dataclass(frozen=True)
class SeqNoRange:
    """The documents that pass the filters, with `after < _seq_no <= through`."""

    after: int
    through: int
    filters: list[JsonObject]


def by_seq_no(order: str) -> list[JsonObject]:
    # An index that has never had a document does not know the field.
    return [{"_seq_no": {"order": order, "unmapped_type": "long"}}]


def read(server: Server, part: Slice, fields: Fields) -> Iterator[list[StoredDocument]]:
    name, uuid, _ = part.partition.split("/")
    same_index(server, name, uuid)
    whole = seq_range = SeqNoRange(**part.selector)
    size = _FIRST_PAGE
    ties: list[tuple[int, str]] = []
    while True:
        body = {"size": size, "version": True, "seq_no_primary_term": True}
        hits = search_shard(server, part.partition, seq_range, body)["hits"]
        if hits:
            yield [stored_document(hit, fields, uuid) for hit in hits]
        if len(hits) < size:
            return
        # After `_shrink`, documents share sequence numbers, so the last one is asked for again.
        last = hits[-1]["_seq_no"]
        ties = [(n, i) for n, i in ties + [(h["_seq_no"], h["_id"]) for h in hits] if n == last]
        seen = [{"term": {"_seq_no": last}}, {"ids": {"values": [i for _, i in ties]}}]
        unseen = {"bool": {"must_not": {"bool": {"filter": seen}}}}
        seq_range = replace(whole, after=last - 1, filters=[*whole.filters, unseen])
        sample = hits[-_FIRST_PAGE:]
        size = min(_LARGEST_PAGE, 1 + PAGE_CHARACTERS * len(sample) // len(dumps(sample)))


def stored_document(hit: JsonObject, fields: Fields, uuid: str = "") -> StoredDocument:
    source, tags = split_source(hit.get("_source", {}), fields)
    version = Version(
        hit["_index"],
        uuid,
        hit.get("_routing"),
        hit["_seq_no"],
        hit["_primary_term"],
        hit["_version"],
    )
    return StoredDocument(hit["_id"], source, tags, version)


def search_shard(server: Server, partition: str, seq_range: SeqNoRange, body: JsonObject) -> Any:
    name, _, shard = partition.split("/")
    within = [
        {"term": {"_index": name}},
        {"range": {"_seq_no": {"gt": seq_range.after, "lte": seq_range.through}}},
        *seq_range.filters,
    ]
    request = {
        "query": {"bool": {"filter": within}},
        "sort": by_seq_no("asc"),
        "track_total_hits": False,
    }
    # Through the user's name, not the concrete one, so that an alias's filter applies.
    return server.inspect(server.index_name, request | body, preference=f"_shards:{shard}")["hits"]


@dataclass(frozen=True)
class _Progress:
    checkpoint: int
    """The global checkpoint. Every write up to it is on every copy, so a refresh shows it.

    Later ones may have gaps.
    """
    latest: int


def sweep(server: Server, since: Position, scope: Scope) -> Sweep:
    indexes = (
        live_indexes(server)
        if scope.is_for_writing
        else concrete_indexes(server, server.index_name)
    )
    end = {
        (partition := f"{index.name}/{index.uuid}/{shard}"): since.get(partition, _BEFORE_ALL)
        for index in indexes
        for shard in index.shards
    }
    progress = _progress(server)
    changed = [name for name in end if name not in progress or progress[name].latest != end[name]]
    if changed:
        try:
            server.request("POST", server.index_name, "_refresh")
        except NotAllowedError:  # a login that only reads makes do with what searches show
            if scope.is_for_writing:
                raise
    total, ranges = 0, {}
    filters = list(_filters(server, scope)) if changed else []
    for partition in changed:
        rest = SeqNoRange(end[partition], _AFTER_ALL, filters)
        newest = {"size": 1, "sort": by_seq_no("desc"), "track_total_hits": True, "_source": False}
        found = search_shard(server, partition, rest, newest)
        highest = _seq_no_of_first(found, default=rest.after)
        total += found["total"]["value"]
        ranges[partition] = replace(rest, through=highest)
        end[partition] = progress[partition].checkpoint if partition in progress else highest
    return Sweep(total, _slices(server, ranges, scope.slice_size(total), total), end)


def _slices(
    server: Server, ranges: dict[str, SeqNoRange], size: int, total: int
) -> Iterator[Slice]:
    """Cuts the ranges into slices, taking the shards in turn so that all of them are busy."""
    boundary = {"from": size - 1, "size": 1, "_source": False}
    while ranges := {name: s for name, s in ranges.items() if s.after < s.through}:
        for partition, rest in ranges.items():
            through = rest.through
            if total > size:
                found = search_shard(server, partition, rest, boundary)
                through = _seq_no_of_first(found, default=through)
            yield Slice(partition, asdict(replace(rest, through=through)))
            ranges[partition] = replace(rest, after=through)


def _progress(server: Server) -> dict[str, _Progress]:
    """Each primary shard's global checkpoint and highest sequence number.

    Empty without the monitor privilege. The sweep then uses the highest number that a search shows.
    """
    try:
        stats = server.request("GET", server.index_name, "_stats/docs", level="shards")
    except NotAllowedError:
        return {}
    return {
        f"{name}/{index['uuid']}/{shard}": _Progress(
            copy["seq_no"]["global_checkpoint"], copy["seq_no"]["max_seq_no"]
        )
        for name, index in stats["indices"].items()
        for shard, copies in index["shards"].items()
        for copy in copies
        if copy["routing"]["primary"] and "seq_no" in copy
    }


def _filters(server: Server, scope: Scope) -> Iterator[JsonObject]:
    if scope.query:
        how = {"fields": list(scope.fields.read), "default_operator": "and", "lenient": True}
        query = {"query_string": {"query": scope.query, **how}}
        # Inside a nested object, a negation or another field's name would mean something else.
        names = scope.fields.read if _BARE_WORDS.fullmatch(scope.query) else ()
        yield any_of([query, *(within_nested(server, name, query) for name in names)])
    if scope.stamp_prefix:
        yield {"prefix": {scope.fields.stamp: scope.stamp_prefix}}
    if scope.ids is not None:
        yield {"ids": {"values": list(scope.ids)}}


def _seq_no_of_first(found: JsonObject, *, default: int) -> int:
    return int(found["hits"][0]["sort"][0]) if found["hits"] else default
