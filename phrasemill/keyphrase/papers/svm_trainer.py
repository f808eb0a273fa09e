"""Trains the paper's SVM: section 5."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.svm import SVC

from phrasemill.core.document import LabelledDocument
from phrasemill.core.errors import ModelError
from phrasemill.core.reporter import Reporter
from phrasemill.keyphrase.base import Trained, TrainingJob
from phrasemill.keyphrase.papers.svm import (
    FEATURES,
    DocumentFrequencies,
    PaperModel,
    VectorMaker,
    Vectors,
    hashes_of,
)
from phrasemill.keyphrase.svm.model import Kernel
from phrasemill.text.languages.language import load_language
from phrasemill.text.preprocess import all_groups

GAMMA = 16.0
COST = 34.0
GRID = tuple(2.0**power for power in range(-3, 11))
# An exact SVM takes time quadratic in its input.
MAX_DOCUMENTS = 2000
MAX_VECTORS = 400_000


@dataclass(frozen=True)
class Example:
    """A training document's feature vectors, and the stems of its known keyphrases."""

    vectors: Vectors
    gold: frozenset[str]


def train(job: TrainingJob) -> Trained:
    assert job.setup.parser is not None
    maker = VectorMaker(job.setup.parser, load_language("en"))
    documents = job.labelled_documents(MAX_DOCUMENTS)
    examples = make_examples(documents, maker, job.options.language)
    if foreign := len(documents) - len(examples):
        job.left_out["the text is not in English, the one language of this method"] = foreign
    gamma, cost = tune(examples, job.reporter) if job.tune else (GAMMA, COST)
    model = fit(examples, gamma, cost)
    figures = {"documents": len(examples), "gamma": gamma, "cost": cost}
    summary = (
        f"Trained on {len(examples):,} documents, with gamma {gamma:g} and C {cost:g}: "
        f"{len(model.weights):,} support vectors."
    )
    return Trained(model.contents(), figures, summary)


def make_examples(
    corpus: Sequence[LabelledDocument], maker: VectorMaker, language: str | None
) -> list[Example]:
    return [
        Example(vectors, frozenset(map(maker.stems_of, corpus[member].gold)))
        for group in all_groups((labelled.document for labelled in corpus), language)
        if group.language.code == "en"
        for member, vectors in zip(group.members, maker.vectors(group.layouts), strict=True)
    ]


def fit(examples: Sequence[Example], gamma: float = GAMMA, cost: float = COST) -> PaperModel:
    is_gold = [stems in example.gold for example in examples for stems in example.vectors.stems]
    if len(set(is_gold)) < 2:
        raise ModelError(
            "Training needs some candidates that are known keyphrases, and some that are not."
        )
    if len(is_gold) > MAX_VECTORS:
        raise ModelError(
            f"These documents have {len(is_gold):,} candidates, and the limit for an exact SVM is "
            f"{MAX_VECTORS:,}. Train on fewer; the paper used 100."
        )
    frequencies = _frequencies_of([example.vectors for example in examples])
    values = np.vstack(
        [frequencies.values(example.vectors, is_member=True) for example in examples]
    )
    lowest, scale = values.min(axis=0), 1 / np.ptp(values, axis=0).clip(1e-9)
    svm = SVC(C=cost, gamma=gamma, cache_size=500).fit((values - lowest) * scale, is_gold)
    kernel = Kernel(FEATURES, lowest, scale, svm.support_vectors_, gamma)
    return PaperModel(kernel, svm.dual_coef_[0], float(svm.intercept_[0]), frequencies)


def tune(examples: Sequence[Example], reporter: Reporter) -> tuple[float, float]:
    """The gamma and C whose positives have the best F-measure, in two-fold cross-validation."""
    halves = (examples[::2], examples[1::2])
    reporter.begin("Tuning", len(GRID) ** 2)
    results = {}
    for gamma, cost in product(GRID, GRID):
        results[gamma, cost] = sum(
            score_positives(fit(taught, gamma, cost), unseen)[2]
            for taught, unseen in (halves, halves[::-1])
        )
        reporter.advance(1, documents=len(examples))
    # Among equals, the nearest to the paper's own values.
    return max(
        results, key=lambda p: (results[p], -abs(np.log(p[0] / GAMMA)) - abs(np.log(p[1] / COST)))
    )


def score_positives(model: PaperModel, examples: Iterable[Example]) -> tuple[float, float, float]:
    """4.3: precision, recall and F-measure, over unique phrases that occur in the full text."""
    found = right = wanted = 0
    for example in examples:
        decisions = model.decide(model.points(model.frequencies.values(example.vectors)))
        positives = {example.vectors.stems[row] for row in np.flatnonzero(decisions > 0)}
        present = {stems for stems in example.gold if stems in example.vectors.in_full_text}
        found, right, wanted = (
            found + len(positives),
            right + len(positives & present),
            wanted + len(present),
        )
    return (
        100 * right / max(1, found),
        100 * right / max(1, wanted),
        200 * right / max(1, found + wanted),
    )


def _frequencies_of(documents: Sequence[Vectors]) -> DocumentFrequencies:
    frequency = Counter(stems for vectors in documents for stems in vectors.in_full_text)
    # A phrase of one document alone is as good as unseen, and most phrases are such.
    shared = {stems: count for stems, count in frequency.items() if count > 1}
    hashes = hashes_of(shared)
    order = np.argsort(hashes)
    return DocumentFrequencies(
        hashes[order], np.array([*shared.values()], np.int32)[order], len(documents)
    )
