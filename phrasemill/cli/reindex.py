"""The reindex command, and its variants retry and remove."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from phrasemill.cli import options as opt
from phrasemill.cli import work_options as work
from phrasemill.cli.command import command
from phrasemill.cli.work_options import figures_of, pipeline_of, print_summary

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


@command
@work.index_to_write
@opt.option("--query", default="", metavar="TEXT", help="Only the documents that match.")
@opt.option("--dry-run", is_flag=True, help="Count and show sample tags, but write nothing.")
@work.rate
@opt.index_fields
@opt.extraction
@work.workers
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

    pipeline = pipeline_of(reporter, job)
    if not dry_run:
        print_summary(reporter, figures_of(pipeline.reindex(query, rate)), output_format)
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
@work.workers
@opt.output_format
def retry(reporter: TerminalReporter, rate: float | None, output_format: str, **job: Any) -> None:
    """Try the failed documents again."""
    print_summary(reporter, figures_of(pipeline_of(reporter, job).retry(rate)), output_format)


@command
@work.index_to_write
@work.rate
@work.removers
@opt.output_format
def remove(reporter: TerminalReporter, rate: float | None, output_format: str, **job: Any) -> None:
    """Take our fields out of every document.

    Watchers and workers stop writing, until the next `init`, `reindex` or `ingest`.
    """
    summary = pipeline_of(reporter, job).remove(rate)
    print_summary(reporter, {"removed": summary.written, "failed": summary.failed}, output_format)
