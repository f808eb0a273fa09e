"""The init command."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from phrasemill.cli import options as opt
from phrasemill.cli import work_options as work
from phrasemill.cli.command import command
from phrasemill.cli.work_options import pipeline_of
from phrasemill.core.fields import Fields
from phrasemill.mappings.declarations import PRINTERS

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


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
    fields = pipeline_of(reporter, job).init().fields
    if output_format == "table":
        print(f"Ready to tag {', '.join(fields.read)} into {', '.join(fields.written)}.")
    else:
        print(json.dumps({"fields": asdict(fields)}))
