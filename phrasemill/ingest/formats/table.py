"""CSV and TSV, with any of the usual delimiters and with anything above the header."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TextIO

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.columns import Columns
from phrasemill.ingest.entry import (
    MAX_RECORD_CHARACTERS,
    TOO_LONG,
    BadEntry,
    Entry,
    Found,
    Names,
    require_decoded,
)
from phrasemill.ingest.input_file import InputFile
from phrasemill.ingest.pieces import Piece, Tagging, found_in
from phrasemill.ingest.rows import Row, rows

HEADER_LINES = 30
_DELIMITERS = ",;\t|"
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def read(file: InputFile, names: Names) -> Iterator[Found]:
    return found_in(pieces(file, names))


def pieces(file: InputFile, names: Names) -> Iterator[Piece]:
    lines = _lines(file.text(keep_line_ends=True))
    opening = _opening(lines)
    if not any(line.strip() for line in opening) and len(opening) < HEADER_LINES:
        yield Piece("".join(opening))
        return
    header, columns = _header(opening, names)
    yield Piece("".join(opening[: header.line - 1]))
    below = rows(chain(opening[header.line - 1 :], lines), header.delimiter, header.line)
    header = next(below)
    # Columns from an earlier run stay where they are.
    added = [name for name in names.fields.written if name not in columns.names]
    places = {name: [*columns.names, *added].index(name) for name in names.fields.written}
    new_cells = {places[name]: name for name in added}
    yield Piece(header.with_cells(new_cells) if added else header.text)
    for row in below:
        try:
            require_decoded(row.text)
            entry = _entry(row, header, columns, names)
            yield Piece(row.text, entry, partial(_tagged, row, places))
        except DocumentError as error:
            yield Piece(row.text, BadEntry(f"line {row.line}", str(error)))


def _lines(text: TextIO) -> Iterator[str]:
    """One that is too long comes in parts."""
    return iter(partial(text.readline, MAX_RECORD_CHARACTERS + 1), "")


def _opening(lines: Iterator[str]) -> list[str]:
    opening = []
    for line in islice(lines, HEADER_LINES):
        opening.append(line)
        if len(line) > MAX_RECORD_CHARACTERS:
            break
    return opening


def _header(opening: Sequence[str], names: Names) -> tuple[Row, Columns]:
    """The row with the most known names, and then with the most rows as wide below it."""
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
