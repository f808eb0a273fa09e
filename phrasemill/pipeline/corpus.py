"""Reads files or a whole index as records, for `train`, `evaluate` and `gaps`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from phrasemill.core.errors import DocumentError, OptionError
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.reporter import Problem, Reporter
from phrasemill.index.location import Location
from phrasemill.index.protocol import Scope
from phrasemill.index.registry import open_index
from phrasemill.index.scan import every_document, recorded_fields
from phrasemill.ingest.reader import Record, RecordReader


def index_records(location: Location, choice: FieldChoice, reporter: Reporter) -> Iterator[Record]:
    with closing(open_index(location)) as index:
        fields = choice.over(recorded_fields(index))
        for stored in every_document(index, Scope(fields, is_for_writing=False), reporter):
            try:
                yield Record(
                    stored.id,
                    stored.source,
                    fields.document(stored.id, stored.source),
                    stored.where,
                )
            except DocumentError as error:
                reporter.problem(Problem(stored.where, str(error)))


def read_corpus(
    paths: tuple[Path, ...],
    location: Location | None,
    reading: Callable[[Fields, Reporter], RecordReader],
    choice: FieldChoice,
    reporter: Reporter,
) -> Iterator[Record]:
    """The records of the files or, if none is named, of the index."""

    if paths:
        return reading(choice.over(Fields()), reporter).records(paths)
    if location:
        return index_records(location, choice, reporter)
    raise OptionError("Name the files to read, or an --index.")
