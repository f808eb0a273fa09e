"""Commands that show an index: search, status and demo."""

from __future__ import annotations

import shlex
import shutil
import sys
import time
from contextlib import closing
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.errors import OptionError
from phrasemill.core.fields import FieldChoice
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location
from phrasemill.index.protocol import recorded_fields
from phrasemill.index.query import MAX_RESULTS, Query
from phrasemill.index.searching import Results
from phrasemill.ingest.reader import Reader

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter

EXAMPLES = Path(__file__).parents[1] / "examples"
DEMO_INDEX = "phrasemill-demo.db"
_TRUSTED_LETTERS = 3
_REASONS_SHOWN = 5


@command
@click.argument("words", metavar="[QUERY]", nargs=-1)
@opt.option(
    "--facet", "facets", metavar="KEY", multiple=True, help="Narrow to this key; repeatable."
)
@opt.option(
    "--limit", type=click.IntRange(0, MAX_RESULTS), default=10, help="The most hits to show."
)
@opt.option(
    "--facet-limit",
    type=click.IntRange(1, MAX_RESULTS),
    default=20,
    help="The most facets to show.",
)
@opt.index
@opt.output_format
def search(
    reporter: TerminalReporter,
    words: tuple[str, ...],
    facets: tuple[str, ...],
    limit: int,
    facet_limit: int,
    location: Location,
    output_format: str,
) -> None:
    """Show hits and facet counts.

    A hit has every word, "quoted phrase" and facet. No query matches everything.
    """
    from phrasemill.cli import output

    results = _search(location, Query(" ".join(words), facets, limit, facet_limit))
    if output_format == "table":
        output.print_results(results)
    else:
        output.print_json(asdict(results))
    for facet in () if results.total else facets:
        if key := _key_meant_by(facet, location):
            reporter.notice(f"No document has the key {facet!r}. Did you mean {key!r}?")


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
    from phrasemill.workers.bookmark import Shelf
    from phrasemill.workers.status import first_failures, status_of

    with closing(location.open()) as index:
        found = status_of(index, reporter, verify=verify)
        failures = first_failures(index, reporter) if found.counts.failed else {}
        if (settings := index.settings()) and settings.is_removal:
            reporter.notice("The tags have been removed. `phrasemill init` allows tagging again.")
        if delay := index.unpublished():
            reporter.notice(delay)
    reporter.end()
    bookmark = Shelf(location, broker).load()
    lag = round(max(0, time.time() - bookmark.time), 1) if bookmark else None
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
    from phrasemill.workers.pipeline import Pipeline
    from phrasemill.workers.runners import Workforce

    location = Location(address)
    if location.is_server:
        raise OptionError("The demo fills an embedded index: give --index a file path.")
    program = "phrasemill" if shutil.which("phrasemill") else sys.argv[0]  # as under `make demo`
    serving = [program, "serve", "--index", address]
    if folder is None:
        serving += ["--metadata-field", "section", "--metadata-field", "year"]
        folder, reading, choice = EXAMPLES, Reader, FieldChoice("title", ("text",))
    stored, summary = Pipeline(location, reporter, choice, options, Workforce(jobs=jobs)).ingest(
        lambda fields: reading(fields, reporter).records([folder], "Storing")
    )
    reporter.end()
    if not stored.written + summary.up_to_date:
        return
    everything = _search(location, Query(facet_limit=40))
    output.print_heading(f"Tag cloud of the {everything.total:,} documents in {address}")
    output.print_cloud(everything.facets)
    for facet in everything.facets[:1]:
        arguments = [program, "search", "--index", address, "--facet", facet.key]
        output.print_heading(f"$ {shlex.join(arguments)}")
        output.print_results(_search(location, Query("", (facet.key,), 5, 8)))
    output.print_heading("To explore them in a browser:")
    print(shlex.join(serving))


def _search(location: Location, query: Query) -> Results:
    with closing(location.open()) as index:
        return index.searcher(recorded_fields(index)).search(query)


def _key_meant_by(facet: str, location: Location) -> str | None:
    """Nothing if the facet is a key itself, or resembles none."""
    if _search(location, Query(facets=(facet,), hit_limit=0, facet_limit=0)).total:
        return None
    alike = Query(hit_limit=0, facet_limit=MAX_RESULTS, facet_prefix=facet[:_TRUSTED_LETTERS])
    keys = {each.key.lower(): each.key for each in reversed(_search(location, alike).facets)}
    return next(map(keys.get, get_close_matches(facet.lower(), keys, 1, 0.8)), None)
