"""`Extractor`, the library's way to get keyphrases from text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Self

from phrasemill.core.batches import document_batches
from phrasemill.core.document import Document, Extraction, Keyphrase
from phrasemill.core.errors import ModelError
from phrasemill.core.locks import ForkSafeLock
from phrasemill.core.options import DEFAULT_INFLATION, DEFAULT_TOP, ExtractionOptions, checked_top
from phrasemill.core.settings import OWN_MODEL, RESULTS_VERSION
from phrasemill.keyphrase.registry import load_method, resolve
from phrasemill.keyphrase.selection import Selector
from phrasemill.thesaurus.vocabulary import Vocabulary


class Extractor:
    """Finds keyphrases. The same text gets the same ones in any batch, process or order.

    Making one loads the model and the parser, so keep it. Threads may share it, and take turns.
    A pickle holds only the options, and each process that gets one loads the files once.
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        preset: str | None = None,
        parser: str | None = None,
        model: str | PathLike[str] | None = None,
        language: str | None = None,
        rules: str | PathLike[str] | None = None,
        vocabulary: str | PathLike[str] | None = None,
        label_language: str | None = None,
        top: int = DEFAULT_TOP,
        min_score: float = 0.0,
        inflation: float = DEFAULT_INFLATION,
    ) -> None:
        model_path, rules_path, vocabulary_path = (
            None if path is None else Path(path) for path in (model, rules, vocabulary)
        )
        options = ExtractionOptions(
            method=method,
            preset=preset,
            parser=parser,
            model=model_path,
            language=language,
            rules=rules_path,
            top=top,
            min_score=min_score,
            inflation=inflation,
            vocabulary=vocabulary_path,
            label_language=label_language,
        )
        self._loaded = _Loaded(options)
        self._options = self._loaded.options
        self.signature = self._loaded.signature
        """The settings, versions and file digests that determine the results."""

    def __getstate__(self) -> dict[str, object]:
        return {"_options": self._options, "signature": self.signature}

    @cached_property
    def _loaded(self) -> "_Loaded":
        """Loads an unpickled copy on first use. An error while unpickling would hang a `Pool`."""
        return _loaded_as(self._options, tuple(self.signature.items()))

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self._loaded.vocabulary

    @classmethod
    def of(cls, options: ExtractionOptions) -> Self:
        return cls(**asdict(options))

    def extract(
        self, text: str, title: str | None = None, top: int | None = None
    ) -> list[Keyphrase]:
        """The text's keyphrases, best first."""
        return self.analyse([Document(title=title or "", passages=(text,))], top)[0].keyphrases

    def extract_many(
        self, texts: Iterable[str | Document], top: int | None = None
    ) -> Iterator[list[Keyphrase]]:
        """Yields each text's keyphrases, in order. Reads a batch ahead; far faster than a loop."""
        if isinstance(texts, str):
            raise TypeError("extract_many takes many texts; extract takes one")
        documents = (
            Document(passages=(text,)) if isinstance(text, str) else text for text in texts
        )
        for batch in document_batches(documents):
            yield from (extraction.keyphrases for extraction in self.analyse(batch, top))

    def analyse(
        self, documents: Sequence[Document], top: int | None = None, *, explain: bool = False
    ) -> list[Extraction]:
        """Each document's language and keyphrases, with an `explanation` of each if asked."""
        top = self._options.top if top is None else checked_top(top)
        loaded = self._loaded
        selector = replace(loaded.selector, top=top, explain=explain)
        with loaded.turn:
            return selector.extract(loaded.method, documents)


class _Loaded:
    """The rules, method and vocabulary that some options name."""

    def __init__(self, options: ExtractionOptions) -> None:
        self.turn = ForkSafeLock()
        with self.turn:
            setup, model_file = resolve(options)
            self.method = load_method(setup, model_file)
            self.vocabulary = vocabulary = setup.vocabulary
            self.selector = Selector.of(options, vocabulary)
        paths = {name: getattr(options, name) for name in ("model", "rules", "vocabulary")}
        absolute = {name: path and path.expanduser().absolute() for name, path in paths.items()}
        self.options = replace(options, parser=options.parser and setup.parser_spec, **absolute)
        """The options with absolute paths, so that they work from any folder."""
        model_name = model_file and OWN_MODEL * bool(options.model) + model_file.digest[:16]
        self.signature = {
            "method": setup.method,
            "preset": setup.preset,
            "parser": f"{setup.parser.name} {setup.parser.version}" if setup.parser else "builtin",
            "model": model_name or f"none, inflation {options.inflation:g}",
            "language": options.language or "detected",
            "rules": self.selector.rules.digest,
            "top": str(options.top),
            "min score": f"{options.min_score:g}",
            "results version": str(RESULTS_VERSION),
        }
        if vocabulary:
            self.signature |= {
                "model": model_name or "none",
                "vocabulary": vocabulary.thesaurus.digest,
                "label language": options.label_language or "the text's",
            }


@lru_cache(maxsize=4)
def _loaded_as(options: ExtractionOptions, signature: tuple[tuple[str, str], ...]) -> _Loaded:
    loaded = _Loaded(options)
    if changed := [name for name, value in signature if loaded.signature.get(name) != value]:
        raise ModelError(
            f"Since this Extractor was made, these have changed: {', '.join(changed)}."
        )
    return loaded
