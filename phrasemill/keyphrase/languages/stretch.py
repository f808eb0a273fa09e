"""What a title, paragraph or sentence shows of its language."""

import re
from dataclasses import dataclass
from functools import cached_property

from phrasemill.core.languages import LANGUAGES
from phrasemill.keyphrase.languages.detection import (
    detect,
    function_word_votes,
    known_share,
    sampled_words,
)
from phrasemill.keyphrase.languages.language import small_words

_MOSTLY_KNOWN = 0.6
_WORDS_OF_PROSE = 12
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02ff\u1e00-\u1eff]{3}")


@dataclass(frozen=True)
class Stretch:
    text: str

    @cached_property
    def words(self) -> list[str]:
        return sampled_words(self.text)

    @cached_property
    def votes(self) -> dict[str, int]:
        return function_word_votes(self.words)

    @cached_property
    def guess(self) -> str:
        return detect([self.text])

    def known_in(self, code: str) -> float:
        """Of its long words, since every language's table has the short ones."""
        words = _long(self.words)
        return known_share(words, code) if words else 0

    def could_be(self, code: str) -> bool:
        return self.is_plainly(code) or self.known_in(code) >= _MOSTLY_KNOWN

    def is_plainly(self, code: str) -> bool:
        if code not in LANGUAGES:
            return False
        votes = self.votes
        if any(count >= 2 and count > votes[code] for count in votes.values()):
            return False
        is_dense = 5 * sum(map(small_words(code).__contains__, self.words)) >= len(self.words)
        if is_dense and votes[code] >= (2 if self.text.isascii() else 4):
            return True
        # Other languages' tables know much English, so only English is told by its words alone.
        is_likely = votes[code] >= 2 or (code == "en" and self.text.isascii())
        return is_likely and self.known_in(code) >= _MOSTLY_KNOWN

    def recurs_in(self, text: str) -> bool:
        """A title's words come back in its abstract, but not in a translation of that."""
        words = _long(self.words)
        return 2 * sum(word in text for word in words) >= len(words)

    def bears_out_guess(self, presumed: str) -> bool:
        """Whether to believe the detector, which names, jargon and lists of terms mislead."""
        if presumed not in LANGUAGES or _OTHER_SCRIPT.search(self.text):
            return True
        if 3 * sum(map(self.text.count, ",;:")) >= len(self.words):
            return False
        if len(self.words) >= _WORDS_OF_PROSE:
            return True
        common = sampled_words(without_names(self.text))
        if self.votes.get(self.guess, 0) > self.votes[presumed]:
            is_enough = len(common) >= 2 or (self.guess == "en" and len(self.words) >= 3)
            return is_enough and self.could_be(self.guess)
        return len(common) >= 2 and known_share(_long(common) or common, presumed) < 0.5


def without_names(text: str) -> str:
    return " ".join(word for word in text.split() if word[0].isalpha() and not word[0].isupper())


def _long(words: list[str]) -> list[str]:
    return [word for word in words if len(word) > 3 or not word.isascii()]
