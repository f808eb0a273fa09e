"""Streams XML without ever loading a DTD or an external entity, and takes the text out of it."""

import html
import re
from collections.abc import Callable, Container, Iterator
from itertools import chain
from typing import Any

from lxml import etree

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import MAX_RECORD_CHARACTERS, TOO_LONG, tidy
from phrasemill.ingest.input_file import BLOCK_BYTES, InputFile

Element = Any  # lxml ships no types

# Without `huge_tree`, libxml2 also limits nesting, text nodes and the expansion of entities.
SAFE: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_ADVICE = re.compile(
    r",? (?:use|try) XML_PARSE_HUGE.*|, see xml\w+.*|\s*, line \d+, column \d+", re.S
)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def cause_of(error: etree.XMLSyntaxError) -> str:
    return _ADVICE.sub("", error.msg).strip()


def root_of(file: InputFile) -> str:
    blocks = (file.head[at : at + 1024] for at in range(0, len(file.head), 1024))
    _, root = next(_events(blocks))
    return str(root.tag)


def records_in(file: InputFile, is_record: Callable[[Element], bool]) -> Iterator[Element]:
    """Streams each complete record element, and frees it once the caller has moved on."""
    size = 0

    def blocks() -> Iterator[bytes]:
        nonlocal size
        while block := file.binary.read(BLOCK_BYTES):
            if (size := size + len(block)) > MAX_RECORD_CHARACTERS:
                raise DocumentError(TOO_LONG)
            yield block

    for event, element in _events(blocks()):
        if event == "end" and is_record(element):
            yield element
            size = 0
            element.clear(keep_tail=True)
            while element.getparent() is not None and element.getprevious() is not None:
                del element.getparent()[0]


def _events(blocks: Iterator[bytes]) -> Iterator[tuple[str, Element]]:
    parser = etree.XMLPullParser(("start", "end"), **SAFE)
    # Harvesters and editors leave blank lines above the declaration.
    blocks = chain([next(blocks, b"").lstrip()], blocks)
    try:
        for block in blocks:
            try:
                parser.feed(block)
            finally:  # what came before any damage is good
                yield from parser.read_events()
        # If this fails it has ended every open element, and half a record would pass for whole.
        parser.close()
        yield from parser.read_events()
    except etree.XMLSyntaxError as error:
        raise DocumentError(
            f"the XML is damaged or cut short at line {max(1, error.lineno or 0)} "
            f"({cause_of(error)}), so nothing after that was read"
        ) from error


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join(blocks_of(element, breaks=()))


def blocks_of(root: Element, breaks: Container[str], leave_out: Container[str] = ()) -> list[str]:
    """The text under `root`, cut wherever an element named in `breaks` begins or ends."""
    blocks: list[list[str]] = [[]]

    def visit(element: Element) -> None:
        name = local_name(element)
        if name in breaks:
            blocks.append([])
        if element.tag is etree.Entity:
            # JATS uses HTML's names for characters, and declares them in a DTD that is not loaded.
            known = html.unescape(element.text)
            blocks[-1].append(" " if known.endswith(";") else known)
        elif name in ("br", "break") or name in leave_out:
            blocks[-1].append(" ")
        else:
            blocks[-1].append(element.text or "")
            for child in element:
                visit(child)
                blocks[-1].append(child.tail or "")
        if name in breaks:
            blocks.append([])

    visit(root)
    return [text for block in blocks if (text := tidy("".join(block)))]
