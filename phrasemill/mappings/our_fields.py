"""The three fields that phrasemill adds to a document, whatever the engine."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from enum import Enum, auto

from phrasemill.core.exact_json import JsonObject, loads
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.settings import STAMP_PREFIXES


class Use(Enum):
    """How one of our fields is queried, which decides its mapping."""

    FACET = auto()
    """Many exact values, to filter and count by."""
    FILTER = auto()
    """One exact value, to find by prefix."""
    DISPLAY = auto()
    """Stored and not indexed."""


def declared_fields(fields: Fields) -> dict[str, Use]:
    return {fields.keyphrases: Use.FACET, fields.detail: Use.DISPLAY, fields.stamp: Use.FILTER}


@dataclass(frozen=True, slots=True)
class Tags:
    """The values of the three fields."""

    keys: list[str]
    detail: JsonObject
    stamp: str

    def to_source(self, fields: Fields) -> JsonObject:
        return dict(zip(fields.written, (self.keys, self.detail, self.stamp), strict=True))


@dataclass(frozen=True, slots=True)
class Provenance:
    """What `ingest` notes in a document's detail, to know its own documents and fields again."""

    export: str = ""
    """The name given with `--source`, or else a digest of the file's path."""
    digest: str = ""
    """The record's digest. Empty for a document that has no provenance."""
    fields: list[str] = field(default_factory=list)
    agency: str = ""
    datestamp: str = ""

    @classmethod
    def of(cls, tags: Tags | None) -> "Provenance":
        try:
            return cls(**tags.detail["provenance"]) if tags else cls()
        except (KeyError, TypeError):
            return cls()

    def added_to(self, tags: Tags) -> Tags:
        noted = {"provenance": asdict(self)} if self.digest else {}
        return replace(tags, detail=tags.detail | noted)


def split_source(source: JsonObject, fields: Fields) -> tuple[JsonObject, Tags | None]:
    """Splits the user's fields from our tags. With no stamp, a field of our name is the user's."""
    stamp = source.get(fields.stamp)
    if not isinstance(stamp, str) or not stamp.startswith(STAMP_PREFIXES):
        return source, None
    own = {name: value for name, value in source.items() if name not in fields.written}
    keys = [str(key) for key in values_at(source.get(fields.keyphrases), "")]
    return own, Tags(keys, detail_in(source, fields), stamp)


def detail_in(source: JsonObject, fields: Fields) -> JsonObject:
    """The detail as an object. Solr and enriched files hold it as a string of JSON."""
    detail = next(values_at(source.get(fields.detail), ""), None)
    if isinstance(detail, str):
        with suppress(ValueError):
            detail = loads(detail)
    return detail if isinstance(detail, dict) else {}


def why_occupied(own_source: JsonObject, fields: Fields) -> str | None:
    """If tags would replace something of the user's, a cause that says where."""
    empty: tuple[object, ...] = (None, "", [], {})
    taken = (name for name in fields.written if own_source.get(name) not in empty)
    return next((f"its field {name!r} is not ours to replace" for name in taken), None)


def occupied_risk(name: str, fields: Fields) -> str:
    return f"the field {name} holds values that are not ours; {other_name(name, fields)}"


def other_name(name: str, fields: Fields) -> str:
    role = ("keyphrases", "detail", "stamp")[fields.written.index(name)]
    return f"choose another name with --{role}-field"
