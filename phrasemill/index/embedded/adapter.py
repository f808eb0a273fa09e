"""The index protocol on SQLite."""

import sqlite3
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from phrasemill.core.errors import EngineError
from phrasemill.core.exact_json import JsonObject, dumps, loads
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.settings import Settings, require_settings
from phrasemill.index.embedded.database import Database
from phrasemill.index.embedded.search import EmbeddedSearcher, match_expression
from phrasemill.index.embedded.terms import index_source, keys_of, set_tags
from phrasemill.index.protocol import (
    EVERYTHING,
    PAGE_CHARACTERS,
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
from phrasemill.index.search import Query
from phrasemill.mappings.our_fields import Tags

_SELECT = "SELECT number, id, revision, stamp, detail, source FROM documents NATURAL JOIN sources"


class EmbeddedIndex:
    """An index in a SQLite file. Storing a document raises its revision; tagging it does not."""

    needs_commits = False

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._database = Database(path)

    def create(self) -> None:
        self._database.create()

    def settings(self) -> Settings | None:
        with self._database.transaction() as db:
            return _recorded(db)

    def require_safe(self, fields: Fields) -> None:
        """Does nothing: tags have tables of their own here, so they can harm nothing."""

    def has_field(self, path: str) -> bool:
        with (
            self._database.transaction() as db,
            closing(db.execute("SELECT source FROM sources")) as rows,
        ):
            return any(True for (source,) in rows for _ in values_at(loads(source), path))

    def prepare(self, settings: Settings) -> None:
        with self._database.transaction(writing=True) as db:
            recorded = _recorded(db)
            if recorded != settings:
                _set_property(db, "settings", dumps(settings.to_json()))
            if recorded is None or recorded.fields.read != settings.fields.read:
                for number, source in db.execute("SELECT number, source FROM sources"):
                    index_source(db, number, loads(source), settings.fields)

    def get(self, ids: Sequence[str], fields: Fields) -> list[StoredDocument]:
        with self._database.transaction() as db:
            identity = _property(db, "identity")
            rows = (db.execute(f"{_SELECT} WHERE id = ?", [wanted]).fetchone() for wanted in ids)
            return [_document(db, row, identity) for row in rows if row]

    def as_stored(self, document_id: str, source: JsonObject) -> JsonObject:
        return source

    def store(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        results: list[Write | Rejected] = []
        with self._database.transaction(writing=True) as db:
            require_settings(self.name, settings, _recorded(db))
            identity, revision = _property(db, "identity"), _property(db, "revision")
            for document in documents:
                old = db.execute(
                    "SELECT ?, revision FROM documents WHERE id = ?", [identity, document.id]
                )
                if old.fetchone() != document.version:
                    results.append(Write.CHANGED)
                    continue
                results.append(Write.DONE)
                revision += 1
                db.execute(
                    "INSERT INTO documents (id, revision) VALUES (?, ?)"
                    " ON CONFLICT (id) DO UPDATE SET revision = excluded.revision",
                    [document.id, revision],
                )
                number = _number_at(db, revision)
                assert number is not None
                db.execute("REPLACE INTO sources VALUES (?, ?)", [number, dumps(document.source)])
                index_source(db, number, document.source, settings.fields)
                set_tags(db, number, document.tags)
            _set_property(db, "revision", revision)
        return results

    def delete(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        results: list[Write | Rejected] = []
        with self._database.transaction(writing=True) as db:
            require_settings(self.name, settings, _recorded(db))
            for identity, revision in (document.version for document in documents):
                self._require_identity(db, identity)
                deleted = db.execute("DELETE FROM documents WHERE revision = ?", [revision])
                results.append(Write.DONE if deleted.rowcount else Write.CHANGED)
        return results

    def sweep(self, since: Position | None = None, scope: Scope = EVERYTHING) -> Sweep:
        with self._database.transaction() as db:
            identity, end = _property(db, "identity"), _property(db, "revision")
            conditions = {"revision > ?": (since or {}).get(identity, 0), **_conditions(scope)}
            rows = db.execute(
                f"SELECT revision FROM documents WHERE {' AND '.join(conditions)} ORDER BY 1",
                list(conditions.values()),
            )
            revisions = array("q", (revision for (revision,) in rows))
        size = scope.slice_size(len(revisions))
        slices = (
            Slice(identity, {"revisions": revisions[start : start + size].tolist()})
            for start in range(0, len(revisions), size)
        )
        return Sweep(len(revisions), slices, {identity: end})

    def read(self, part: Slice, fields: Fields) -> Iterator[list[StoredDocument]]:
        waiting = deque(part.selector["revisions"])
        while waiting:
            page, size = [], 0
            with self._database.transaction() as db:
                self._require_identity(db, part.partition)
                while waiting and size < PAGE_CHARACTERS:
                    found = db.execute(f"{_SELECT} WHERE revision = ?", [waiting.popleft()])
                    if row := found.fetchone():
                        page.append(_document(db, row, part.partition))
                        size += len(row[5])
            if page:
                yield page

    def write_tags(self, updates: Sequence[Update], settings: Settings) -> list[Write | Rejected]:
        results: list[Write | Rejected] = []
        with self._database.transaction(writing=True) as db:
            require_settings(self.name, settings, _recorded(db))
            for document, tags in updates:
                identity, revision = document.version
                self._require_identity(db, identity)
                if (number := _number_at(db, revision)) is not None:
                    set_tags(db, number, tags)
                results.append(Write.CHANGED if number is None else Write.DONE)
        return results

    def publish(self) -> None:
        """Does nothing: every transaction is visible as soon as it ends."""

    def unpublished(self) -> None:
        return None

    def counts(self, settings: Settings | None) -> Counts:
        with self._database.transaction() as db:

            def stamped(prefix: str, condition: str = "true") -> int:
                sql = f"SELECT count(*) FROM documents WHERE stamp BETWEEN ? AND ? AND {condition}"
                return int(db.execute(sql, [prefix, prefix + "~"]).fetchone()[0])

            (documents,) = db.execute("SELECT count(*) FROM documents").fetchone()
            if settings is None:
                return Counts(documents, 0, 0)
            done, failed = settings.stamp_prefix(), settings.stamp_prefix(failed=True)
            empty = stamped(done, "number IN (SELECT number FROM term_lists WHERE keys IS NULL)")
            return Counts(documents, stamped(done) - empty, stamped(failed), empty)

    def searcher(self, fields: Fields) -> EmbeddedSearcher:
        return EmbeddedSearcher(self._database, fields)

    def close(self) -> None:
        """Does nothing: no connection outlives its transaction."""

    def _require_identity(self, db: sqlite3.Connection, identity: str) -> None:
        if identity != _property(db, "identity"):
            raise EngineError(f"{self.name} has been replaced by another index. Run this again.")


def _conditions(scope: Scope) -> dict[str, str]:
    conditions = {}
    if scope.query:
        matching = "number IN (SELECT rowid FROM words WHERE words MATCH ?)"
        conditions[matching] = match_expression(Query(scope.query)) or '""'
    if scope.stamp_prefix:
        conditions["stamp GLOB ?"] = f"{scope.stamp_prefix}*"
    if scope.ids is not None:
        conditions["id IN (SELECT value FROM json_each(?))"] = dumps(list(scope.ids))
    return conditions


def _property(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM properties WHERE name = ?", [name]).fetchone()
    return row and row[0]


def _set_property(db: sqlite3.Connection, name: str, value: str | int) -> None:
    db.execute("REPLACE INTO properties VALUES (?, ?)", [name, value])


def _recorded(db: sqlite3.Connection) -> Settings | None:
    record = _property(db, "settings")
    return Settings.from_json(loads(record)) if record else None


def _number_at(db: sqlite3.Connection, revision: int) -> int | None:
    row = db.execute("SELECT number FROM documents WHERE revision = ?", [revision]).fetchone()
    return int(row[0]) if row else None


def _document(db: sqlite3.Connection, row: Sequence[Any], identity: str) -> StoredDocument:
    number, document_id, revision, stamp, detail, source = row
    tags = Tags(keys_of(db, number), loads(detail), stamp) if stamp else None
    return StoredDocument(document_id, loads(source), tags, (identity, revision))
