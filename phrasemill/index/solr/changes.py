"""Finds changes by `_version_`, lists their ids in slices, and reads each as it is now."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest

from phrasemill.core.exact_json import dumps
from phrasemill.core.fields import Fields
from phrasemill.core.retry import with_retries
from phrasemill.index.protocol import PAGE_CHARACTERS, Position, Scope, Slice, StoredDocument, Sweep
from phrasemill.index.solr import syntax
from phrasemill.index.solr.client import Server
from phrasemill.index.solr.cluster import Shard, collections, find_shard
from phrasemill.index.solr.documents import stored_document
from phrasemill.index.solr.stale_views import require_replayed
from phrasemill.mappings.solr import Schema

# A version is the time in milliseconds, shifted. It is given out before the document is added,
# so a commit can show a later version while an earlier one is still on its way.
_OVERLAP = 10_000 << 20
# Sorting costs a pass over the shard, however few ids are asked for.
_IDS_AT_ONCE = 10_000
_FIRST_PAGE = 10


def sweep(server: Server, since: Position, scope: Scope) -> Sweep:
    total, end, changed = 0, {}, []
    for collection in collections(server, server.index_name):
        for shard in collection.shards:
            partition = f"{collection.name}/{shard.name}"
            mark, searcher = since.get(partition, 0), f"{partition}/searcher"
            end[partition], end[searcher] = mark, shard.searcher_state()["version"]
            if end[searcher] == since.get(searcher):
                continue
            # New writes would move the mark past those that are still to be replayed.
            check = partial(require_replayed, shard, must_know=scope.is_for_writing)
            with_retries(check, server.patience)
            filters = list(_filters(collection.schema, scope))
            start = max(0, mark - _OVERLAP)
            newest = {"rows": 1, "sort": "_version_ desc", "fl": "_version_"}
            found = shard.select({"fq": [*filters, _versions(start, "*")], **newest})["response"]
            if found["docs"]:
                total += found["numFound"]
                highest = found["docs"][0]["_version_"]
                end[partition] = max(mark, highest)
                filters.append(_versions(start, highest))
                changed.append((partition, shard, collection.key, filters))
    in_turn = zip_longest(*(_slices(*each, scope.slice_size(total)) for each in changed))
    return Sweep(total, filter(None, chain.from_iterable(in_turn)), end)


def read(server: Server, part: Slice, fields: Fields) -> Iterator[list[StoredDocument]]:
    _, shard = find_shard(server, part.partition)
    waiting, size = part.selector["ids"], _FIRST_PAGE
    while waiting:
        found, waiting = shard.latest(waiting[:size]), waiting[size:]
        if found:
            yield [stored_document(d, part.selector["key"], fields, part.partition) for d in found]
            sample = found[-_FIRST_PAGE:]
            size = 1 + PAGE_CHARACTERS * len(sample) // len(dumps(sample))


def _slices(
    partition: str, shard: Shard, key: str, filters: list[str], size: int
) -> Iterator[Slice]:
    page = {"fq": filters, "fl": key, "sort": f"{key} asc", "rows": _IDS_AT_ONCE}
    cursor = "*"
    while True:
        reply = shard.select({**page, "cursorMark": cursor})
        ids = [str(document[key]) for document in reply["response"]["docs"]]
        for start in range(0, len(ids), size):
            yield Slice(partition, {"key": key, "ids": ids[start : start + size]})
        if len(ids) < _IDS_AT_ONCE:
            return
        cursor = reply["nextCursorMark"]


def _versions(after: int, through: int | str) -> str:
    return f"{{!cache=false}}_version_:{{{after} TO {through}]"


def _filters(schema: Schema, scope: Scope) -> Iterator[str]:
    yield from syntax.no_children(schema)
    if scope.query:
        searched = syntax.quoted(" ".join(filter(schema.is_searchable, scope.fields.read)))
        yield f"{{!edismax qf={searched} q.op=AND mm=0 sow=true v={syntax.quoted(scope.query)}}}"
    if scope.stamp_prefix:
        yield syntax.stamp_starts_with(scope.fields.stamp, scope.stamp_prefix)
    if scope.ids is not None:
        yield syntax.one_of(schema.key, scope.ids)
