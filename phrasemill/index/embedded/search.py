"""Full-text search and facet counts in SQL."""

import json
import math
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from phrasemill.core.exact_json import loads
from phrasemill.core.fields import Fields
from phrasemill.index.embedded.database import Database
from phrasemill.index.embedded.terms import FIELD_SHIFT, KEYS, find_field, find_term, keys_of
from phrasemill.index.search import (
    Facet,
    Found,
    Listing,
    Query,
    Results,
    Searcher,
    View,
    as_text,
    ranked,
)

# A process holds one file lock for all its readers, so overlapping ones could starve a writer.
_TURN = threading.Lock()
_HAS_TERM = "IN (SELECT number FROM postings WHERE term = ?)"
_LISTED = "(SELECT value FROM json_each(?))"


class CollectionCounts:
    """Facet counts over the whole collection, read from the stored totals."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def commonest(self, field: int, limit: int, letters: Sequence[str] = ()) -> list[Facet]:
        condition, patterns = _begins_with(letters)
        rows: list[tuple[str, int]] = []
        for rest in ("> 1 ORDER BY documents DESC, value", "= 1 ORDER BY value"):
            rows += self._db.execute(
                f"SELECT value, documents FROM terms WHERE field = ? AND {condition}"
                f" AND documents {rest} LIMIT ?",
                [field, *patterns, limit - len(rows)],
            )
        return ranked(rows)


class HitCounts:
    """Facet counts over a query's hits, computed from their term lists."""

    def __init__(self, db: sqlite3.Connection, lists: Sequence[str | None]) -> None:
        """`lists` hold the hits' term lists, joined by commas."""
        import numpy as np

        self._db = db
        listed = ",".join(filter(None, lists)).encode().translate(None, b"[]")
        numbers = np.fromstring(listed, np.int64, sep=",")
        self._terms, self._counts = np.unique(numbers, return_counts=True)

    def commonest(self, field: int, limit: int, letters: Sequence[str] = ()) -> list[Facet]:
        start, end = self._terms.searchsorted([field << FIELD_SHIFT, (field + 1) << FIELD_SHIFT])
        terms, counts = self._terms[start:end], self._counts[start:end]
        if not letters and 0 < limit < len(terms):
            # All that tie for the last place stay in, since their spelling decides.
            by_count = counts.argpartition(-limit)
            contenders = counts >= counts[by_count[-limit]]
            terms, counts = terms[contenders], counts[contenders]
        condition, patterns = _begins_with(letters)
        rows = self._db.execute(
            "SELECT terms.value, counted.value FROM json_each(?) AS counted"
            f" CROSS JOIN terms ON term = CAST(counted.key AS INTEGER) WHERE {condition}"
            " ORDER BY 2 DESC, 1 LIMIT ?",
            [json.dumps(dict(zip(terms.tolist(), counts.tolist(), strict=True))), *patterns, limit],
        )
        return ranked(rows)


def _begins_with(letters: Sequence[str]) -> tuple[str, list[str]]:
    if not letters:
        return "true", []
    # LIKE rules out most values sooner, but only those that are ASCII.
    roughly = "".join("_" if " " in each else each[0] for each in letters)
    might = "terms.value LIKE ? OR length(terms.value) < length(CAST(terms.value AS BLOB))"
    # In a GLOB, ^ is plain only outside brackets, and - only at their end.
    classes = "".join(each if each == "^" else f"[{each}]" for each in letters)
    does = "terms.value GLOB ? OR terms.value GLOB ?"
    return f"({might}) AND ({does})", [f"%{roughly}%", f"{classes}*", f"*[ -]{classes}*"]


@dataclass(frozen=True)
class EmbeddedSearcher(Searcher):
    database: Database
    fields: Fields

    def browse(self, query: Query, view: View) -> Listing:
        if query.is_unanswerable:
            return Listing(0)
        with _TURN, self.database.transaction() as db:
            matching = _Matching(db, query)
            counted = {name: field for name in view.counted if (field := find_field(db, name))}
            total, counts = matching.count(with_metadata=bool(counted))
            values = {name: counts.commonest(f, view.value_limit) for name, f in counted.items()}
            return Listing(
                total,
                [self._found(db, number, view) for number in matching.page()],
                counts.commonest(KEYS, query.facet_limit, query.prefix_letters),
                {name: facets for name, facets in values.items() if facets},
            )

    def background(self, keys: Sequence[str]) -> Results:
        with _TURN, self.database.transaction() as db:
            return Results(_size(db), facets=ranked(row[1:] for row in _key_rows(db, keys)))

    def exact_field(self, name: str) -> str | None:
        with _TURN, self.database.transaction() as db:
            return name if find_field(db, name) else None

    def _found(self, db: sqlite3.Connection, number: int, view: View) -> Found:
        document_id, detail, source = db.execute(
            "SELECT id, detail, source FROM documents NATURAL JOIN sources WHERE number = ?",
            [number],
        ).fetchone()
        ours = {
            self.fields.keyphrases: keys_of(db, number),
            self.fields.detail: loads(detail) if detail and view.detail else None,
        }
        return Found.of(document_id, loads(source) | ours, self.fields, view)


def match_expression(query: Query) -> str:
    """The query as an FTS5 expression.

    Each term is quoted, which makes it a phrase and never an operator. Terms hold no quotes.
    """
    return " ".join(f'"{term}"' for term in query.terms)


class _Matching:
    """The documents that a query matches."""

    def __init__(self, db: sqlite3.Connection, query: Query) -> None:
        self._db, self._query = db, query
        self._match = match_expression(query)
        self._like = _key_rows(db, query.like)
        wanted = [(KEYS, key) for key in query.facets]
        fields = [(find_field(db, name), value) for name, value in query.filters]
        tests: list[tuple[str, object]] = [
            *((_HAS_TERM, find_term(db, field, value)) for field, value in (*wanted, *fields)),
            *((f"NOT {_HAS_TERM}", term) for term, _, _ in _key_rows(db, query.excluded)),
        ]
        if query.id is not None:
            tests.append(("IN (SELECT number FROM documents WHERE id = ?)", as_text(query.id)))
        if query.like:
            terms = json.dumps([term for term, _, _ in self._like])
            tests.append((f"IN (SELECT number FROM postings WHERE term IN {_LISTED})", terms))
        # The + keeps SQLite from running the full-text query once for each tagged document.
        self._table, self._number = (
            ("words", "+words.rowid") if self._match else ("term_lists", "term_lists.number")
        )
        conditions = [(f"{self._number} {test}", value) for test, value in tests]
        conditions += [("words MATCH ?", self._match)] * bool(self._match)
        self._where = " AND ".join(condition for condition, _ in conditions) or "true"
        self._values = [value for _, value in conditions]

    def page(self) -> list[int]:
        order, weights = [self._number], []
        if self._match:
            order.insert(0, "bm25(words, 3, 1)")
        if self._like:
            size = _size(self._db)
            weights = [x for term, _, n in self._like for x in (term, math.log(1 + size / n))]
            shares = f"EXISTS (SELECT 1 FROM postings WHERE term = ? AND number = {self._number})"
            order.insert(0, " + ".join([f"{shares} * ?"] * len(self._like)) + " DESC")
        rows = self._db.execute(
            f"SELECT {self._number} FROM {self._table} WHERE {self._where}"
            f" ORDER BY {', '.join(order)} LIMIT ? OFFSET ?",
            [*self._values, *weights, self._query.hit_limit, self._query.offset],
        )
        return [number for (number,) in rows]

    def count(self, *, with_metadata: bool) -> tuple[int, CollectionCounts | HitCounts]:
        if not self._query.is_narrowed:
            return _size(self._db), CollectionCounts(self._db)
        columns = ["keys"] * bool(self._query.facet_limit) + ["metadata"] * with_metadata
        selected = ", ".join(["count(*)", *(f"group_concat({name})" for name in columns)])
        joined = "CROSS JOIN term_lists ON number = words.rowid" if self._match and columns else ""
        total, *lists = self._db.execute(
            f"SELECT {selected} FROM {self._table} {joined} WHERE {self._where}", self._values
        ).fetchone()
        return total, HitCounts(self._db, lists)


def _size(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM documents").fetchone()[0])


def _key_rows(db: sqlite3.Connection, keys: Sequence[str]) -> list[tuple[int, str, int]]:
    """The term number, key and document count of each key that some document has."""
    return db.execute(
        "SELECT term, value, documents FROM terms"
        f" WHERE field = {KEYS} AND value IN ({', '.join('?' * len(keys))})",
        [*map(as_text, keys)],
    ).fetchall()
