"""Lists the file formats, and tells a file's format from its name or from how it begins.

A new format is a module in this package and a line in `FORMATS`. The module has
`read(file, names)`, and `chunks(file, names)` too if `enrich` can write it. It is imported on
first use, and its libraries with it.
"""

import importlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import AnyEntry, Chunk, Names
from phrasemill.ingest.input_file import STANDARD_INPUT, InputFile

_PREFACE = r"(?:.*\n){0,10}?"
_COLUMN = r'(?i:"? *(?:id|title|article title|text|abstract|ti) *"?)'
# A table of contents has two cells a line too, and `Abstract` is one of them.
_HEADER = rf"(?=(?:.*\t)?{_COLUMN}[\t\n])(?:\S(?:[^\t\n]*\t){{2}}.*\n.*\t|{_COLUMN}\t{_COLUMN}\n)"

_XML_SUFFIXES = (".xml", ".rdf")
# Web of Science, EndNote and Excel all export records under this name.
_VAGUE_SUFFIXES = (".txt", "")
_THESAURUS_SUFFIXES = (".ttl", ".nt", ".n3", ".jsonld", ".skos", ".owl", ".rdf", ".xml")
_SKOS_CONCEPT = re.compile(rb"(?:skos:|skos/core#)(?:Concept|prefLabel)|<Concept\b")
_SUBJECT_LIST = re.compile(r"<https?://\S+>\t")
_TAGGED_EXPORT = re.compile(r"%0 \w|PMID- \d|=LDR  ")
# Formats that share their suffixes: the one named, how the other begins, and the other.
_MISNAMED = (
    ("marc", r"<", "marcxml"),
    ("json", r"\{.*\}[ \t]*\n\s*\{", "jsonl"),
    ("jsonl", r"\[\s*\{|\{[ \t]*\n", "json"),
)
_WAYS_OUT = {
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "save the sheet as CSV"),
    **dict.fromkeys([".doc", ".odt", ".rtf"], "save it as DOCX"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z"], "unpack it first"),
}


@dataclass(frozen=True)
class Format:
    module: str
    suffixes: str = ""
    opening: str | None = None
    """A pattern for how such a file begins, used when its name leaves that open."""
    root: str | None = None
    """A pattern for its root element, as `{namespace}name`, if it is XML."""

    @property
    def read(self) -> Callable[[InputFile, Names], Iterator[AnyEntry]]:
        return self._part("read")  # type: ignore[no-any-return]

    @property
    def chunks(self) -> Callable[[InputFile, Names], Iterator[Chunk]] | None:
        return self._part("chunks")  # type: ignore[no-any-return]

    def _part(self, name: str) -> Any:
        return getattr(importlib.import_module(f"{__package__}.{self.module}"), name, None)


FORMATS = {
    "text": Format("text", ".txt .text"),
    "markdown": Format("markdown", ".md .markdown"),
    "html": Format("html", ".html .htm .xhtml", r"(?i)<(?:!doctype )?html", r"(\{.*\})?html"),
    "pdf": Format("pdf", ".pdf", r"%PDF-\d"),
    "docx": Format("docx", ".docx"),
    "jsonl": Format("jsonl", ".jsonl .ndjson"),
    "json": Format("json", ".json"),
    "csv": Format("table", ".csv"),
    "tsv": Format("table", ".tsv .tab", _PREFACE + _HEADER),
    "ris": Format("ris", ".ris .ciw", rf"{_PREFACE}(?:TY  ?- |PT [A-Z] *\n[A-Z]{{2}} )"),
    "bibtex": Format("bibtex", ".bib .bibtex", r"(?:%.*\n\s*)*@[A-Za-z]+ ?\{"),
    "marc": Format("marc.binary", ".mrc .marc .mrc8", r"\d{5}[a-z ]{3}..22\d{5}"),
    "marcxml": Format("marc.xml", ".marcxml", root=r"(\{.*MARC21.*\})?(collection|record)"),
    "jats": Format("jats", ".nxml .jats", root=r"(\{.*\})?(article|pmc-articleset)"),
    "oai": Format("oai", root=r"(\{.*\})?OAI-PMH|\{.*OAI/2\.0/\}(record|ListRecords)"),
    "dc": Format(
        "dublin_core", root=r"(\{.*\})?(dc|qualifieddc|dcCollection|metadata|records|RDF)"
    ),
}


class ThesaurusError(DocumentError):
    def __init__(self) -> None:
        super().__init__("this is a thesaurus, not a document; give it to --vocabulary")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def format_named_by(path: Path) -> Format | None:
    suffix = suffix_of(path)
    return next((kind for kind in FORMATS.values() if suffix in kind.suffixes.split()), None)


def format_of(file: InputFile) -> Format:
    if file.path == STANDARD_INPUT:
        return FORMATS["text"]
    suffix, named = suffix_of(file.path), format_named_by(file.path)
    if suffix in (".tsv", ".txt") and _SUBJECT_LIST.match(file.opening):
        raise ThesaurusError
    if named and suffix not in _VAGUE_SUFFIXES:
        twins = (
            FORMATS[name]
            for kind, start, name in _MISNAMED
            if named is FORMATS[kind] and re.match(start, file.opening)
        )
        return next(twins, named)
    if suffix in _XML_SUFFIXES or (not named and file.opening.startswith("<?xml")):
        return _format_of_xml(file)
    if suffix in _THESAURUS_SUFFIXES and _SKOS_CONCEPT.search(file.head):
        raise ThesaurusError
    for kind in FORMATS.values():
        if kind.opening and re.match(kind.opening, file.opening):
            return kind
    if _TAGGED_EXPORT.match(file.opening):
        raise DocumentError("cannot read this tagged export; export the records as RIS or MARC")
    if suffix in _VAGUE_SUFFIXES:
        return FORMATS["text"]
    way_out = _WAYS_OUT.get(suffix, "if it is in a format that is read, --input-format names it")
    raise DocumentError(f"cannot read {suffix} files; {way_out}")


def _format_of_xml(file: InputFile) -> Format:
    from phrasemill.ingest.formats.xml_tree import root_of

    root = root_of(file)
    if root.endswith("}RDF") and _SKOS_CONCEPT.search(file.head):
        raise ThesaurusError
    for kind in FORMATS.values():
        if kind.root and re.fullmatch(kind.root, root):
            return kind
    raise DocumentError(
        f"its root element, <{root.rpartition('}')[2]}>, is not that of MARCXML, JATS, "
        "Dublin Core, OAI-PMH or XHTML"
    )
