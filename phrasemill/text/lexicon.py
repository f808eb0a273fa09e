"""Facts about each distinct spelling, worked out once and kept in arrays."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from phrasemill.core.arrays import Array, Flags, Ints
from phrasemill.core.hashes import hash_of, phrase_hash, shift_of
from phrasemill.text.languages.language import Language

BLOCK_END = "\n"
_LONGEST_WORD = 45
_NOT_A_WORD = re.compile(
    r"[@_]|://|^www\.|\.(?:com|org|edu|gov|html?|pdf)$|n't$|'(?:ll|re|ve|d|m)$"
    r"|^[\da-f-]{20,}$"  # a hash or a UUID
)
_MEASURE = re.compile(
    r"[\d.,/+-]+(?:st|nd|rd|th|er?|re|ème|[oa]|s|[kmcnμ]?[mgl]|ms|[kmg]b|x|[ap]m)?", re.I
)
# Scripts that are written without spaces or with combining vowels: a token there is no word.
_UNSEGMENTED = re.compile(r"[\u0900-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff]")
_COLUMNS = {
    "kind": np.uint8,
    "case": np.uint8,
    "hash": np.uint64,
    "hash_shift": np.uint64,
    "parts": np.uint8,
    "length": np.uint8,
    "frequency": np.uint8,
    "filler": np.bool_,
    "plural": np.bool_,
    "verb_forms": np.uint8,
    "initial": np.uint32,
    "code": np.bool_,
}


class Kind(IntEnum):
    """A token's lexical category, from its spelling alone. Code compares these by order."""

    PUNCTUATION = 0
    SENTENCE_END = 1
    OPENING_BRACKET = 2
    CLOSING_BRACKET = 3
    FUNCTION_WORD = 4
    ARTICLE = 5
    LINKER = 6
    NUMBER = 7
    LETTER = 8
    WORD = 9


class Case(IntEnum):
    """A token's capitalisation. SHOUTED is an ordinary word in capitals."""

    LOWER = 0
    CAPITALISED = 1
    ACRONYM = 2
    SHOUTED = 3


_MARKS = {
    **dict.fromkeys(f'.!?:"“{BLOCK_END}', Kind.SENTENCE_END),
    "(": Kind.OPENING_BRACKET,
    ")": Kind.CLOSING_BRACKET,
}


class GrowingRows:
    """An array that rows are appended to in constant amortised time."""

    def __init__(self, empty: Array) -> None:
        self._buffer = empty
        self.rows = empty

    def extend(self, rows: Array) -> None:
        used, needed = len(self.rows), len(self.rows) + len(rows)
        if needed > len(self._buffer):
            self._buffer = np.empty((2 * needed, *rows.shape[1:]), dtype=self.rows.dtype)
            self._buffer[:used] = self.rows
        self._buffer[used:needed] = rows
        self.rows = self._buffer[:needed]


class _Numbering(dict[str, int]):
    def __init__(self) -> None:
        self.spellings: list[str] = []

    def __missing__(self, spelling: str) -> int:
        number = self[spelling] = len(self.spellings)
        self.spellings.append(spelling)
        return number


class Lexicon:
    """A table with a row of facts for each spelling seen so far.

    Row numbers depend on what was seen before, so no result may depend on their order.

    A phrase's hash is a polynomial over the stems of its parts: multiply by a word's
    `hash_shift`, then add its `hash`. So `real-time` and `real time` hash alike.
    """

    def __init__(self, language: Language) -> None:
        self.language = language
        self._numbering = _Numbering()
        self.spellings = self._numbering.spellings
        self._columns = {name: GrowingRows(np.empty(0, kind)) for name, kind in _COLUMNS.items()}
        self.columns = {name: column.rows for name, column in self._columns.items()}
        self.rows_of([BLOCK_END])

    def rows_of(self, spellings: Sequence[str]) -> Ints:
        rows = np.fromiter(map(self._numbering.__getitem__, spellings), np.int64, len(spellings))
        if new := self.spellings[len(self.columns["kind"]) :]:
            described = zip(*map(self._describe, new), strict=True)
            for (name, column), values in zip(self._columns.items(), described, strict=True):
                column.extend(np.array(values, dtype=_COLUMNS[name]))
                self.columns[name] = column.rows
        return rows

    def among(self, rows: Ints, spellings: Sequence[str]) -> Flags:
        return np.isin(rows, [self._numbering[s] for s in spellings if s in self._numbering])

    def _describe(self, spelling: str) -> tuple[int, ...]:
        language = self.language
        lower = spelling.lower()
        kind = self._kind_of(spelling, lower)
        if kind < Kind.ARTICLE:
            return (kind, Case.LOWER, 0, 0, 0, 0, 0, False, False, 0, 0, False)
        parts = lower.split("-")
        is_acronym = spelling in language.acronyms
        stems = (spelling if is_acronym else language.stem(part) for part in parts)
        word_hash, shift = phrase_hash(map(hash_of, stems)), shift_of(len(parts))
        singular = language.singular(parts[-1])
        frequency = min([language.words[part].frequency for part in parts])
        return (
            kind,
            Case.ACRONYM if is_acronym else self._case_of(spelling, lower),
            word_hash,
            shift,
            len(parts),
            len(spelling),
            frequency,
            kind != Kind.WORD or (len(parts) == 1 and singular in language.filler),
            singular != parts[-1],
            language.words[parts[-1]].verb_forms,
            ord(lower[0]),
            len(parts) > 1 and kind == Kind.WORD and not spelling[-1].islower(),
        )

    def _kind_of(self, spelling: str, lower: str) -> Kind:
        language = self.language
        if len(spelling) == 1 and not spelling.isalnum():
            return _MARKS.get(spelling, Kind.PUNCTUATION)
        if spelling in language.acronyms:
            return Kind.WORD
        if lower in language.articles:
            return Kind.ARTICLE
        if lower in language.linkers:
            return Kind.LINKER
        if lower in language.function_words or spelling in language.vague_words:
            return Kind.FUNCTION_WORD
        if len(spelling) > _LONGEST_WORD or (not lower.isascii() and _UNSEGMENTED.search(lower)):
            return Kind.PUNCTUATION
        if spelling.isalpha():
            if len(spelling) == 1:
                return Kind.LETTER if spelling.isupper() else Kind.PUNCTUATION
            return Kind.WORD
        if spelling.isdigit():
            return Kind.NUMBER if len(spelling) <= 5 else Kind.PUNCTUATION
        if (
            all(map(_MEASURE.fullmatch, lower.split("-")))
            or _MEASURE.fullmatch(lower)
            or _NOT_A_WORD.search(lower)
        ):
            return Kind.PUNCTUATION
        return Kind.WORD if any(map(str.isalpha, spelling)) else Kind.PUNCTUATION

    def _case_of(self, spelling: str, lower: str) -> Case:
        if spelling == lower:
            return Case.LOWER
        if spelling.istitle() or spelling[1:] == lower[1:]:
            return Case.CAPITALISED
        usual = self.language.words[lower].spelling
        return Case.SHOUTED if usual == lower and len(lower) > 3 else Case.ACRONYM
