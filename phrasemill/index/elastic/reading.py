"""Reads the documents of one shard, between two sequence numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields
from phrasemill.index.elastic.concrete import same_index
from phrasemill.index.elastic.server import Server
from phrasemill.index.protocol import PAGE_CHARACTERS, Slice, StoredDocument
from phrasemill.mappings.declared import split_source

_FIRST_PAGE = 10
_LARGEST_PAGE = 500


@dataclass(frozen=True, slots=True)
class Version:
    index: str
    uuid: str
    routing: str | None
    seq_no: int
    primary_term: int
    number: int


@dataclass(frozen=True)
class Stretch:
    """The documents that pass the filters, with `after < _seq_no <= through`."""

    after: int
    through: int
    filters: list[JsonObject]


def is_external(version: int, seq_no: int) -> bool:
    """The server's own counter cannot outrun the number of writes to the shard."""
    return version > seq_no + 1


def by_seq_no(order: str) -> list[JsonObject]:
    # An index that has never had a document does not know the field.
    return [{"_seq_no": {"order": order, "unmapped_type": "long"}}]


def read(server: Server, part: Slice, fields: Fields) -> Iterator[list[StoredDocument]]:
    name, uuid, _ = part.partition.split("/")
    same_index(server, name, uuid)
    whole = stretch = Stretch(**part.selector)
    size = _FIRST_PAGE
    ties: list[tuple[int, str]] = []
    while True:
        body = {"size": size, "version": True, "seq_no_primary_term": True}
        hits = search_shard(server, part.partition, stretch, body)["hits"]
        if hits:
            yield [stored_document(hit, fields, uuid) for hit in hits]
        if len(hits) < size:
            return
        # After `_shrink`, documents share sequence numbers, so the last one is asked for again.
        last = hits[-1]["_seq_no"]
        ties = [(n, i) for n, i in ties + [(h["_seq_no"], h["_id"]) for h in hits] if n == last]
        seen = [{"term": {"_seq_no": last}}, {"ids": {"values": [i for _, i in ties]}}]
        unseen = {"bool": {"must_not": {"bool": {"filter": seen}}}}
        stretch = replace(whole, after=last - 1, filters=[*whole.filters, unseen])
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


def search_shard(server: Server, partition: str, stretch: Stretch, body: JsonObject) -> Any:
    name, _, shard = partition.split("/")
    within = [
        {"term": {"_index": name}},
        {"range": {"_seq_no": {"gt": stretch.after, "lte": stretch.through}}},
        *stretch.filters,
    ]
    request = {
        "query": {"bool": {"filter": within}},
        "sort": by_seq_no("asc"),
        "track_total_hits": False,
    }
    # Through the user's name, not the concrete one, so that an alias's filter applies.
    return server.inspect(server.index_name, request | body, preference=f"_shards:{shard}")["hits"]
