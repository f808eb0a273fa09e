"""The extract command."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from phrasemill.cli import options as opt
from phrasemill.cli.command import command
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.options import ExtractionOptions

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


@command
@opt.paths
@opt.reading
@opt.source_fields
@opt.extraction
@opt.option("--explain", is_flag=True, help="Show why each phrase won, and where it stands.")
@opt.jobs
@opt.output_format
def extract(
    reporter: TerminalReporter,
    paths: tuple[Path, ...],
    reading: opt.Reading,
    choice: FieldChoice,
    options: ExtractionOptions,
    explain: bool,
    jobs: int,
    output_format: str,
) -> None:
    """Print the keyphrases of files, folders, or standard input (-)."""
    from phrasemill.cli import output
    from phrasemill.pipeline.extractors import extract_records

    records = reading(choice.over(Fields()), reporter).records(paths, "Extracting")
    extracted = extract_records(records, options, jobs, reporter, explain=explain)
    reporter.wants_bar = not sys.stdout.isatty()
    if output_format == "table":
        for record, found in extracted:
            output.print_heading(f"{record.id}  {record.document.title}".strip())
            output.print_keyphrases(found.keyphrases)
        return
    lines = (
        {
            "id": record.id,
            "language": found.language,
            "keyphrases": [k.to_json() for k in found.keyphrases],
        }
        for record, found in extracted
    )
    for line in lines if output_format == "jsonl" else [list(lines)]:
        output.print_json(line)
