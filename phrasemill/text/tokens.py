"""A batch of documents as flat arrays, with one element for each token.

The annotator makes it and methods read it. Roman numerals inside terms, as in "World War II", are
marked here too.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from phrasemill.core.arrays import Array, Flags, Ints
from phrasemill.text.lexicon import Kind, Lexicon
from phrasemill.text.zones import Zone

_NUMERALS = ("I", "II", "III", "IV", "VI", "VII", "VIII", "IX")
# Only after one of these is "I" not the pronoun.
_GRADED = ("class", "complex", "grade", "phase", "photosystem", "stage", "type")


class WordClass(IntEnum):
    NOUN = 0
    PROPER_NOUN = 1
    ADJECTIVE = 2
    GERUND = 3
    PARTICIPLE = 4
    VERB = 5
    ADVERB = 6
    NUMBER = 7
    OTHER = 8


_PENN_CLASSES = {
    "NNP": WordClass.PROPER_NOUN,
    "VBG": WordClass.GERUND,
    "VBN": WordClass.PARTICIPLE,
    "NN": WordClass.NOUN,
    "FW": WordClass.NOUN,
    "JJ": WordClass.ADJECTIVE,
    "VB": WordClass.VERB,
    "RB": WordClass.ADVERB,
    "CD": WordClass.NUMBER,
}


def class_of_penn_tag(tag: str) -> WordClass:
    return _PENN_CLASSES.get(tag[:3], _PENN_CLASSES.get(tag[:2], WordClass.OTHER))


@dataclass(frozen=True)
class Tokens:
    """A batch's tokens, as parallel arrays.

    Each block stands between line-feed tokens, so no window reaches another document.
    """

    lexicon: Lexicon
    word: Ints
    """Each token's row in the lexicon."""
    word_class: Array
    zone: Array
    document: Ints
    document_count: int

    def column(self, name: str) -> Array:
        """One of the lexicon's facts, for each token."""
        values: Array = self.lexicon.columns[name][self.word]
        return values

    @cached_property
    def kind(self) -> Array:
        return self.column("kind")

    @cached_property
    def word_counts(self) -> Ints:
        """Words in each document."""
        is_word = self.kind >= Kind.FUNCTION_WORD
        return np.bincount(self.document[is_word], minlength=self.document_count)

    @cached_property
    def position(self) -> Ints:
        """How many words of its document stand before each token."""
        is_word = self.kind >= Kind.FUNCTION_WORD
        in_earlier_documents = np.cumsum(self.word_counts) - self.word_counts
        position: Ints = np.cumsum(is_word) - is_word - in_earlier_documents[self.document]
        return position


def term_numerals(tokens: Tokens, is_noun: Flags) -> Flags:
    """Marks Roman numerals that belong to a term: "World War II", but not "Table II".

    "Table" is a filler word, and a numeral after one does not count.
    """
    lexicon, marks = tokens.lexicon, np.zeros(len(is_noun), bool)
    place = np.flatnonzero(lexicon.among(tokens.word, _NUMERALS) & (tokens.zone != Zone.REFERENCES))
    before, facts = tokens.word[place - 1], lexicon.columns
    is_named = is_noun[place - 1] & ~facts["filler"][before] & ~facts["plural"][before]
    is_pronoun = lexicon.among(tokens.word[place], ["I"])
    marks[place] = _is_graded(lexicon, before) | (is_named & ~is_pronoun)
    return marks


def for_a_tagger(lexicon: Lexicon, words: Ints) -> Ints:
    """Replaces the numeral "I" with "II", since after "I" a tagger would expect a verb."""
    place = np.flatnonzero(lexicon.among(words, ["I"]))
    words = words.copy()
    words[place[_is_graded(lexicon, words[place - 1])]] = lexicon.rows_of(["II"])
    return words


def _is_graded(lexicon: Lexicon, words: Ints) -> Flags:
    return lexicon.among(words, [*_GRADED, *map(str.title, _GRADED), "War"])
