"""`--vocabulary`: proposes a thesaurus's concepts in place of free phrases."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from phrasemill.core.errors import OptionError
from phrasemill.core.model_file import ModelFile
from phrasemill.core.sparse import Vector
from phrasemill.keyphrase.base import SCORE_DECIMALS, Concept, Proposal, Reasons, Setup
from phrasemill.keyphrase.concepts.features import Formula
from phrasemill.keyphrase.concepts.model import ConceptModel
from phrasemill.text.languages.language import Language
from phrasemill.text.zones import Layout
from phrasemill.thesaurus.concepts import NO_LANGUAGE
from phrasemill.thesaurus.matcher import LabelMatcher, MatchedDocument
from phrasemill.thesaurus.vocabulary import Vocabulary


class ConceptMethod:
    def __init__(self, vocabulary: Vocabulary, setup: Setup, model: ConceptModel | None) -> None:
        self._thesaurus = vocabulary.thesaurus
        self._matcher = LabelMatcher(vocabulary, setup.parser)
        self._model = model
        self._label_language = setup.label_language

    def rank(self, language: Language, layouts: Sequence[Layout]) -> Sequence[Iterable[Proposal]]:
        documents = zip(self._matcher.read(language, layouts), layouts, strict=True)
        code = self._label_language or language.code
        return [self._proposals(matched, layout, code) for matched, layout in documents]

    def _proposals(self, matched: MatchedDocument, layout: Layout, code: str) -> Iterator[Proposal]:
        scored, reasons = self._score(matched)
        scores = scored.values.round(SCORE_DECIMALS)
        mentions = matched.mentions.only(matched.mentions.names)
        nearness = Vector.of(mentions.concept, 1 / mentions.start, np.maximum).at(scored.keys)
        for row in np.lexsort((-nearness, -scores)).tolist():
            number = int(scored.keys[row])
            label = self._thesaurus.preferred_label(number, code)
            yield Proposal(
                matched.spelling(number, layout) or label,
                float(scores[row]),
                partial(reasons, number),
                concept=Concept(self._thesaurus.uris[number], label),
            )

    def _score(self, matched: MatchedDocument) -> tuple[Vector, Callable[[int], Reasons]]:
        if self._model is None:
            formula = Formula(self._thesaurus, matched.matches(), matched.words)
            return formula.scores, formula.reasons
        evidence = matched.evidence()
        formula = Formula(self._thesaurus, evidence.matches, evidence.words)
        candidates = self._model.candidates(evidence, formula)
        scores = Vector(candidates.concepts, self._model.scores(candidates))
        return scores, partial(self._model.reasons, candidates)


def load(setup: Setup, model_file: ModelFile | None) -> ConceptMethod:
    vocabulary = setup.vocabulary
    assert vocabulary is not None
    languages = vocabulary.thesaurus.languages
    if setup.label_language and {setup.label_language, NO_LANGUAGE}.isdisjoint(languages):
        raise OptionError(
            f"{vocabulary.path} has labels in {', '.join(languages)}, "
            f"not in {setup.label_language!r}."
        )
    model = ConceptModel.from_model_file(model_file, vocabulary) if model_file else None
    return ConceptMethod(vocabulary, setup, model)
