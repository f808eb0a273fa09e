"""Fits topics and document frequencies to unlabelled documents, in bounded memory."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from gensim.models import LdaModel

from phrasemill.core.arrays import Array, Hashes
from phrasemill.core.document import Document
from phrasemill.core.errors import ModelError
from phrasemill.core.reporter import Reporter
from phrasemill.keyphrase.base import Trained, TrainingJob
from phrasemill.keyphrase.lda.model import ALPHA, ETA, Bag, TopicModel, bags_of, terms_of
from phrasemill.keyphrase.shortlist import Shortlister
from phrasemill.text.preprocess import all_groups

FEWEST_DOCUMENTS = 20
MOST_TOPICS = 100
# Several fits are averaged, since one depends heavily on its random start.
FITS = 3
MOST_TERMS = 50_000
# Topics are learnt from an even sample. Document frequencies are counted over everything.
SAMPLE_DOCUMENTS = 20_000
_MOST_COUNTED_TERMS = 1_000_000
_DOCUMENT_VISITS = 20_000
_MOST_PASSES = 10


def train(job: TrainingJob) -> Trained:
    shortlister = Shortlister(job.setup.parser)
    model = fit_topics(
        job.corpus.documents, shortlister, job.options.language, job.reporter, job.left_out
    )
    _, terms, topics = model.topic_counts.shape
    figures = {"documents": model.documents, "topics": topics, "terms": terms}
    summary = f"Fitted {topics} topics over {terms:,} terms to {model.documents:,} documents."
    return Trained(model.contents(), figures, summary)


def fit_topics(
    documents: Iterable[Document],
    shortlister: Shortlister,
    language: str | None,
    reporter: Reporter,
    left_out: Counter[str] | None = None,
) -> TopicModel:
    left_out = Counter() if left_out is None else left_out
    census = _Census()
    languages = Counter[str]()
    for group in all_groups(documents, language, left_out):
        expected = census.documents + len(group.members)
        shortlist = shortlister.shortlist(group.language, group.layouts)
        for _, bag in bags_of(shortlist, terms_of(shortlist)):
            census.add(bag)
            languages[group.language.code] += 1
        if missing := expected - census.documents:
            left_out["the text has no phrases"] += missing
    commonest = [term for term, count in census.frequency.most_common(MOST_TERMS) if count > 1]
    if census.documents < FEWEST_DOCUMENTS or not commonest:
        raise ModelError(
            f"Topics need at least {FEWEST_DOCUMENTS} documents that share some words."
        )
    terms = np.array(sorted(commonest), np.uint64)
    corpus = _Corpus(census.sample, terms)
    topics = min(MOST_TOPICS, 3 * math.isqrt(census.documents))
    counts = np.empty((FITS, len(terms), topics), np.float32)
    reporter.begin("Fitting topics", FITS)
    for seed in range(FITS):
        counts[seed] = _fit(corpus, len(terms), topics, seed)
        reporter.advance(1, documents=len(corpus))
    return TopicModel(
        terms,
        np.array([census.frequency[term] for term in terms.tolist()]),
        counts,
        census.documents,
        tuple(sorted(code for code, count in languages.items() if count >= FEWEST_DOCUMENTS)),
    )


def _fit(corpus: "_Corpus", terms: int, topics: int, seed: int) -> Array:
    lda = LdaModel(
        num_topics=topics,
        id2word={row: str(row) for row in range(terms)},
        alpha=ALPHA,
        eta=ETA,
        eval_every=None,
        random_state=seed,
    )
    lda.update(corpus, passes=min(_MOST_PASSES, math.ceil(_DOCUMENT_VISITS / len(corpus))))
    counts = lda.state.sstats.T
    # Nearly all are negligible, and zeros make the file a tenth of the size.
    return np.where(counts > ETA, counts, 0)


class _Census:
    """Counts document frequencies, and keeps a reservoir sample of the bags."""

    def __init__(self) -> None:
        self.documents = 0
        self.frequency = Counter[int]()
        self.sample: list[Bag] = []
        self._random = np.random.default_rng(0)

    def add(self, bag: Bag) -> None:
        self.documents += 1
        self.frequency.update(bag[0].tolist())
        if len(self.frequency) > _MOST_COUNTED_TERMS:
            self.frequency = Counter(dict(self.frequency.most_common(_MOST_COUNTED_TERMS // 2)))
        # A reservoir that is also shuffled: online LDA would forget the start of a sorted corpus.
        place = int(self._random.integers(self.documents))
        if len(self.sample) < SAMPLE_DOCUMENTS:
            self.sample.append(bag)
            self.sample[-1], self.sample[place] = self.sample[place], bag
        elif place < SAMPLE_DOCUMENTS:
            self.sample[place] = bag


class _Corpus:
    """The bags in gensim's form, made as they are read, since that form is ten times larger."""

    def __init__(self, bags: list[Bag], terms: Hashes) -> None:
        self._bags = bags
        self._terms = terms

    def __len__(self) -> int:
        return len(self._bags)

    def __iter__(self) -> Iterator[list[tuple[int, float]]]:
        for terms, weights in self._bags:
            known = np.isin(
                terms, self._terms[np.searchsorted(self._terms, terms) % len(self._terms)]
            )
            rows = np.searchsorted(self._terms, terms[known])
            yield list(zip(rows.tolist(), weights[known].tolist(), strict=True))
