"""Reads Annif's lists of subjects: a URI and a label on each line, also out of a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

from phrasemill.core.arrays import Array
from phrasemill.core.errors import VocabularyError
from phrasemill.thesaurus.builder import ThesaurusBuilder
from phrasemill.thesaurus.concepts import NO_LANGUAGE, Role

MAX_ROW_CHARACTERS = 20_000
_MOST_TITLE_LINES = 20
_URI = re.compile(r'<([^<>]+)>|([a-zA-Z][\w+.-]*:[^\s<>"]+)')
_LABEL_COLUMN = re.compile(r"(?:pref(?:erred)?[ _]?)?label(?:[ _@]([a-z]{2,3}(?:-\w+)?))?")
_SPACED = re.compile(r"(<[^<>]+>)(?: +([^,; ].*))?")
_OPEN_QUOTE = r'"(?:[^"]|"")*+'
_OPEN_CELL = re.compile(rf'(?:(?:{_OPEN_QUOTE}"|[^"\t,;][^\t,;]*+)?[\t,;])*+{_OPEN_QUOTE}')
_SUBJECT_START = re.compile(r'"?<?https?://')
_WANTED = "a line has a URI, a tab and a label"


def read_subject_list(file: IO[str]) -> dict[str, Array]:
    builder = ThesaurusBuilder()
    labelled: set[tuple[int, str]] = set()
    for uri, labels in _subjects(file):
        node = builder.node(uri)
        for language, text in labels:
            role = Role.ALTERNATIVE if (node, language) in labelled else Role.PREFERRED
            builder.label(node, role, language, text)
            labelled.add((node, language))
        if not labels:  # Annif marks a subject that is no longer used in this way.
            builder.deprecate(node)
    return builder.finish(builder.with_preferred_label())


def _subjects(file: IO[str]) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    rows = _rows(file)
    openings = (row for row in islice(rows, _MOST_TITLE_LINES) if not _is_title(row[1]))
    if (first := next(openings, None)) is None:
        raise VocabularyError(f"it does not open with a subject: {_WANTED}")
    separator = _separator_of(first[1]) or "\t"
    if names := _column_names(first[1], separator):
        uri_column, label_columns = names.index("uri"), _label_columns(names, first[0])
    else:
        uri_column, label_columns, rows = 0, {1: NO_LANGUAGE}, chain([first], rows)
    width = len(_cells(first[1], separator))
    for number, row in rows:
        cells = _cells(row, separator)
        uri = _URI.fullmatch(cells[uri_column]) if uri_column < len(cells) else None
        labels = [(code, cells[n]) for n, code in label_columns.items() if any(cells[n : n + 1])]
        if not uri or len(cells) == 1:
            raise VocabularyError(f"line {number} is not a subject: {_WANTED}")
        is_uneven = any(cells[width:]) or (labels and not names and len(cells) < width)
        if separator != "\t" and is_uneven:
            raise VocabularyError(
                f"lines {first[0]} and {number} differ in their number of cells: put a label "
                f"with {separator!r} in quotes, or separate the columns with tabs"
            )
        yield (uri[1] or uri[2]).strip(), labels


def _is_title(row: str) -> bool:
    return not _separator_of(row) and not row.startswith("<")


def _rows(file: IO[str]) -> Iterator[tuple[int, str]]:
    """Yields rows with their line numbers, without blanks or comments. A cell may span lines."""
    first, row = 0, ""
    for number, line in enumerate(iter(partial(file.readline, MAX_ROW_CHARACTERS), ""), 1):
        if "\0" in line:
            raise VocabularyError("it is binary or unmarked UTF-16; save it as UTF-8")
        if not (_OPEN_CELL.fullmatch(row) and not _SUBJECT_START.match(line)):
            if row:
                yield first, _with_tab(row)
            first, row = number, ""
        if row or (line.strip('\t\n ,;"\x1a\xa0') and not line.startswith("#")):
            row += line
        if len(line) == MAX_ROW_CHARACTERS or len(row) >= MAX_ROW_CHARACTERS:
            raise VocabularyError(f"line {first} has over {MAX_ROW_CHARACTERS:,} characters")
    if row:
        yield first, _with_tab(row)


def _with_tab(row: str) -> str:
    """Restores the tab after a `<URI>`. Editors turn it into spaces, or trim it off a line."""
    row = row.strip("\n ")
    spaced = None if "\t" in row else _SPACED.fullmatch(row)
    return f"{spaced[1]}\t{spaced[2] or ''}" if spaced else row


def _separator_of(line: str) -> str:
    """The column separator of a subject or header line. Empty for any other, such as a title."""
    for separator in "\t;,":
        first, *others = _cells(line, separator)
        is_subject = _URI.fullmatch(first) and others
        if is_subject or (others and _column_names(line, separator)):
            return separator
    return ""


def _column_names(line: str, separator: str) -> list[str]:
    names = [cell.lower() for cell in _cells(line, separator)]
    return names if "uri" in names and not _URI.fullmatch(names[0]) else []


def _label_columns(names: list[str], number: int) -> dict[int, str]:
    found = {n: _LABEL_COLUMN.fullmatch(name) for n, name in enumerate(names)}
    if columns := {n: name[1] or NO_LANGUAGE for n, name in found.items() if name}:
        return columns
    others = [n for n, name in enumerate(names) if name not in ("uri", "notation", "")]
    if len(others) != 1:
        raise VocabularyError(f"line {number} names no column `label`, or `label_en` and the like")
    return {others[0]: NO_LANGUAGE}


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:  # Annif itself quotes nothing, so these quotes belong to the label.
        cells = line.split(separator)
    return [cell.strip() for cell in cells]
