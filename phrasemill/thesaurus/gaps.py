"""Counts the keyphrases of a collection, to find those that a thesaurus lacks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from phrasemill.core.document import Extraction
from phrasemill.text.languages.language import load_language
from phrasemill.thesaurus.concepts import NO_LANGUAGE, NONE
from phrasemill.thesaurus.vocabulary import Vocabulary


@dataclass(frozen=True)
class Gap:
    """A keyphrase of the collection that is no label in the thesaurus."""

    key: str
    language: str
    documents: int
    example: str | int
    """The id of the first document that has it."""
    near: list[str]
    """The preferred labels of concepts that a part of it names."""


class GapCounter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], str | int] = {}
        self.documents = 0
        self.in_other_languages = 0

    def add(self, document_id: str | int, found: Extraction) -> None:
        self.documents += 1
        if {found.language, NO_LANGUAGE}.isdisjoint(self._vocabulary.thesaurus.languages):
            self.in_other_languages += 1
            return
        for keyphrase in found.keyphrases:
            self._counts[keyphrase.key, found.language] += 1
            self._examples.setdefault((keyphrase.key, found.language), document_id)

    def gaps(self, fewest_documents: int) -> Iterator[Gap]:
        """Yields the gaps, commonest first. A deprecated label was retired, so it is no gap."""
        frequent = [(-n, *key) for key, n in self._counts.items() if n >= fewest_documents]
        for count, key, code in sorted(frequent):
            if not self._vocabulary.index(load_language(code)).concepts_called(key):
                yield Gap(key, code, -count, self._examples[key, code], self._near(key, code))

    def _near(self, key: str, code: str) -> list[str]:
        index, words = self._vocabulary.index(load_language(code)), key.split()
        for size in reversed(range(1, len(words))):
            parts = (" ".join(words[n : n + size]) for n in range(len(words) - size + 1))
            if concepts := {c for part in parts for c in index.concepts_called(part)} - {NONE}:
                return sorted(self._vocabulary.thesaurus.preferred_label(c, code) for c in concepts)
        return []
