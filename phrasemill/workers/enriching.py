"""Copies a file of records, with tags added to each."""

import codecs
import gzip
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from phrasemill import __version__
from phrasemill.core.document import Document, Extraction
from phrasemill.core.errors import DocumentError, OptionError, PhrasemillError
from phrasemill.core.exact_json import dumps
from phrasemill.core.files import replacing
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.problem import Problem
from phrasemill.core.reporting import Silent
from phrasemill.core.settings import Settings
from phrasemill.index.protocol import StoredDocument
from phrasemill.ingest.coverage import Coverage
from phrasemill.ingest.entry import BadEntry, Work
from phrasemill.ingest.files import STANDARD_INPUT, name_of, size_on_disk
from phrasemill.ingest.formats import FORMATS, Format
from phrasemill.ingest.input_file import InputFile, is_gzip, open_file
from phrasemill.ingest.pieces import Piece, Tagging
from phrasemill.ingest.reader import Reader, Record
from phrasemill.ingest.recognition import format_named_by, suffix_of
from phrasemill.keyphrase.extractor import Extractor
from phrasemill.mappings.declared import split_source, why_occupied
from phrasemill.workers.extraction import extract_records
from phrasemill.workers.tags import tags_of

STANDARD_OUTPUT = Path("-")
# An 883's $a, or a stamp.
_OUR_MARK = re.compile(r'(?:\x1fa|"a">)phrasemill \d|done:[\da-f]{16}:[\da-f]{16}')
_NO_RECORD = Record("", {}, Document(), "")


@dataclass(frozen=True)
class Enrichment:
    reader: Reader
    options: ExtractionOptions
    jobs: int
    subject_source: str | None = None

    def run(self, path: Path, output: Path, *, overwrite: bool = False) -> int:
        """Returns how many records were tagged. The others are reported, and copied as they are."""
        if path.is_dir():
            raise OptionError(f"{path} is a folder; enrich takes one file at a time.")
        try:
            with open_file(path, self.reader.encoding) as file:
                kind = self.reader.format_of(file)
                if kind.pieces is None:
                    raise DocumentError("enrich takes JSON Lines, CSV, TSV, MARC or MARCXML")
                coverage = None
                if output != STANDARD_OUTPUT:
                    _require_same_format(path, output, kind)
                    _require_replaceable(path, output, overwrite)
                    coverage = None if overwrite else self._coverage_of(output)
                with _writing(output) as target:
                    return self._copy(file, kind.pieces(file, self.reader.names), target, coverage)
        except DocumentError as error:
            kept = "" if output == STANDARD_OUTPUT else " Nothing was written."
            raise PhrasemillError(f"{name_of(path)}: {error}.{kept}") from error

    def _coverage_of(self, output: Path) -> Coverage | None:
        """None if there is nothing in the output to lose."""
        if not size_on_disk(output):
            return None
        with open_file(output) as file:
            if not _has_our_mark(file):
                return None
        earlier = replace(self.reader, reporter=Silent()).records([output])
        return Coverage(earlier, self.reader.fields)

    def _copy(
        self, file: InputFile, pieces: Iterator[Piece], target: Any, coverage: Coverage | None
    ) -> int:
        extractor = Extractor.of(self.options)
        settings = Settings(self.reader.fields, extractor.signature)
        encoder = codecs.getincrementalencoder(file.encoding)("surrogateescape")
        waiting: deque[Piece] = deque()

        def records() -> Iterator[Record]:
            # Every piece takes a turn, so that the order holds and none of them pile up.
            ends_badly = False
            for piece, record in self.reader.paired(file, pieces):
                waiting.append(piece)
                ends_badly = isinstance(piece.found, BadEntry) if piece.found else ends_badly
                if coverage and record:
                    coverage.add(record)
                elif coverage and isinstance(piece.found, Work) and piece.found.header.is_deleted:
                    coverage.add_deletion(piece.found.id)
                yield record or _NO_RECORD
            if coverage and (shortfall := coverage.shortfall(ends_badly=ends_badly)):
                raise DocumentError(f"{shortfall}; --overwrite replaces the output all the same")

        def write(content: str | bytes) -> None:
            try:
                target.write(content if isinstance(content, bytes) else encoder.encode(content))
            except UnicodeEncodeError as error:
                raise DocumentError(
                    f"a tag cannot be written in {file.encoding}; save the file as UTF-8"
                ) from error

        self.reader.reporter.begin("Enriching", size_on_disk(file.path))
        tagged = 0
        for record, found in extract_records(records(), self.options, self.jobs, explain=False):
            piece = waiting.popleft()
            if record is not _NO_RECORD and piece.tagged:
                try:
                    write(piece.tagged(self._tagging(record, found, settings, extractor)))
                    tagged += 1
                    continue
                except DocumentError as error:
                    self.reader.reporter.problem(Problem(record.where, str(error)))
            write(piece.untagged)
        return tagged

    def _tagging(
        self,
        record: Record,
        found: Extraction | DocumentError,
        settings: Settings,
        extractor: Extractor,
    ) -> Tagging:
        if isinstance(found, DocumentError):
            raise found
        own, _ = split_source(record.source, settings.fields)
        if cause := why_occupied(own, settings.fields):
            raise DocumentError(cause)
        tags = tags_of(StoredDocument(record.document.id, own, None), found, settings)
        # Solr takes no object for a value, and our mapping for the others takes a string too.
        values = tags.to_source(settings.fields) | {settings.fields.detail: dumps(tags.detail)}
        vocabulary = extractor.vocabulary
        heading_of = vocabulary.thesaurus.heading if vocabulary else None
        return Tagging(found.keyphrases, values, __version__, self.subject_source, heading_of)


def _require_same_format(path: Path, output: Path, kind: Format) -> None:
    if (suffix := suffix_of(output)) in (suffix_of(path), ".txt"):
        return
    named = FORMATS["marcxml"] if suffix == ".xml" else format_named_by(output)
    if named and named.module != kind.module:
        raise OptionError(
            f"enrich writes the format that it reads, so {output.name} would not be what its "
            f"name says. End it in {suffix_of(path) or kind.suffixes.split()[0]}."
        )


def _require_replaceable(path: Path, output: Path, overwrite: bool) -> None:
    if not output.exists():
        if not output.parent.is_dir():
            raise OptionError(f"There is no folder {output.parent}.")
    elif not output.is_file():
        raise OptionError(f"{output} is not a file; `--output -` writes to standard output.")
    elif overwrite:
        return
    elif path != STANDARD_INPUT and output.samefile(path):
        raise OptionError(f"{output} is the input. Name another --output, or pass --overwrite.")
    elif not _is_empty_or_ours(output):
        raise OptionError(
            f"{output} exists and has no tags of ours. Name another --output, or pass --overwrite."
        )


def _is_empty_or_ours(path: Path) -> bool:
    try:
        with open_file(path) as file:
            return not file.head or _has_our_mark(file)
    except DocumentError:
        return False


def _has_our_mark(file: InputFile) -> bool:
    return bool(_OUR_MARK.search(file.head.decode(file.encoding, "replace")))


@contextmanager
def _writing(output: Path) -> Iterator[Any]:
    if output == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        return
    with ExitStack() as stack:
        file = stack.enter_context(replacing(output))
        yield stack.enter_context(gzip.GzipFile("", "wb", 6, file, 0)) if is_gzip(output) else file
