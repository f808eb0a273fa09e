"""Marks words and phrases in a text. It gives spans, so that only templates make markup."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from phrasemill.index.search import alike

SNIPPET_CHARACTERS = 260
_LEAD = 70
_PLACES_TRIED = 50
_WORD = re.compile(r"[^\W_]+[+#]*")
_BETWEEN_WORDS = r"[\W_]{1,5}"
# Not a comma, nor a full stop that ends a sentence.
_WITHIN_PHRASE = r"(?:[\s_/&'’\u2010-\u2013-]{1,5}|\.)"
_LONGEST = 300


class Span(NamedTuple):
    text: str
    is_marked: bool = False


class Highlighter:
    def __init__(self, terms: Iterable[str], phrases: Iterable[str]) -> None:
        """Finds a search's `terms` as they are, and `phrases` in the plural too."""
        wanted = dict.fromkeys(terms, False) | dict.fromkeys(phrases, True)
        patterns = [
            f"({_pattern(spelling, is_key=wanted[spelling])})"
            for spelling in sorted(wanted, key=len, reverse=True)
            if _WORD.search(spelling) and len(spelling) <= _LONGEST
        ]
        whole_words = rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])"
        self._finder = re.compile(whole_words if patterns else "^(?!)", re.I)

    def spans(self, text: str) -> list[Span]:
        spans, done = [], 0
        for found in self._finder.finditer(text):
            spans += [Span(text[done : found.start()]), Span(found[0], is_marked=True)]
            done = found.end()
        return [span for span in (*spans, Span(text[done:])) if span.text]

    def snippet(self, text: str) -> list[Span]:
        """The earliest excerpt with the most distinct terms and phrases, as spans."""
        places = list(islice(self._finder.finditer(text), _PLACES_TRIED))
        best = max(places, key=lambda first: _variety(first.start(), places), default=None)
        start = 0
        if best and best.end() > SNIPPET_CHARACTERS - _LEAD:
            start = text.find(" ", max(0, best.start() - _LEAD), best.start()) + 1 or best.start()
        end = start + SNIPPET_CHARACTERS
        if end < len(text):
            end = max(text.rfind(" ", end - _LEAD, end), 0) or end
        shown = " ".join(text[start:end].split())
        return self.spans("… " * bool(start) + shown + " …" * (end < len(text)))


def _variety(start: int, places: Sequence[re.Match[str]]) -> int:
    end = start + SNIPPET_CHARACTERS - _LEAD
    return len({found.lastindex for found in places if start <= found.start() < end})


def _pattern(spelling: str, *, is_key: bool) -> str:
    words = _WORD.findall(spelling)
    if not is_key:
        return _BETWEEN_WORDS.join(map(_letters, words))
    return _WITHIN_PHRASE.join(map(_inflected, words))


def _inflected(word: str) -> str:
    if word.isupper() and len(word) > 1:  # `AIDS` is not `aids`
        return f"(?-i:{re.escape(word)}s?)"
    if len(word) < 3:
        return _letters(word)
    if word.endswith("y"):
        return _letters(word[:-1]) + "(?:ys?|ies)"
    return _letters(word) + ("(?:es)?" if word.endswith(("s", "x", "z", "h", "o")) else "s?")


def _letters(word: str) -> str:
    """A pattern for the word that ignores accents, since engines may ignore them too."""
    return "".join(f"[{re.escape(alike(letter))}]" for letter in word)
