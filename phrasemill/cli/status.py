"""The status command."""

from __future__ import annotations

import time
from contextlib import closing
from typing import TYPE_CHECKING

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.index.location import Location
from phrasemill.index.registry import open_index

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter

_REASONS_SHOWN = 5


@command
@opt.index
@opt.option(
    "--verify", is_flag=True, help="Read every document for edits, however large the index."
)
@opt.broker
@opt.output_format
def status(
    reporter: TerminalReporter,
    location: Location,
    verify: bool,
    broker: str | None,
    output_format: str,
) -> None:
    """Count tagged, pending and failed documents, and show the watcher's lag."""
    from phrasemill.cli import output
    from phrasemill.pipeline.checkpoint import CheckpointStore
    from phrasemill.pipeline.status import first_failures, status_of

    with closing(open_index(location)) as index:
        found = status_of(index, reporter, verify=verify)
        failures = first_failures(index, reporter) if found.counts.failed else {}
        if (settings := index.settings()) and settings.is_removal:
            reporter.notice("The tags have been removed. `phrasemill init` allows tagging again.")
        if delay := index.unpublished():
            reporter.notice(delay)
    reporter.end()
    checkpoint = CheckpointStore(location, broker).load()
    lag = round(max(0, time.time() - checkpoint.time), 1) if checkpoint else None
    if output_format != "table":
        listed = [{"id": name, "cause": cause} for name, cause in failures.items()]
        more = {"lag_seconds": lag, "failures": listed or None}
        output.print_json(
            found.to_json() | {name: value for name, value in more.items() if value is not None}
        )
        return
    figures = found.to_json()
    reasons, unchecked = figures.pop("why_without_tags", {}), figures.pop("unchecked", 0)
    output.print_figures(figures, output_format)
    if unchecked:
        print(
            f"More may be pending: {unchecked:,} were counted by their stamps, and not read for "
            "edits. --verify reads them, and says why any have no tags."
        )
    for reason, count in list(reasons.items())[:_REASONS_SHOWN]:
        print(f"No tags on {count:,}: {reason}.")
    if others := sum(list(reasons.values())[_REASONS_SHOWN:]):
        print(f"No tags on {others:,} for other reasons, which --format json lists.")
    if lag is not None:
        print(f"Lag: the watcher was last up to date {lag:,.1f} seconds ago.")
    if failures:
        print()
        output.print_table(["failed", "cause"], failures.items())
