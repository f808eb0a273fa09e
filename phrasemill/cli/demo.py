"""The demo command."""

from __future__ import annotations

import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.cli.search import run_search
from phrasemill.core.errors import OptionError
from phrasemill.core.fields import FieldChoice
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location
from phrasemill.index.search import Query
from phrasemill.ingest.reader import RecordReader

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


EXAMPLES = Path(__file__).parents[1] / "examples"
DEMO_INDEX = "phrasemill-demo.db"


@command
@click.argument("folder", required=False, type=opt.PATH)
# Never taken from the settings, which may name an index that examples have no place in.
@click.option(
    "--index",
    "address",
    metavar="PATH",
    default=DEMO_INDEX,
    show_default=True,
    help="The embedded index to fill.",
)
@opt.reading
@opt.source_fields
@opt.extraction
@opt.jobs
def demo(
    reporter: TerminalReporter,
    folder: Path | None,
    address: str,
    reading: opt.Reading,
    choice: FieldChoice,
    options: ExtractionOptions,
    jobs: int,
) -> None:
    """Tag the examples, or FOLDER, and show the result."""
    from phrasemill.cli import output
    from phrasemill.pipeline.runs import Pipeline
    from phrasemill.workers.runners import Workers

    location = Location(address)
    if location.is_server:
        raise OptionError("The demo fills an embedded index: give --index a file path.")
    program = "phrasemill" if shutil.which("phrasemill") else sys.argv[0]  # as under `make demo`
    serving = [program, "serve", "--index", address]
    if folder is None:
        serving += ["--metadata-field", "section", "--metadata-field", "year"]
        folder, reading, choice = EXAMPLES, RecordReader, FieldChoice("title", ("text",))
    stored, summary = Pipeline(location, reporter, Workers(jobs=jobs), choice, options).ingest(
        lambda fields: reading(fields, reporter).records([folder], "Storing")
    )
    reporter.end()
    if not stored.written + summary.up_to_date:
        return
    everything = run_search(location, Query(facet_limit=40))
    output.print_heading(f"Tag cloud of the {everything.total:,} documents in {address}")
    output.print_cloud(everything.facets)
    for facet in everything.facets[:1]:
        arguments = [program, "search", "--index", address, "--facet", facet.key]
        output.print_heading(f"$ {shlex.join(arguments)}")
        output.print_results(run_search(location, Query("", (facet.key,), 5, 8)))
    output.print_heading("To explore them in a browser:")
    print(shlex.join(serving))
