"""RIS, and Web of Science's plain text, which is often saved under the same suffix."""

import re
from collections.abc import Iterator

from rispy.parser import RisParser, WokParser  # type: ignore[import-untyped]

from phrasemill.core.errors import DocumentError
from phrasemill.core.settings import digest_of
from phrasemill.ingest.entries import (
    CUT_SHORT,
    AnyEntry,
    BadEntry,
    BibliographicRecord,
    Names,
    doi_in,
    first,
    require_decoded,
    split_list,
    tidy,
)
from phrasemill.ingest.input_file import InputFile, cut_after

_DASH = r"[^\S\n]{1,2}[-–—]"
_START = re.compile(rf"\ufeff?(?:(TY){_DASH}|PT [A-Z][^\S\n]*\n)")
_BEFORE_A_RECORD = re.compile(rf"\n(?={_START.pattern})")
# In RIS the dash matters: EndNote writes a keyword such as `ER` alone on its line.
_RIS_END = re.compile(rf"^ER{_DASH}[^\w\n]*$", re.M)
_WEB_OF_SCIENCE_END = re.compile(r"^ER[^\w\n]*$", re.M)
_TAG = re.compile(r"[A-Z][A-Z\d]  -")
_FIELD = re.compile(r"^(?:TI|T1|AB|AU|A1) ", re.M)
_TAGS = "TY PT UK A1 AB AF AN AU CA DA DE DI DO ID JA JF JO KW N2 PY SO SP T1 T2 TI UR UT VL Y1"
# Every tag is read as a list of its lines, since only the tag says what a second line means.
_OPTIONS = {
    "mapping": {tag: tag for tag in _TAGS.split()},
    "list_tags": _TAGS.split(),
    "delimiter_tags_mapping": {},
    "ignore": [],
    "skip_unknown_tags": True,
}
_IN_A_SERIAL = ("JOUR", "EJOUR", "JFULL", "MGZN", "NEWS", "CONF", "CPAPER", "INPR", "ABST")


class _Tags(dict[str, list[str]]):
    def lines(self, *tags: str) -> list[str]:
        """The lines of the first tag that has any."""
        return next((self[tag] for tag in tags if any(self.get(tag, []))), [])

    def text(self, *tags: str) -> str:
        return tidy(" ".join(self.lines(*tags)))


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    line, has_records = 1, False
    for segment in cut_after(file.text().read, _BEFORE_A_RECORD):
        outside = 0
        if start := _START.match(segment):
            has_records = True
            end = (_RIS_END if start[1] else _WEB_OF_SCIENCE_END).search(segment)
            outside = end.end() if end else len(segment)
            try:
                if not end:
                    raise DocumentError(f"{CUT_SHORT}: it has no ER line")
                text = segment[: end.start()].lstrip("\ufeff")
                yield _record(text, f"line {line}", is_ris=bool(start[1]))
            except DocumentError as error:
                yield BadEntry(f"line {line}", str(error))
        if field := _FIELD.search(segment, outside):
            has_records = True
            at = line + segment.count("\n", 0, field.start())
            yield BadEntry(f"line {at}", "the record does not begin with TY or PT")
        line += segment.count("\n")
    if file.opening and not has_records:
        raise DocumentError("it has no RIS or Web of Science records")


def _record(text: str, place: str, *, is_ris: bool) -> BibliographicRecord:
    require_decoded(text)
    if is_ris:
        # Web pages and word processors squeeze the spaces, and change the dash.
        spaces = "{2}" if text[3].isspace() else "{1,2}"
        text = re.sub(rf"(?m)^([A-Z][A-Z\d])[^\S\n]{spaces}[-–—]", r"\1  -", text.rstrip())
        # Further down, such a line continues the field above it.
        if not _TAG.match(line := first(text.split("\n")[1:])):
            raise DocumentError(f"the line {line[:40]!r} does not begin with a tag")
        (tags,) = RisParser(**_OPTIONS).parse(text + "\nER  - ")
        return _from_ris(_Tags(tags), place)
    (tags,) = WokParser(**_OPTIONS).parse(text + "ER")
    return _from_web_of_science(_Tags(tags), place)


def _from_ris(tags: _Tags, place: str) -> BibliographicRecord:
    # EndNote's ID is a record's number in one library, and an AN is one in some database.
    named = (name for name in (tags.text("ID"), tags.text("AN")) if not name.isdigit())
    in_a_serial = "".join(tags["TY"]).upper() in _IN_A_SERIAL
    return BibliographicRecord(
        tags.text("TI", "T1"),
        ["\n".join(tags.lines("AB", "N2"))],
        authors=tags.lines("AU", "A1"),
        date=tags.text("PY", "Y1", "DA"),
        journal=first(tags.lines("JF", "T2", "JO", "JA") if in_a_serial else tags.lines("JF")),
        subjects=split_list("\n".join(tags.lines("KW"))),
        id=doi_in(tags.text("DO")) or first(named) or _citation_digest(tags),
        place=place,
    )


def _from_web_of_science(tags: _Tags, place: str) -> BibliographicRecord:
    return BibliographicRecord(
        tags.text("TI"),
        [tags.text("AB")],
        authors=tags.lines("AF", "AU", "CA"),
        date=tags.text("PY"),
        journal=tags.text("SO"),
        subjects=split_list(tags.text("DE")),
        id=tags.text("UT") or doi_in(tags.text("DI")),
        place=place,
    )


def _citation_digest(tags: _Tags) -> str:
    """An id made from the citation, which stays the same when an abstract or keywords are added."""
    parts = ("TI T1", "AU A1", "PY Y1 DA", "JF T2 JO JA", "VL", "SP", "UR")
    return digest_of([tags.text(*choices.split()) for choices in parts])
