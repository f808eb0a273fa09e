"""Runs PDFium in a process of its own, which a broken or hostile file may crash or exhaust."""

import math
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from phrasemill.core.document import MAX_DOCUMENT_CHARACTERS
from phrasemill.core.errors import DocumentError
from phrasemill.core.pool import Pool, ProcessLostError
from phrasemill.ingest.entries import tidy

MAX_MEMORY_BYTES = 3 * 2**30
MAX_SECONDS = 300
_MARGIN = 0.1  # of a page's height
_TITLE_CHARACTERS = 3000
_LINE_END_HYPHEN = "\ufffe"


@dataclass(frozen=True)
class Page:
    lines: list[str]
    margins: list[str]
    """The lines at its top and bottom."""


@dataclass(frozen=True)
class Pdf:
    properties: dict[str, str]
    pages: list[Page]
    largest_text: str
    """The text in the largest type on the first page, if that is larger than the rest."""


def read_pdf(content: bytes) -> Pdf:
    try:
        answer: Pdf = _pool().run(content, MAX_SECONDS)
    except ProcessLostError as error:
        raise DocumentError(
            "the PDF crashed its reader, or needs more than the limit of "
            f"{MAX_MEMORY_BYTES // 2**30} GB or {MAX_SECONDS} seconds"
        ) from error
    return answer


@cache
def _pool() -> Pool:
    return Pool(_reading)


def _reading() -> Callable[[bytes], Pdf]:
    _limit_resources()
    return _read


def _limit_resources() -> None:
    if sys.platform == "linux":
        import resource

        for kind, limit in (
            (resource.RLIMIT_AS, MAX_MEMORY_BYTES),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError):  # the system's own limit is lower
                resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _read(content: bytes) -> Pdf:
    import pypdfium2 as pdfium  # type: ignore[import-untyped]

    pages: list[Page] = []
    largest_text, size = "", 0
    try:
        with closing(pdfium.PdfDocument(content)) as document:
            for page in document:
                with closing(page):
                    text = page.get_textpage()
                    if (size := size + text.count_chars()) > MAX_DOCUMENT_CHARACTERS:
                        limit = f"{MAX_DOCUMENT_CHARACTERS:,} characters"
                        raise DocumentError(f"the text is longer than the limit of {limit}")
                    largest_text = largest_text if pages else _largest_text(text)
                    pages.append(_page(text, *page.get_bbox()))
            return Pdf(document.get_metadata_dict(), pages, largest_text)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise DocumentError("the PDF is encrypted; save a copy with no password") from None
        raise DocumentError("the PDF is damaged") from None


def _page(text: Any, left: float, bottom: float, right: float, top: float) -> Page:
    lines = _lines(text.get_text_range().replace(_LINE_END_HYPHEN, "-\n"))
    margin = _MARGIN * (top - bottom)
    head = _lines(text.get_text_bounded(left, top - margin, right, top))
    foot = _lines(text.get_text_bounded(left, bottom, right, bottom + margin))
    # A layout with wide margins sets them further in, where they are still first or last.
    outer = [line for line in lines[:1] + lines[-1:] if not line.endswith(".")]
    return Page(lines, list(dict.fromkeys([*head, *foot, *outer])))


def _lines(text: str) -> list[str]:
    return list(filter(None, map(tidy, text.splitlines())))


def _largest_text(text: Any) -> str:
    from pypdfium2 import raw

    matrix, size = raw.FS_MATRIX(), 0
    characters = []
    for index in range(min(text.count_chars(), _TITLE_CHARACTERS)):
        character = chr(min(raw.FPDFText_GetUnicode(text, index), sys.maxunicode))
        # Spaces that PDFium adds have no size, and text that runs sideways is a stamp.
        if not character.isspace() and raw.FPDFText_GetMatrix(text, index, matrix):
            scale = math.hypot(matrix.c, matrix.d) if abs(matrix.a) > abs(matrix.b) else 0
            size = round(raw.FPDFText_GetFontSize(text, index) * scale)
        characters.append((size, character if character.isprintable() else " "))
    runs = [
        (size, tidy("".join(character for _, character in run)))
        for size, run in groupby(characters, lambda sized: sized[0])
    ]
    worded = [run for run in runs if len(run[1]) > 3]  # not a drop capital
    if len({size for size, _ in worded}) < 2:
        return ""
    return max(worded, key=lambda run: run[0])[1]
