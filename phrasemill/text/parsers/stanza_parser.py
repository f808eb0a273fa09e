"""Wraps Stanza as a `SyntacticParser`, with models from its hub or from a folder."""

import hashlib
import logging
import urllib.request
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from phrasemill.core.errors import ParserError
from phrasemill.text.parsers.base import (
    HOW_TO_GET_SPACY,
    HOW_TO_GET_STANZA,
    ROOT,
    Annotation,
    Sentence,
    Word,
    pieces,
)

_HELP = f"{HOW_TO_GET_STANZA} {HOW_TO_GET_SPACY}"
# Lemmas are not used here, but the dependency parser reads them.
_PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse", "constituency")
# German and Chinese have NN too, and the Brown corpus VBZ; only Penn's set has all of these.
_PENN_SAMPLE = ["DT", "JJ", "NN", "NNP", "NNS", "VBZ"]
# The dependency parser's memory can grow with the cube of a sentence's length, and a table or a
# list with no full stops is one sentence.
MAX_SENTENCE_TOKENS = 200
_PIECES_AT_ONCE = 32
_HUB_SECONDS = 10


class StanzaParser:
    name = "stanza"

    def __init__(self, pipeline: Any, language: str, version: str) -> None:
        self._pipeline = pipeline
        self.language = language
        self.version = version
        loaded = pipeline.processors
        # Stanza's get_known_xpos fails on tags that it stores letter by letter; this does not.
        tags = loaded["pos"].vocab["xpos"]
        gives = {
            Annotation.WORD_CLASSES: "NOUN" in loaded["pos"].get_known_upos(),
            Annotation.PENN_TAGS: tags.unmap(tags.map(_PENN_SAMPLE)) == _PENN_SAMPLE,
            Annotation.DEPENDENCIES: "depparse" in loaded,
            Annotation.CONSTITUENCY: "constituency" in loaded,
        }
        self.gives = frozenset(annotation for annotation, given in gives.items() if given)

    def parse(self, blocks: Sequence[str]) -> list[list[Sentence]]:
        parsed: list[list[Sentence]] = [[] for _ in blocks]
        inputs = (
            (number, start, document)
            for number, block in enumerate(blocks)
            for piece in pieces(block)
            for start, document in self._tokenise(*piece)
        )
        has_penn_tags = Annotation.PENN_TAGS in self.gives
        with _quiet():
            while batch := list(islice(inputs, _PIECES_AT_ONCE)):
                self._annotate([document for _, _, document in batch])
                for number, start, document in batch:
                    parsed[number] += sentences_of(document, start, has_penn_tags)
        return parsed

    def _tokenise(self, start: int, text: str) -> Iterator[tuple[int, Any]]:
        """Tokenises one text, and splits sentences that are too long.

        Texts are not batched, since a long text's tokens would then depend on its neighbours.
        """
        if not text.strip():
            return
        document = self._pipeline.process(text, processors=["tokenize", "mwt"])
        cuts = [
            token.start_char
            for sentence in document.sentences
            for token in sentence.tokens[MAX_SENTENCE_TOKENS::MAX_SENTENCE_TOKENS]
        ]
        if cuts:
            for begin, end in pairwise([0, *cuts, len(text)]):
                yield from self._tokenise(start + begin, text[begin:end])
        elif document.sentences:
            yield start, document

    def _annotate(self, documents: list[Any]) -> None:
        self._pipeline.bulk_process(documents, processors=["pos", "lemma", "depparse"])
        if Annotation.CONSTITUENCY in self.gives:
            self._add_trees([sentence for document in documents for sentence in document.sentences])

    def _add_trees(self, sentences: list[Any]) -> None:
        """Adds constituency trees, skipping any sentence that Stanza gets stuck on.

        Stanza itself drops such a sentence, then fails for the whole batch.
        """
        import stanza

        document = stanza.Document([])
        document.sentences = sentences
        try:
            self._pipeline.processors["constituency"].process(document)
        except AssertionError:
            # Halve the batch until only that sentence is left with no tree.
            if middle := len(sentences) // 2:
                self._add_trees(sentences[:middle])
                self._add_trees(sentences[middle:])


def sentences_of(document: Any, offset: int, has_penn_tags: bool) -> Iterator[Sentence]:
    """Converts a Stanza document, whose text begins at `offset` in its block."""
    for sentence in document.sentences:
        words: list[Word] = []
        contractions = []
        for token in sentence.tokens:
            # Stanza's own text has white space normalised, and <UNK> for a very long token.
            written = document.text[token.start_char : token.end_char]
            parts = [word.text for word in token.words]
            is_cut_up = "".join(parts) == written
            if not is_cut_up and len(parts) > 1:
                contractions.append(range(len(words), len(words) + len(parts)))
            start = offset + token.start_char
            for word in token.words:
                words.append(
                    Word(
                        text=word.text if is_cut_up else written,
                        start=start,
                        universal_tag=word.upos or "",
                        tag=(word.xpos or "") if has_penn_tags else "",
                        head=word.head - 1 if word.head else ROOT,
                        relation=word.deprel or "",
                    )
                )
                start += len(word.text) if is_cut_up else 0
        if sentence.constituency is None:
            converted = Sentence.from_dependencies(words)
        else:
            converted = _from_tree(words, sentence.constituency)
        yield _contracted(converted, contractions) if contractions else converted


def _from_tree(words: Sequence[Word], tree: Any) -> Sentence:
    """Reads noun phrases and depths from a constituency tree.

    A word's depth is the number of phrases that it is in, the root among them.
    """
    depths: list[int] = []
    noun_phrases = []
    waiting = [(tree, 0, False)]
    while waiting:
        node, depth, is_in_noun_phrase = waiting.pop()
        if node.is_preterminal():
            depths.append(depth)
            continue
        if not is_in_noun_phrase and node.label in ("NP", "NML") and _is_flat(node):
            noun_phrases.append(range(len(depths), len(depths) + len(node.leaf_labels())))
            is_in_noun_phrase = True
        waiting += ((child, depth + 1, is_in_noun_phrase) for child in reversed(node.children))
    return Sentence(words, depths, noun_phrases)


def _is_flat(node: Any) -> bool:
    """Whether a phrase holds no other phrase but a flat NML.

    The papers' parser had no NML, as in `(NP (NML support vector) machines)`.
    """
    return all(
        child.is_preterminal() or (child.label == "NML" and _is_flat(child))
        for child in node.children
    )


def _contracted(sentence: Sentence, contractions: Sequence[range]) -> Sentence:
    """Makes `zu`, `dem` one word again, since only `zum` is in the text."""
    # The part nearest the root speaks for the others: any other choice could make a cycle.
    levels = Sentence.from_dependencies(sentence.words).depths
    main_of = {place: min(span, key=levels.__getitem__) for span in contractions for place in span}
    kept = [place for place in range(len(levels)) if main_of.get(place, place) == place]
    moved = {place: number for number, place in enumerate(kept)}
    words = [sentence.words[place] for place in kept]
    spans = ([moved[place] for place in span if place in moved] for span in sentence.noun_phrases)
    return Sentence(
        [replace(word, head=moved.get(main_of.get(word.head, word.head), ROOT)) for word in words],
        [sentence.depths[place] for place in kept],
        [range(span[0], span[-1] + 1) for span in spans if span],
    )


def load(folder: str, language: str | None) -> StanzaParser:
    language = language or "en"
    path = Path(folder).expanduser().absolute()
    # Before the import, which takes seconds.
    if folder and not (path / "resources.json").is_file():
        raise ParserError(
            f"There are no Stanza models in {folder}: it has no resources.json. {_HELP}"
        )
    with _quiet():
        try:
            import stanza
        except ImportError as error:
            raise ParserError(f"Stanza is not installed. {_HELP}") from error
        try:
            pipeline = _from_folder(path, language) if folder else _from_hub(language)
            version = f"{stanza.__version__}+{_fingerprint(pipeline)}"
            return StanzaParser(pipeline, pipeline.lang, version)
        except ParserError:
            raise
        # A damaged file or a failed download raises whatever pickle, torch or the client does.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise ParserError(
                f"Cannot load Stanza's models for {language!r} from {folder or 'its hub'}: "
                f"{reason}. {_HELP}"
            ) from error


def _from_folder(folder: Path, language: str) -> Any:
    language, packages = _default_packages(folder, language)
    # resources.json lists all that the hub has, whatever was copied here.
    for processor in ("depparse", "constituency"):
        if not (folder / language / processor / f"{packages.get(processor)}.pt").is_file():
            packages.pop(processor, None)
    return _pipeline(folder, language, packages, download=False)


def _from_hub(language: str) -> Any:
    from stanza.resources import common

    folder = Path(common.DEFAULT_MODEL_DIR)
    try:
        common.load_resources_json(str(folder))
    except (OSError, ValueError):
        _fetch_listing(folder)
    language, packages = _default_packages(folder, language)
    # Any failure is worth the second try: Stanza leaves a failed download under the model's name.
    with suppress(Exception):
        return _pipeline(folder, language, packages, download=False)
    # Downloads are checked against the listing's sums, which change as the hub's models do.
    _fetch_listing(folder)
    return _pipeline(folder, *_default_packages(folder, language), download=True)


def _fetch_listing(folder: Path) -> None:
    from stanza.resources import common

    _check_that_hub_answers(common.DEFAULT_RESOURCES_URL)
    common.download_resources_json(str(folder), common.DEFAULT_RESOURCES_URL)


def _check_that_hub_answers(url: str) -> None:
    """Raises if the hub times out.

    Stanza's request has no timeout, so behind a silent firewall it would wait for minutes.
    """
    try:
        urllib.request.urlopen(url, timeout=_HUB_SECONDS).close()
    except (OSError, ValueError) as error:
        # Other failures are quick, and Stanza's client, with its own certificates, may succeed.
        if isinstance(getattr(error, "reason", error), TimeoutError):
            raise TimeoutError(f"{url} did not answer in {_HUB_SECONDS} seconds") from error


def _default_packages(folder: Path, language: str) -> tuple[str, dict[str, str]]:
    """The language's code, and the default package of each processor that it has.

    Stanza fails if asked for a processor that the language lacks.
    """
    from stanza.resources.common import load_resources_json

    resources = load_resources_json(str(folder))
    code = resources.get(language, {}).get("alias", language)
    default = resources.get(code, {}).get("packages", {}).get("default", {})
    if "tokenize" not in default or "pos" not in default:
        raise ParserError(
            f"{folder / 'resources.json'} lists no default Stanza tokenizer and tagger for "
            f"{language!r}. {_HELP}"
        )
    # Other treebanks label or shape their noun phrases otherwise, and would yield few or none.
    wanted = [p for p in _PROCESSORS if p in default and (p != "constituency" or code == "en")]
    return code, {"lemma": "identity"} | {processor: default[processor] for processor in wanted}


def _pipeline(folder: Path, language: str, packages: dict[str, str], *, download: bool) -> Any:
    import stanza

    wanted = [p for p in packages if p != "lemma" or "depparse" in packages]
    # Left to itself, Stanza takes the GPU if there is one.
    return stanza.Pipeline(
        language,
        dir=str(folder),
        processors=wanted,
        package=packages,
        download_method=stanza.DownloadMethod.REUSE_RESOURCES if download else None,
    )


def _fingerprint(pipeline: Any) -> str:
    """Hashes the model files. The sums in resources.json go stale when a model is retrained."""
    digest = hashlib.sha256()
    # Several models read the same large file of word vectors.
    paths = dict.fromkeys(v for key, v in sorted(pipeline.config.items()) if key.endswith("_path"))
    for path in paths:
        with Path(path).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


@contextmanager
def _quiet() -> Iterator[None]:
    """Silences warnings and the logs of Stanza and its hub client. What matters is also raised."""
    # The client sets its logger's level when it is imported, which would undo ours.
    with suppress(ImportError):
        import_module("huggingface_hub.utils.logging")
    levels = {log: log.level for log in map(logging.getLogger, ("stanza", "huggingface_hub"))}
    try:
        for log in levels:
            log.setLevel(logging.CRITICAL)
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
