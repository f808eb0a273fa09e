"""The train command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.fields import FieldChoice
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location
from phrasemill.ingest.gold import labelled

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


@command
@opt.optional_paths
@click.option("--output", type=opt.PATH, required=True, help="Where to write the model.")
@opt.overwrite
@opt.optional_index
@opt.option("--tune", is_flag=True, help="For --preset paper: search for the best gamma and C.")
@opt.gold_field
@opt.reading
@opt.source_fields
@opt.extraction
@opt.output_format
def train(
    reporter: TerminalReporter,
    paths: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    location: Location | None,
    tune: bool,
    gold_field: str,
    reading: opt.Reading,
    choice: FieldChoice,
    options: ExtractionOptions,
    output_format: str,
) -> None:
    """Make a model from your own documents.

    `svm` learns from known keyphrases, starting from the shipped model or from --model.
    `lda` fits topics, and needs no keyphrases. With --vocabulary, it learns which concepts
    your catalogued records have.
    """
    from phrasemill.cli.output import print_json
    from phrasemill.keyphrase import training
    from phrasemill.keyphrase.base import Corpus
    from phrasemill.pipeline.corpus import read_corpus

    records = read_corpus(paths, location, reading, choice, reporter)
    corpus = Corpus(
        documents=(record.document for record in records),
        labelled=labelled(records, gold_field, reporter, are_subjects=bool(options.vocabulary)),
        count_unreadable=lambda: reporter.problems,
    )
    trained = training.train(options, corpus, output, reporter, tune=tune, overwrite=overwrite)
    reporter.end()
    if output_format == "table":
        print(f"{trained.summary}\nWrote {output}. Use it with --model.")
    else:
        print_json({"model": str(output), **trained.figures})
