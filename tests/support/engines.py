"""Another application's view of each engine: it writes and reads behind phrasemill's back."""

import json
import sqlite3
from contextlib import closing
from urllib.parse import quote

import urllib3

from phrasemill.core.exact_json import dumps, loads
from phrasemill.core.fields import Fields
from phrasemill.core.settings import Settings
from phrasemill.index.location import Location
from phrasemill.index.protocol import StoredDocument
from phrasemill.index.registry import open_index

FIELDS = Fields()


class KeepsSources:
    def as_stored(self, sources):
        return sources


class Embedded(KeepsSources):
    def __init__(self, path):
        self.path = path
        self.address = str(path)

    def load(self, sources):
        with closing(open_index(Location(self.address))) as index:
            index.create()
            settings = index.settings() or Settings(FIELDS, {})
            index.prepare(settings)
            old = {stored.id: stored.version for stored in index.get(list(sources), FIELDS)}
            documents = [StoredDocument(n, s, None, old.get(n)) for n, s in sources.items()]
            index.store(documents, settings)

    def edit(self, document_id, **changes):
        with closing(open_index(Location(self.address))) as index:
            (old,) = index.get([document_id], FIELDS)
            edited = StoredDocument(document_id, old.source | changes, old.tags, old.version)
            index.store([edited], index.settings())

    def delete(self, document_id):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("DELETE FROM documents WHERE id = ?", [document_id])

    def sources(self):
        with closing(sqlite3.connect(self.path)) as db:
            rows = db.execute("SELECT id, source FROM documents NATURAL JOIN sources").fetchall()
        with closing(open_index(Location(self.address))) as index:
            tags = {d.id: d.tags for d in index.get([row[0] for row in rows], FIELDS)}
        ours = {name: found.to_source(FIELDS) if found else {} for name, found in tags.items()}
        return {name: json.loads(dumps(loads(source) | ours[name])) for name, source in rows}


class OpenSearch(KeepsSources):
    def __init__(self, direct_url, url, name):
        self.direct_url, self.url, self.name = direct_url, url, name
        self.address = f"{url}/{name}"

    def raw(self, method, path, body=None):
        text = body if isinstance(body, str | None) else json.dumps(body)
        headers = {"Content-Type": "application/json"}
        return urllib3.request(method, f"{self.direct_url}/{path}", body=text, headers=headers)

    def call(self, method, path, body=None):
        reply = self.raw(method, path, body)
        assert reply.status < 300, reply.data
        return reply.json()

    def create(self, mappings=None, name=None, aliases=None, **settings):
        body = {
            "settings": {"number_of_replicas": 0, "number_of_shards": 2} | settings,
            "mappings": mappings or {},
            "aliases": aliases or {},
        }
        self.call("PUT", name or self.name, body)

    def load(self, sources, name=None, **metadata):
        name = name or self.name
        if self.raw("GET", name).status == 404:
            self.create(name=name)
        lines = "".join(
            f"{json.dumps({'index': {'_id': document_id} | metadata})}\n"
            f"{source if isinstance(source, str) else json.dumps(source)}\n"
            for document_id, source in sources.items()
        )
        reply = self.call("POST", f"{name}/_bulk?refresh=true", lines)
        assert not reply["errors"], reply

    def edit(self, document_id, **changes):
        self.call(
            "POST", f"{self.name}/_update/{quote(document_id)}?refresh=true", {"doc": changes}
        )

    def delete(self, document_id):
        self.call("DELETE", f"{self.name}/_doc/{quote(document_id)}?refresh=true")

    def hits(self, name=None):
        self.call("POST", f"{name or self.name}/_refresh")
        body = {"size": 10_000, "version": True, "seq_no_primary_term": True}
        return self.call("POST", f"{name or self.name}/_search", body)["hits"]["hits"]

    def sources(self, name=None):
        return {hit["_id"]: hit.get("_source") for hit in self.hits(name)}

    def writes(self):
        """Changes if anything is written to any document."""
        return {(hit["_id"], hit["_seq_no"]) for hit in self.hits()}

    def shards(self):
        stats = self.call("GET", f"{self.name}/_stats?level=shards")["indices"][self.name]
        return [copies[0] for copies in stats["shards"].values()]

    def mapping(self):
        return self.call("GET", f"{self.name}/_mapping")[self.name]["mappings"]

    def drop_all(self):
        self.raw("DELETE", f"_data_stream/{self.name}")
        self.raw("DELETE", f"_index_template/{self.name}")
        self.raw("DELETE", f"{self.name}*")
        self.raw("DELETE", f"_ingest/pipeline/{self.name}")


def own_fields(sources):
    return {
        name: {field: value for field, value in source.items() if field not in FIELDS.written}
        for name, source in sources.items()
    }
