"""Streams the records of many files, and reports each bad one without stopping."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from phrasemill.core.document import Document
from phrasemill.core.errors import DocumentError, OptionError
from phrasemill.core.exact_json import JsonObject, Number
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.reporter import Problem, Reporter
from phrasemill.core.settings import digest_of
from phrasemill.ingest.entries import (
    AnyEntry,
    BadEntry,
    BibliographicRecord,
    Chunk,
    Entry,
    Header,
    Names,
)
from phrasemill.ingest.formats.registry import FORMATS, Format, ThesaurusError, format_of
from phrasemill.ingest.input_file import InputFile, find_files, name_of, open_file, size_on_disk

MAX_ID_BYTES = 512  # Elasticsearch's limit, kept everywhere so that an index can move.
T = TypeVar("T")
_UNIQUE_ID = re.compile(
    r"(?:https?://(?:dx\.)?doi\.org/|doi:)?10\.\d{4,9}/.+|(?:oai|urn|wos):.+"
    r"|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Record:
    """A validated input record, with its id, its text and its place in the file."""

    id: str | int
    """As the user wrote it. `document.id` is the id in an index."""
    source: JsonObject
    document: Document
    where: str
    header: Header = field(default_factory=Header)
    export: str = ""
    """Identifies its origin across runs: the `--source` name, or a digest of the file's path."""


@dataclass(frozen=True)
class RecordReader:
    fields: Fields
    reporter: Reporter
    id_field: str = "id"
    input_format: str | None = None
    encoding: str | None = None
    """The encoding of files that are not in Unicode."""
    source: str | None = None
    """A name that goes before each id, to keep it apart from the ids of other sources."""
    yields_deletions: bool = False
    """Otherwise records that are marked as deleted are counted and skipped."""

    def __post_init__(self) -> None:
        if self.source is not None and not re.fullmatch(r"[\w.-]{1,64}", self.source):
            raise OptionError(
                f"--source takes a short name of letters, digits, - _ and ., not {self.source!r}."
            )
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise OptionError(
                f"There is no encoding {self.encoding!r}; try windows-1250."
            ) from None

    @property
    def names(self) -> Names:
        return Names(self.fields, self.id_field)

    def records(self, paths: Sequence[Path], activity: str = "Reading") -> Iterator[Record]:
        found = list(find_files(paths))
        files = [path for path in found if isinstance(path, Path)]
        for problem in found:
            if isinstance(problem, Problem):
                self.reporter.problem(problem)
        sizes = [size_on_disk(path) or 0 for path in files]
        self.reporter.begin(activity, sum(sizes) or None)
        named = set(paths)
        for path, size in zip(files, sizes, strict=True):
            try:
                with open_file(path, self.encoding) as file:
                    entries = self.format_of(file).read(file, self.names)
                    chunks = (Chunk(b"", entry) for entry in entries)
                    yield from (record for _, record in self.paired(file, chunks) if record)
            except DocumentError as error:
                problem = Problem(name_of(path), str(error))
                self.reporter.advance(size, documents=0)
                # A collection's folder is a natural place for its thesaurus.
                if isinstance(error, ThesaurusError) and path not in named:
                    self.reporter.notice(str(problem))
                else:
                    self.reporter.problem(problem)

    def format_of(self, file: InputFile) -> Format:
        return FORMATS[self.input_format] if self.input_format else format_of(file)

    def paired(
        self, file: InputFile, chunks: Iterator[Chunk]
    ) -> Iterator[tuple[Chunk, Record | None]]:
        """Each chunk of one file with its record, if it has a good one. Reports the bad ones."""
        reported, is_empty, has_text = 0, True, None
        export = self.source or _digest_of_path(file.path)
        for chunk in _guarded(chunks):
            record = self._checked(chunk.found, file, export) if chunk.found else None
            is_empty = is_empty and not chunk.found
            if record and isinstance(chunk.found, Entry):
                has_text = has_text or self._has_text(record.source)
            position = max(reported, file.bytes_read)
            self.reporter.advance(position - reported, documents=bool(record))
            reported = position
            yield chunk, record
        remarks = [*file.remarks, *(f"{kind} skipped: {n:,}" for kind, n in file.skipped.items())]
        if is_empty and not file.skipped:
            remarks.append("it has no records")
        if has_text is False:
            names = " or ".join(map(repr, self.fields.text))
            remarks.append(
                f"no record has a {names} field, so only titles were read; "
                "--text-field names another"
            )
        for remark in remarks:
            self.reporter.notice(f"{name_of(file.path)}: {remark}")

    def _checked(self, found: AnyEntry, file: InputFile, export: str) -> Record | None:
        is_deleted = isinstance(found, BibliographicRecord) and found.header.is_deleted
        if is_deleted and not self.yields_deletions:
            file.skipped["deleted records"] += 1
            return None
        path = file.path
        where = f"{name_of(path)}, {found.place}" if found.place else name_of(path)
        try:
            if isinstance(found, BadEntry):
                raise DocumentError(found.cause)
            return self._record(found, path, where, export)
        except DocumentError as error:
            self.reporter.problem(Problem(where, str(error)))
            return None

    def _record(
        self, found: Entry | BibliographicRecord, path: Path, where: str, export: str
    ) -> Record:
        given: str | int
        if isinstance(found, BibliographicRecord):
            source, header = found.source(self.fields), found.header
            given = found.id and _fitted(found.id)
            has_content = found.title.strip() or any(found.blocks)
            if found.place and not (has_content or header.is_deleted):
                raise DocumentError("the record has no title or text")
        else:
            self._check_names(source := found.source)
            given, header = self._id_of(source), Header()
        stored = str(given)
        if not header.has_unique_id and (not stored or _UNIQUE_ID.fullmatch(stored)):
            header = replace(header, has_unique_id=True)
        if not stored and found.place:
            given = stored = self._digest(source)
        elif not stored:
            given = _printable(path)
            # The same file must get the same id from any folder, and no other file may.
            is_piped = size_on_disk(path) is None
            stored = self._digest(source) if is_piped else _fitted(_printable(path.resolve()))
        if self.source:
            stored = _fitted(f"{self.source}:{stored}")
        return Record(given, source, self.fields.document(stored, source), where, header, export)

    def _digest(self, source: JsonObject) -> str:
        """A digest of the record without our fields, so it is the same after `enrich`."""
        return digest_of({k: v for k, v in source.items() if k not in self.fields.written})

    def _has_text(self, source: JsonObject) -> bool:
        return any(True for path in self.fields.text for _ in values_at(source, path))

    def _check_names(self, source: JsonObject) -> None:
        wanted = dict.fromkeys(self.fields.text, "--text-field")
        wanted |= {self.fields.title: "--title-field", self.id_field: "--id-field"}
        for name in wanted.keys() - source.keys():
            for given in source:
                if given.strip().lower() == name.lower() and given not in wanted:
                    raise DocumentError(
                        f"it has {given!r} but no {name!r}; pass {wanted[name]} {given!r}"
                    )
        if not self._has_text(source) and not any(name in source for name in self.fields.read):
            if any(True for _ in values_at(source, self.fields.title)):
                return
            raise DocumentError(
                f"no {' or '.join(map(repr, self.fields.read))} field among "
                f"{', '.join(map(repr, list(source)[:12])) or 'none'}; --text-field names another"
            )

    def _id_of(self, source: JsonObject) -> str | int:
        match list(values_at(source, self.id_field)):
            case [] | [""]:
                return ""
            case [str(given)] if given.isprintable() and len(given.encode()) <= MAX_ID_BYTES:
                return given
            case [int(given)] if not isinstance(given, bool):
                return given
            case [Number() as given]:
                return str(given)
        raise DocumentError(
            f"{self.id_field!r} must be one number, or one printable string of at most "
            f"{MAX_ID_BYTES} bytes"
        )


def _guarded(items: Iterator[T]) -> Iterator[T]:
    """Turns any exception into a `DocumentError`, so that a strange file cannot end the run."""
    try:
        yield from items
    except DocumentError:
        raise
    except Exception as error:
        raise DocumentError(f"reading failed ({type(error).__name__}: {error})") from error


def _printable(path: Path) -> str:
    return str(path).encode(errors="backslashreplace").decode()


def _digest_of_path(path: Path) -> str:
    """A digest to store with documents in place of the path, which would reveal folder names."""
    return "" if size_on_disk(path) is None else digest_of(_printable(path.resolve()))


def _fitted(name: str) -> str:
    return name if len(name.encode()) <= MAX_ID_BYTES else digest_of(name)
