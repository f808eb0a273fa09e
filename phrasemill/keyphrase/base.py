"""The interfaces that every method and every trainer follows."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Protocol

from phrasemill.core.document import Document, LabelledDocument
from phrasemill.core.errors import ModelError
from phrasemill.core.model_file import Contents, ModelFile
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporter import Reporter
from phrasemill.text.languages.language import Language
from phrasemill.text.parsers.base import BUILTIN, SyntacticParser
from phrasemill.text.zones import Layout
from phrasemill.thesaurus.vocabulary import Vocabulary

# BLAS rounds differently for different batch shapes. Rounding hides that from the ranking.
SCORE_DECIMALS = 4
Reasons = dict[str, float]


@dataclass(frozen=True)
class Setup:
    """The method, preset, parser and vocabulary that the options resolve to."""

    method: str
    preset: str
    parser_spec: str
    parser: SyntacticParser | None
    """None for the builtin parser."""
    inflation: float
    vocabulary: Vocabulary | None = None
    label_language: str | None = None

    @property
    def parser_name(self) -> str:
        return self.parser.name if self.parser else BUILTIN

    def model_header(self) -> dict[str, str]:
        """The header fields that record how a model was made."""
        return {
            "method": self.method,
            "preset": self.preset,
            "parser": self.parser_name,
            "parser_spec": self.parser_spec,
        }


@dataclass(frozen=True, slots=True)
class Concept:
    uri: str
    label: str


@dataclass(slots=True)
class Proposal:
    """A scored phrase or concept, before the user's rules and cut-offs apply."""

    phrase: str
    score: float
    reasons: Callable[[], Reasons]
    """Computes what contributed to the score. Called only for an explanation."""
    stems: str = ""
    """A character for each word, so that `in` finds one phrase inside another. May be empty."""
    count: float = 0
    concept: Concept | None = None


class Method(Protocol):
    """A way to rank the keyphrases or concepts of documents in one language."""

    def rank(self, language: Language, layouts: Sequence[Layout]) -> Sequence[Iterable[Proposal]]:
        """Each document's proposals, best first. The caller takes only as many as it needs."""


def ranked(scores: Mapping[str, float], reasons: Callable[[str], Reasons]) -> Iterable[Proposal]:
    """Yields proposals, best first. Ties keep the order of `scores`: that of appearance."""
    rounded = {phrase: round(score, SCORE_DECIMALS) for phrase, score in scores.items()}
    for phrase in sorted(rounded, key=lambda phrase: -rounded[phrase]):
        yield Proposal(phrase, rounded[phrase], partial(reasons, phrase))


@dataclass(frozen=True)
class Corpus:
    """One stream of training documents, with and without labels. A trainer reads one view."""

    documents: Iterable[Document]
    labelled: Iterable[LabelledDocument]
    count_unreadable: Callable[[], int] = int
    """How many records could not be read, once the stream has ended."""


@dataclass(frozen=True)
class TrainingJob:
    options: ExtractionOptions
    setup: Setup
    start: ModelFile | None
    corpus: Corpus
    reporter: Reporter
    tune: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    """How many documents the trainer could not learn from, for each reason."""

    def labelled_documents(self, limit: int) -> list[LabelledDocument]:
        documents = list(islice(self.corpus.labelled, limit + 1))
        if len(documents) > limit:
            raise ModelError(f"This method trains on at most {limit:,} documents: take a sample.")
        if not documents:
            raise ModelError("There is no labelled document to train on.")
        return documents


@dataclass(frozen=True)
class Trained:
    """A trainer's result: the model file's contents, and figures and a summary for the user."""

    contents: Contents
    figures: Mapping[str, float]
    summary: str
