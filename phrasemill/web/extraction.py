"""Extracts for clients in a process of its own, so that a long text never holds up a search."""

from __future__ import annotations

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from phrasemill.core.document import Document, Extraction, Keyphrase
from phrasemill.core.errors import OptionError, WorkerError
from phrasemill.core.options import METHODS, ExtractionOptions
from phrasemill.core.pool import Pool, ProcessLostError

if TYPE_CHECKING:
    from phrasemill.thesaurus.vocabulary import Vocabulary


MAX_WAITING = 8
"""The most requests in extraction. Each holds one of the 40 threads, which searches need too."""
MAX_SECONDS = 120


@dataclass(frozen=True)
class ExtractionRequest:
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
    """The methods and the vocabulary that the server can extract with."""

    methods: tuple[str, ...]
    """The server's own comes first."""
    vocabulary: VocabularyFacts | None


class Extractors:
    """Answers requests inside the extraction process, with an extractor for each method."""

    def __init__(self, options: ExtractionOptions) -> None:
        from phrasemill.keyphrase.extractor import Extractor

        own = Extractor.of(options)
        self._options, self._vocabulary = options, own.vocabulary
        self._by_method = {own.signature["method"]: own}
        self.abilities = Abilities(
            tuple(dict.fromkeys([*self._by_method, *METHODS])),
            _facts(own.vocabulary, options) if own.vocabulary else None,
        )

    def __call__(self, request: ExtractionRequest | None) -> list[Extraction] | Abilities:
        return self._run(request) if request else self.abilities

    def _run(self, request: ExtractionRequest) -> list[Extraction]:
        from phrasemill.keyphrase.extractor import Extractor

        method, options = request.method or self.abilities.methods[0], self._options
        if method not in self.abilities.methods:
            raise OptionError(f"The method must be one of {', '.join(self.abilities.methods)}.")
        if method not in self._by_method:
            # A model, a preset or a least score is for one method, so the others go without.
            self._by_method[method] = Extractor(
                method, language=options.language, rules=options.rules, top=options.top
            )
        results = self._by_method[method].analyse(request.documents, request.top)
        if not (self._vocabulary and request.label_language):
            return results
        vocabulary, code = self._vocabulary, request.label_language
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


class ExtractionProcess:
    """Runs extraction in a subprocess, one request at a time.

    If the process dies or times out, the next request gets a new one.
    """

    def __init__(self, options: ExtractionOptions) -> None:
        self._pool = Pool(partial(Extractors, options))
        self._places = threading.BoundedSemaphore(MAX_WAITING)
        self.abilities: Abilities = self._pool.run(None)

    def run(self, request: ExtractionRequest) -> list[Extraction]:
        if not self._places.acquire(blocking=False):
            raise WorkerError("Too many texts are waiting for extraction. Try again in a moment.")
        try:
            results: list[Extraction] = self._pool.run(request, MAX_SECONDS)
        except ProcessLostError as error:
            raise WorkerError(f"Extraction {error}. Send a shorter text.") from error
        finally:
            self._places.release()
        return results

    def close(self) -> None:
        self._pool.close()
