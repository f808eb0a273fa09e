"""The gaps command."""

from __future__ import annotations

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.errors import OptionError
from phrasemill.core.fields import FieldChoice
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


@command
@opt.optional_paths
@opt.optional_index
@opt.option(
    "--min-documents",
    type=click.IntRange(1),
    default=2,
    help="Leave out keyphrases that fewer documents have.",
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=50,
    show_default=True,
    help="The most keyphrases to list.",
)
@opt.reading
@opt.source_fields
@opt.extraction
@opt.jobs
@opt.output_format
def gaps(
    reporter: TerminalReporter,
    paths: tuple[Path, ...],
    location: Location | None,
    min_documents: int,
    limit: int,
    reading: opt.Reading,
    choice: FieldChoice,
    options: ExtractionOptions,
    jobs: int,
    output_format: str,
) -> None:
    """List frequent keyphrases that the --vocabulary lacks."""
    from phrasemill.cli import output
    from phrasemill.keyphrase.registry import without_vocabulary
    from phrasemill.pipeline.corpus import read_corpus
    from phrasemill.pipeline.extractors import extract_records
    from phrasemill.thesaurus.gaps import GapCounter
    from phrasemill.thesaurus.vocabulary import Vocabulary

    if options.vocabulary is None:
        raise OptionError("Name the thesaurus with --vocabulary.")
    records = read_corpus(paths, location or Location(), reading, choice, reporter)
    counter = GapCounter(Vocabulary.open(options.vocabulary))
    for record, found in extract_records(records, without_vocabulary(options), jobs, reporter):
        counter.add(record.id, found)
    listed = list(islice(counter.gaps(min_documents), limit))
    reporter.end()
    if counter.in_other_languages:
        reporter.notice(
            f"Left out {counter.in_other_languages:,} of the documents: the vocabulary has no "
            "labels in their language."
        )
    if output_format != "table":
        output.print_json({"documents": counter.documents, "gaps": list(map(asdict, listed))})
    elif listed:
        rows = ((gap.key, gap.documents, "; ".join(gap.near), gap.example) for gap in listed)
        output.print_table(["keyphrase", "documents", "near", "example"], rows)
    else:
        print(
            f"The vocabulary has every keyphrase that is in at least {min_documents:,} of the "
            f"{counter.documents:,} documents."
        )
