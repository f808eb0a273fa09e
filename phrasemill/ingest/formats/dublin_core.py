"""Dublin Core in XML, simple or qualified: one record, or many under one root."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import (
    BibliographicRecord,
    Names,
    doi_in,
    first,
    is_uri,
    split_list,
    year_in,
)
from phrasemill.ingest.formats.xml_tree import Element, local_name, records_in, text_of
from phrasemill.ingest.input_file import InputFile

_NAMESPACES = ("{http://purl.org/dc/elements/1.1/}", "{http://purl.org/dc/terms/}")
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


def read(file: InputFile, names: Names) -> Iterator[BibliographicRecord]:
    has_records = False
    for record in records_in(file, _is_outermost_record):
        has_records = True
        is_whole_file = record.getparent() is None
        yield replace(
            bibliographic_record(record),
            place=None if is_whole_file else f"line {record.sourceline}",
        )
    if not has_records:
        raise DocumentError("it has no Dublin Core records")


def is_record(element: Element) -> bool:
    return any(map(_is_term, element))


def _is_outermost_record(element: Element) -> bool:
    """Whether the element is a record that is not inside a term.

    In RDF, a term may hold the description of something else, such as the journal.
    """
    return is_record(element) and not any(map(_is_term, [element, *element.iterancestors()]))


def _is_term(element: Element) -> bool:
    return str(element.tag).startswith(_NAMESPACES)


def bibliographic_record(record: Element) -> BibliographicRecord:
    terms = defaultdict(list)
    for term in filter(_is_term, record):
        if value := text_of(term) or term.get(f"{_RDF}resource"):
            terms[local_name(term)].append(value)
    title, *other_titles = terms["title"] or [""]
    identifiers = [*terms["identifier"], record.get(f"{_RDF}about", "")]
    # A repository adds the dates on which it took the work in, which are later.
    years = filter(None, map(year_in, terms["issued"] or terms["date"] or terms["created"]))
    summaries = [*terms["abstract"], *terms["description"], *terms["tableOfContents"]]
    return BibliographicRecord(
        title,
        [*other_titles, *terms["alternative"], *dict.fromkeys(summaries)],
        authors=terms["creator"],
        date=str(min(years, default="")),
        subjects=[subject for each in terms["subject"] for subject in split_list(each)],
        # An ISSN is an identifier too, but one that a journal's articles share.
        id=first([*map(doi_in, identifiers), *filter(is_uri, identifiers)])
        or first(name for name in identifiers if "issn" not in name.lower()),
    )
