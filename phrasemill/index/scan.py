"""Reads every document of an index, for commands that write nothing."""

from collections.abc import Iterator

from phrasemill.core.fields import Fields
from phrasemill.core.reporter import Reporter
from phrasemill.index.protocol import (
    Index,
    Scope,
    StoredDocument,
)


def recorded_fields(index: Index) -> Fields:
    recorded = index.settings()
    return recorded.fields if recorded else Fields()


def every_document(index: Index, scope: Scope, reporter: Reporter) -> Iterator[StoredDocument]:
    sweep = index.sweep(scope=scope)
    reporter.begin("Reading", sweep.total)
    for part in sweep.slices:
        for page in index.read(part, scope.fields):
            yield from page
            reporter.advance(len(page), documents=len(page))
