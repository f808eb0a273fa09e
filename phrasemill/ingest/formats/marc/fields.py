"""Converts a MARC 21 record to a `BibliographicRecord`."""

import re
from collections.abc import Iterator

from pymarc import Field, Record

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import (
    BibliographicRecord,
    Header,
    datestamp_in,
    first,
    is_uri,
    tidy,
    year_in,
)
from phrasemill.ingest.formats.marc.tags import our_fields
from phrasemill.ingest.input_file import InputFile

# Leader/06 of authority, holdings, classification and community information records.
_NOT_BIBLIOGRAPHIC = "zuvxywq"
_TEXTS = {"242": "abnp", "246": "abnp", "520": "ab", "505": "at"}
_NAMES = {"100": "a", "110": "ab", "111": "a", "700": "a", "710": "ab", "711": "a"}
_HEADINGS = {"600": "a", "610": "ab", "611": "a", "630": "a", "650": "a", "651": "a"}
# Cataloguers end a part with the mark that introduces the next. An initial keeps its stop.
_CLOSING_MARKS = re.compile(r"(?:[ ,:;/=]{1,4}| --|(?<!\b\w)(?<!\betc)(?<!\b[JS]r)(?<!\.)\.)$")
_NON_SORTING = dict.fromkeys([0x88, 0x89, 0x98, 0x9C])


def bibliographic_record(record: Record, place: str, file: InputFile) -> BibliographicRecord | None:
    if record.leader[6] in _NOT_BIBLIOGRAPHIC:
        file.skipped["holdings and authority records"] += 1
        return None
    title = first(_parts(record, {"245": "abknp"})).replace(" : ", ": ")
    blocks = [part for text in _parts(record, _TEXTS) for part in text.split(" -- ")]
    header = Header(
        agency=tidy(_control(record, "003")),
        datestamp=datestamp_in(_control(record, "005")),
        is_deleted=record.leader[5] == "d",
    )
    if not title and not blocks and not header.is_deleted:
        raise DocumentError("the record has no title in 245, so it may not be MARC 21")
    dates = [
        _control(record, "008")[7:11],
        *(date for field in record.get_fields("264", "260") for date in field.get_subfields("c")),
    ]
    return BibliographicRecord(
        title,
        blocks,
        authors=list(_parts(record, _NAMES)),
        date=first(date for date in dates if year_in(date)),
        journal=first(_parts(record, {"773": "t"})),
        subjects=list(_subjects(record)),
        id=tidy(_control(record, "001")),
        place=place,
        header=header,
    )


def _control(record: Record, tag: str) -> str:
    return first(field.data or "" for field in record.get_fields(tag))


def _parts(record: Record, codes: dict[str, str]) -> Iterator[str]:
    return (_part(field, codes[tag]) for tag in codes for field in record.get_fields(tag))


def _part(field: Field, codes: str) -> str:
    values = [tidy(value) for value in field.get_subfields(*codes)]
    if field.tag == "245" and len(values) > 1 and values[0][-1:].isalnum():
        values[0] += ":"  # newer records leave the marks out
    text = " -- ".join(map(_trimmed, values)) if field.tag == "505" else " ".join(values)
    return text if field.tag == "520" else _trimmed(text)


def _trimmed(text: str) -> str:
    return _CLOSING_MARKS.sub("", tidy(text.translate(_NON_SORTING)))


def _subjects(record: Record) -> Iterator[str]:
    """The record's subject headings and URIs.

    Ours are left out, or a model would be trained and judged on its own output.
    """
    ours = our_fields(record.fields)
    for number, field in enumerate(record.fields):
        if number in ours:
            continue
        if field.tag in _HEADINGS:
            yield _part(field, _HEADINGS[field.tag])
            links = (link.removeprefix("(uri)").strip() for link in field.get_subfields("0"))
            yield from filter(is_uri, links)
        elif field.tag == "653":
            yield from map(_trimmed, field.get_subfields("a"))
