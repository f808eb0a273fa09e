"""CSV and TSV, with any of the usual delimiters and with anything above the header."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from statistics import median
from typing import TextIO

from phrasemill.core.errors import DocumentError
from phrasemill.core.exact_json import JsonObject
from phrasemill.ingest.entries import (
    MAX_RECORD_CHARACTERS,
    TOO_LONG,
    AnyEntry,
    BadEntry,
    Chunk,
    Entry,
    Names,
    Tagging,
    first,
    found_in,
    require_decoded,
    split_list,
    tidy,
    year_in,
)
from phrasemill.ingest.input_file import InputFile

# What people, Zotero, Web of Science, Scopus and DSpace call each field, the best name first.
_USUAL_NAMES = {
    "id": "ut, ut (unique wos id), eid",
    "title": "article title, document title, ti, dc.title, titel, titre, título, titolo",
    "text": "abstract, abstract note, ab, dc.description.abstract, summary, description, "
    "dc.description",
    "authors": "author full names, af, author, au, dc.contributor.author, creator, dc.creator",
    "year": "publication year, py, dc.date.issued, date, dc.date",
    "journal": "source title, publication title, so",
    "subjects": "subject, dc.subject, keywords, author keywords, de, manual tags",
    "subject_uris": "",
}
_LISTS = ("authors", "subjects", "subject_uris")
_LANGUAGE = re.compile(r"\[[\w-]*\]$")  # DSpace's `dc.title[en_US]`
_SCOPUS_ID = re.compile(r" \(\d{6,}\)$")

HEADER_LINES = 30
_DELIMITERS = ",;\t|"
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")

csv.field_size_limit(MAX_RECORD_CHARACTERS + 1)


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    line: int
    delimiter: str
    cells: list[str] | None
    """None if it is too long, or its quotation marks do not pair up."""
    has_quoting: bool = True
    is_too_long: bool = False
    is_continuation: bool = False
    """Whether it is a further part of a row that is too long."""

    def with_cells(self, changes: dict[int, str]) -> str:
        """The row's text with those cells set. The others are copied verbatim."""
        content = self.text.rstrip("\r\n")
        written, at = [], 0
        for cell in self.cells or []:
            end = at + len(cell)
            if self.has_quoting:
                end += (indent := _spaces_at(content, at))
                if content.startswith('"', at + indent):
                    end += 2 + cell.count('"')
            written.append(content[at:end])
            at = end + 1
        written += [""] * (max(changes) + 1 - len(written))
        for number, cell in changes.items():
            written[number] = self._quoted(cell)
        return self.delimiter.join(written) + self.text[len(content) :]

    def _quoted(self, cell: str) -> str:
        if self.delimiter == "\t":  # many of its readers know no quoting
            is_plain = not (self.has_quoting and cell.startswith('"'))
        else:
            is_plain = cell.replace("_", "").isalnum()
        return cell if is_plain else '"' + cell.replace('"', '""') + '"'


def rows(lines: Iterator[str], delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """Parses lines into rows. A stray quotation mark spoils only its own line."""
    number = first_line
    again: list[str] = []
    while line := (again.pop() if again else next(lines, "")):
        taken: list[str] = []
        try:
            cells = next(_reader(_noted(chain([line], lines), taken), delimiter))
        except _TooLongError:
            for part in _skipped(taken, lines, number, delimiter):
                yield part
                number += part.text.endswith(("\n", "\r"))
            continue
        except csv.Error:
            cells = None
        if cells is not None and not (delimiter == "\t" and _are_whole_rows(taken, cells)):
            yield Row("".join(taken), number, delimiter, cells)
            number += len(taken)
            continue
        if len(taken) > 1:
            again.append(taken.pop())
        for line in taken:
            yield _lone_row(line, number, delimiter)
            number += 1


def _are_whole_rows(lines: list[str], cells: list[str]) -> bool:
    """Whether a multi-line row is several unquoted rows between two stray quotation marks."""
    return bool(lines[1:]) and "\t" in "".join(cells) and len({n.count("\t") for n in lines}) == 1


class _TooLongError(Exception):
    pass


def _noted(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    size = 0
    for line in lines:
        taken.append(line)
        if (size := size + len(line)) > MAX_RECORD_CHARACTERS:
            raise _TooLongError
        yield line


def _skipped(taken: list[str], lines: Iterator[str], number: int, delimiter: str) -> Iterator[Row]:
    """Yields an overlong row in parts, up to the first line end outside quotation marks."""
    first = taken[0]
    if (
        len(taken) > 1
        and median(line.count(delimiter) for line in taken) == first.count(delimiter) > 0
    ):
        # They are whole rows, after a quotation mark that is never closed.
        yield from (_lone_row(line, at, delimiter) for at, line in enumerate(taken, number))
        return
    has_quoting = first.startswith('"') or f'{delimiter}"' in first
    is_quoted = False
    for count, line in enumerate(chain(taken, lines), 1):
        yield Row(line, number, delimiter, None, is_too_long=True, is_continuation=count > 1)
        is_quoted ^= has_quoting and line.count('"') % 2 == 1
        if count >= len(taken) and not is_quoted and line.endswith(("\n", "\r")):
            return


def _lone_row(line: str, number: int, delimiter: str) -> Row:
    try:
        return Row(line, number, delimiter, next(_reader(iter([line]), delimiter)))
    except csv.Error:
        # Web of Science and databases quote nothing in tab-separated text.
        cells = line.rstrip("\r\n").split("\t") if delimiter == "\t" else None
        return Row(line, number, delimiter, cells, has_quoting=False)


def _reader(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _spaces_at(text: str, at: int) -> int:
    return next((n for n in range(at, len(text)) if text[n] != " "), len(text)) - at


class Columns:
    """Maps a table's columns to fields.

    Names are compared, and stored, without regard to letter case or the spaces around them.
    """

    def __init__(self, header: Sequence[str], names: Names) -> None:
        fields = names.fields
        chosen = {_plain(name): name for name in (names.id, *fields.read, *fields.written)}
        self.names = [chosen.get(_plain(cell), _plain(cell)) for cell in header]
        if self.names[:2] == ["key", "item type"] and names.id == "id":  # Zotero
            self.names[0] = names.id
        for field in (names.id, *fields.read):
            if field not in self.names:
                for number in self._usual_columns(field, taken=set(chosen.values())):
                    self.names[number] = field
        self._facets = {
            field: numbers
            for field in (*_LISTS, "year", "journal")
            if field not in fields.read and (numbers := self._usual_columns(field, taken=set()))
        }
        self.has_content = any(field in self.names for field in fields.read)
        self.recognised = len(set(chosen.values()) & set(self.names)) + len(self._facets)

    def _usual_columns(self, field: str, taken: set[str]) -> list[int]:
        bare = ["" if name in taken else _LANGUAGE.sub("", name) for name in self.names]
        for name in filter(None, [field, *_USUAL_NAMES.get(field, "").split(", ")]):
            if name in bare:
                return [number for number, other in enumerate(bare) if other == name]
        return []

    def source(self, cells: Sequence[str]) -> JsonObject:
        cells = [cell.strip().replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
        cells += [""] * (len(self.names) - len(cells))
        values: dict[str, list[str]] = {}
        for number, (name, cell) in enumerate(zip(self.names, cells, strict=False), 1):
            if cell and name not in self._facets:
                values.setdefault(name or f"column {number}", []).append(cell)
        source: JsonObject = {name: each if each[1:] else each[0] for name, each in values.items()}
        for field, numbers in self._facets.items():
            if value := _facet(field, [cells[number] for number in numbers]):
                source[field] = value
        # In name order, so that a record's digest survives moving a column.
        return dict(sorted(source.items()))


def _facet(field: str, cells: list[str]) -> object:
    if field in _LISTS:
        return [_SCOPUS_ID.sub("", item) for item in split_list(";".join(cells))]
    return year_in(first(cells)) if field == "year" else tidy(first(cells))


def _plain(name: str) -> str:
    return tidy(name.replace("\ufeff", "")).lower()


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    return found_in(chunks(file, names))


def chunks(file: InputFile, names: Names) -> Iterator[Chunk]:
    lines = _lines(file.text(keep_line_ends=True))
    opening = _opening(lines)
    if not any(line.strip() for line in opening) and len(opening) < HEADER_LINES:
        yield Chunk("".join(opening))
        return
    header, columns = _header(opening, names)
    yield Chunk("".join(opening[: header.line - 1]))
    below = rows(chain(opening[header.line - 1 :], lines), header.delimiter, header.line)
    header = next(below)
    # Columns from an earlier run stay where they are.
    added = [name for name in names.fields.written if name not in columns.names]
    places = {name: [*columns.names, *added].index(name) for name in names.fields.written}
    new_cells = {places[name]: name for name in added}
    yield Chunk(header.with_cells(new_cells) if added else header.text)
    for row in below:
        try:
            require_decoded(row.text)
            entry = _entry(row, header, columns, names)
            yield Chunk(row.text, entry, partial(_tagged, row, places))
        except DocumentError as error:
            yield Chunk(row.text, BadEntry(f"line {row.line}", str(error)))


def _lines(text: TextIO) -> Iterator[str]:
    """The file's lines. One that is too long comes in parts."""
    return iter(partial(text.readline, MAX_RECORD_CHARACTERS + 1), "")


def _opening(lines: Iterator[str]) -> list[str]:
    opening = []
    for line in islice(lines, HEADER_LINES):
        opening.append(line)
        if len(line) > MAX_RECORD_CHARACTERS:
            break
    return opening


def _header(opening: Sequence[str], names: Names) -> tuple[Row, Columns]:
    """Finds the header: the row with the most known names, then the most rows as wide below it."""
    candidates = []
    for delimiter in _DELIMITERS:
        found = list(rows(iter(opening), delimiter))
        for number, row in enumerate(found):
            if row.cells and any(row.cells):
                columns = Columns(row.cells, names)
                as_wide = sum(len(other.cells or []) == len(row.cells) for other in found[number:])
                rank = (columns.has_content, columns.recognised, as_wide)
                # With no known name, the message should list what looks most like a header.
                if not columns.has_content:
                    rank = (False, len(row.cells) > 1, as_wide)
                candidates.append((rank, row, columns))
    if not candidates:
        raise DocumentError(f"there is no header in its first {HEADER_LINES} lines")
    _, header, columns = max(candidates, key=lambda candidate: candidate[0])
    if not columns.has_content:
        shown = ", ".join(repr(cell[:40]) for cell in (header.cells or [])[:12])
        raise DocumentError(
            f"no {' or '.join(map(repr, names.fields.read))} column among {shown}; "
            "--title-field and --text-field name others"
        )
    return header, columns


def _entry(row: Row, header: Row, columns: Columns, names: Names) -> Entry | None:
    if row.is_continuation:
        return None
    if row.is_too_long:
        raise DocumentError(TOO_LONG)
    if row.cells is None:
        raise DocumentError("a quotation mark is never closed, or has text after it")
    # Exports that were joined end to end repeat their header.
    cells = [cell.strip('\ufeff"') for cell in row.cells]
    if len(cells) > 1 and cells == (header.cells or [])[: len(cells)]:
        return None
    if any(cell.strip() for cell in row.cells[len(columns.names) :]):
        raise DocumentError(
            f"the row has {len(row.cells)} cells and the header {len(columns.names)}; "
            f"a cell with {row.delimiter!r} in it needs quotation marks"
        )
    if not (source := columns.source(row.cells)):
        return None
    if not any(name in source for name in names.fields.read):
        raise DocumentError("the row has no title or text")
    return Entry(source, f"line {row.line}")


def _tagged(row: Row, places: dict[str, int], tagging: Tagging) -> str:
    return row.with_cells({places[name]: _cell(value) for name, value in tagging.values.items()})


def _cell(value: object) -> str:
    # A semicolon inside a tag would make two of it.
    items = [item.replace(";", ",") for item in value] if isinstance(value, list) else [str(value)]
    text = " ".join("; ".join(items).split())
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) else text
