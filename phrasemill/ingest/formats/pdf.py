"""A PDF with a text layer: one document, without running heads and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import (
    BibliographicRecord,
    Names,
    doi_in,
    split_keywords,
    tidy,
    year_in,
)
from phrasemill.ingest.formats.pdfium import Page, read_pdf
from phrasemill.ingest.formats.properties import authors_in, best_title
from phrasemill.ingest.input_file import InputFile

MAX_BYTES = 1_000_000_000
_PAGE_NUMBER = re.compile(
    r"[-–\[( ]*(?i:page |p\. ?|seite )?(?:\d{1,4}|x{0,3}(?:i[xv]|v?i{0,3}))(?: ?(?:of|/|von) ?\d+)?"
    r"[-–\]) ]*"
)
_FEWEST_REPEATS = 3
_OPENING_PAGES = 2
_LONGEST_TITLE = 400


def read(file: InputFile, names: Names) -> Iterator[BibliographicRecord]:
    if b"%PDF-" not in file.head[:1024]:
        raise DocumentError("it is not a PDF" if file.head else "the file is empty")
    content = file.whole(MAX_BYTES)
    # PDFium would mend such a file, and say nothing of the pages that it lacks.
    if b"%%EOF" not in content.rstrip(b"\0")[-4096:]:
        raise DocumentError("the PDF is cut short, as by a download that broke off")
    pdf = read_pdf(content)
    pages = _without_furniture(pdf.pages)
    if not any(pages):
        raise DocumentError("the PDF has no text; if it is scanned, it needs OCR first")
    if 2 * (blank := pages.count("")) > len(pages):
        file.remarks.append(f"{blank} of its {len(pages)} pages have no text; scans need OCR")
    opening = tidy(" ".join(line for page in pdf.pages[:_OPENING_PAGES] for line in page.lines))
    shown = pdf.largest_text if len(pdf.largest_text) <= _LONGEST_TITLE else ""
    title = best_title(pdf.properties["Title"][:_LONGEST_TITLE], shown, opening)
    text = "\n".join(filter(None, pages))
    if title:
        text = re.sub(
            r"(?m)^" + r"\s+".join(map(re.escape, title.split())) + "$", "", text, count=1
        )
    # Publishers put the citation in the subject. A file's own date may be that of a scan.
    citation = subject if doi_in(subject := pdf.properties["Subject"]) else ""
    made = str(year_in(pdf.properties["CreationDate"][:10]))
    yield BibliographicRecord(
        title,
        [text],
        authors=authors_in(pdf.properties["Author"]),
        date=str(year_in(citation.partition("10.")[0]) or (made if made in opening else "")),
        journal=re.split(r"[,.]? \(?\d|,|(?i:doi|https?):|10\.", citation)[0].strip(" .;"),
        subjects=split_keywords(pdf.properties["Keywords"]),
    )


def _without_furniture(pages: Sequence[Page]) -> list[str]:
    """Drops page numbers, and lines that recur in the margins with only their numbers changed."""
    repeats = Counter(shape for page in pages for shape in set(map(_shape, page.margins)))
    fewest = max(2, min(_FEWEST_REPEATS, len(pages)))
    texts = []
    for page in pages:
        lines = list(page.lines)
        for line in page.margins:
            is_furniture = repeats[_shape(line)] >= fewest or _PAGE_NUMBER.fullmatch(line)
            if is_furniture and line in lines:
                lines.remove(line)
        texts.append("\n".join(lines))
    return texts


def _shape(line: str) -> str:
    return re.sub(r"[\d\s]+", "", line)
