"""The SQLite file: its schema, its format version and its transactions."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from phrasemill.core.errors import EngineError, MissingIndexError
from phrasemill.index.embedded import terms

APPLICATION_ID = int.from_bytes(b"PHML")
FORMAT_VERSION = 1
_LOCK_WAIT_SECONDS = 120
_CACHE_KIBIBYTES = 32_000

# Sources have a table of their own, so that writing a stamp does not copy a long text.
_SCHEMA = (
    "CREATE TABLE properties (name TEXT PRIMARY KEY, value NOT NULL)",
    """CREATE TABLE documents (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        revision INTEGER NOT NULL UNIQUE,
        stamp TEXT,
        detail TEXT
    )""",
    "CREATE INDEX documents_by_stamp ON documents (stamp)",
    "CREATE TABLE sources (number INTEGER PRIMARY KEY, source TEXT NOT NULL)",
    *terms.SCHEMA,
    "CREATE VIRTUAL TABLE words USING fts5 (title, text, tokenize='unicode61 remove_diacritics 2')",
    """CREATE TRIGGER forget_document AFTER DELETE ON documents BEGIN
        DELETE FROM sources WHERE number = old.number;
        DELETE FROM term_lists WHERE number = old.number;
        DELETE FROM words WHERE rowid = old.number;
    END""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Database:
    """Opens a connection for each transaction.

    Uses no write-ahead log, so the index is one file that can be copied or read anywhere.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self) -> None:
        with self._plain_errors():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(self._connect("rwc")) as db:
                db.execute("BEGIN IMMEDIATE")
                if db.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
                    for statement in _SCHEMA:
                        db.execute(statement)
                    db.execute(
                        "INSERT INTO properties VALUES ('identity', ?), ('revision', 0)",
                        [uuid.uuid4().hex],
                    )
                    db.execute("COMMIT")

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with self._plain_errors():
            if not self._path.exists() or not self._path.stat().st_size:
                raise MissingIndexError(
                    f"There is no index at {self._path}. `phrasemill ingest` creates one."
                )
            with closing(self._connect("rw")) as db, db:
                if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                    raise EngineError(f"{self._path} is not a phrasemill index.")
                if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                    raise EngineError(f"A newer phrasemill made {self._path}. Upgrade phrasemill.")
                if writing:  # pages that overflow the cache are written early, locking readers out
                    db.execute(f"PRAGMA cache_size = -{_CACHE_KIBIBYTES}")
                db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield db

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"{self._path.resolve().as_uri()}?mode={mode}"
        return sqlite3.connect(uri, uri=True, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise EngineError(f"{self._path} is not a phrasemill index.") from error
            raise EngineError(f"Cannot use the index {self._path}: {error}.") from error
