"""The serve command."""

from __future__ import annotations

import os
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.errors import MissingIndexError, OptionError
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location
from phrasemill.index.registry import open_index
from phrasemill.web import DEFAULT_HOST
from phrasemill.web.public_index import PublicIndex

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
    from phrasemill.web.access import Access
    from phrasemill.web.extraction import ExtractionProcess

    # Click passes over an empty variable, which is what a secret that failed to load leaves.
    token = os.environ.get("PHRASEMILL_TOKEN") if token is None else token
    access = Access(host, host_names, token, public)
    # A batch run can wait out a restart of the engine. A reader is better told at once.
    location = replace(location, patience=_READERS_PATIENCE_SECONDS)
    with ExitStack() as stack:
        public_index = PublicIndex(
            stack.enter_context(closing(open_index(location))), metadata_fields
        )
        try:
            _check_fields(public_index, reporter)
        except MissingIndexError as error:
            if not options.vocabulary:
                raise
            reporter.notice(f"{error} Suggesting concepts works without it.")
        listener = stack.enter_context(server.listen(host, port))
        extraction = stack.enter_context(closing(ExtractionProcess(options)))
        app = server.application(public_index, extraction, access, project_id)
        reporter.notice(f"Serving on {server.url_of(listener)} until Ctrl-C.")
        with suppress(KeyboardInterrupt):
            server.run(app, listener)


def _check_fields(public_index: PublicIndex, reporter: TerminalReporter) -> None:
    searcher = public_index.searcher
    are_chosen = public_index.metadata_fields != BIBLIOGRAPHIC_FIELDS
    for name in public_index.metadata_fields:
        try:
            if searcher.exact_field(name) is None and are_chosen:
                reporter.notice(f"The index has no values in a field {name!r} so far.")
        except OptionError as error:
            reporter.notice(f"{error} It is only shown.")
