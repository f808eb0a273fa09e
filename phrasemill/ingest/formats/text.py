"""A plain text file: one document."""

import re
from collections.abc import Iterator

from phrasemill.core.document import MAX_DOCUMENT_CHARACTERS
from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import BibliographicRecord, Names, require_decoded
from phrasemill.ingest.input_file import InputFile

# A short first line that stands alone and does not end like a sentence.
_TITLE = re.compile(r"(?:#+[ \t]+)?([^\n<]{0,199}[^\s.,;:<>])[^\S\n]*\n[^\S\n]*\n\s*")


def read(file: InputFile, names: Names) -> Iterator[BibliographicRecord]:
    title, text = split_title(whole_text(file))
    yield BibliographicRecord(title, [text])


def whole_text(file: InputFile, limit: int | None = None) -> str:
    limit = limit or MAX_DOCUMENT_CHARACTERS
    if len(text := file.text().read(limit + 1)) > limit:
        raise DocumentError(f"the text is longer than the limit of {limit:,} characters")
    require_decoded(text)
    if text.count("\0", 0, 1000) > 2:
        raise DocumentError("it has NUL characters, so it is not text")
    return text.strip()


def split_title(text: str) -> tuple[str, str]:
    title = _TITLE.match(text)
    return (title[1], text[title.end() :]) if title else ("", text)
