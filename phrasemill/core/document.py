"""What goes into extraction and what comes out."""

from dataclasses import asdict, dataclass
from enum import IntEnum

from phrasemill.core.errors import DocumentError

MAX_DOCUMENT_CHARACTERS = 20_000_000


@dataclass(frozen=True, slots=True)
class Document:
    """A text to tag. No phrase reaches from one passage into the next."""

    id: str = ""
    title: str = ""
    passages: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.passages, str):
            raise TypeError("passages is a tuple of strings: write (text,) for a single one")
        if self.size > MAX_DOCUMENT_CHARACTERS:
            raise DocumentError(
                f"the text has {self.size:,} characters; the limit is {MAX_DOCUMENT_CHARACTERS:,}"
            )

    @property
    def size(self) -> int:
        return len(self.title) + sum(map(len, self.passages))


@dataclass(frozen=True, slots=True)
class Mention:
    """One occurrence of a keyphrase in the text, with its context."""

    phrase: str
    zone: str
    word: int
    """Its place among the words of the title and text, from 1."""
    context: str


@dataclass(frozen=True, slots=True)
class Explanation:
    """The evidence behind a keyphrase's score, and where the phrase occurs."""

    reasons: dict[str, float]
    """The contribution of each kind of evidence."""
    count: int
    mentions: list[Mention]
    """The first few occurrences."""


@dataclass(frozen=True, slots=True)
class Keyphrase:
    """An extracted phrase or concept.

    `phrase` is the text's own spelling, `key` the facet value, `score` between 0 and 1.
    """

    phrase: str
    key: str
    score: float
    uri: str | None = None
    """With a vocabulary, the concept's URI. `key` is then its preferred label, and so is `phrase`
    if the text does not name the concept.
    """
    explanation: Explanation | None = None

    def to_json(self) -> dict[str, object]:
        explained = {"explanation": asdict(self.explanation)} if self.explanation else {}
        concept = {"uri": self.uri} if self.uri else {}
        return {"phrase": self.phrase, "key": self.key, "score": self.score, **concept, **explained}


class TermType(IntEnum):
    """What a subject heading, or one of its subdivisions, names."""

    TOPIC = 0
    PLACE = 1
    PERIOD = 2
    FORM = 3


Heading = list[tuple[str, TermType]]
"""A main term and its subdivisions."""


@dataclass(frozen=True, slots=True)
class Extraction:
    """One document's keyphrases, best first."""

    language: str
    keyphrases: list[Keyphrase]


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    """A document with the keyphrases that people gave it."""

    document: Document
    gold: tuple[str, ...]
