"""`--method lda`: shortlisted candidates, ranked by the text's evidence and by its topics.

No weight here is fitted to known keyphrases. Each is a round number, checked by measuring.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from phrasemill.core.arrays import Array, Floats, Hashes, sigmoid
from phrasemill.core.model_file import ModelFile
from phrasemill.keyphrase.base import Proposal, Reasons, Setup
from phrasemill.keyphrase.features import Features, text_features
from phrasemill.keyphrase.lda.model import TopicModel, bags_of, terms_of
from phrasemill.keyphrase.shortlist import Shortlist, Shortlister, propose
from phrasemill.text.languages.language import Language
from phrasemill.text.zones import Layout

_HIGHEST_IDF = 4
# Defaults for a word that the model lacks: unlikely, but specific to some subject.
_UNKNOWN_LOG_LIKELIHOOD = -8
_UNKNOWN_SPECIFICITY = 2


class DefaultLda:
    def __init__(self, shortlister: Shortlister, model: TopicModel) -> None:
        self._shortlister = shortlister
        self._model = model

    def rank(self, language: Language, layouts: Sequence[Layout]) -> Sequence[Iterable[Proposal]]:
        shortlist = self._shortlister.shortlist(language, layouts)
        if not len(shortlist):
            return [[] for _ in layouts]
        parts = _text_evidence(shortlist)
        if language.code in self._model.languages:
            terms = terms_of(shortlist)
            parts["rare words"] = 0.2 * (_over_words(self._idf(terms), shortlist) - _HIGHEST_IDF)
            parts |= self.topic_evidence(shortlist, terms)
        scores = sigmoid(0.7 * np.sum([*parts.values()], axis=0) - 1)

        def reasons(row: int) -> Reasons:
            peers = shortlist.document == shortlist.document[row]
            return {name: float(part[row] - part[peers].mean()) for name, part in parts.items()}

        return propose(shortlist, scores, reasons)

    def _idf(self, terms: Hashes) -> Floats:
        rows = self._model.rows_of(terms)
        idf = np.log(self._model.documents / self._model.document_frequency[rows])
        return np.where(rows >= 0, idf.clip(max=_HIGHEST_IDF), _HIGHEST_IDF)

    def topic_evidence(self, shortlist: Shortlist, terms: Hashes) -> Features:
        judged = np.empty((3, *terms.shape))
        for rows, bag in bags_of(shortlist, terms):
            judged[:, rows] = np.array(self._model.judge(bag))[
                :, np.searchsorted(bag[0], terms[rows])
            ]
        likelihood, fit, specificity = judged
        log_likelihood = np.nan_to_num(np.log(likelihood + 1e-4), nan=_UNKNOWN_LOG_LIKELIHOOD)
        specificity = np.nan_to_num(specificity.clip(max=3), nan=_UNKNOWN_SPECIFICITY)
        return {
            "words of its topics": 0.2
            * (_over_words(log_likelihood, shortlist) - _UNKNOWN_LOG_LIKELIHOOD),
            "words of few topics": 0.6
            * (_over_words(specificity, shortlist) - _UNKNOWN_SPECIFICITY),
            "a term of its topics": 2 * np.sqrt(np.nan_to_num(fit[:, 0])) * (shortlist.size > 1),
        }


def _text_evidence(shortlist: Shortlist) -> Features:
    features = text_features(shortlist)
    flaws = [features[name] for name in ("starts_with_filler", "ends_with_filler", "has_symbol")]
    return {
        "frequency and place": shortlist.promise,
        "boundaries": 1.5 * features["whole_share"] * features["shortness"],
        "weighty words": 0.7 * features["short_text_rule"],
        "form": -0.5 * np.sum(flaws, axis=0) - 1.0 * features["has_linker"],
    }


def _over_words(of_terms: Array, shortlist: Shortlist) -> Floats:
    is_word = shortlist.is_word
    mean: Floats = (of_terms[:, 1:] * is_word).sum(axis=1) / is_word.sum(axis=1)
    return mean


def load(setup: Setup, model_file: ModelFile) -> DefaultLda:
    return DefaultLda(Shortlister(setup.parser), TopicModel.from_model_file(model_file))
