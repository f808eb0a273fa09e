"""JATS and its forerunner NLM: journal articles."""

from collections.abc import Iterator
from dataclasses import replace

from phrasemill.ingest.entries import BibliographicRecord, Names, doi_in, first
from phrasemill.ingest.formats.xml_tree import Element, blocks_of, local_name, records_in, text_of
from phrasemill.ingest.input_file import InputFile

_BREAKS = frozenset(["p", "title", "sec", "list-item", "term", "def", "caption", "disp-quote"])
_NOT_PROSE = frozenset(
    {"xref", "label", "object-id", "table", "alt-text", "attrib", "permissions", "ref-list"}
    | {"disp-formula", "inline-formula", "math", "tex-math", "supplementary-material", "code"}
)


def read(file: InputFile, names: Names) -> Iterator[BibliographicRecord]:
    articles = records_in(file, lambda element: local_name(element) == "article")
    for article in articles:
        is_whole_file = article.getparent() is None
        yield replace(
            bibliographic_record(article),
            place=None if is_whole_file else f"line {article.sourceline}",
        )


def bibliographic_record(article: Element) -> BibliographicRecord:
    def found(path: str) -> list[Element]:
        return list(article.iterfind("/".join(s and "{*}" + s for s in path.split("/"))))

    def texts(*paths: str) -> list[str]:
        return [text_of(element) for path in paths for element in found(f"front//{path}")]

    parts = [*found("front//abstract"), *found("body"), *found("floats-group")]
    blocks = [block for part in parts for block in blocks_of(part, _BREAKS, _NOT_PROSE)]
    if references := [_reference(ref) for ref in found("back//ref")]:
        blocks += ["References", *references]
    titles = [*found("front//title-group/article-title"), *found("front//title-group/subtitle")]
    categories = [
        text_of(subject)
        for group in found("front//article-categories/subj-group")
        if "discipline" in group.get("subj-group-type", "").lower()
        for subject in group.iter("{*}subject")
    ]
    return BibliographicRecord(
        ": ".join(text for title in titles for text in blocks_of(title, (), ("xref", "fn"))),
        blocks,
        authors=[
            _name(person)
            for person in found("front//article-meta/contrib-group/contrib")
            if person.get("contrib-type", "author") == "author"
        ],
        date=min(texts("pub-date/year"), default=""),
        journal=first(texts("journal-title")),
        subjects=texts("kwd") or categories,
        id=doi_in(first(texts("article-id[@pub-id-type='doi']"))),
    )


def _name(person: Element) -> str:
    if (group := person.find("{*}collab")) is not None:
        return first(blocks_of(group, (), ("contrib-group", "xref")))
    parts = [text_of(person.find(f".//{{*}}{part}")) for part in ("surname", "given-names")]
    return ", ".join(filter(None, parts)) or text_of(person.find("{*}string-name"))


def _reference(reference: Element) -> str:
    """A reference as its title and year, or its whole text if it has no title.

    The cited title says what the article is about; its authors and journal do not. The year is kept
    because the extractor knows a list of references by its years.
    """
    titles = (reference.find(f".//{{*}}{t}") for t in ("article-title", "chapter-title", "source"))
    if title := first(map(text_of, titles)):
        return f"{title.rstrip('.')}. {text_of(reference.find('.//{*}year'))}"
    return " ".join(blocks_of(reference, ("name", "year"), ("label",)))
