"""The search command."""

from __future__ import annotations

from contextlib import closing
from dataclasses import asdict
from difflib import get_close_matches
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.index.location import Location
from phrasemill.index.registry import open_index
from phrasemill.index.scan import recorded_fields
from phrasemill.index.search import MAX_RESULTS, Query, Results

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter

_TRUSTED_LETTERS = 3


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

    results = run_search(location, Query(" ".join(words), facets, limit, facet_limit))
    if output_format == "table":
        output.print_results(results)
    else:
        output.print_json(asdict(results))
    for facet in () if results.total else facets:
        if key := _key_meant_by(facet, location):
            reporter.notice(f"No document has the key {facet!r}. Did you mean {key!r}?")


def run_search(location: Location, query: Query) -> Results:
    with closing(open_index(location)) as index:
        return index.searcher(recorded_fields(index)).search(query)


def _key_meant_by(facet: str, location: Location) -> str | None:
    """Nothing if the facet is a key itself, or resembles none."""
    if run_search(location, Query(facets=(facet,), hit_limit=0, facet_limit=0)).total:
        return None
    alike = Query(hit_limit=0, facet_limit=MAX_RESULTS, facet_prefix=facet[:_TRUSTED_LETTERS])
    keys = {each.key.lower(): each.key for each in reversed(run_search(location, alike).facets)}
    return next(map(keys.get, get_close_matches(facet.lower(), keys, 1, 0.8)), None)
