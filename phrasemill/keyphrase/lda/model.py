"""The fitted LDA model: topics, document frequencies, and topic scores for a document's terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import digamma

from phrasemill.core.arrays import Array, Floats, Hashes, Ints
from phrasemill.core.model_file import Contents, ModelFile
from phrasemill.keyphrase.shortlist import Shortlist

Bag = tuple[Hashes, Floats]
"""Distinct terms, and the weight of each."""

_PHRASE_WEIGHT = 2
_MOST_WEIGHT = 100

ALPHA = 0.1
ETA = 0.01
_ROUNDS = 20


def terms_of(shortlist: Shortlist) -> Hashes:
    """[candidate, term]: the phrase if it has several words, then each word; 0 for none."""
    tokens = shortlist.candidates.tokens
    words = tokens.lexicon.columns["hash"][tokens.word[shortlist.places]]
    return np.column_stack([shortlist.hash * (shortlist.size > 1), words * shortlist.is_word])


def bags_of(shortlist: Shortlist, terms: Hashes) -> Iterator[tuple[slice, Bag]]:
    """Yields each document's shortlist rows and weighted bag of terms.

    Weights follow the candidates' `promise`, so a title outweighs a proof.
    """
    documents = np.arange(shortlist.candidates.tokens.document_count + 1)
    by_slot = np.array([_PHRASE_WEIGHT] + [1] * (terms.shape[1] - 1))
    for start, end in pairwise(np.searchsorted(shortlist.document, documents).tolist()):
        if start < end:
            rows = slice(start, end)
            promise = np.exp(shortlist.promise[rows])
            weights = np.outer(promise / promise.sum() * min(end - start, _MOST_WEIGHT), by_slot)
            present = terms[rows] != 0
            distinct, group = np.unique(terms[rows][present], return_inverse=True)
            yield rows, (distinct, np.bincount(group, weights[present]).astype(np.float64))


@dataclass(frozen=True)
class TopicModel:
    terms: Hashes
    """Sorted."""
    document_frequency: Array
    topic_counts: Array
    """[fit, term, topic]: how much of the term's weight each topic accounts for."""
    documents: int
    languages: tuple[str, ...]

    def rows_of(self, terms: Hashes) -> Ints:
        """Each term's row, or -1."""
        place = np.searchsorted(self.terms, terms).clip(max=len(self.terms) - 1)
        return np.where(self.terms[place] == terms, place, -1)

    @cached_property
    def _topic_sizes(self) -> Floats:
        sizes: Floats = self.topic_counts.sum(axis=1, dtype=np.float64, keepdims=True)
        return sizes + ETA * len(self.terms)

    def judge(self, bag: Bag) -> tuple[Floats, Floats, Floats]:
        """Three scores for each term of a document, averaged over the fits; NaN if it is unknown.

        - Its likelihood under the document's topics.
        - The share of its use that those topics account for.
        - The KL divergence of its topics from the collection's, in nats.
        """
        rows = self.rows_of(bag[0])
        known = rows >= 0
        counts = self.topic_counts[:, rows[known]].astype(np.float64) + ETA
        in_topic = counts / self._topic_sizes
        of_term = counts / counts.sum(axis=2, keepdims=True)
        mixture = _infer_topics(in_topic, bag[1][known])
        background = self._topic_sizes / self._topic_sizes.sum(axis=2, keepdims=True)
        by_fit = [
            in_topic @ mixture,
            of_term @ mixture,
            (of_term * np.log(of_term / background)).sum(axis=2, keepdims=True),
        ]
        judged = np.full((3, len(rows)), np.nan)
        judged[:, known] = np.mean(by_fit, axis=(1, 3))
        return judged[0], judged[1], judged[2]

    def contents(self) -> Contents:
        header = {"documents": self.documents, "languages": list(self.languages)}
        return header, {
            "terms": self.terms,
            "document_frequency": self.document_frequency,
            "topic_counts": np.vstack(list(self.topic_counts)),  # one fit under another
        }

    @classmethod
    def from_model_file(cls, model_file: ModelFile) -> "TopicModel":
        with model_file.checking():
            (terms,) = model_file.arrays["terms"].shape
            rows, topics = model_file.arrays["topic_counts"].shape
            return cls(
                model_file.array("terms", terms),
                model_file.array("document_frequency", terms),
                model_file.array("topic_counts", rows, topics).reshape(-1, terms, topics),
                int(model_file.header["documents"]),
                tuple(model_file.header["languages"]),
            )


def _infer_topics(in_topic: Floats, weights: Floats) -> Floats:
    """Infers a document's topic mixture by LDA's variational E-step.

    gensim's own starts at random; a uniform start needs no seed.
    """
    fits, _, topics = in_topic.shape
    gamma, by_topic = np.ones((fits, topics, 1)), in_topic.transpose(0, 2, 1)
    for _ in range(_ROUNDS):
        expected = np.exp(digamma(gamma))
        gamma = ALPHA + expected * (by_topic @ (weights[:, None] / (in_topic @ expected)))
    return np.asarray(gamma / gamma.sum(axis=1, keepdims=True))
