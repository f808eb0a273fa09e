"""`enrich`: copies a file of records, with tags added to each."""

import codecs
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from phrasemill.core.batches import with_results
from phrasemill.core.errors import DocumentError, OptionError, PhrasemillError
from phrasemill.core.exact_json import dumps
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporter import Problem
from phrasemill.core.version import __version__
from phrasemill.index.protocol import StoredDocument
from phrasemill.ingest.entries import BadEntry, BibliographicRecord, Chunk, Tagging
from phrasemill.ingest.input_file import InputFile, name_of, open_file, size_on_disk
from phrasemill.ingest.output_file import STANDARD_OUTPUT, Coverage, guard_output, open_output
from phrasemill.ingest.reader import Record, RecordReader
from phrasemill.pipeline.extractors import ExtractorPool
from phrasemill.pipeline.tagger import Tagged, Tagger

_NO_DOCUMENT = StoredDocument("", {})


@dataclass(frozen=True)
class Enrichment:
    """Runs `enrich` with the user's choices."""

    reader: RecordReader
    options: ExtractionOptions
    jobs: int
    subject_source: str | None = None

    def run(self, path: Path, output: Path, *, overwrite: bool = False) -> int:
        """Writes a tagged copy of the file, and returns how many records were tagged.

        The others are reported, and copied as they are.
        """
        if path.is_dir():
            raise OptionError(f"{path} is a folder; enrich takes one file at a time.")
        reader = self.reader
        try:
            with open_file(path, reader.encoding) as file:
                kind = reader.format_of(file)
                if kind.chunks is None:
                    raise DocumentError("enrich takes JSON Lines, CSV, TSV, MARC or MARCXML")
                coverage = guard_output(path, output, kind, reader, overwrite=overwrite)
                pairs = _covering(reader.paired(file, kind.chunks(file, reader.names)), coverage)
                pool = ExtractorPool(self.options, self.jobs)
                with closing(pool), open_output(output) as target:
                    return self._copy(file, pairs, target, Tagger.using(reader.fields, pool))
        except DocumentError as error:
            kept = "" if output == STANDARD_OUTPUT else " Nothing was written."
            raise PhrasemillError(f"{name_of(path)}: {error}.{kept}") from error

    def _copy(
        self,
        file: InputFile,
        pairs: Iterator[tuple[Chunk, Record | None]],
        target: Any,
        tagger: Tagger,
    ) -> int:
        encoder = codecs.getincrementalencoder(file.encoding)("surrogateescape")
        reporter = self.reader.reporter

        def write(content: str | bytes) -> None:
            try:
                target.write(content if isinstance(content, bytes) else encoder.encode(content))
            except UnicodeEncodeError as error:
                raise DocumentError(
                    f"a tag cannot be written in {file.encoding}; save the file as UTF-8"
                ) from error

        def turns() -> Iterator[tuple[Chunk, str, StoredDocument]]:
            # Every chunk takes a turn, so that the order holds and none of them pile up.
            for chunk, record in pairs:
                where, document = record.where if record else "", _NO_DOCUMENT
                try:
                    if record and chunk.tagged:
                        document = tagger.untagged(record.source, record.document.id)
                except DocumentError as error:
                    reporter.problem(Problem(where, str(error)))
                yield chunk, where, document

        reporter.begin("Enriching", size_on_disk(file.path))
        count = 0
        results = with_results(turns(), lambda each: tagger.tag(turn[2] for turn in each))
        for (chunk, where, document), tagged in results:
            if document is not _NO_DOCUMENT and chunk.tagged:
                try:
                    write(chunk.tagged(self._tagging(tagged)))
                    count += 1
                    continue
                except DocumentError as error:
                    reporter.problem(Problem(where, str(error)))
            write(chunk.untagged)
        return count

    def _tagging(self, tagged: Tagged) -> Tagging:
        tags, fields = tagged.tags, self.reader.fields
        if cause := tags.detail["error"]:
            raise DocumentError(cause)
        # Solr takes no object for a value, and our mapping for the others takes a string too.
        values = tags.to_source(fields) | {fields.detail: dumps(tags.detail)}
        return Tagging(
            tagged.keyphrases, values, __version__, self.subject_source, self._heading_of
        )

    @cached_property
    def _heading_of(self) -> Any:
        if self.options.vocabulary is None:
            return None
        from phrasemill.thesaurus.vocabulary import Vocabulary

        return Vocabulary.open(self.options.vocabulary).thesaurus.heading


def _covering(
    pairs: Iterator[tuple[Chunk, Record | None]], coverage: Coverage | None
) -> Iterator[tuple[Chunk, Record | None]]:
    """Passes the pairs on, and fails at the end if they fall short of the earlier output."""
    ends_badly = False
    for chunk, record in pairs:
        found = chunk.found
        ends_badly = isinstance(found, BadEntry) if found else ends_badly
        if coverage and record:
            coverage.add(record)
        elif coverage and isinstance(found, BibliographicRecord) and found.header.is_deleted:
            coverage.add_deletion(found.id)
        yield chunk, record
    if coverage and (shortfall := coverage.shortfall(ends_badly=ends_badly)):
        raise DocumentError(f"{shortfall}; --overwrite replaces the output all the same")
