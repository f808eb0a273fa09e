"""The index protocol on Elasticsearch and OpenSearch."""

from collections.abc import Iterator, Sequence

from phrasemill.core.errors import MissingIndexError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.settings import Settings
from phrasemill.index.elastic import changes, setup, writer
from phrasemill.index.elastic.client import Server, find_server
from phrasemill.index.elastic.indexes import ConcreteIndex, live_indexes
from phrasemill.index.elastic.queries import within_nested
from phrasemill.index.elastic.search import ElasticSearcher
from phrasemill.index.endpoint import Endpoint
from phrasemill.index.location import Location
from phrasemill.index.protocol import (
    EVERYTHING,
    Counts,
    Position,
    Rejected,
    Scope,
    Slice,
    StoredDocument,
    Sweep,
    Update,
    Write,
)


def connect(endpoint: Endpoint, location: Location) -> "ElasticIndex | None":
    server = find_server(endpoint)
    return ElasticIndex(server, location) if server else None


class ElasticIndex:
    needs_commits = False

    def __init__(self, server: Server, location: Location) -> None:
        self._server = server
        self._target = self._server.index_name
        self._external_versions = location.external_versions
        self.name = f"{self._server.url}/{self._target}"

    def create(self) -> None:
        try:
            self._indexes()
        except MissingIndexError:
            self._server.request("PUT", self._target)

    def settings(self) -> Settings | None:
        return next(filter(None, (index.recorded_settings for index in self._indexes())), None)

    def require_safe(self, fields: Fields) -> None:
        for index in self._indexes():
            index.require_safe(fields)

    def has_field(self, path: str) -> bool:
        # The mapping cannot say: a copy_to target is in it and in no document, and under
        # `dynamic: false` it is the other way round.
        exists = within_nested(self._server, path, {"exists": {"field": path}})
        likely_first = {"bool": {"must": {"match_all": {}}, "should": exists}}
        sample = self._server.inspect(self._target, {"query": likely_first, "size": 20})
        return any(
            True for hit in sample["hits"]["hits"] for _ in values_at(hit.get("_source"), path)
        )

    def prepare(self, settings: Settings) -> None:
        setup.prepare(self._server, settings, external_versions=self._external_versions)

    def get(self, ids: Sequence[str], fields: Fields) -> list[StoredDocument]:
        return writer.get(self._server, ids, fields)

    def as_stored(self, document_id: str, source: JsonObject) -> JsonObject:
        return source

    def store(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        return writer.store(self._server, documents, settings)

    def delete(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        return writer.delete(self._server, documents, settings)

    def sweep(self, since: Position | None = None, scope: Scope = EVERYTHING) -> Sweep:
        return changes.sweep(self._server, since or {}, scope)

    def read(self, part: Slice, fields: Fields) -> Iterator[list[StoredDocument]]:
        return changes.read(self._server, part, fields)

    def write_tags(self, updates: Sequence[Update], settings: Settings) -> list[Write | Rejected]:
        return writer.write_tags(self._server, updates, settings)

    def publish(self) -> None:
        self._server.request("POST", self._target, "_refresh")

    def unpublished(self) -> None:
        return None

    def counts(self, settings: Settings | None) -> Counts:
        body = {"size": 0, "track_total_hits": True}
        if settings is None:
            return Counts(self._server.inspect(self._target, body)["hits"]["total"]["value"], 0, 0)
        done, failed = (
            {"prefix": {settings.fields.stamp: settings.stamp_prefix(failed=has_failed)}}
            for has_failed in (False, True)
        )
        has_tags = {"exists": {"field": settings.fields.keyphrases}}
        filters = [
            {"bool": {"filter": [done, has_tags]}},
            failed,
            {"bool": {"filter": done, "must_not": has_tags}},
        ]
        reply = self._server.inspect(
            self._target, body | {"aggs": {"stamps": {"filters": {"filters": filters}}}}
        )
        buckets = reply["aggregations"]["stamps"]["buckets"]
        return Counts(reply["hits"]["total"]["value"], *(each["doc_count"] for each in buckets))

    def searcher(self, fields: Fields) -> ElasticSearcher:
        return ElasticSearcher(self._server, fields)

    def close(self) -> None:
        self._server.close()

    def _indexes(self) -> list[ConcreteIndex]:
        return live_indexes(self._server)
