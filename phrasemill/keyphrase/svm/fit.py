"""Fits a ranking SVM: within a document, each keyphrase should beat each other candidate.

scikit-learn's solvers would need a row for every pair, and cannot start from another model.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from phrasemill.core.arrays import Array, Flags, Floats, Hashes, Ints, place_in_run, run_starts
from phrasemill.core.document import LabelledDocument
from phrasemill.core.errors import ModelError
from phrasemill.core.hashes import joined
from phrasemill.keyphrase.features import Features, text_features
from phrasemill.keyphrase.shortlist import Shortlister
from phrasemill.keyphrase.svm.keyphraseness import KeyphrasenessCounts, keyphraseness_keys
from phrasemill.keyphrase.svm.model import Kernel, SvmModel
from phrasemill.text.cleaning import clean
from phrasemill.text.lexicon import Kind, Lexicon
from phrasemill.text.preprocess import all_groups

_KEYPHRASENESS_FOLDS = 10

# The linear term beside the kernel keeps the ranking sensible far from every landmark.
_LINEAR_SHARE = 0.3
_ALWAYS_KEPT = 40
_SHARE_OF_THE_REST = 0.4


@dataclass(frozen=True)
class Examples:
    """Labelled training rows, one for each shortlisted candidate."""

    features: Features
    keyphraseness_keys: Hashes
    is_gold: Flags
    document: Ints
    """A document's rows are adjacent, most promising first."""

    @classmethod
    def of(
        cls,
        corpus: Sequence[LabelledDocument],
        shortlister: Shortlister,
        language: str | None,
        left_out: Counter[str] | None = None,
    ) -> "Examples":
        parts = []
        for group in all_groups((labelled.document for labelled in corpus), language, left_out):
            shortlist = shortlister.shortlist(group.language, group.layouts)
            if not len(shortlist):
                continue
            document = np.array(group.members)[shortlist.document]
            lexicon = shortlist.candidates.tokens.lexicon
            gold = {
                (n, _hash_of(phrase, lexicon)) for n in group.members for phrase in corpus[n].gold
            }
            rows = zip(document.tolist(), shortlist.hash.tolist(), strict=True)
            features = {n: v.astype(np.float32) for n, v in text_features(shortlist).items()}
            is_gold = np.array([row in gold for row in rows])
            parts.append(cls(features, keyphraseness_keys(shortlist), is_gold, document))
        if not any(part.is_gold.any() for part in parts):
            raise ModelError("None of the known keyphrases occurs in its document's text.")
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            {n: np.concatenate([part.features[n] for part in parts]) for n in parts[0].features},
            np.concatenate([part.keyphraseness_keys for part in parts]),
            np.concatenate([part.is_gold for part in parts]),
            np.concatenate([part.document for part in parts]),
        )

    def __getitem__(self, rows: Flags) -> "Examples":
        features = {name: values[rows] for name, values in self.features.items()}
        return Examples(
            features, self.keyphraseness_keys[rows], self.is_gold[rows], self.document[rows]
        )

    def keyphraseness(self) -> KeyphrasenessCounts:
        return KeyphrasenessCounts.of(self.keyphraseness_keys, self.is_gold)

    def recalled_from_others(
        self, source: "Examples", known: KeyphrasenessCounts | None = None
    ) -> Features:
        """Out-of-fold keyphraseness features: as for a new document, its own labels do not count.

        Documents of `source` with the same number count as the same document.
        """
        features: Features = {}
        for fold in range(_KEYPHRASENESS_FOLDS):
            counts = source[source.document % _KEYPHRASENESS_FOLDS != fold].keyphraseness()
            rows = self.document % _KEYPHRASENESS_FOLDS == fold
            recalled = (counts + known if known else counts).features(self.keyphraseness_keys[rows])
            for name, values in recalled.items():
                features.setdefault(name, np.zeros(len(rows), np.float32))[rows] = values
        return features


def _hash_of(phrase: str, lexicon: Lexicon) -> int | None:
    phrase_hash = 0
    for word in lexicon.rows_of(lexicon.language.tokeniser.findall(clean(phrase).strip())):
        facts = lexicon.columns
        if facts["kind"][word] < Kind.ARTICLE:
            return None
        phrase_hash = joined(phrase_hash, int(facts["hash"][word]), int(facts["hash_shift"][word]))
    return phrase_hash


def refine(
    model: SvmModel,
    points: Floats,
    is_gold: Flags,
    document: Ints,
    *,
    l2_penalty: float,
    weight: Array | float = 1.0,
) -> SvmModel:
    """Minimises the squared hinge loss, plus `l2_penalty` times the squared move from `model`."""
    # Most candidates are hopeless. A sample of those, weighted up, teaches as much.
    is_sure = is_gold | (place_in_run(document) < _ALWAYS_KEPT)
    kept = is_sure | (np.random.default_rng(0).random(len(points)) < _SHARE_OF_THE_REST)
    weights = (weight * np.where(is_sure, 1, 1 / _SHARE_OF_THE_REST))[kept]
    points = points[kept]
    better, worse = _pairs(is_gold[kept], document[kept])
    if not len(better):
        return model
    pair_weight = weights[worse] / weights[worse].sum()
    start = model.decide(points)
    shortfall = 1 - start[better] + start[worse]
    whitening = _whitening(model.kernel)
    mapped = _feature_map(model.kernel, whitening, points)
    step = 1 / np.sqrt(mapped.var(axis=0) + l2_penalty)  # makes the problem well conditioned

    def objective(scaled: Floats) -> tuple[float, Floats]:
        change = scaled * step
        gain = mapped @ change.astype(np.float32)
        hinge = np.maximum(0, shortfall - gain[better] + gain[worse])
        pull = 2 * pair_weight * hinge
        by_row = np.bincount(worse, pull, len(gain)) - np.bincount(better, pull, len(gain))
        gradient = by_row.astype(np.float32) @ mapped + 2 * l2_penalty * change
        return pair_weight @ hinge**2 + l2_penalty * change @ change, gradient * step

    found = minimize(
        objective, np.zeros(len(step)), jac=True, method="L-BFGS-B", options={"maxiter": 150}
    )
    of_landmarks, of_features = np.split(found.x * step, [len(whitening)])
    return replace(
        model,
        landmark_weights=model.landmark_weights + whitening @ of_landmarks,
        feature_weights=model.feature_weights + _LINEAR_SHARE * of_features,
    )


def calibrate(model: SvmModel, points: Floats, is_gold: Flags, shortness: Array) -> SvmModel:
    """Fits probabilities by Platt scaling, which never changes the order within a document."""
    if min(is_gold.sum(), (~is_gold).sum()) < 50:
        return model
    fitted = LogisticRegression().fit(np.column_stack([model.decide(points), shortness]), is_gold)
    slope, short_bias = fitted.coef_[0]
    return replace(model, calibration=np.array([max(slope, 0.5), fitted.intercept_[0], short_bias]))


def _pairs(is_gold: Flags, document: Ints) -> tuple[Ints, Ints]:
    better, worse = [], []
    for rows in np.split(np.arange(len(document)), np.flatnonzero(run_starts(document))[1:]):
        gold, others = rows[is_gold[rows]], rows[~is_gold[rows]]
        better.append(np.repeat(gold, len(others)))
        worse.append(np.tile(others, len(gold)))
    return np.concatenate(better), np.concatenate(worse)


def _whitening(kernel: Kernel) -> Floats:
    """The Nyström whitening matrix, which makes the kernel's norm a plain Euclidean one."""
    values, vectors = np.linalg.eigh(kernel.rbf_kernel(kernel.landmarks))
    whitening: Floats = vectors / np.sqrt(values.clip(1e-6))
    return whitening


def _feature_map(kernel: Kernel, whitening: Floats, points: Floats) -> Array:
    mapped = np.empty((len(points), len(whitening) + points.shape[1]), np.float32)
    for start in range(0, len(points), 10_000):
        part = points[start : start + 10_000]
        mapped[start : start + 10_000] = np.hstack(
            [kernel.rbf_kernel(part) @ whitening, _LINEAR_SHARE * part]
        )
    mapped -= mapped.mean(axis=0)
    return mapped
