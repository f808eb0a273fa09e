"""Trains the builtin tagger."""

from collections import Counter

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from phrasemill.core.arrays import Array
from phrasemill.text.languages.language import Language
from phrasemill.text.lexicon import BLOCK_END, Lexicon
from phrasemill.text.tokens import WordClass
from phrasemill.text.word_classes import (
    CLAUSE_STATES,
    OFFSETS,
    OPEN_ROLES,
    PAIRS,
    PosTagger,
    TaggerWeights,
    clause_states,
    roles_of,
    word_features,
)
from shipped_data.treebank import Expositor, Sentence, Token

OWN_ROLES = 70
WEIGHT_SCALE = 100


def train_tagger(sentences: list[Sentence], language: Language) -> TaggerWeights:
    lexicon = Lexicon(language)
    real_words, _ = _flatten(sentences, lexicon)
    rewritten = filter(None, map(Expositor(sentences, language).rewrite, sentences))
    words, classes = _flatten([*sentences, *rewritten], lexicon)
    counts = np.bincount(real_words, minlength=len(lexicon.spellings))
    described = [word_features(spelling, language) for spelling in lexicon.spellings]
    uses = Counter[str]()
    for features, count in zip(described, counts.tolist(), strict=True):
        uses.update(dict.fromkeys(features, count))
    # Rare words go without features of their own, which teaches the tagger about unknown ones.
    names = ["", *sorted(name for name, count in uses.items() if count >= 4)]
    row_of = {name: row for row, name in enumerate(names)}
    rows = np.array([[row_of.get(name, 0) for name in features] for features in described])

    places = np.flatnonzero(words)
    targets = classes[places]
    real = np.flatnonzero(real_words)
    guess = _fit(rows[words[real]], len(names), classes[real])

    own_roles = np.zeros(len(names), np.int64)
    closed = Counter(rows[words[classes >= WordClass.VERB], 0].tolist())
    frequent = [row for row, _ in closed.most_common(OWN_ROLES + 1) if row][:OWN_ROLES]
    own_roles[frequent] = OPEN_ROLES + np.arange(OWN_ROLES)
    role_count = OPEN_ROLES + OWN_ROLES
    roles = roles_of(lexicon.spellings, rows, guess, own_roles)[words]

    columns = []
    for number, offset in enumerate(OFFSETS):
        seen = rows[words[places + offset]]
        if abs(offset) == 2:
            seen = seen[:, [0, 6, 7]]
        columns.append(np.where(seen > 0, seen * len(OFFSETS) + number, 0))
    window_size = len(names) * len(OFFSETS)
    for number, (left, right) in enumerate(PAIRS):
        pair = (number * role_count + roles[places + left]) * role_count + roles[places + right]
        columns.append(window_size + pair[:, None])
    verb_share = np.bincount(roles, classes == WordClass.VERB, role_count)
    verb_roles = verb_share > 0.8 * np.bincount(roles, minlength=role_count)
    states = clause_states(lexicon.columns["kind"][words], verb_roles[roles])
    pairs_end = window_size + len(PAIRS) * role_count**2
    columns.append(pairs_end + (states * role_count + roles)[places, None])
    weights = _fit(np.hstack(columns), pairs_end + CLAUSE_STATES * role_count, targets)
    return TaggerWeights(
        features=row_of,
        window=weights[:window_size].reshape(len(names), len(OFFSETS), -1),
        guess=guess,
        roles=own_roles,
        pairs=weights[window_size:pairs_end].reshape(len(PAIRS), role_count, role_count, -1),
        clauses=weights[pairs_end:].reshape(CLAUSE_STATES, role_count, -1),
        verb_roles=verb_roles,
    )


def accuracy(weights: TaggerWeights, sentences: list[Sentence], language: Language) -> float:
    lexicon = Lexicon(language)
    words, classes = _flatten(sentences, lexicon)
    return float((PosTagger(lexicon, weights).tag(words) == classes)[words > 0].mean())


def _flatten(sentences: list[Sentence], lexicon: Lexicon) -> tuple[Array, Array]:
    gap = [Token(BLOCK_END, "")] * 2
    tokens = list(gap)
    for number, sentence in enumerate(sentences):
        # Sentences run on within a paragraph, and the tagger must see that too.
        tokens += sentence + (gap if number % 3 == 0 or sentence[-1].spelling not in ".!?" else [])
    tokens += gap
    return lexicon.rows_of([t.spelling for t in tokens]), np.array([t.word_class for t in tokens])


def _fit(columns: Array, width: int, targets: Array) -> Array:
    row, slot = np.nonzero(columns)
    cells = (row.astype(np.int32), columns[row, slot].astype(np.int32))
    matrix = sparse.csr_matrix((np.ones(len(row)), cells), shape=(len(columns), width))
    model = LinearSVC(C=0.04, fit_intercept=False, dual=True, random_state=0).fit(matrix, targets)
    weights: Array = np.round(model.coef_.T * WEIGHT_SCALE).astype(np.int16)
    return weights
