"""Detects a record's language, and keeps only the parts that are in it.

A thesis has abstracts in two languages, and a catalogue record may have a romanised title over a
summary in the cataloguer's own. Read by another language's rules, any of these gives nonsense.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any

from phrasemill.core.languages import LANGUAGES, UNDETERMINED
from phrasemill.text.languages.language import load_language, small_words

_SAMPLE_CHARACTERS = 600
_WORD = re.compile(r"[^\W\d_]+")
_ENOUGH_WORDS = 12

_MOSTLY_KNOWN = 0.6
_WORDS_OF_PROSE = 12
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02ff\u1e00-\u1eff]{3}")

# In a longer text, a foreign abstract is too small a part to give tags.
_MOST_CHARACTERS = 20_000
_MOST_SEGMENTS = 500
_PARAGRAPH_END = re.compile(r"(?<=[.!?。\n]\n)")
_SENTENCE_END = re.compile(r"(?<=[.!?] )(?=[^a-z])|(?<=。)")
_ENGLISH_MARK = re.compile(r" (?:the|and|of|to|that|with|for|from|this|are) ")
_LONG_GAP_BYTES = 100
_FEWEST_WORDS = 5
# One quotation does not make a foreign text readable.
_LEAST_SHARE = 0.15
# A paragraph of Galician, Catalan or Afrikaans may pass for a language that we read.
_RELATIVES = ("af", "an", "ca", "ext", "fy", "gl", "lb", "oc")
_TITLE_ADVANTAGE = 3


def detect(texts: Sequence[str]) -> str:
    """The texts' language code, from function words and word tables or else from py3langid.

    py3langid comes last: it costs as much as tagging an abstract, and is unreliable on a title.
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
    """Samples a long text in three places, since it may open with a foreign abstract."""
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


@dataclass(frozen=True)
class Segment:
    """A title, paragraph or sentence whose language is judged on its own."""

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
        """The share of its long words that the language knows. Every table has the short ones."""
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
        """Whether at least half of its long words occur in `text`.

        A title's words recur in its abstract, but not in a translation of the abstract.
        """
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


def readable_parts(parts: Sequence[str]) -> tuple[str, Sequence[str]]:
    """Detects the language of a title and passages, and returns them without foreign segments."""
    overall = detect(parts)
    is_short = sum(map(len, parts)) <= _MOST_CHARACTERS
    cut = [parts[:1], *(list(_cut(part)) if is_short else [part] for part in parts[1:])]
    texts = list(chain.from_iterable(cut))
    if not 1 < len(texts) - texts.count("") <= _MOST_SEGMENTS:
        return overall, parts
    segments = [Segment(text) for text in texts]
    languages = _languages(segments, overall)
    if set(languages) == {overall} or not (code := _best_language(segments, languages, overall)):
        return overall, parts
    verdicts = iter(languages if code == overall else _languages(segments, code))
    # Line ends stay, so that what was on either side of a gap is not joined.
    return code, [
        "".join(text if next(verdicts) == code else "\n" * text.count("\n") for text in part)
        for part in cut
    ]


def _cut(passage: str) -> Iterator[str]:
    """Splits into paragraphs, or into sentences where one may mix English and another language."""
    for paragraph in _PARAGRAPH_END.split(passage):
        gaps = _ENGLISH_MARK.split(paragraph)
        is_shared = len(gaps) > 3 and any(map(_is_foreign_gap, gaps))
        yield from _SENTENCE_END.split(paragraph) if is_shared else [paragraph]


def _is_foreign_gap(gap: str) -> bool:
    if len(gap.encode()) < _LONG_GAP_BYTES:
        return False
    text = without_names(gap)
    return len(text.encode()) >= _LONG_GAP_BYTES and not Segment(text).is_plainly("en")


def _languages(segments: Sequence[Segment], presumed: str) -> list[str]:
    doubtful = {n: each for n, each in enumerate(segments) if not each.is_plainly(presumed)}
    if not doubtful:
        return [presumed] * len(segments)
    rest = " ".join(each.text for n, each in enumerate(segments) if n not in doubtful).lower()
    guesses = {n: each.guess for n, each in doubtful.items() if not each.recurs_in(rest)}
    # A weak guess counts if the record surely has that language.
    present = {code for n, code in guesses.items() if doubtful[n].bears_out_guess(presumed)}
    return [guesses[n] if guesses.get(n) in present else presumed for n in range(len(segments))]


def _best_language(segments: list[Segment], languages: list[str], overall: str) -> str | None:
    """The supported language with most words. The title's is favoured, as the work's own."""
    allowed = ("en",) if overall in _RELATIVES else LANGUAGES
    sizes = Counter[str]()
    for each, code in zip(segments, languages, strict=True):
        if code in allowed and len(each.words) >= _FEWEST_WORDS and each.could_be(code):
            sizes[code] += len(each.words)
    least = _LEAST_SHARE * sum(len(each.words) for each in segments)
    favoured = languages[0] if segments[0].words and languages[0] in languages[1:] else None
    return max(
        (code for code, size in sizes.items() if size >= least),
        key=lambda code: sizes[code] * (_TITLE_ADVANTAGE if code == favoured else 1),
        default=None,
    )
