"""Commands for those who have a corpus: train and evaluate."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.errors import OptionError
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporting import Reporter
from phrasemill.index.location import Location
from phrasemill.ingest.gold import labelled
from phrasemill.ingest.reader import Record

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

    records = collection(paths, location, reading, choice, reporter)
    corpus = training.Corpus(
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


@command
@opt.optional_paths
@opt.optional_index
@opt.gold_field
@opt.reading
@opt.source_fields
@opt.extraction
@opt.output_format
def evaluate(
    reporter: TerminalReporter,
    paths: tuple[Path, ...],
    location: Location | None,
    gold_field: str,
    reading: opt.Reading,
    choice: FieldChoice,
    options: ExtractionOptions,
    output_format: str,
) -> None:
    """Score extraction against known keyphrases or subjects, at 5, 10, 15 and --top."""
    from phrasemill.cli import output
    from phrasemill.keyphrase import evaluation
    from phrasemill.keyphrase.extractor import Extractor

    records = collection(paths, location, reading, choice, reporter)
    corpus = labelled(records, gold_field, reporter, are_subjects=bool(options.vocabulary))
    extractor = Extractor.of(options)
    scores = evaluation.evaluate(extractor, corpus, sorted({5, 10, 15, options.top}), reporter)
    reporter.end()
    if output_format == "table":
        print(f"{scores.documents:,} documents, MRR {scores.mrr:.3f}\n")
        rows = ((s.k, f"{s.precision:.1f}", f"{s.recall:.1f}", f"{s.f1:.1f}") for s in scores.at)
        output.print_table(["k", "precision", "recall", "F1"], rows)
    else:
        output.print_json(asdict(scores))


def collection(
    paths: tuple[Path, ...],
    location: Location | None,
    reading: opt.Reading,
    choice: FieldChoice,
    reporter: Reporter,
) -> Iterator[Record]:
    """The records of the files or, if none is named, of the index."""
    from phrasemill.workers.index_records import index_records

    if paths:
        return reading(choice.over(Fields()), reporter).records(paths)
    if location:
        return index_records(location, choice, reporter)
    raise OptionError("Name the files to read, or an --index.")
