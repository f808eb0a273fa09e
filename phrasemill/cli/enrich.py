"""The enrich command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.options import ExtractionOptions

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


@command
@click.argument("path", type=opt.PATH)
@click.option("--output", type=opt.PATH, required=True, help="The file to write, or - to print it.")
@opt.overwrite
@opt.option(
    "--subject-source",
    metavar="CODE",
    show_default="from the concepts' URIs, or local",
    help="The vocabulary's code, for $2 of a MARC 650.",
)
@opt.reading
@opt.index_fields
@opt.extraction
@opt.jobs
@opt.output_format
def enrich(
    reporter: TerminalReporter,
    path: Path,
    output: Path,
    overwrite: bool,
    subject_source: str | None,
    reading: opt.Reading,
    choice: FieldChoice,
    options: ExtractionOptions,
    jobs: int,
    output_format: str,
) -> None:
    """Write the same records with tags added.

    Takes JSON Lines, CSV, TSV, MARC or MARCXML. A record that cannot be read or tagged is
    reported, and copied as it is.
    """
    from phrasemill.cli.output import print_figures
    from phrasemill.ingest.output_file import STANDARD_OUTPUT
    from phrasemill.pipeline.enrich import Enrichment

    reporter.wants_bar = output != STANDARD_OUTPUT
    enrichment = Enrichment(reading(choice.over(Fields()), reporter), options, jobs, subject_source)
    tagged = enrichment.run(path, output, overwrite=overwrite)
    reporter.end()
    if output != STANDARD_OUTPUT:
        print_figures({"tagged": tagged, "failed": reporter.problems}, output_format)
