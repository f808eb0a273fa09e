"""JSON: an array of records, one record, an object that wraps an array, or Zotero's CSL JSON."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from phrasemill.core.errors import DocumentError
from phrasemill.core.exact_json import JsonError, JsonObject
from phrasemill.core.fields import encodable, values_at
from phrasemill.ingest.entries import (
    MAX_RECORD_CHARACTERS,
    TOO_LONG,
    UNDECODED,
    AnyEntry,
    BadEntry,
    BibliographicRecord,
    Entry,
    Names,
    doi_in,
    first,
    is_decoded,
    split_keywords,
)
from phrasemill.ingest.formats.json_values import DECODER, as_record, explained, reason_of
from phrasemill.ingest.input_file import BLOCK_BYTES, InputFile

_BETWEEN = re.compile(r"[\s,\ufeff]*")


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    values = _Values(file.text())
    is_array = file.opening.startswith("[")
    opening = list(islice(values, 1 if is_array else 2))
    if not is_array and len(opening) == 1:
        wrapped = _wrapped(opening[0], names)
        if wrapped is None:
            yield _found(opening[0], None, names)
            return
        opening = wrapped
    for number, value in enumerate(chain(opening, values), 1):
        try:
            yield _found(value, f"record {number}", names)
        except DocumentError as error:
            yield BadEntry(f"record {number}", str(error))


class _Values:
    """Streams the values at the top of a file, and in place of an array its items.

    An error that spoils only one value is given in its place.
    """

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text, self._at, self._lines_before = "", 0, 0
        self._in_array = False

    def __iter__(self) -> "_Values":
        return self

    def __next__(self) -> Any:
        while (sign := self._next_sign()) == ("]" if self._in_array else "["):
            self._in_array = not self._in_array
            self._at += 1
        if not sign:
            if self._in_array:
                raise DocumentError("the JSON is cut short: its array never ends")
            raise StopIteration
        with explained():
            return self._decode()

    def _next_sign(self) -> str:
        while True:
            self._at = next(_BETWEEN.finditer(self._text, self._at)).end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _decode(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except JsonError as error:
                line = self._lines_before + error.lineno
                may_go_on = "Unterminated" in error.msg or error.pos > len(self._text) - 20
                if not (may_go_on and self._read_more()):
                    raise DocumentError(
                        f"not valid JSON at line {line} ({reason_of(error)}), "
                        "so nothing after that was read"
                    ) from error
            else:
                text, self._at = self._text[self._at : end], end
                return value if is_decoded(text) else DocumentError(UNDECODED)

    def _read_more(self) -> bool:
        self._lines_before += self._text.count("\n", 0, self._at)
        rest = self._text[self._at :]
        if len(rest) > MAX_RECORD_CHARACTERS:
            raise DocumentError(TOO_LONG)
        self._text, self._at = rest + self._file.read(max(BLOCK_BYTES, len(rest))), 0
        return len(self._text) > len(rest)


def _has_content(value: object, names: Names) -> bool:
    return any(True for path in names.fields.read for _ in values_at(value, path))


def _wrapped(value: object, names: Names) -> list[Any] | None:
    """The one array of records in a reply such as `{"response": {"docs": [...]}}`."""
    if not isinstance(value, dict) or _has_content(value, names):
        return None
    inner = [child for item in value.values() if isinstance(item, dict) for child in item.values()]
    arrays = [
        item
        for item in [*as_record(value).values(), *inner]
        if isinstance(item, list) and _has_content(item, names)
    ]
    return arrays[0] if len(arrays) == 1 else None


def _found(value: object, place: str | None, names: Names) -> Entry | BibliographicRecord:
    if isinstance(value, DocumentError):
        raise value
    source = as_record(value)
    is_csl = "type" in source and (
        "container-title" in source
        or _strings(source, "issued.date-parts")
        or _strings(source, "author.family")
    )
    if is_csl and not any(_strings(source, path) for path in names.fields.text):
        return _csl_item(source, place)
    return Entry(source, place)


def _csl_item(item: JsonObject, place: str | None) -> BibliographicRecord:
    people = [person for person in values_at(item, "author") if isinstance(person, dict)]
    is_article = str(item["type"]).startswith(("article", "paper"))
    return BibliographicRecord(
        first(_strings(item, "title")),
        _strings(item, "abstract"),
        authors=[", ".join(_strings(person, "family", "given", "literal")) for person in people],
        date=first(_strings(item, "issued.date-parts", "issued.raw", "issued.literal")),
        journal=first(_strings(item, "container-title")) if is_article else "",
        subjects=split_keywords(first(_strings(item, "keyword"))),
        id=first(_strings(item, "id")) or doi_in(first(_strings(item, "DOI"))),
        place=place,
    )


def _strings(item: JsonObject, *paths: str) -> list[str]:
    values = (value for path in paths for value in values_at(item, path))
    return [encodable(str(value)) for value in values]
