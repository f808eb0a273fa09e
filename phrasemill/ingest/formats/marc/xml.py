"""MARCXML.

Each record is cut out of the text and parsed alone. So a damaged one costs no others, and what
`enrich` does not change is copied verbatim.
"""

import io
import re
from collections.abc import Iterator
from functools import partial
from html import escape
from itertools import count

from lxml import etree
from pymarc import Field, Indicators, Leader, Record, Subfield

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import CUT_SHORT, AnyEntry, BadEntry, Chunk, Names, Tagging, found_in
from phrasemill.ingest.formats.marc.fields import bibliographic_record
from phrasemill.ingest.formats.marc.tags import retagged
from phrasemill.ingest.formats.xml_tree import SAFE, Element, cause_of
from phrasemill.ingest.input_file import InputFile, cut_after

_PREFIX = r"(?:[\w.-]+:)?"
_COMMENT = r"<!--.*?(?:-->|\Z)"
_END = re.compile(rf"</{_PREFIX}record\s*>")
_START = re.compile(rf"{_COMMENT}|<({_PREFIX})record[\s>]", re.S)
_ROOT = re.compile(rf"<({_PREFIX}collection)[\s>]")
_ROOT_END = re.compile(rf"</{_PREFIX}collection\s*>|<{_PREFIX}collection[^<>]*/>")
_EMPTY_ROOT = re.compile(rf"<{_PREFIX}collection[^<>]*(?:/>|>\s*</)")
_ANY_FIELD = re.compile(rf"<{_PREFIX}(?:control|data)field\s")
_FIELD_END = re.compile(
    rf"{_COMMENT}|(</{_PREFIX}(?:control|data)field\s*>|<{_PREFIX}(?:control|data)field[^<>]*/>)",
    re.S,
)


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    return found_in(chunks(file, names))


def chunks(file: InputFile, names: Names) -> Iterator[Chunk]:
    # The text only serves to find records. lxml gets their bytes back, and reads the declaration.
    text = io.TextIOWrapper(file.binary, file.encoding, "surrogateescape", newline="")
    parser, numbers = etree.XMLParser(**SAFE), count(1)
    opening, closing, rest = None, "", ""
    for segment in _segments(text):
        starts = [start for start in _START.finditer(segment) if start[1] is not None]
        is_whole = bool(starts) and bool(_END.search(segment, starts[-1].start()))
        at = starts[-1].start() if is_whole else len(segment)
        if opening is None:
            opening = segment[: starts[0].start() if starts else at].lstrip()
            closing = f"</{root[1]}>" if (root := _ROOT.search(opening)) else ""
        before, raw = segment[:at], segment[at:]
        is_cut = len(starts) > is_whole or _ANY_FIELD.search(
            re.sub(_COMMENT, "", before, flags=re.S)
        )
        yield Chunk(before, BadEntry(f"record {next(numbers)}", CUT_SHORT) if is_cut else None)
        rest = "" if raw else before
        if raw:
            place = f"record {next(numbers)}"
            try:
                alone = (opening + raw + closing).encode(file.encoding, "surrogateescape")
                tree = etree.fromstring(alone, parser)
                record = record_of(tree[-1] if closing else tree)
                tagged = partial(_tagged, raw, starts[-1][1], record.fields)
                yield Chunk(raw, bibliographic_record(record, place, file), tagged)
            except etree.XMLSyntaxError as error:
                yield Chunk(raw, BadEntry(place, f"the XML is damaged ({cause_of(error)})"))
            except DocumentError as error:
                yield Chunk(raw, BadEntry(place, str(error)))
    if next(numbers) == 1 and rest.strip() and not _EMPTY_ROOT.search(rest):
        raise DocumentError("it has no MARCXML records")
    if closing and not _ROOT_END.search(rest) and not _START.search(rest):
        yield Chunk("", BadEntry("at its end", "the file is cut short"))


def _segments(text: io.TextIOWrapper) -> Iterator[str]:
    """Cuts the text after each record's end tag, unless that is inside a comment."""
    held: list[str] = []
    in_comment = False
    for segment in cut_after(text.read, _END):
        held.append(segment)
        opened, closed = segment.rfind("<!--"), segment.rfind("-->")
        in_comment = in_comment if opened == closed else opened > closed
        if not in_comment:
            yield "".join(held)
            held.clear()
    if held:
        yield "".join(held)


def record_of(element: Element) -> Record:
    record = Record()
    record.leader = Leader((element.findtext("{*}leader") or "").ljust(24)[:24])
    for field in element.iterchildren("{*}controlfield", "{*}datafield"):
        subfields = [
            Subfield(
                part.get("code", ""), "".join(part.itertext()) if len(part) else part.text or ""
            )
            for part in field.iterchildren("{*}subfield")
        ]
        indicators = Indicators(field.get("ind1", " "), field.get("ind2", " "))
        record.fields.append(Field(field.get("tag", ""), indicators, subfields, field.text or ""))
    return record


def _tagged(raw: str, prefix: str, fields: list[Field], tagging: Tagging) -> str:
    ends = [end.end() for end in _FIELD_END.finditer(raw) if end[1]]
    if len(ends) != len(fields):
        raise DocumentError("its fields are nested in a way that MARCXML does not allow")
    written = [raw[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    indent = written[-1][: len(written[-1]) - len(written[-1].lstrip())]

    def write(field: Field) -> str:
        subfields = "".join(
            f'<{prefix}subfield code="{code}">{escape(value, quote=False)}</{prefix}subfield>'
            for code, value in field.subfields
        )
        attributes = f'tag="{field.tag}" ind1="{field.indicator1}" ind2="{field.indicator2}"'
        element = f"{indent}<{prefix}datafield {attributes}>{subfields}</{prefix}datafield>"
        return element.encode("ascii", "xmlcharrefreplace").decode()  # right in any encoding

    # The first field's text begins with the record's own tag and leader, which must stay first.
    start = next(_ANY_FIELD.finditer(raw)).start()
    written[0] = written[0][start:]
    return raw[:start] + "".join(retagged(fields, written, tagging, write)) + raw[ends[-1] :]
