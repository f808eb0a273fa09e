"""Cuts delimited text into rows, and keeps each row's own characters beside its cells."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from statistics import median

from phrasemill.ingest.entry import MAX_RECORD_CHARACTERS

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
        """The row's text with those cells set. The others keep their very characters."""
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
    """A stray quotation mark spoils its own line, and not those that it would swallow."""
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
    """In unquoted text, two stray marks can pass for one cell that spans the rows between."""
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
    """A row that is too long, in parts. It ends with the first line end outside quotation marks."""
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
