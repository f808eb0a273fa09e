"""What the pipeline needs from a search engine. `tests/index/test_contract.py` defines it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.core.settings import Settings, State
from phrasemill.index.search import Searcher
from phrasemill.mappings.our_fields import Tags

Position = Mapping[str, int]
"""How far the changes to each partition of an index (a shard, say) have been seen."""

PAGE_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Scope:
    """The filters that a sweep's documents must all pass."""

    fields: Fields = field(default_factory=Fields)
    query: str = ""
    stamp_prefix: str = ""
    ids: Sequence[str] | None = None
    largest_slice: int = 500
    is_for_writing: bool = True
    """If so, the sweep leaves out the parts of the index that are read-only."""

    def slice_size(self, total: int) -> int:
        """Documents per slice: few enough to keep several workers busy, enough for bulk writes."""
        return min(self.largest_slice, max(50, total // 16))


EVERYTHING = Scope()


@dataclass(frozen=True, slots=True)
class Slice:
    """A reference to some documents of one partition. It holds no text and no server state."""

    partition: str
    selector: JsonObject
    """The engine's own way to select the documents. Opaque to others."""


@dataclass(frozen=True)
class Sweep:
    """Every document that has changed since a position, cut into slices."""

    total: int
    slices: Iterator[Slice]
    end: Position


@dataclass(frozen=True, slots=True)
class StoredDocument:
    id: str
    source: JsonObject
    """The user's own fields."""
    tags: Tags | None = None
    version: Any = None
    """Whatever the engine needs to write to this very version. Opaque to others."""
    withheld: Sequence[str] = ()
    """Fields that it has but the engine does not return. Only `get` fills this in."""

    @property
    def where(self) -> str:
        return f"document {self.id!r}"

    def state(self, settings: Settings) -> State:
        return settings.state_of(self.tags.stamp, self.source) if self.tags else "pending"


class Write(Enum):
    """The result of a conditional write that was not rejected."""

    DONE = auto()
    CHANGED = auto()
    """The document changed or was deleted since it was read, so nothing was written."""


@dataclass(frozen=True, slots=True)
class Rejected:
    """The result of a write that was refused for one document."""

    cause: str


@dataclass(frozen=True)
class Counts:
    """How many of an index's documents are in each tagging state."""

    documents: int
    tagged: int
    failed: int
    without_tags: int = 0
    """Those that are up to date, but in which nothing was found."""

    @property
    def pending(self) -> int:
        return self.documents - self.tagged - self.failed - self.without_tags


Update = tuple[StoredDocument, Tags | None]
"""A document and its new tags. None removes our fields."""


class Index(Protocol):
    name: str
    """For messages, so it holds no secret."""
    needs_commits: bool
    """Whether a sweep finds a document only after someone else has published it."""

    def create(self) -> None:
        """Creates the index unless it exists."""

    def settings(self) -> Settings | None:
        """The settings that `prepare` recorded last, if any."""

    def require_safe(self, fields: Fields) -> None:
        """Raises `UnsafeIndexError` if the way that the index is set up forbids writing tags."""

    def has_field(self, path: str) -> bool:
        """Whether documents use this field. Asked only when the choice of fields is new."""

    def prepare(self, settings: Settings) -> None:
        """Raises `UnsafeIndexError`, or adds our fields and records the settings."""

    def get(self, ids: Sequence[str], fields: Fields) -> list[StoredDocument]:
        """Fetches documents by id, leaving out those that are missing or that an alias hides."""

    def as_stored(self, document_id: str, source: JsonObject) -> JsonObject:
        """The shape in which `get` would give this source back."""

    def store(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        """Writes whole documents, for `ingest`.

        One with a version from `get` replaces only that version. One without must be new.
        """

    def delete(
        self, documents: Sequence[StoredDocument], settings: Settings
    ) -> list[Write | Rejected]:
        """Deletes documents that are still as `get` gave them."""

    def sweep(self, since: Position | None = None, scope: Scope = EVERYTHING) -> Sweep: ...

    def read(self, part: Slice, fields: Fields) -> Iterator[list[StoredDocument]]:
        """The slice's documents as they are now, in pages of about `PAGE_CHARACTERS`."""

    def write_tags(self, updates: Sequence[Update], settings: Settings) -> list[Write | Rejected]:
        """Writes tags to documents unchanged since `read`, if `settings` are still recorded."""

    def publish(self) -> None:
        """Makes what has been written visible to searches, as far as that is ours to do."""

    def unpublished(self) -> str | None:
        """If searches and counts do not show every write, a sentence that says when they will."""

    def counts(self, settings: Settings | None) -> Counts: ...

    def searcher(self, fields: Fields) -> Searcher: ...

    def close(self) -> None: ...
