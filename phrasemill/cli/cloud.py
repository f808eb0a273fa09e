"""The cloud command."""

from __future__ import annotations

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.errors import OptionError
from phrasemill.core.files import replacing
from phrasemill.index.location import Location
from phrasemill.index.registry import open_index
from phrasemill.ingest.input_file import size_on_disk
from phrasemill.web.choices import Choices, Weighting
from phrasemill.web.clouds import DEFAULT_SIZE, MAX_SIZE
from phrasemill.web.public_index import PublicIndex

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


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
    with closing(open_index(location)) as index:
        made = PublicIndex(index, [name for name, _ in choices.filters]).cloud(choices, size)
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
