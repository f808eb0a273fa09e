"""Search queries, their results, and the searcher interface. No query is a syntax error."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from phrasemill.core.errors import OptionError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, encodable, values_at
from phrasemill.mappings.our_fields import detail_in

MAX_WORDS = 100
MAX_FACETS = 50
MAX_RESULTS = 1000
MAX_DEPTH = 10_000
MAX_PREFIX = 50
_TERM = re.compile(r'["“”]([^"“”]*)["“”]|([^\s"“”]+)')
_UNPRINTABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_ACCENTED = [chr(code) for code in range(0xE0, 0x100)]

LONGEST_VALUE = 256
"""The longest value to filter by. Dynamic mappings and schemaless Solr keep no more either."""
KEYS_PER_SHARD = 2000


@dataclass(frozen=True)
class Query:
    """Matches the documents that have every term and every facet."""

    text: str = ""
    facets: tuple[str, ...] = ()
    hit_limit: int = 10
    facet_limit: int = 20
    offset: int = 0
    excluded: tuple[str, ...] = ()
    filters: tuple[tuple[str, str], ...] = ()
    """Other fields, each with a value that it must have exactly."""
    id: str | None = None
    like: tuple[str, ...] = ()
    """Keys, of which a hit has at least one. Sharing more and rarer ones ranks higher."""
    facet_prefix: str = ""
    """Counts only the keys in which a word begins so. It does not change the hits."""

    def __post_init__(self) -> None:
        if len(re.findall(r"[^\W_]+", self.text)) > MAX_WORDS:
            raise OptionError(f"A query may have at most {MAX_WORDS} words.")
        if len(self.facets) + len(self.excluded) + len(self.filters) > MAX_FACETS:
            raise OptionError(f"A query may have at most {MAX_FACETS} facets.")
        if self.offset + self.hit_limit > MAX_DEPTH:
            raise OptionError(f"Only the first {MAX_DEPTH:,} hits can be shown: narrow the search.")
        if len(self.facet_prefix) > MAX_PREFIX:
            raise OptionError(f"Type at most {MAX_PREFIX} characters of a keyphrase.")

    @property
    def terms(self) -> list[str]:
        text = unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", self.text))
        found = (phrase or word for phrase, word in _TERM.findall(text))
        return [term for term in found if any(map(str.isalnum, term))]

    @property
    def is_unanswerable(self) -> bool:
        """Whether nothing can match, as for `???`, which is not empty but has no word."""
        has_no_word = bool(self.text.strip()) and not self.terms
        exact = (*self.facets, *(value for _, value in self.filters))
        return has_no_word or any(map(_UNPRINTABLE.search, exact))

    @property
    def is_narrowed(self) -> bool:
        chosen = self.facets or self.excluded or self.filters or self.like
        return bool(self.text.strip() or chosen or self.id is not None)

    @property
    def prefix_letters(self) -> list[str]:
        """For each character of `facet_prefix`, the characters that it matches."""
        typed = unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", self.facet_prefix))
        return [alike(character) for character in " ".join(typed.split())]

    @property
    def prefix_pattern(self) -> str:
        """`facet_prefix` as a regular expression for a whole key, in Lucene and Java alike."""
        classes = (
            each if each.isalnum() else "\\" + "\\".join(each) for each in self.prefix_letters
        )
        return r"(.*[ \-])?" + "".join(f"[{each}]" for each in classes) + ".*"


def alike(character: str) -> str:
    """The characters that a typed one matches: its cases and accented forms."""
    if character in " -":
        return " -"
    lower = character.lower()
    small = [lower, *(c for c in _ACCENTED if unicodedata.normalize("NFD", c)[0] == lower)]
    forms = dict.fromkeys([character, *small, *map(str.upper, small)])
    return "".join(form for form in forms if len(form) == 1)


@dataclass(frozen=True)
class Hit:
    id: str
    title: str
    keyphrases: list[str]


@dataclass(frozen=True)
class Facet:
    key: str
    count: int


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[Hit] = field(default_factory=list)
    facets: list[Facet] = field(default_factory=list)
    """Over all the matching documents: highest count first, then by key."""


@dataclass(frozen=True)
class View:
    """What to fetch beyond titles and keys. Nothing else leaves a searcher."""

    characters: int = 0
    """How much of each hit's text."""
    shown: tuple[str, ...] = ()
    counted: tuple[str, ...] = ()
    value_limit: int = 10
    detail: bool = False

    def paths(self, fields: Fields) -> list[str]:
        text = fields.text if self.characters else ()
        detail = [fields.detail] if self.detail else []
        return [fields.title, fields.keyphrases, *text, *self.shown, *detail]


@dataclass(frozen=True)
class Found(Hit):
    """A hit with the text, metadata and detail that a `View` asked for."""

    text: str
    metadata: dict[str, list[str]]
    detail: JsonObject

    @classmethod
    def of(cls, document_id: str, source: JsonObject, fields: Fields, view: View) -> "Found":
        title = fields.title_of(source)
        paths = fields.read if view.characters else ()
        passages = (text for path in paths for text in texts_at(source, path) if text != title)
        metadata = {name: list(dict.fromkeys(texts_at(source, name))) for name in view.shown}
        return cls(
            document_id,
            title,
            texts_at(source, fields.keyphrases),
            "\n\n".join(passages)[: view.characters],
            {name: values for name, values in metadata.items() if values},
            detail_in(source, fields) if view.detail else {},
        )


@dataclass(frozen=True)
class Listing:
    """The result of `Searcher.browse`: a page of hits, with facet and field value counts."""

    total: int
    hits: list[Found] = field(default_factory=list)
    facets: list[Facet] = field(default_factory=list)
    values: dict[str, list[Facet]] = field(default_factory=dict)
    """The commonest values of those counted fields that have any, and that the engine can count."""


class UncountableFieldError(OptionError):
    def __init__(self, name: str, remedy: str) -> None:
        super().__init__(f"The index cannot filter or count by whole values of {name!r}: {remedy}.")


class Searcher(ABC):
    """Full-text search and facet counts on one index. `tests/index/test_search.py` defines it.

    It caches the schema, so make a new one to see a change there.
    """

    def search(self, query: Query) -> Results:
        listing = self.browse(query, View())
        hits = [Hit(found.id, found.title, found.keyphrases) for found in listing.hits]
        return Results(listing.total, hits, listing.facets)

    @abstractmethod
    def browse(self, query: Query, view: View) -> Listing: ...

    @abstractmethod
    def background(self, keys: Sequence[str]) -> Results:
        """The size of the whole collection, and these keys' counts in it."""

    @abstractmethod
    def exact_field(self, name: str) -> str | None:
        """Where a field's whole values are kept, or None if the index knows no such field.

        Raises `UncountableFieldError` if they are not kept.
        """

    def countable(self, names: Iterable[str]) -> dict[str, str]:
        """The `exact_field` of each name that has one."""
        found = {}
        for name in names:
            try:
                if exact := self.exact_field(name):
                    found[name] = exact
            except UncountableFieldError:
                continue
        return found


def texts_at(source: JsonObject, path: str) -> list[str]:
    values = (value for value in values_at(source, path) if not isinstance(value, dict))
    return [text for text in map(as_text, values) if text]


def as_text(value: object) -> str:
    return encodable(str(value).lower() if isinstance(value, bool) else str(value))


def ranked(counts: Iterable[tuple[object, int]]) -> list[Facet]:
    facets = (Facet(as_text(key), count) for key, count in counts if count and key != "")
    return sorted(facets, key=lambda facet: (-facet.count, facet.key))
