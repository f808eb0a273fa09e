"""The parser interface, the parsed sentences that it gives, and loading the parser a user names."""

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from itertools import islice
from typing import Protocol

from phrasemill.core.errors import OptionError, ParserError

ROOT = -1
# Universal Dependencies, ClearNLP (spaCy) and the old Stanford labels.
_INSIDE_NOUN_PHRASE = frozenset(
    {"amod", "compound", "det", "nmod", "nmod:poss", "nn", "num", "nummod", "poss", "predet"}
)
MAX_PIECE_CHARACTERS = 5000

BUILTIN = "builtin"
# Each module has `load(argument, language)`, where the argument is what follows the colon.
_MODULES = {"stanza": "stanza_parser", "spacy": "spacy_parser"}


HOW_TO_GET_STANZA = (
    "For --parser stanza, install phrasemill with its [stanza] extra, and run "
    "`python -c \"import stanza; stanza.download('en')\"`."
)
HOW_TO_GET_SPACY = (
    "For --parser spacy:en_core_web_sm, install phrasemill with its [spacy] extra, and run "
    "`python -m spacy download en_core_web_sm`."
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: int
    """Where it begins in its block, in characters."""
    universal_tag: str
    tag: str = ""
    """Its Penn Treebank tag, if the parser gives those."""
    head: int = ROOT
    """The place in the sentence of the word that it depends on."""
    relation: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True, slots=True)
class Sentence:
    words: Sequence[Word]
    depths: Sequence[int]
    """How far each word is below the root of the tree, from 1."""
    noun_phrases: Sequence[range]
    """Base noun phrases: those with no other phrase inside."""

    @classmethod
    def from_dependencies(cls, words: Sequence[Word]) -> "Sentence":
        """Derives depths and noun phrases from dependencies, for want of a constituency tree."""
        return cls(words, _dependency_depths(words), _base_noun_phrases(words))

    def with_compounds_joined(self) -> "Sentence":
        """Makes `NF`, `-`, `kappa` one word, as it was for the parser that the papers used."""
        groups: list[list[int]] = []
        for place, word in enumerate(self.words):
            before = self.words[place - 1]
            touches = place > 0 and before.end == word.start
            if touches and (before.text.endswith("-") or word.text.startswith("-")):
                groups[-1].append(place)
            else:
                groups.append([place])
        group_of = {place: number for number, group in enumerate(groups) for place in group}
        words, depths = [], []
        for group in groups:
            main = next((p for p in reversed(group) if self.words[p].head not in group), group[-1])
            text = "".join(self.words[place].text for place in group)
            head = group_of.get(self.words[main].head, ROOT)
            start = self.words[group[0]].start
            words.append(replace(self.words[main], text=text, start=start, head=head))
            depths.append(self.depths[main])
        spans = [range(group_of[s[0]], group_of[s[-1]] + 1) for s in self.noun_phrases]
        return Sentence(words, depths, spans)


def pieces(block: str) -> Iterator[tuple[int, str]]:
    """Cuts a long block, at a sentence's end if it can: a parser's memory grows with its input."""
    start = 0
    while start < len(block):
        end = start + MAX_PIECE_CHARACTERS
        if end < len(block):
            cuts = (
                block.rfind(mark, start + MAX_PIECE_CHARACTERS // 2, end) for mark in (". ", " ")
            )
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        yield start, block[start:end]
        start = end


def _dependency_depths(words: Sequence[Word]) -> list[int]:
    depths = {ROOT: 0}
    for place in range(len(words)):
        path: list[int] = []
        while place not in depths and len(path) <= len(words):
            path.append(place)
            place = words[place].head
        for steps, visited in enumerate(reversed(path), 1):
            depths[visited] = depths.get(place, 0) + steps
    return [depths[place] for place in range(len(words))]


def _base_noun_phrases(words: Sequence[Word]) -> list[range]:
    """The span of each noun with the determiners and modifiers directly before it."""
    spans = []
    end = len(words)
    while end > 0:
        start = end - 1
        if words[start].universal_tag in ("NOUN", "PROPN"):
            while start > 0 and _modifies(words, start - 1, range(start, end)):
                start -= 1
            spans.append(range(start, end))
        end = start
    return spans[::-1]


def _modifies(words: Sequence[Word], place: int, span: range) -> bool:
    word, following = words[place], words[place + 1]
    is_hyphenated = word.end == following.start and "-" in (word.text, following.text)
    # In Universal Dependencies the later words of a name hang on its first.
    is_name = following.relation == "flat" and following.head <= place
    is_modifier = word.head in span and word.relation in _INSIDE_NOUN_PHRASE
    return is_hyphenated or is_name or is_modifier


class Annotation(Enum):
    """A kind of analysis that a parser gives and a method may need."""

    WORD_CLASSES = "word classes"
    PENN_TAGS = "Penn Treebank tags"
    DEPENDENCIES = "dependency trees"
    CONSTITUENCY = "constituency trees"


BUILTIN_GIVES = frozenset({Annotation.WORD_CLASSES})


class SyntacticParser(Protocol):
    """A parser that finds sentences and their structure."""

    name: str
    """Such as `spacy:en_core_web_sm`. It does not depend on where the models are stored."""
    version: str
    """Changes when the models do."""
    language: str
    gives: frozenset[Annotation]

    def parse(self, blocks: Sequence[str]) -> list[list[Sentence]]:
        """The sentences of each block. A block has no line feed, and may be empty."""


@cache
def load_syntactic_parser(spec: str, language: str | None) -> SyntacticParser:
    """Loads `stanza`, `stanza:FOLDER` or `spacy:NAME_OR_PATH`, once in a process."""
    kind, _, argument = spec.partition(":")
    if kind not in _MODULES:
        raise OptionError(
            f"There is no parser {spec!r}; there is builtin, stanza, stanza:FOLDER and "
            "spacy:NAME_OR_PATH."
        )
    module = importlib.import_module(f"{__package__}.{_MODULES[kind]}")
    parser: SyntacticParser = module.load(argument, language)
    return parser


def require(needs: frozenset[Annotation], gives: frozenset[Annotation], name: str) -> None:
    if missing := needs - gives:
        raise ParserError(
            f"This method needs {' and '.join(sorted(need.value for need in missing))}, which the "
            f"parser {name} does not give. {HOW_TO_GET_STANZA} {HOW_TO_GET_SPACY}"
        )


def parse_documents(
    parser: SyntacticParser, documents: Sequence[Sequence[str]]
) -> list[list[list[Sentence]]]:
    """For each document and each of its blocks, the sentences, with hyphenated words whole."""
    parsed = iter(parser.parse([block for blocks in documents for block in blocks]))
    return [
        [
            [s.with_compounds_joined() for s in sentences]
            for sentences in islice(parsed, len(blocks))
        ]
        for blocks in documents
    ]
