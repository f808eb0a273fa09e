"""Makes a phrase's key, which is its facet value, and finds a phrase's variants by that key.

A key depends only on the phrase and the package's tables, so it is the same in every document.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from phrasemill.core.document import Mention
from phrasemill.text.languages.language import Language, small_words
from phrasemill.text.zones import Layout

_SEPARATOR = re.compile(r"[\s\u2010-\u2013-]+")
_LONGEST_ACRONYM = 5

_CONTEXT_CHARACTERS = 40


class KeyMaker:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._small_words = small_words(language.code)
        self._spell = lru_cache(maxsize=50_000)(self._spell_word)
        self._labels = {self._plain_key(label): label for label in language.labels}

    def key(self, phrase: str) -> str:
        key = self._plain_key(unicodedata.normalize("NFKC", phrase).replace("’", "'"))
        return self._labels.get(key, key)

    def identity(self, phrase: str) -> str:
        """The key to compare phrases by: lower-cased, so an unknown acronym matches in any case."""
        key = self.key(phrase)
        return key if key in self._language.acronyms else key.lower()

    def _plain_key(self, phrase: str) -> str:
        # Hyphens are dropped and put back by rule, so that both spellings get the same ones.
        words = [word for word in _SEPARATOR.split(phrase) if word]
        language = self._language
        key, is_before_link = "", True
        for word, following in zip(words, [*words[1:], ""], strict=False):
            elided, mark, rest = word.partition("'")
            if rest and elided.lower() + mark in self._small_words:
                key, word, is_before_link = key + elided.lower() + mark, rest, False
            is_before_link = is_before_link and word.lower() not in language.linkers
            is_head = not following or following.lower() in language.linkers
            spelling = self._spell(word, is_before_link if language.words_agree else is_head)
            if following.isdigit() and len(word) <= 2 and word.lower() not in self._small_words:
                spelling = spelling.upper()
            if language.capitalises_nouns and spelling.islower():
                is_adjective = following and self._is_adjective(spelling)
                spelling = spelling if is_adjective else spelling.capitalize()
            tied = spelling.lower() in language.prefixes or (
                following.isdigit() and spelling.isupper() and spelling.isalpha()
            )
            key += spelling + ("" if not following else "-" if tied else " ")
        return key

    def _is_adjective(self, word: str) -> bool:
        pos_tag = self._language.words[word].pos_tags
        endings = tuple(ending for ending, _ in self._language.class_endings)
        return pos_tag == "A" or word.endswith(endings)

    def _spell_word(self, word: str, in_singular: bool) -> str:
        language = self._language
        if word in language.acronyms:
            return word
        if len(word) > 2 and word.endswith("s") and word[:-1] in language.acronyms:
            return word[:-1]
        lower = word.lower()
        if lower in self._small_words:
            return lower
        if acronym := self._known_acronym(lower):
            # Before another word, "Apis" is a bee and not the plural of API.
            is_meant = in_singular or len(acronym) == len(word) or word[:2].isupper()
            return acronym if is_meant else lower
        if len(word) == 1:
            return lower if lower in language.prefixes else word.upper()
        singular = language.singular(lower) if in_singular else lower
        if acronym := self._known_acronym(singular):
            return acronym
        if language.words[singular].frequency >= 25 and singular.isalpha():
            return singular
        letters = sum(map(str.isalpha, word))
        if letters <= _LONGEST_ACRONYM:
            if letters <= 4 and (word[-1] in "+#" or any(map(str.isdigit, word))):
                return word.upper()
            if sum(map(str.isupper, word)) >= 2:
                return word.removesuffix("s")
        return singular

    def _known_acronym(self, lower: str) -> str:
        spelling = self._language.spellings.get(lower)
        if spelling is None:
            spelling = self._language.words[lower].spelling
            if spelling[1:] == lower[1:]:  # an everyday word or a name
                return ""
        if spelling.endswith("s") and spelling[:-1].isupper():
            return spelling[:-1]
        return spelling


@cache
def key_maker(language: Language) -> KeyMaker:
    return KeyMaker(language)


class PhraseFinder:
    def __init__(self, phrases: Iterable[str], language: Language) -> None:
        self._language = language
        self._keys = key_maker(language)
        self._phrases: dict[str, str] = {}
        # Keys are slow to make, so one is made only where a phrase's first word stands.
        self._most_tokens: dict[str, int] = {}
        for phrase in phrases:
            self._phrases[self._keys.identity(phrase)] = phrase
            tokens = language.tokeniser.findall(phrase.replace("-", " ")) or [""]
            opening = self._opening(tokens[0])
            self._most_tokens[opening] = max(len(tokens), self._most_tokens.get(opening, 0))

    def find(self, layout: Layout) -> dict[str, list[Mention]]:
        """The mentions of each phrase that occurs, in reading order."""
        found = defaultdict(list)
        openings: dict[str, str] = {}
        words_before = 0
        for block, zone in zip(layout.blocks, layout.zones, strict=True) if self._phrases else ():
            tokens = list(self._language.tokeniser.finditer(block))
            for place, token in enumerate(tokens):
                if token[0] not in openings:
                    openings[token[0]] = self._opening(token[0])
                for last in tokens[place : place + self._most_tokens.get(openings[token[0]], 0)]:
                    start, end = token.start(), last.end()
                    if phrase := self._phrases.get(self._keys.identity(block[start:end])):
                        around = block[
                            max(0, start - _CONTEXT_CHARACTERS) : end + _CONTEXT_CHARACTERS
                        ]
                        mention = Mention(
                            block[start:end], zone.name.lower(), words_before + 1, around
                        )
                        found[phrase].append(mention)
                words_before += token[0][0].isalnum()
        return found

    def _opening(self, token: str) -> str:
        return self._language.stem(token.lower().partition("-")[0])
