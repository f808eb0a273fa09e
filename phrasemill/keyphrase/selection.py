"""Runs a method on documents, and chooses keyphrases from its proposals under the user's rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

from phrasemill.core.batches import document_batches
from phrasemill.core.document import Document, Explanation, Extraction, Keyphrase
from phrasemill.core.options import ExtractionOptions
from phrasemill.keyphrase.base import Method, Proposal
from phrasemill.keyphrase.rules import Rules, blocked_uris
from phrasemill.text.keys import PhraseFinder, key_maker
from phrasemill.text.languages.language import Language
from phrasemill.text.preprocess import prepare
from phrasemill.text.zones import Layout
from phrasemill.thesaurus.vocabulary import Vocabulary

# A part of a better phrase is kept only if a quarter of its mentions stand outside that phrase.
_MOSTLY = 0.75
_MENTIONS_SHOWN = 5


@dataclass(frozen=True)
class Selector:
    """Chooses keyphrases from a method's proposals, by the user's rules and cut-offs."""

    rules: Rules
    blocked_uris: frozenset[str]
    language: str | None
    top: int
    min_score: float
    explain: bool = False

    @classmethod
    def of(cls, options: ExtractionOptions, vocabulary: Vocabulary | None = None) -> Self:
        rules = Rules.read(options.rules.expanduser()) if options.rules else Rules()
        blocked = blocked_uris(vocabulary, rules) if vocabulary else frozenset()
        return cls(rules, blocked, options.language, options.top, options.min_score)

    def extract(self, method: Method, documents: Iterable[Document]) -> list[Extraction]:
        batches = document_batches(documents)
        return [found for batch in batches for found in self._extract_batch(method, batch)]

    def _extract_batch(self, method: Method, documents: Sequence[Document]) -> list[Extraction]:
        codes, groups = prepare(documents, self.language)
        found = {}
        for group in groups:
            rankings = method.rank(group.language, group.layouts)
            for member, layout, proposals in zip(
                group.members, group.layouts, rankings, strict=True
            ):
                found[member] = self._select(proposals, group.language, layout)
        return [Extraction(code, found.get(number, [])) for number, code in enumerate(codes)]

    def _select(
        self, proposals: Iterable[Proposal], language: Language, layout: Layout
    ) -> list[Keyphrase]:
        keys, rules = key_maker(language), self.rules.in_language(language)
        forced = [
            Proposal(mentions[0].phrase, 1.0, lambda: {"forced by a rule": 1.0})
            for mentions in rules.forced.find(layout).values()
        ]
        chosen: dict[str, Proposal] = {}
        for proposal in chain(forced, proposals):
            if len(chosen) == self.top or proposal.score < self.min_score:
                break
            if proposal.stems and any(_repeats(proposal, better) for better in chosen.values()):
                continue
            concept = proposal.concept
            if concept and concept.uri in self.blocked_uris:
                continue
            if key := rules.apply(concept.label if concept else keys.key(proposal.phrase)):
                chosen.setdefault(key, proposal)
        found = [
            Keyphrase(best.phrase, key, best.score, best.concept.uri if best.concept else None)
            for key, best in chosen.items()
        ]
        if not self.explain:
            return found
        places = PhraseFinder((keyphrase.phrase for keyphrase in found), language).find(layout)
        explained = []
        for keyphrase, proposal in zip(found, chosen.values(), strict=True):
            mentions = places.get(keyphrase.phrase, [])
            reasons = {name: round(value, 2) + 0.0 for name, value in proposal.reasons().items()}
            explanation = Explanation(reasons, len(mentions), mentions[:_MENTIONS_SHOWN])
            explained.append(replace(keyphrase, explanation=explanation))
        return explained


def _repeats(proposal: Proposal, better: Proposal) -> bool:
    if proposal.stems in better.stems:
        return better.count >= _MOSTLY * proposal.count
    return bool(better.stems) and better.stems in proposal.stems and proposal.count >= better.count
