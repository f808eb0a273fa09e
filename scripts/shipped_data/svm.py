"""Trains the shipped SVM from nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans

from phrasemill.core.arrays import Flags, Floats
from phrasemill.core.document import LabelledDocument
from phrasemill.keyphrase.features import Features
from phrasemill.keyphrase.shortlist import Shortlister
from phrasemill.keyphrase.svm.fit import Examples, calibrate, refine
from phrasemill.keyphrase.svm.model import Kernel, SvmModel

LANDMARKS = 800
GAMMA = 0.5
L2_PENALTY = 7e-5
ABSTRACT_WEIGHT = 0.3
SHORT_TEXT_RULE_WEIGHT = 0.4
# This share of the documents gets no keyphraseness counts, like a text on an unknown subject.
FORGOTTEN_SHARE = 0.15

_ABSTRACT = re.compile(
    r"^abstract\s*\n(.*?)"
    r"(?:\n\n|\n(?:categories and subject|general terms|(?:1\.? *)?introduction))",
    re.I | re.M | re.S,
)


def train_svm(papers: Sequence[LabelledDocument], books: Sequence[LabelledDocument]) -> SvmModel:
    """Each paper is learnt twice, whole and as its abstract. The books only feed the counts."""
    shortlister = Shortlister(None)
    whole = Examples.of(papers, shortlister, "en")
    abstracts = Examples.of([_abstract_of(paper) for paper in papers], shortlister, "en")
    remembered = Examples.joined([whole, Examples.of(books, shortlister, "en")])
    examples = Examples.joined([whole, abstracts])
    is_remembered = examples.document // 10 % 20 >= 20 * FORGOTTEN_SHARE
    recalled = examples.recalled_from_others(remembered)
    features = examples.features | {n: values * is_remembered for n, values in recalled.items()}

    kernel = _kernel_for(features, examples.is_gold)
    points = kernel.points(features)
    blank = SvmModel(
        kernel,
        np.zeros(LANDMARKS),
        np.zeros(len(kernel.names)),
        np.zeros(3),
        remembered.keyphraseness(),
    )
    weight = np.where(np.arange(len(points)) < len(whole.document), 1, ABSTRACT_WEIGHT)
    model = refine(
        blank, points, examples.is_gold, examples.document, l2_penalty=L2_PENALTY, weight=weight
    )
    # Added afterwards: papers would teach the SVM to cancel it.
    is_rule = np.array(kernel.names) == "short_text_rule"
    rule: Floats = is_rule * SHORT_TEXT_RULE_WEIGHT / kernel.scale
    model = replace(model, feature_weights=model.feature_weights + rule)
    return calibrate(model, points, examples.is_gold, features["shortness"])


def _abstract_of(paper: LabelledDocument) -> LabelledDocument:
    found = _ABSTRACT.search(paper.document.passages[0])
    return replace(
        paper, document=replace(paper.document, passages=(found[1][:3000] if found else "",))
    )


def _kernel_for(features: Features, is_gold: Flags) -> Kernel:
    """Landmarks belong where the ranking is decided, so half of the sample is keyphrases."""
    others = np.random.default_rng(0).choice(len(is_gold), is_gold.sum())
    rows = np.concatenate([np.flatnonzero(is_gold), others])
    sample = np.column_stack([values[rows] for values in features.values()]).astype(np.float64)
    centre = sample.mean(axis=0)
    scale = 1 / (sample.std(axis=0).clip(0.3) * np.sqrt(len(features)))
    clusters = KMeans(LANDMARKS, n_init=1, max_iter=10, random_state=0).fit(
        (sample - centre) * scale
    )
    return Kernel(list(features), centre, scale, clusters.cluster_centers_, GAMMA)
