"""Wraps any spaCy pipeline, given by package name or path, as a `SyntacticParser`."""

from collections.abc import Sequence
from typing import Any

from phrasemill.core.errors import OptionError, ParserError
from phrasemill.text.parsers.base import HOW_TO_GET_SPACY, ROOT, Annotation, Sentence, Word, pieces

_UNUSED = ["ner", "lemmatizer", "textcat", "entity_linker"]
_PIECES_AT_ONCE = 32


class SpacyParser:
    def __init__(self, pipeline: Any) -> None:
        self._pipeline = pipeline
        self.language: str = pipeline.lang
        self.name = f"spacy:{pipeline.lang}_{pipeline.meta['name']}"
        self.version: str = pipeline.meta["version"]
        # What a pipeline's components set depends on their rules, so ask it.
        sample = pipeline("The parser reads a short sentence.")
        tags = {tag for labels in pipeline.pipe_labels.values() for tag in labels}
        gives = {
            Annotation.WORD_CLASSES: sample.has_annotation("POS"),
            Annotation.PENN_TAGS: {"NN", "VBZ"} <= tags,
            Annotation.DEPENDENCIES: sample.has_annotation("DEP"),
        }
        self.gives = frozenset(annotation for annotation, given in gives.items() if given)

    def parse(self, blocks: Sequence[str]) -> list[list[Sentence]]:
        parsed: list[list[Sentence]] = [[] for _ in blocks]
        inputs = (
            (text, (number, start))
            for number, block in enumerate(blocks)
            for start, text in pieces(block)
        )
        # Outside a memory zone spaCy keeps every word that it has ever seen.
        with self._pipeline.memory_zone():
            stream = self._pipeline.pipe(inputs, as_tuples=True, batch_size=_PIECES_AT_ONCE)
            for doc, (number, start) in stream:
                spans = doc.sents if doc.has_annotation("SENT_START") else [doc]
                parsed[number] += filter(None, (self._sentence(span, start) for span in spans))
        return parsed

    def _sentence(self, span: Any, offset: int) -> Sentence | None:
        tokens = [token for token in span if not token.is_space]
        place_of = {token.i: place for place, token in enumerate(tokens)}
        words = [
            Word(
                text=token.text,
                start=offset + token.idx,
                universal_tag=token.pos_,
                tag=token.tag_ if Annotation.PENN_TAGS in self.gives else "",
                head=ROOT if token.head.i == token.i else place_of.get(token.head.i, ROOT),
                relation=token.dep_,
            )
            for token in tokens
        ]
        return Sentence.from_dependencies(words) if words else None


def load(name_or_path: str, language: str | None) -> SpacyParser:
    if not name_or_path:
        raise OptionError("Name a spaCy pipeline, as in --parser spacy:en_core_web_sm.")
    try:
        import spacy
    except ImportError as error:
        raise ParserError(f"spaCy is not installed. {HOW_TO_GET_SPACY}") from error
    try:
        parser = SpacyParser(spacy.load(name_or_path, exclude=_UNUSED))
    except (OSError, ValueError, AttributeError) as error:
        raise ParserError(
            f"Cannot load the spaCy pipeline {name_or_path!r}: {error} {HOW_TO_GET_SPACY}"
        ) from error
    if language not in (None, parser.language):
        raise OptionError(f"The parser {parser.name} reads {parser.language!r}, not {language!r}.")
    return parser
