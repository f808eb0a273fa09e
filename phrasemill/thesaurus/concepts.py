"""A thesaurus as arrays: its concepts, their labels and the links between them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phrasemill.core.arrays import Array, Flags, Hashes, Ints
from phrasemill.core.document import Heading, TermType
from phrasemill.core.hashes import hash_of
from phrasemill.core.sparse import Table

NO_LANGUAGE = ""
NONE = -1
LINKS = ("broader", "narrower", "related")
# LCSH's `Bees--Ohio`, and the slash of one of MeSH's descriptors with a qualifier.
_SUBDIVISION = re.compile(r"\s*--\s*")
_MESH_PAIR = re.compile(r".*/mesh/.*D\d+Q\d+")
_PERIOD = re.compile(
    r"(?:To |ca\. )?\d{2,4}(?: B\.C\.|-.*|$)|\d\d?\w\w century|.*, \d{3,4}(?:-\d*)?$"
)


class Role(IntEnum):
    """The kind of a label, as in SKOS."""

    PREFERRED = 0
    ALTERNATIVE = 1
    HIDDEN = 2
    NOTE = 3
    """A definition or scope note, which is never matched but tells senses apart."""


class Label(NamedTuple):
    concept: int
    role: int
    language: str
    text: str


@dataclass(frozen=True)
class Strings:
    """A list of strings packed into one UTF-8 array, and decoded on demand.

    Half a million Python strings would take seconds to load, and most are never read.
    """

    data: Array
    starts: Ints

    @staticmethod
    def arrays(name: str, texts: Iterable[str]) -> dict[str, Array]:
        encoded = [text.encode() for text in texts]
        starts = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return {name: np.frombuffer(b"".join(encoded), np.uint8), f"{name}_starts": starts}

    def __getitem__(self, number: int) -> str:
        return self.data[self.starts[number] : self.starts[number + 1]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        data = self.data.tobytes()
        return (data[start:end].decode() for start, end in pairwise(self.starts.tolist()))


class Thesaurus:
    """Concepts, with their labels and links.

    Concepts are numbered in the order of their URIs, so the order of a file changes nothing.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.digest = arrays["digest"].tobytes().hex()
        self.uris, self._texts, languages = (
            Strings(arrays[name], arrays[f"{name}_starts"])
            for name in ("uris", "texts", "languages")
        )
        self.languages = list(languages)
        self.uri_hashes: Hashes = arrays["uri_hashes"]
        self.current: Ints = arrays["current"]
        """The concept itself or, if it is deprecated, its only replacement or NONE."""
        self._types = arrays["types"]
        self._typed_terms, self._term_types = arrays["typed_terms"], arrays["term_types"]
        self.links = {name: Table.stored(arrays, name) for name in LINKS}
        self._concept, self._role, self._language = (
            arrays[f"label_{name}"] for name in ("concept", "role", "language")
        )

    def __len__(self) -> int:
        return len(self.current)

    @cached_property
    def is_live(self) -> Flags:
        is_live: Flags = self.current == np.arange(len(self))
        return is_live

    def labels(self) -> Iterator[Label]:
        languages = map(self.languages.__getitem__, self._language.tolist())
        return map(Label, self._concept.tolist(), self._role.tolist(), languages, self._texts)

    def labels_in(self, language: str) -> Iterator[Label]:
        return (label for label in self.labels() if label.language in (language, NO_LANGUAGE))

    def number_of(self, uri: str) -> int:
        return bisect_left(range(len(self)), uri, key=self.uris.__getitem__)

    def heading(self, uri: str, label: str) -> Heading:
        """Splits a label into its main term and subdivisions, each with its `TermType`."""
        terms = label.rsplit("/", 1) if _MESH_PAIR.fullmatch(uri) else _SUBDIVISION.split(label)
        main, *subdivisions = [term.strip() for term in terms if term.strip()] or [label]
        main_type = TermType(self._types[self.number_of(uri)])
        if subdivisions and main_type is TermType.TOPIC:
            main_type = self._type_of(main)
        return [(main, main_type), *((term, self._type_of(term)) for term in subdivisions)]

    def _type_of(self, term: str) -> TermType:
        wanted = np.uint64(hash_of(term))
        row = int(self._typed_terms.searchsorted(wanted))
        if row < len(self._typed_terms) and self._typed_terms[row] == wanted:
            return TermType(self._term_types[row])
        return TermType.PERIOD if _PERIOD.match(term) else TermType.TOPIC

    def preferred_label(self, concept: int, language: str) -> str:
        """The preferred label in `language`, else an untagged one, an English one, or any."""
        wanted = (language, NO_LANGUAGE, "en")

        def rank(label: int) -> tuple[int, list[bool]]:
            own = self.languages[self._language[label]]
            return self._role[label], [own != code for code in wanted]

        start, end = self._concept.searchsorted(np.array([concept, concept + 1], np.int32))
        return self._texts[min(range(start, end), key=rank)]
