"""Commands that write to an index and then exit."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phrasemill.cli import options as opt
from phrasemill.cli import work_options as work
from phrasemill.cli.command import command
from phrasemill.core.fields import Fields
from phrasemill.ingest.reader import Record
from phrasemill.mappings.printing import PRINTERS

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter
    from phrasemill.workers.pipeline import Pipeline
    from phrasemill.workers.reindexing import Summary


@command
@opt.paths
@work.index_to_write
# Never taken from the settings, where it would switch the guard off for good.
@click.option("--replace", is_flag=True, help="Replace a different record that has the same id.")
@opt.option("--source", metavar="NAME", help="Store ids as NAME:ID, apart from other sources' ids.")
@opt.reading
@opt.index_fields
@opt.extraction
@work.workforce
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

    stored, summary = _pipeline(reporter, job).ingest(read, replaces_others=replace)
    figures = {"stored": stored.written, **_figures(summary), "failed": reporter.problems}
    _show(
        reporter, figures | ({"deleted": stored.deleted} if stored.deleted else {}), output_format
    )


@command
@work.index_to_write
@opt.option(
    "--print",
    "kind",
    type=click.Choice(list(PRINTERS)),
    help="Only print our fields, with no server.",
)
@opt.index_fields
@opt.extraction
@opt.output_format
def init(reporter: TerminalReporter, kind: str | None, output_format: str, **job: Any) -> None:
    """Check that an index is safe, and add our fields to it.

    Changes no document.
    """
    if kind:
        print(PRINTERS[kind](job["choice"].over(Fields())))
        return
    fields = _pipeline(reporter, job).init().fields
    if output_format == "table":
        print(f"Ready to tag {', '.join(fields.read)} into {', '.join(fields.written)}.")
    else:
        print(json.dumps({"fields": asdict(fields)}))


@command
@work.index_to_write
@opt.option("--query", default="", metavar="TEXT", help="Only the documents that match.")
@opt.option("--dry-run", is_flag=True, help="Count and show sample tags, but write nothing.")
@work.rate
@opt.index_fields
@opt.extraction
@work.workforce
@opt.output_format
def reindex(
    reporter: TerminalReporter,
    query: str,
    dry_run: bool,
    rate: float | None,
    output_format: str,
    **job: Any,
) -> None:
    """Tag whatever is untagged or out of date.

    Runs `init` first, and waits until the tags are written. If it is stopped, run it again.
    """
    from phrasemill.cli import output

    pipeline = _pipeline(reporter, job)
    if not dry_run:
        _show(reporter, _figures(pipeline.reindex(query, rate)), output_format)
        return
    found = pipeline.preview(query, rate)
    reporter.end()
    if output_format != "table":
        output.print_json(asdict(found))
        return
    if found.samples:
        rows = ((sample.id, sample.title, ", ".join(sample.keyphrases)) for sample in found.samples)
        output.print_table(["id", "title", "keyphrases"], rows)
    print(
        f"{found.pending:,} would be tagged, {found.up_to_date:,} up to date. Nothing was written."
    )


@command
@work.index_to_write
@work.rate
@opt.extraction
@work.workforce
@opt.output_format
def retry(reporter: TerminalReporter, rate: float | None, output_format: str, **job: Any) -> None:
    """Try the failed documents again."""
    _show(reporter, _figures(_pipeline(reporter, job).retry(rate)), output_format)


@command
@work.index_to_write
@work.rate
@work.removers
@opt.output_format
def remove(reporter: TerminalReporter, rate: float | None, output_format: str, **job: Any) -> None:
    """Take our fields out of every document.

    Watchers and workers stop writing, until the next `init`, `reindex` or `ingest`.
    """
    summary = _pipeline(reporter, job).remove(rate)
    _show(reporter, {"removed": summary.written, "failed": summary.failed}, output_format)


def _pipeline(reporter: TerminalReporter, job: dict[str, Any]) -> Pipeline:
    from phrasemill.workers.pipeline import Pipeline

    return Pipeline(reporter=reporter, **job)


def _figures(summary: Summary) -> dict[str, int]:
    return {"tagged": summary.written, "up_to_date": summary.up_to_date, "failed": summary.failed}


def _show(reporter: TerminalReporter, figures: dict[str, int], output_format: str) -> None:
    from phrasemill.cli.output import print_figures

    reporter.end()
    print_figures(figures, output_format)
