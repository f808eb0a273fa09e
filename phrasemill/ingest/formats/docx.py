"""Word documents, without page headers, footers, tables of contents and hidden text."""

import io
import zipfile
from collections.abc import Iterator

import docx
from docx.document import Document
from docx.oxml.ns import qn

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import BibliographicRecord, Names, first, split_keywords, tidy
from phrasemill.ingest.formats.properties import authors_in, best_title
from phrasemill.ingest.formats.text import split_title
from phrasemill.ingest.formats.xml_tree import Element, local_name
from phrasemill.ingest.input_file import InputFile, require_size

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_XML_BYTES = 100_000_000
_OLE = b"\xd0\xcf\x11\xe0"
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}


def read(file: InputFile, names: Names) -> Iterator[BibliographicRecord]:
    if file.head.startswith(_OLE):
        raise DocumentError("it is encrypted, or in Word's old format; save it as a plain DOCX")
    content = io.BytesIO(file.whole(MAX_UNPACKED_BYTES))
    try:
        _check_sizes(zipfile.ZipFile(content))
        document = docx.Document(content)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise DocumentError("it is cut short, damaged or not a Word document") from error
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    hiding = _hiding_styles(document)
    paragraphs = [
        (style, text)
        for paragraph in document.element.body.iter("{*}p")
        if not (style := styles.get(getattr(paragraph, "style", ""), "")).startswith("toc")
        and (text := _text(paragraph, hiding))
    ]
    if not paragraphs:
        raise DocumentError("it has no text; if it holds scanned pages, they need OCR")
    properties = document.core_properties
    blocks = [text for _, text in paragraphs]
    styled = first(text for style, text in paragraphs[:20] if style == "title")
    is_heading = paragraphs[0][0].startswith("heading")
    shown = blocks[0] if is_heading else split_title("\n\n".join(blocks[:2]))[0]
    title = styled or best_title(properties.title, shown, " ".join(blocks[:20]))
    yield BibliographicRecord(
        title,
        [block for block in blocks if block != title],
        authors=authors_in(properties.author),
        subjects=split_keywords(properties.keywords),
    )


def _check_sizes(archive: zipfile.ZipFile) -> None:
    """Refuses a zip bomb by its members' stated sizes, which zipfile never exceeds."""
    members = archive.infolist()
    pictures = sum(member.file_size for member in members if "/media/" in member.filename)
    unpacked = sum(member.file_size for member in members)
    require_size(pictures, MAX_UNPACKED_BYTES)
    if unpacked - pictures > MAX_XML_BYTES:
        raise DocumentError(f"its text unpacks to more than the limit of {MAX_XML_BYTES:,} bytes")


def _hiding_styles(document: Document) -> set[str]:
    """The ids of the styles that hide their text, directly or through a base style."""
    hiding = set()
    for style in document.styles:
        base, seen = style.element, set()
        while base is not None and _vanishes(base) is None and base not in seen:
            seen.add(base)
            base = base.base_style
        if base is not None and _vanishes(base):
            hiding.add(style.style_id)
    return hiding


def _vanishes(run_or_style: Element) -> bool | None:
    """Whether a run or style is marked as hidden. None if it inherits that from a style."""
    mark = run_or_style.find("{*}rPr/{*}vanish")
    return None if mark is None else mark.get(qn("w:val"), "true") not in ("0", "false", "off")


def _is_hidden(run: Element, paragraph: Element, hiding: set[str]) -> bool:
    if (own := _vanishes(run)) is not None:
        return own
    # The format makes this a toggle: a character style that hides undoes a paragraph's.
    return (getattr(run, "style", None) in hiding) != (getattr(paragraph, "style", None) in hiding)


def _text(paragraph: Element, hiding: set[str]) -> str:
    """A paragraph's visible text, with tracked changes accepted.

    Skips text boxes inside it, which have paragraphs of their own, and their fallback copies.
    """
    if next(paragraph.iterancestors("{*}Fallback"), None) is not None:
        return ""
    return tidy(
        "".join(
            part.text or "" if local_name(part) == "t" else _CHARACTERS.get(local_name(part), "")
            for run in paragraph.iter("{*}r")
            if next(run.iterancestors("{*}p", "{*}moveFrom")) is paragraph
            and not _is_hidden(run, paragraph, hiding)
            for part in run
        )
    )
