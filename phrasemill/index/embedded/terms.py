"""Keeps the search tables in step with documents: their text, and their facet values.

Grouping a million rows takes SQLite most of a second. So the whole collection's counts are kept
up to date, and each document has its terms' numbers in one row, for a search to count in bulk.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Literal

from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields, values_at
from phrasemill.index.search import LONGEST_VALUE, as_text
from phrasemill.mappings.our_fields import Tags

KEYS = 0
"""The number of the field that holds the keys. It has no name."""
FIELD_SHIFT = 32
"""A term's number is its field's, shifted, plus a serial number."""

SCHEMA = (
    "CREATE TABLE fields (field INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    """CREATE TABLE terms (
        term INTEGER PRIMARY KEY,
        field INTEGER NOT NULL,
        value TEXT NOT NULL,
        documents INTEGER NOT NULL,
        UNIQUE (field, value)
    )""",
    # Most terms occur once, and would only slow down writing.
    "CREATE INDEX common_terms ON terms (field, documents DESC, value) WHERE documents > 1",
    """CREATE TABLE postings (
        term INTEGER NOT NULL,
        number INTEGER NOT NULL,
        PRIMARY KEY (term, number)
    ) WITHOUT ROWID""",
    "CREATE TABLE term_lists (number INTEGER PRIMARY KEY, keys TEXT, metadata TEXT)",
    """CREATE TRIGGER forget_list AFTER DELETE ON term_lists BEGIN
        DELETE FROM postings WHERE number = old.number AND term IN (
            SELECT value FROM json_each(old.keys)
            UNION ALL SELECT value FROM json_each(old.metadata)
        );
    END""",
    """CREATE TRIGGER forget_posting AFTER DELETE ON postings BEGIN
        DELETE FROM terms WHERE term = old.term AND documents = 1;
        UPDATE terms SET documents = documents - 1 WHERE term = old.term;
    END""",
)


def set_terms(
    db: sqlite3.Connection,
    number: int,
    column: Literal["keys", "metadata"],
    values: Iterable[tuple[int, str]],
) -> None:
    """Replaces a document's keys or metadata terms. Each value is (field number, text)."""
    row = db.execute(f"SELECT {column} FROM term_lists WHERE number = ?", [number]).fetchone()
    old = json.loads(row[0]) if row and row[0] else []
    known = {pair: find_term(db, *pair) for pair in values}
    new = [term or _add_term(db, *pair) for pair, term in known.items()]
    if row and new == old:
        return
    added, removed = set(new).difference(old), set(old).difference(new)
    db.executemany("INSERT INTO postings VALUES (?, ?)", [(term, number) for term in added])
    db.executemany(
        "UPDATE terms SET documents = documents + 1 WHERE term = ?",
        [(term,) for term in added.intersection(known.values())],
    )
    db.executemany(
        "DELETE FROM postings WHERE term = ? AND number = ?", [(term, number) for term in removed]
    )
    db.execute(
        f"INSERT INTO term_lists (number, {column}) VALUES (?, ?)"
        f" ON CONFLICT (number) DO UPDATE SET {column} = excluded.{column}",
        [number, f"[{','.join(map(str, new))}]" if new else None],
    )


def keys_of(db: sqlite3.Connection, number: int) -> list[str]:
    rows = db.execute(
        "SELECT terms.value FROM term_lists, json_each(keys) AS listed"
        " CROSS JOIN terms ON term = listed.value WHERE number = ? ORDER BY listed.key",
        [number],
    )
    return [key for (key,) in rows]


def find_field(db: sqlite3.Connection, name: str) -> int | None:
    row = db.execute("SELECT field FROM fields WHERE name = ?", [name]).fetchone()
    return int(row[0]) if row else None


def field_number(db: sqlite3.Connection, name: str) -> int:
    """Finds or adds a field. SQLite numbers rows from 1, so none gets `KEYS`."""
    return find_field(db, name) or int(
        db.execute("INSERT INTO fields (name) VALUES (?)", [name]).lastrowid or 0
    )


def find_term(db: sqlite3.Connection, field: int | None, value: str) -> int | None:
    found = db.execute("SELECT term FROM terms WHERE field = ? AND value = ?", [field, value])
    return int(row[0]) if (row := found.fetchone()) else None


def _add_term(db: sqlite3.Connection, field: int, value: str) -> int:
    """Adds a term with a document count of 1, and returns its number."""
    added = db.execute(
        "INSERT INTO terms VALUES"
        " (1 + ifnull((SELECT max(term) FROM terms WHERE term BETWEEN ? AND ?), ?), ?, ?, 1)",
        [first := field << FIELD_SHIFT, first + (1 << FIELD_SHIFT) - 1, first, field, value],
    )
    return added.lastrowid or 0


def index_source(db: sqlite3.Connection, number: int, source: JsonObject, fields: Fields) -> None:
    title = fields.title_of(source)
    values = (value for path in fields.read for value in values_at(source, path))
    text = "\n\n".join(str(v) for v in values if not isinstance(v, dict) and str(v) != title)
    db.execute(
        "REPLACE INTO words (rowid, title, text) VALUES (?, ?, ?)", [number, title, as_text(text)]
    )
    # Any field, since the choice of those to filter by is made later, by a server that only reads.
    metadata = [(name, value) for name, value in _short_values(source) if name != fields.title]
    numbers = {name: field_number(db, name) for name in dict(metadata)}
    set_terms(db, number, "metadata", ((numbers[name], value) for name, value in metadata))


def set_tags(db: sqlite3.Connection, number: int, tags: Tags | None) -> None:
    stamp, detail = (tags.stamp, dumps(tags.detail)) if tags else (None, None)
    db.execute(
        "UPDATE documents SET stamp = ?, detail = ? WHERE number = ?", [stamp, detail, number]
    )
    set_terms(db, number, "keys", ((KEYS, key) for key in (tags.keys if tags else [])))


def _short_values(source: JsonObject) -> Iterator[tuple[str, str]]:
    """Each scalar value that is short enough to filter by, with its dotted path."""
    waiting = [(as_text(name), value) for name, value in source.items()]
    while waiting:
        path, value = waiting.pop()
        if len(path) > LONGEST_VALUE:
            continue
        if isinstance(value, dict):
            waiting.extend((f"{path}.{as_text(name)}", inner) for name, inner in value.items())
        elif isinstance(value, list):
            waiting.extend((path, item) for item in value)
        elif value is not None and 0 < len(str(value)) <= LONGEST_VALUE:
            yield path, as_text(value)
