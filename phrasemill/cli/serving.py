"""Commands for readers: serve and cloud."""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.errors import MissingIndexError, OptionError
from phrasemill.core.files import replacing
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location
from phrasemill.ingest.files import size_on_disk
from phrasemill.web.access import DEFAULT_HOST, Access
from phrasemill.web.choices import Choices, Weighting
from phrasemill.web.clouds import DEFAULT_SIZE, MAX_SIZE
from phrasemill.web.collection import Collection

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter

BIBLIOGRAPHIC_FIELDS = ("authors", "year", "journal", "subjects")
_READERS_PATIENCE_SECONDS = 2


@command
@opt.index
@opt.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one.")
@opt.option("--host", metavar="ADDRESS", default=DEFAULT_HOST, help="The address to listen on.")
@opt.option("--token", metavar="SECRET", help="Ask every client for this; best in its variable.")
@opt.option("--public", is_flag=True, help="Listen beyond this machine with no token.")
@opt.option(
    "--allow-host",
    "host_names",
    metavar="NAME",
    multiple=True,
    help="A name by which readers reach the server; repeatable.",
)
@opt.option(
    "--metadata-field",
    "metadata_fields",
    metavar="NAME",
    multiple=True,
    default=BIBLIOGRAPHIC_FIELDS,
    help="A field to show, filter by and make clouds for; repeatable; '' for none.",
)
@opt.option(
    "--project-id",
    metavar="NAME",
    show_default="the vocabulary's file name",
    help="What tools made for Annif call the --vocabulary.",
)
@opt.extraction
def serve(
    reporter: TerminalReporter,
    location: Location,
    port: int,
    host: str,
    token: str | None,
    public: bool,
    host_names: tuple[str, ...],
    metadata_fields: tuple[str, ...],
    project_id: str | None,
    options: ExtractionOptions,
) -> None:
    """Serve the search page and the HTTP API.

    It never writes to the index. The extraction options are for texts that clients send.
    """
    from phrasemill.web import server
    from phrasemill.web.extraction import ExtractionProcess

    # Click passes over an empty variable, which is what a secret that failed to load leaves.
    token = os.environ.get("PHRASEMILL_TOKEN") if token is None else token
    access = Access(host, host_names, token, public)
    # A batch run can wait out a restart of the engine. A reader is better told at once.
    location = replace(location, patience=_READERS_PATIENCE_SECONDS)
    with ExitStack() as stack:
        collection = Collection(stack.enter_context(closing(location.open())), metadata_fields)
        try:
            _check_fields(collection, reporter)
        except MissingIndexError as error:
            if not options.vocabulary:
                raise
            reporter.notice(f"{error} Suggesting concepts works without it.")
        listener = stack.enter_context(server.listen(host, port))
        extraction = stack.enter_context(closing(ExtractionProcess(options)))
        app = server.application(collection, extraction, access, project_id)
        reporter.notice(f"Serving on {server.url_of(listener)} until Ctrl-C.")
        with suppress(KeyboardInterrupt):
            server.run(app, listener)


def _check_fields(collection: Collection, reporter: TerminalReporter) -> None:
    searcher = collection.searcher
    are_chosen = collection.metadata_fields != BIBLIOGRAPHIC_FIELDS
    for name in collection.metadata_fields:
        try:
            if searcher.exact_field(name) is None and are_chosen:
                reporter.notice(f"The index has no values in a field {name!r} so far.")
        except OptionError as error:
            reporter.notice(f"{error} It is only shown.")


@command
@click.argument("words", metavar="[QUERY]", nargs=-1)
@opt.option(
    "--facet", "facets", metavar="KEY", multiple=True, help="Narrow to this key; repeatable."
)
@opt.option(
    "--exclude", metavar="KEY", multiple=True, help="Leave out hits with this key; repeatable."
)
@opt.option(
    "--filter",
    "filters",
    metavar="FIELD=VALUE",
    multiple=True,
    help="Narrow to a field's value, such as year=2020; repeatable.",
)
@opt.option(
    "--by",
    type=click.Choice(get_args(Weighting)),
    show_default="distinctive for a search, else frequency",
    help="What makes a tag large.",
)
@opt.option("--size", type=click.IntRange(1, MAX_SIZE), default=DEFAULT_SIZE, help="The most tags.")
@opt.index
# Never taken from the settings, where it names a model or a file of records.
@click.option("--output", type=opt.PATH, default="-", help="An .svg file, or - to print it.")
@opt.overwrite
def cloud(
    reporter: TerminalReporter,
    words: tuple[str, ...],
    facets: tuple[str, ...],
    exclude: tuple[str, ...],
    filters: tuple[str, ...],
    by: Weighting | None,
    size: int,
    location: Location,
    output: Path,
    overwrite: bool,
) -> None:
    """Draw the tag cloud of the collection, or of a search, as an SVG."""
    from phrasemill.web.svg import draw, is_cloud

    is_printed = output == Path("-")
    if not is_printed and output.suffix.lower() != ".svg":
        raise OptionError(f"The cloud is an SVG, so --output must end in .svg, unlike {output}.")
    if not (is_printed or overwrite) and size_on_disk(output) and not is_cloud(output):
        raise OptionError(
            f"{output} is not a cloud of ours. Name another --output, or pass --overwrite."
        )
    choices = Choices.of(" ".join(words), facets, exclude, filters, by)
    with closing(location.open()) as index:
        made = Collection(index, [name for name, _ in choices.filters]).cloud(choices, size)
    if not made.tags:
        cause = "have no keyphrases to draw" if made.total else "match, so there is no cloud"
        raise click.ClickException(f"{made.total:,} documents {cause}.")
    picture = draw(made).encode()
    if is_printed:
        sys.stdout.buffer.write(picture)
        return
    with replacing(output) as file:
        file.write(picture)
    reporter.notice(f"Drew {len(made.tags)} tags of {made.total:,} documents in {output}.")
