"""The ways in which running text writes a label, and the normal forms that compare the two.

A word's *form* is shared by its inflections alone. Its *stem* is also shared by derived words,
some of which mean something else: `universe` and `university`.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntFlag
from functools import cache, lru_cache
from typing import NamedTuple

from phrasemill.core.hashes import hash_of
from phrasemill.text.cleaning import clean
from phrasemill.text.languages.language import Language, small_words

_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in {
        r"(?<=\w{3}[iy])s(?=(?:e|ed|er|ing|ation|ational|able)$)": "z",
        r"(?<=\w{3})our(?=(?:al|ed|ing|able|hood|ism)?$)": "or",
        r"(?<=\w{2}[tb])re$": "er",
        r"(?<=\w{3}[ea])ll(?=(?:ed|er|ing|or)$)": "l",
        r"(?<=\w{3}og)ue$": "",
        r"(?<=gram)me$": "",
        r"(?:(?<=defen)|(?<=offen)|(?<=licen))ce$": "se",
        r"(?<=\w)[ao]e(?=[a-z]{3}|o)": "e",
    }.items()
]
_MAY_BE_BRITISH = re.compile(r"[iy]s[aei]|our|ll|[ao]e|[rumc]e$")  # only for speed
_SAME_AS = {"'s": "'"}

MAX_TOKENS = 20
_QUALIFIER = re.compile(r"\s+(?:\([^()]*\)|<[^<>]*>|\[[^\[\]]*\])")
_LOOKS_PLURAL = re.compile(r"[a-z]{2}[^suic]s$")
_POSSESSIVES = ("'", "'s")

# Set phrases, whose words name no subject.
IDIOMS = {
    "en": """
    state of the art; state of art; rule of thumb; point of view; state of affairs; order of
    magnitude; on the other hand; on the one hand; at hand; in order to; in terms of; in the light
    of; in light of; shed light; sheds light; in the face of; by means of; in the course of; of
    course; in the field of; in the wake of; in the form of; in line with; bottom line; in practice;
    in theory; in principle; in turn; in place of; take place; took place; taken place; into
    account; play a role; with respect to; in view of; at the heart of; at the same time; a matter
    of; body of work; body of literature; pave the way; by and large; in the event of; a great deal
    """
}


class Part(NamedTuple):
    """A word, or one side of a hyphen."""

    form: int
    stem: int
    is_content: bool
    is_plural: bool = False


class Words:
    """Tokenises labels and text in one language, and normalises each word to a form and a stem."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._small_words = small_words(language.code)
        self.parts = lru_cache(maxsize=200_000)(self._parts)

    def tokens(self, text: str) -> list[str]:
        return self.language.tokeniser.findall(clean(text))

    def content_stems(self, text: str) -> set[int]:
        parts = (part for token in self.tokens(text) for part in self.parts(token))
        return {part.stem for part in parts if part.is_content}

    def _parts(self, token: str) -> tuple[Part, ...]:
        pieces = [""]
        for piece in token.split("-") if len(token) > 1 else [token]:
            if not pieces[-1] or pieces[-1].lower() in self.language.prefixes:
                pieces[-1] += piece  # `co-operation` is `cooperation`
            else:
                pieces.append(piece)
        return tuple(map(self._part, pieces))

    def _part(self, word: str) -> Part:
        language = self.language
        if word.endswith("s") and len(word) > 2 and word[:-1].isupper():
            word = word[:-1]
        if word.isupper() and len(word) > 2:
            word = word.replace(".", "") if word.endswith(".") else word
        if word in language.acronyms:
            return Part(hash_of(word), hash_of(word), True)
        lower = word.lower()
        is_content = lower not in self._small_words and any(map(str.isalpha, word))
        is_acronym = word.isupper() and len(word) <= 4 and language.words[lower].spelling != lower
        form = language.singular(lower) if is_content and not is_acronym else lower
        is_plural = form != lower
        if language.code == "en":
            form = _SAME_AS.get(form, "and" if form == "&" else _american(_unaccented(form)))
        stem = language.stem(_unaccented(form)) if is_content else form
        return Part(hash_of(form), hash_of(stem), is_content, is_plural)


def _american(word: str) -> str:
    if _MAY_BE_BRITISH.search(word):
        for pattern, american in _BRITISH:
            word = pattern.sub(american, word)
    return word


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


@cache
def words_of(language: Language) -> Words:
    return Words(language)


class Trait(IntFlag):
    """Flags that describe one wording of a label."""

    PREFERRED = 1
    QUALIFIED = 2
    """The label has a qualifier that this wording lacks: `Mercury (Planet)`."""
    TURNED = 4
    """`quality of water` for `Water quality`."""
    ACRONYM = 8
    NAME = 16
    PLURAL = 32


def unqualified(label: str) -> str:
    return _QUALIFIER.sub("", label)


def wordings(label: str, words: Words) -> Iterator[tuple[list[str], int]]:
    """Yields the tokens and traits of each way in which a text may write the label."""
    bare = unqualified(label)
    if bare != label:
        yield words.tokens(label), 0
    traits = Trait.QUALIFIED.value if bare != label else 0
    for text in _orders(bare):
        tokens = words.tokens(text)
        if len(tokens) > 1 and tokens[-1] == ".":
            tokens.pop()
        yield tokens, traits | (_case_traits(tokens[0], words) if len(tokens) == 1 else 0)
        plain = [token for token in tokens if token not in _POSSESSIVES and token.lower() != "the"]
        if 1 < len(plain) < len(tokens):
            yield plain, traits
        if words.language.code == "en" and len(plain) > 1:
            if turned := _turned(plain, words):
                yield turned, traits | Trait.TURNED.value
            # `goods` is not `good`, but `public goods` is `public good`.
            if _LOOKS_PLURAL.search(plain[-1]) and not words.parts(plain[-1])[-1].is_plural:
                yield [*plain[:-1], plain[-1][:-1]], traits


def _orders(label: str) -> list[str]:
    """The label and its uninverted order: `Leukemia, Myeloid, Acute`, `Acute Myeloid Leukemia`.

    A list, such as `A, B, and C`, keeps its order.
    """
    parts = label.split(", ")
    is_list = len(parts) > 2 and " and " in f" {parts[-1]}"
    return [label, " ".join(reversed(parts))] if 1 < len(parts) <= 4 and not is_list else [label]


def _turned(tokens: list[str], words: Words) -> list[str]:
    is_content = [words.parts(token)[-1].is_content for token in tokens]
    if is_content == [True, True]:
        return [tokens[1], "of", tokens[0]]
    if is_content == [True, False, True] and tokens[1].lower() == "of":
        return [tokens[2], tokens[0]]
    return []


def _case_traits(token: str, words: Words) -> int:
    if len(token) == 1:
        return Trait.NAME.value * token.isupper()
    if token.isalpha() and token.removesuffix("s").isupper() and not token.istitle():
        # Nothing else is spelled like `UNESCO`, but `BASIC` is not `basic`.
        is_word = words.language.words[token.lower()].spelling == token.lower()
        return Trait.ACRONYM.value if is_word or len(token) <= 3 else 0
    is_name = token.istitle() and words.language.words[token.lower()].spelling == token
    return Trait.NAME.value if is_name and not words.language.capitalises_nouns else 0
