"""Turns laid-out documents into token arrays, with word classes from the chosen parser."""

from collections.abc import Sequence

import numpy as np

from phrasemill.core.arrays import Array, Ints
from phrasemill.text.languages.language import Language
from phrasemill.text.lexicon import BLOCK_END, Lexicon
from phrasemill.text.parsers.base import SyntacticParser, Word
from phrasemill.text.tokens import Tokens, WordClass, class_of_penn_tag, for_a_tagger
from phrasemill.text.word_classes import (
    PosTagger,
    RuleTagger,
    join_following_adjectives,
    load_weights,
    tagger_path,
)
from phrasemill.text.zones import Layout

# The lexicon is reset at this size, since a worker lives for months and keeps meeting new words.
_MAX_SPELLINGS = 200_000
# Two line feeds around each block keep a tagger's window inside it.
_GAP = BLOCK_END * 2
_UNIVERSAL_CLASSES = {
    "NOUN": WordClass.NOUN,
    "PROPN": WordClass.PROPER_NOUN,
    "ADJ": WordClass.ADJECTIVE,
    "VERB": WordClass.VERB,
    "ADV": WordClass.ADVERB,
    "NUM": WordClass.NUMBER,
}


class Annotator:
    """Tokenises and POS-tags documents in one language.

    A parser gives only the tags. Tokens are always our own, so that a phrase has one spelling and
    key under any parser.
    """

    def __init__(self, language: Language, parser: SyntacticParser | None) -> None:
        self._language = language
        self._parser = parser if parser and parser.language == language.code else None
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._lexicon = Lexicon(self._language)
        code = self._language.code
        self._tagger = (
            PosTagger(self._lexicon, load_weights(code))
            if tagger_path(code).exists()
            else RuleTagger(self._lexicon)
        )

    def read(self, layouts: Sequence[Layout]) -> Tokens:
        if len(self._lexicon.spellings) > _MAX_SPELLINGS:
            self._start_afresh()
        blocks = [block for layout in layouts for block in layout.blocks]
        text = _GAP + _GAP.join(blocks) + _GAP
        words = self._lexicon.rows_of(self._language.tokeniser.findall(text))
        classes = (
            self._parsed_classes(self._parser, blocks, text)
            if self._parser
            else self._tagger.tag(for_a_tagger(self._lexicon, words))
        )
        # To a tagger a hyphen suggests an adjective, but "IL-6" and "5-HT" are names.
        classes[self._lexicon.columns["code"][words] & (classes > WordClass.PROPER_NOUN)] = (
            WordClass.NOUN
        )
        if self._language.adjectives_follow:
            classes = join_following_adjectives(classes, self._lexicon.columns["kind"][words])
        block: Ints = ((np.cumsum(words == 0) - 2) // 2).clip(0, len(blocks) - 1)
        zones = np.array([zone for layout in layouts for zone in layout.zones], np.uint8)
        owners = np.repeat(np.arange(len(layouts)), [len(layout.blocks) for layout in layouts])
        return Tokens(self._lexicon, words, classes, zones[block], owners[block], len(layouts))

    def _parsed_classes(self, parser: SyntacticParser, blocks: list[str], text: str) -> Array:
        """Each of our tokens takes the class of the parser's word in which it ends."""
        starts, classes = [0], [WordClass.OTHER]
        offset = len(_GAP)
        for block, sentences in zip(blocks, parser.parse(blocks), strict=True):
            for word in (word for sentence in sentences for word in sentence.words):
                starts.append(offset + word.start)
                classes.append(_class_of(word, ends_compound=text[starts[-1] - 1] == "-"))
            offset += len(block) + len(_GAP)
        ends = [token.end() for token in self._language.tokeniser.finditer(text)]
        return np.array(classes, np.uint8)[np.searchsorted(starts, ends) - 1]


def _class_of(word: Word, *, ends_compound: bool) -> WordClass:
    if word.tag:
        found = class_of_penn_tag(word.tag)
    else:
        found = _UNIVERSAL_CLASSES.get(word.universal_tag, WordClass.OTHER)
    if ends_compound and found > WordClass.PROPER_NOUN:  # "IL-2", but "web-based"
        return WordClass.NOUN if found == WordClass.NUMBER else WordClass.ADJECTIVE
    return found
