"""A file cut up so that it can be written again, with tags added and nothing else changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from phrasemill.core.document import Heading, Keyphrase
from phrasemill.core.exact_json import JsonObject
from phrasemill.ingest.entry import Found


@dataclass(frozen=True, slots=True)
class Tagging:
    """One record's tags, in the two forms that formats take them."""

    keyphrases: Sequence[Keyphrase]
    values: JsonObject
    """Our fields, with the detail as a string of JSON."""
    version: str
    """Of phrasemill."""
    subject_source: str | None = None
    """The vocabulary's MARC code."""
    heading_of: Callable[[str, str], Heading] | None = None
    """With a vocabulary, the parts of a concept's label, given its URI and that label."""


@dataclass(frozen=True, slots=True)
class Piece:
    """A record, or what lies between two. Every part of a file is in one piece."""

    untagged: str | bytes
    found: Found | None = None
    tagged: Callable[[Tagging], str | bytes] | None = None


def found_in(pieces: Iterable[Piece]) -> Iterator[Found]:
    return (piece.found for piece in pieces if piece.found)
