"""Our fields in a MARC 21 record: a 650, 651 or 653 for each tag, linked by $8 to an 883."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import count
from typing import TypeVar

from pymarc import Field, Indicators, Subfield

from phrasemill.core.document import Keyphrase, TermType
from phrasemill.ingest.entries import Tagging, tidy

T = TypeVar("T")

_PROCESS = "phrasemill"
# A facet hides a weak tag among the others, but a catalogue shows each heading as a fact.
LEAST_SCORE = 0.05
# From the Library of Congress's Subject Heading and Term Source Codes.
_SOURCE_CODES = {
    "aims.fao.org/aos/agrovoc/": "agrovoc",
    "d-nb.info/gnd/": "gnd",
    "id.loc.gov/authorities/subjects/": "lcsh",
    "id.loc.gov/authorities/childrensSubjects/": "lcshac",
    "id.nlm.nih.gov/mesh/": "mesh",
    "id.worldcat.org/fast/": "fast",
    "vocab.getty.edu/aat/": "aat",
    "zbw.eu/stw/": "stw",
}
# These have a second indicator of their own, in place of 7 and a $2.
_INDICATORS = {"lcsh": "0", "lcshac": "1", "mesh": "2", "nal": "3", "cash": "5", "rvm": "6"}
_SUBDIVISIONS = {TermType.TOPIC: "x", TermType.PLACE: "z", TermType.PERIOD: "y", TermType.FORM: "v"}
_CONCEPT_TAGS, _PHRASE_TAGS = ("650", "651"), ("653",)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def our_fields(fields: Sequence[Field], sparing: Sequence[str] = ()) -> set[int]:
    """The positions of the headings and 883s that we added.

    A heading that another process's 883 also links to is not ours. Headings with a tag in `sparing`
    are left out, and so are their 883s.
    """
    spared = {link for field in fields if field.tag in sparing for link in field.get_subfields("8")}
    notes: set[int] = set()
    links: set[str] = set()
    foreign_links: set[str] = set()
    for number, field in enumerate(fields):
        if field.tag != "883" or spared.intersection(field.get_subfields("8")):
            continue
        if field.get("a", "").partition(" ")[0] == _PROCESS:
            notes.add(number)
            links.update(field.get_subfields("8"))
        else:
            foreign_links.update(field.get_subfields("8"))
    links -= foreign_links
    return notes | {
        number
        for number, field in enumerate(fields)
        if field.tag in _CONCEPT_TAGS + _PHRASE_TAGS
        and links.intersection(field.get_subfields("8"))
    }


def retagged(
    fields: Sequence[Field], written: Sequence[T], tagging: Tagging, write: Callable[[Field], T]
) -> list[T]:
    """The record's serialised fields, with our earlier tags of the same kind replaced.

    `written` has each of `fields` as the file has it.
    """
    ours = our_fields(fields, sparing=_PHRASE_TAGS if tagging.heading_of else _CONCEPT_TAGS)
    kept = [number for number in range(len(fields)) if number not in ours]
    result = [(fields[number].tag, written[number]) for number in kept]
    for field in _new_fields([fields[number] for number in kept], tagging):
        earlier = (n for n in range(len(result), 0, -1) if result[n - 1][0] <= field.tag)
        result.insert(next(earlier, 0), (field.tag, write(field)))
    return [item for _, item in result]


def _new_fields(kept: Sequence[Field], tagging: Tagging) -> Iterator[Field]:
    used = {re.split(r"\D", link)[0].lstrip("0") for f in kept for link in f.get_subfields("8")}
    links = (f"{number}\\p" for number in count(1) if str(number) not in used)
    for keyphrase in tagging.keyphrases:
        if keyphrase.score < LEAST_SCORE or any(_has(field, keyphrase) for field in kept):
            continue
        link = next(links)
        if keyphrase.uri:
            yield _heading(keyphrase.uri, keyphrase.key, link, tagging)
        else:
            yield _field("653", "  ", [("8", link), ("a", keyphrase.key)])
        process, today = f"{_PROCESS} {tagging.version}", f"{date.today():%Y%m%d}"
        note = {"8": link, "a": process, "c": f"{keyphrase.score:.2f}", "d": today}
        yield _field("883", "0 ", note.items())


def _heading(uri: str, label: str, link: str, tagging: Tagging) -> Field:
    assert tagging.heading_of is not None
    (term, term_type), *subdivisions = tagging.heading_of(uri, label)
    source = tagging.subject_source or _source_code(uri)
    indicator = _INDICATORS.get(source.lower(), "7")
    subfields = [
        ("8", link),
        ("a", term),
        *((_SUBDIVISIONS[kind], text) for text, kind in subdivisions),
        *[("2", source)] * (indicator == "7"),
        ("0", uri),
    ]
    return _field("651" if term_type is TermType.PLACE else "650", f" {indicator}", subfields)


def _has(field: Field, keyphrase: Keyphrase) -> bool:
    if keyphrase.uri:
        links = field.get_subfields("0") if field.tag in _CONCEPT_TAGS else []
        return any(link.removeprefix("(uri)").strip() == keyphrase.uri for link in links)
    terms = field.get_subfields("a") if field.tag == "653" else []
    return any(tidy(term).rstrip(".;,").lower() == keyphrase.key.lower() for term in terms)


def _source_code(uri: str) -> str:
    return next((code for place, code in _SOURCE_CODES.items() if place in uri), "local")


def _field(tag: str, indicators: str, values: Iterable[tuple[str, str]]) -> Field:
    subfields = [Subfield(code, _CONTROL.sub(" ", value)) for code, value in values]
    return Field(tag, Indicators(*indicators), subfields)
