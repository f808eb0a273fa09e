"""The extractors of the process that does a server's extraction."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from phrasemill.core.document import Document, Extraction, Keyphrase
from phrasemill.core.errors import OptionError
from phrasemill.core.options import ExtractionOptions
from phrasemill.keyphrase.recipes import METHODS

if TYPE_CHECKING:
    from phrasemill.keyphrase.vocabulary.prepared import Vocabulary


@dataclass(frozen=True)
class Job:
    documents: Sequence[Document]
    method: str | None = None
    """By default, that of the server's own options."""
    top: int | None = None
    label_language: str | None = None


@dataclass(frozen=True)
class VocabularyFacts:
    name: str
    size: int
    languages: tuple[str, ...]
    text_language: str
    label_language: str


@dataclass(frozen=True)
class Abilities:
    methods: tuple[str, ...]
    """The server's own comes first."""
    vocabulary: VocabularyFacts | None


class Extractors:
    def __init__(self, options: ExtractionOptions) -> None:
        from phrasemill.keyphrase.extractor import Extractor

        own = Extractor.of(options)
        self._options, self._vocabulary = options, own.vocabulary
        self._by_method = {own.signature["method"]: own}
        self.abilities = Abilities(
            tuple(dict.fromkeys([*self._by_method, *METHODS])),
            _facts(own.vocabulary, options) if own.vocabulary else None,
        )

    def __call__(self, job: Job | None) -> list[Extraction] | Abilities:
        return self._run(job) if job else self.abilities

    def _run(self, job: Job) -> list[Extraction]:
        from phrasemill.keyphrase.extractor import Extractor

        method, options = job.method or self.abilities.methods[0], self._options
        if method not in self.abilities.methods:
            raise OptionError(f"The method must be one of {', '.join(self.abilities.methods)}.")
        if method not in self._by_method:
            # A model, a preset or a least score is for one method, so the others go without.
            self._by_method[method] = Extractor(
                method, language=options.language, rules=options.rules, top=options.top
            )
        results = self._by_method[method].analyse(job.documents, job.top)
        if not (self._vocabulary and job.label_language):
            return results
        vocabulary, code = self._vocabulary, job.label_language
        return [
            replace(found, keyphrases=[_labelled(k, vocabulary, code) for k in found.keyphrases])
            for found in results
        ]


def _labelled(concept: Keyphrase, vocabulary: Vocabulary, language: str) -> Keyphrase:
    thesaurus = vocabulary.thesaurus
    number = thesaurus.number_of(concept.uri or "")
    return replace(concept, key=thesaurus.preferred_label(number, language))


def _facts(vocabulary: Vocabulary, options: ExtractionOptions) -> VocabularyFacts:
    thesaurus = vocabulary.thesaurus
    named = [code for code in thesaurus.languages if code]
    text = options.language or ("en" if "en" in named or not named else named[0])
    label = options.label_language or text
    name = re.sub(r"[^\w-]+", "-", vocabulary.path.name.partition(".")[0]) or "vocabulary"
    languages = tuple(sorted({*named, label}))
    return VocabularyFacts(name, int(thesaurus.is_live.sum()), languages, text, label)
