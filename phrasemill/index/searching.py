"""What a reader can ask of an index, and what comes back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from phrasemill.core.errors import OptionError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, encodable, values_at
from phrasemill.index.query import Query
from phrasemill.mappings.declared import detail_in

LONGEST_VALUE = 256
"""Of a field to filter by. Dynamic mappings and schemaless Solr keep no more either."""
KEYS_PER_SHARD = 2000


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
    total: int
    hits: list[Found] = field(default_factory=list)
    facets: list[Facet] = field(default_factory=list)
    values: dict[str, list[Facet]] = field(default_factory=dict)
    """The commonest values of those counted fields that have any, and that the engine can count."""


class UncountableFieldError(OptionError):
    def __init__(self, name: str, remedy: str) -> None:
        super().__init__(f"The index cannot filter or count by whole values of {name!r}: {remedy}.")


class Searcher(ABC):
    """Keeps what it has read of a schema, so take a new one to see a change there.

    `tests/index/test_searching.py` defines it.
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
