"""The index protocol on Solr."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.core.settings import Settings
from phrasemill.index import protocol
from phrasemill.index.endpoint import Endpoint
from phrasemill.index.location import Location
from phrasemill.index.protocol import Counts, Rejected, StoredDocument, Write
from phrasemill.index.solr import changes, commits, probes, setup, syntax, writer
from phrasemill.index.solr.client import Server, find_server
from phrasemill.index.solr.cluster import Collection, collections
from phrasemill.index.solr.documents import flattened
from phrasemill.index.solr.search import SolrSearcher


def connect(endpoint: Endpoint, location: Location) -> "SolrIndex | None":
    server = find_server(endpoint)
    return SolrIndex(server, location) if server else None


class SolrIndex:
    needs_commits = True

    def __init__(self, server: Server, location: Location) -> None:
        self._server = server
        self._commit, self._pure_copies = location.commit, location.pure_copies
        self.name = f"{server.url}/{server.index_name}"

    def create(self) -> None:
        setup.create(self._server)

    def settings(self) -> Settings | None:
        return next(filter(None, (each.recorded_settings for each in self._collections())), None)

    def require_safe(self, fields: Fields) -> None:
        for collection in self._collections():
            recorded = collection.record.get("pure_copies", [])
            probes.require_safe(collection, fields, {*recorded, *self._pure_copies})

    def has_field(self, path: str) -> bool:
        return any(
            path in shard.field_names()
            and (schema := collection.schema_in(shard)).is_returned(path)
            and (not schema.can_find_values(path) or shard.count(syntax.has_value(path)))
            for collection in self._collections()
            for shard in collection.shards
        )

    def prepare(self, settings: Settings) -> None:
        setup.prepare(self._server, settings, self._pure_copies, commit=self._commit)

    def get(self, ids: Sequence[str], fields: Fields) -> list[StoredDocument]:
        return writer.get(self._server, ids, fields)

    def as_stored(self, document_id: str, source: JsonObject) -> JsonObject:
        return flattened(source) | {self._key: document_id}

    def store(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        return writer.store(self._server, documents, settings)

    def delete(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        return writer.delete(self._server, documents, settings)

    def sweep(
        self, since: protocol.Position | None = None, scope: protocol.Scope = protocol.EVERYTHING
    ) -> protocol.Sweep:
        return changes.sweep(self._server, since or {}, scope)

    def read(self, part: protocol.Slice, fields: Fields) -> Iterator[list[StoredDocument]]:
        return changes.read(self._server, part, fields)

    def write_tags(
        self, updates: Sequence[protocol.Update], settings: Settings
    ) -> list[Write | Rejected]:
        return writer.write_tags(self._server, updates, settings)

    def publish(self) -> None:
        for collection in self._collections():
            commits.publish(collection, commit=self._commit)

    def unpublished(self) -> str | None:
        return next(filter(None, map(commits.unpublished, self._collections())), None)

    def counts(self, settings: Settings | None) -> Counts:
        documents = done = failed = tagged = 0
        for collection in self._collections():
            for shard in collection.shards:
                schema = collection.schema_in(shard)
                documents += shard.count(*syntax.no_children(schema))
                if settings and schema.is_searchable(stamp := settings.fields.stamp):
                    is_done = syntax.stamp_starts_with(stamp, settings.stamp_prefix())
                    has_failed = syntax.stamp_starts_with(stamp, settings.stamp_prefix(failed=True))
                    # In this order, a commit in between cannot pass for documents without tags.
                    done += shard.count(is_done)
                    tagged += shard.count(is_done, syntax.has_value(settings.fields.keyphrases))
                    failed += shard.count(has_failed)
        return Counts(documents, tagged, failed, max(0, done - tagged))

    def searcher(self, fields: Fields) -> SolrSearcher:
        return SolrSearcher(self._server, fields)

    def close(self) -> None:
        self._server.close()

    @cached_property
    def _key(self) -> str:
        return writer.only_collection(self._server).key

    def _collections(self) -> list[Collection]:
        return collections(self._server, self._server.index_name)
