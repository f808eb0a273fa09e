"""What a format's reader yields: entries, and for `enrich` the chunks that hold them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from phrasemill.core.document import MAX_DOCUMENT_CHARACTERS, Heading, Keyphrase
from phrasemill.core.errors import DocumentError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields

# Room for the largest text with much of it escaped, and for other fields beside it.
MAX_RECORD_CHARACTERS = 3 * MAX_DOCUMENT_CHARACTERS
TOO_LONG = f"the record is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"
CUT_SHORT = "the record is cut short"
UNDECODED = "it has bytes that do not fit the file's encoding; save the file as UTF-8"
SUBJECT_FIELDS = ("subjects", "subject_uris")

_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_LIST_SEPARATOR = re.compile(r";|\|\|?|[\r\n]")
_ESCAPED_BYTE = re.compile(r"[\udc80-\udcff]")
_DOI = re.compile(r"10\.\d{4,9}/\S+")


@dataclass(frozen=True, slots=True)
class Names:
    """What the user calls the fields of a record."""

    fields: Fields
    id: str


@dataclass(frozen=True, slots=True)
class Entry:
    """A record whose fields the user has named, as in JSON or a table."""

    source: JsonObject
    place: str | None = None
    """Such as `line 3`. None if the record is the whole file."""


@dataclass(frozen=True, slots=True)
class Header:
    """What an export says about a record, beyond its content."""

    agency: str = ""
    """Whose numbering the id belongs to, as in MARC's 003."""
    datestamp: str = ""
    """When it last changed, as 14 digits."""
    is_deleted: bool = False
    has_unique_id: bool = False
    """Whether no other record anywhere has its id."""


@dataclass(frozen=True, slots=True)
class BibliographicRecord:
    """A record from a format that has a structure of its own."""

    title: str = ""
    blocks: Sequence[str] = ()
    """Paragraphs and headings, in reading order."""
    authors: Sequence[str] = ()
    date: str = ""
    journal: str = ""
    subjects: Sequence[str] = ()
    """Headings, or their URIs."""
    id: str = ""
    place: str | None = None
    header: Header = field(default_factory=Header)

    def source(self, fields: Fields) -> JsonObject:
        subjects = _distinct(self.subjects)
        facets = {
            "authors": _distinct(self.authors),
            "year": year_in(self.date),
            "journal": tidy(self.journal),
            "subjects": [subject for subject in subjects if not is_uri(subject)],
            "subject_uris": [subject for subject in subjects if is_uri(subject)],
        }
        title = tidy(self.title)
        text = unicodedata.normalize("NFC", "\n\n".join(filter(None, map(str.strip, self.blocks))))
        text_field = next((name for name in fields.text if name not in facets), "text")
        content: JsonObject = {fields.title: title, text_field: text}
        if title and text_field == fields.title:
            content[text_field] = [title, text] if text else title
        return {name: value for name, value in (facets | content).items() if value}


@dataclass(frozen=True, slots=True)
class BadEntry:
    """A record that could not be read, with its place in the file and the cause."""

    place: str
    cause: str


AnyEntry = Entry | BibliographicRecord | BadEntry


def tidy(text: str) -> str:
    """Collapses whitespace and normalises to NFC, so that equal facet values are equal strings."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def first(values: Iterable[str]) -> str:
    return next((value for value in values if value.strip()), "")


def split_list(text: str) -> list[str]:
    """Splits at semicolons, bars and line ends. Names and inverted headings keep their commas."""
    return _distinct(_LIST_SEPARATOR.split(text))


def split_keywords(text: str) -> list[str]:
    """Splits authors' keywords. Commas separate them if no semicolon or line end does."""
    text = re.sub(r"\n[ \t]+|(?<=[,;])\n", " ", text.strip())  # a wrapped line
    return split_list(text if ";" in text or "\n" in text else text.replace(",", ";"))


def year_in(date: str) -> int | None:
    return int(year[1]) if (year := _YEAR.search(date)) else None


def datestamp_in(text: str) -> str:
    """14 digits from `2020-01-31`, `2020-01-31T12:00:00Z` or MARC's `20200131120000.0`."""
    digits = re.sub(r"[^0-9]", "", text)
    return digits[:14].ljust(14, "0") if len(digits) >= 8 else ""


def doi_in(text: str) -> str:
    return doi[0].lower() if (doi := _DOI.search(text)) else ""


def is_uri(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def is_decoded(text: str) -> bool:
    """Whether the text has no undecodable bytes.

    Files are decoded with `surrogateescape`, so that one bad line does not end the file.
    """
    return text.isascii() or not _ESCAPED_BYTE.search(text)


def require_decoded(text: str) -> None:
    if not is_decoded(text):
        raise DocumentError(UNDECODED)


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(tidy, values))))


@dataclass(frozen=True, slots=True)
class Tagging:
    """One record's tags, in the two forms that formats take them."""

    keyphrases: Sequence[Keyphrase]
    values: JsonObject
    """Our fields, with the detail as a string of JSON."""
    version: str
    """phrasemill's version."""
    subject_source: str | None = None
    """The vocabulary's MARC code."""
    heading_of: Callable[[str, str], Heading] | None = None
    """With a vocabulary, the parts of a concept's label, given its URI and that label."""


@dataclass(frozen=True, slots=True)
class Chunk:
    """A record, or what lies between two. Every part of a file is in one chunk."""

    untagged: str | bytes
    found: AnyEntry | None = None
    tagged: Callable[[Tagging], str | bytes] | None = None


def found_in(chunks: Iterable[Chunk]) -> Iterator[AnyEntry]:
    return (chunk.found for chunk in chunks if chunk.found)
