"""Says which language a text is in."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from phrasemill.core.languages import LANGUAGES, UNDETERMINED
from phrasemill.keyphrase.languages.language import load_language, small_words

_SAMPLE_CHARACTERS = 600
_WORD = re.compile(r"[^\W\d_]+")
_ENOUGH_WORDS = 12


def detect(texts: Sequence[str]) -> str:
    """A statistical identifier costs as much as tagging an abstract, and guesses wildly at a
    title. So the function words and the word tables speak first.
    """
    sample = _sample(" ".join(texts))
    words = sampled_words(sample)
    if not words:
        return UNDETERMINED
    votes = function_word_votes(words)
    english = votes.pop("en")
    if english >= 4 and english > 2 * max(votes.values()):
        return "en"
    if english >= max(votes.values()) and known_share(words, "en") >= 0.75:
        return "en"
    guesses = dict(_identifier().rank(sample))
    best: str = max(guesses, key=guesses.__getitem__)
    if best in LANGUAGES and len(words) >= _ENOUGH_WORDS:
        return best
    if len(words) >= _ENOUGH_WORDS and not sample.isascii():
        return best
    likeliest = sorted(LANGUAGES, key=guesses.__getitem__, reverse=True)[:3]
    shares = {code: known_share(words, code) for code in [*likeliest, "en"]}
    if len(words) < _ENOUGH_WORDS and sample.isascii() and not any(votes.values()):
        # Bare names and jargon, Latin ones above all, mostly come from English records.
        shares["en"] += 0.5 if best == "la" else 0.2
    known = max(shares, key=shares.__getitem__)
    return known if shares[known] >= (0.5 if len(words) < _ENOUGH_WORDS else 0.8) else best


def sampled_words(text: str) -> list[str]:
    return _WORD.findall(_sample(text).lower())


def function_word_votes(words: Sequence[str]) -> dict[str, int]:
    distinct = set(words)
    return {code: len(distinct & small_words(code)) for code in LANGUAGES}


def _sample(text: str) -> str:
    """From three places, since a long text may open with an abstract in another language."""
    if len(text) <= 3 * _SAMPLE_CHARACTERS + 2:
        return text
    starts = (0, len(text) // 4, len(text) // 2)
    return " ".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)


def known_share(words: Sequence[str], code: str) -> float:
    table = load_language(code).words
    return sum(min(1, table[word].frequency / 30) for word in words) / len(words)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
