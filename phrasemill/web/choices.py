"""What a reader has asked for. All of it is in the URL, so back and bookmarks work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self
from urllib.parse import urlencode

from phrasemill.core.errors import OptionError
from phrasemill.index.search import Query

Weighting = Literal["frequency", "distinctive"]
Kind = Literal["facet", "exclude", "filter"]


@dataclass(frozen=True)
class Choices:
    """The state of a search: its words, its facets and filters, and the cloud's weighting."""

    q: str = ""
    narrowing: tuple[tuple[Kind, str], ...] = ()
    by: Weighting | None = None

    @classmethod
    def of(
        cls,
        q: str,
        facets: Sequence[str],
        excluded: Sequence[str],
        filters: Sequence[str],
        by: Weighting | None,
    ) -> Self:
        given: dict[Kind, Sequence[str]] = {"facet": facets, "exclude": excluded, "filter": filters}
        narrowing = ((kind, value) for kind, values in given.items() for value in values if value)
        return cls(q.strip(), tuple(dict.fromkeys(narrowing)), by)

    def values(self, kind: Kind) -> tuple[str, ...]:
        return tuple(value for own, value in self.narrowing if own == kind)

    @property
    def filters(self) -> tuple[tuple[str, str], ...]:
        parts = [text.partition("=") for text in self.values("filter")]
        if not all(name and value for name, _, value in parts):
            raise OptionError("A filter is a field and a value, such as year=2020.")
        return tuple((name, value) for name, _, value in parts)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.q or self.narrowing)

    @property
    def weighting(self) -> Weighting:
        return self.by or ("distinctive" if self.is_narrowed else "frequency")

    def query(self, **more: Any) -> Query:
        facets, excluded = self.values("facet"), self.values("exclude")
        return Query(self.q, facets, excluded=excluded, filters=self.filters, **more)

    def adding(self, kind: Kind, value: str) -> Self:
        return replace(self, narrowing=tuple(dict.fromkeys([*self.narrowing, (kind, value)])))

    def without(self, kind: Kind, value: str) -> Self:
        return replace(self, narrowing=tuple(n for n in self.narrowing if n != (kind, value)))

    def url(self, path: str = "/", **changes: object) -> str:
        rest = {"q": self.q, "by": self.by} | changes
        parameters = [("q", rest.pop("q")), *self.narrowing, *rest.items()]
        query = urlencode([(name, value) for name, value in parameters if value], safe="=,")
        return f"{path}?{query}" if query else path
