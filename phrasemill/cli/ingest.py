"""The ingest command."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phrasemill.cli import options as opt
from phrasemill.cli import work_options as work
from phrasemill.cli.command import command
from phrasemill.cli.work_options import figures_of, pipeline_of, print_summary
from phrasemill.core.fields import Fields
from phrasemill.ingest.reader import Record

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


@command
@opt.paths
@work.index_to_write
# Never taken from the settings, where it would switch the guard off for good.
@click.option("--replace", is_flag=True, help="Replace a different record that has the same id.")
@opt.option("--source", metavar="NAME", help="Store ids as NAME:ID, apart from other sources' ids.")
@opt.reading
@opt.index_fields
@opt.extraction
@work.workers
@opt.output_format
def ingest(
    reporter: TerminalReporter,
    paths: tuple[Path, ...],
    replace: bool,
    source: str | None,
    reading: opt.Reading,
    output_format: str,
    **job: Any,
) -> None:
    """Store documents in an index and tag them.

    Creates the index if it is new. A new version of a record updates its document. A different
    record with the same id is reported, and the stored one is kept.
    """

    def read(fields: Fields) -> Iterator[Record]:
        reader = reading(fields, reporter, source=source, yields_deletions=True)
        return reader.records(paths, "Storing")

    stored, summary = pipeline_of(reporter, job).ingest(read, replaces_others=replace)
    figures = {"stored": stored.written, **figures_of(summary), "failed": reporter.problems}
    print_summary(
        reporter, figures | ({"deleted": stored.deleted} if stored.deleted else {}), output_format
    )
