"""Results, on standard output."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from phrasemill.cli.terminal import printable
from phrasemill.core.document import Keyphrase
from phrasemill.index.search import Facet, Results

if TYPE_CHECKING:
    pass


_CLOUD_STYLES = ("dim", "cyan", "bold cyan", "bold magenta")


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_heading(heading: str) -> None:
    Console().print(Text(printable(heading), "bold"))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console().print(table, "")


def print_keyphrases(keyphrases: Sequence[Keyphrase]) -> None:
    if not any(keyphrase.explanation for keyphrase in keyphrases):
        columns = ["phrase", "key", "score", *["uri"] * any(k.uri for k in keyphrases)]
        rows = ((k.phrase, k.key, f"{k.score:.2f}", k.uri)[: len(columns)] for k in keyphrases)
        print_table(columns, rows)
    for keyphrase in keyphrases:
        if explanation := keyphrase.explanation:
            reasons = sorted(explanation.reasons.items(), key=lambda reason: -reason[1])
            lines = [
                f"{keyphrase.score:.2f}  {keyphrase.key}  {keyphrase.uri or ''}".rstrip(),
                "  why: " + ", ".join(f"{name} {value:+.2f}" for name, value in reasons),
                f"  mentions: {explanation.count}",
                *(f"    {m.zone}, word {m.word}: {m.context}" for m in explanation.mentions),
            ]
            print(*map(printable, lines), "", sep="\n")


def print_figures(figures: Mapping[str, int], output_format: str) -> None:
    if output_format == "table":
        print(", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in figures.items()))
    else:
        print_json(figures)


def print_results(results: Results) -> None:
    shown = f", of which the first {len(results.hits)}" if len(results.hits) < results.total else ""
    print(f"{results.total:,} found{shown}\n")
    if results.hits:
        hits = ((hit.id, hit.title, ", ".join(hit.keyphrases)) for hit in results.hits)
        print_table(["id", "title", "keyphrases"], hits)
    if results.facets:
        print_table(["facet", "count"], ((facet.key, facet.count) for facet in results.facets))


def print_cloud(facets: Sequence[Facet]) -> None:
    """A terminal has one type size, so weight shows as colour, capitals and a count."""
    console = Console()
    console.print()
    highest = max((facet.count for facet in facets), default=1)
    line = Text()
    for facet in sorted(facets, key=lambda facet: facet.key.lower()):
        level = (len(_CLOUD_STYLES) * facet.count - 1) // highest
        key = printable(facet.key.upper() if level >= 2 else facet.key)
        tag = Text(f"{key} ({facet.count})", _CLOUD_STYLES[level])
        if line and line.cell_len + tag.cell_len + 3 > min(console.width, 100):
            console.print(line)
            line = Text()
        line.append("   " if line else "").append(tag)
    console.print(line, end="\n\n")
