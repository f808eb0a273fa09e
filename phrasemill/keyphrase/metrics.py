"""Precision, recall, F1 and MRR of ranked keyphrases against those that people chose.

Two phrases match when their lower-cased, Porter-stemmed words are equal. Figures are
micro-averaged. Precision at k always divides by k, and a known keyphrase that the text never
mentions still counts against recall.
"""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import Stemmer

from phrasemill.core.errors import DocumentError

_WORD = re.compile(r"\w+[+#]*")


@dataclass(frozen=True)
class ScoreAt:
    """Precision, recall and F1 in percent, for the best `k` phrases of each document."""

    k: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Scores:
    documents: int
    mrr: float
    """The mean of 1 / rank of the first right phrase, or 0 if none is within the largest k."""
    at: list[ScoreAt]


@dataclass(frozen=True)
class ConceptScores(Scores):
    unknown_subjects: int


class Tally:
    """Accumulates hits at each cut-off over documents, and computes `Scores` from them."""

    def __init__(self, cutoffs: Sequence[int]) -> None:
        self.documents = 0
        self._hits = dict.fromkeys(cutoffs, 0)
        self._wanted = 0
        self._reciprocal_ranks = 0.0
        self._stemmer = Stemmer.Stemmer("porter")

    def count(self, phrases: Sequence[str], gold: Iterable[str]) -> None:
        self.count_equal(list(map(self._normal, phrases)), set(map(self._normal, gold)))

    def count_equal(self, ranked: Sequence[Hashable], right: set[Hashable]) -> None:
        self.documents += 1
        self._wanted += len(right)
        self._reciprocal_ranks += next((1 / n for n, p in enumerate(ranked, 1) if p in right), 0)
        for k in self._hits:
            self._hits[k] += len(right.intersection(ranked[:k]))

    def scores(self) -> Scores:
        if not self.documents:
            raise DocumentError("There is no labelled document to score.")
        at = [
            ScoreAt(
                k,
                precision=100 * hits / (k * self.documents),
                recall=100 * hits / max(1, self._wanted),
                f1=200 * hits / (k * self.documents + self._wanted),
            )
            for k, hits in self._hits.items()
        ]
        return Scores(self.documents, self._reciprocal_ranks / self.documents, at)

    def _normal(self, phrase: str) -> str:
        return " ".join(self._stemmer.stemWords(_WORD.findall(phrase.lower())))
