"""The evaluate command."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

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
    from phrasemill.pipeline.corpus import read_corpus

    records = read_corpus(paths, location, reading, choice, reporter)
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
