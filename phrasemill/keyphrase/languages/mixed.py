"""Picks one language from a record that has several.

A thesis has abstracts in two, and a catalogue record may have a romanised title over a summary in
the cataloguer's own. Read by another language's rules, any of these gives nonsense.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from phrasemill.core.languages import LANGUAGES
from phrasemill.keyphrase.languages.detection import detect
from phrasemill.keyphrase.languages.stretch import Stretch, without_names

# In a longer text, a foreign abstract is too small a part to give tags.
_MOST_CHARACTERS = 20_000
_MOST_STRETCHES = 500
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


def readable_parts(parts: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The language of a title and passages, and those again without what is foreign to it."""
    overall = detect(parts)
    is_short = sum(map(len, parts)) <= _MOST_CHARACTERS
    cut = [parts[:1], *(list(_cut(part)) if is_short else [part] for part in parts[1:])]
    texts = list(chain.from_iterable(cut))
    if not 1 < len(texts) - texts.count("") <= _MOST_STRETCHES:
        return overall, parts
    stretches = [Stretch(text) for text in texts]
    languages = _languages(stretches, overall)
    if set(languages) == {overall} or not (code := _best_language(stretches, languages, overall)):
        return overall, parts
    verdicts = iter(languages if code == overall else _languages(stretches, code))
    # Line ends stay, so that what was on either side of a gap is not joined.
    return code, [
        "".join(text if next(verdicts) == code else "\n" * text.count("\n") for text in part)
        for part in cut
    ]


def _cut(passage: str) -> Iterator[str]:
    """Into paragraphs, or into sentences where English and another language may share one."""
    for paragraph in _PARAGRAPH_END.split(passage):
        gaps = _ENGLISH_MARK.split(paragraph)
        is_shared = len(gaps) > 3 and any(map(_is_foreign_gap, gaps))
        yield from _SENTENCE_END.split(paragraph) if is_shared else [paragraph]


def _is_foreign_gap(gap: str) -> bool:
    if len(gap.encode()) < _LONG_GAP_BYTES:
        return False
    text = without_names(gap)
    return len(text.encode()) >= _LONG_GAP_BYTES and not Stretch(text).is_plainly("en")


def _languages(stretches: Sequence[Stretch], presumed: str) -> list[str]:
    doubtful = {n: each for n, each in enumerate(stretches) if not each.is_plainly(presumed)}
    if not doubtful:
        return [presumed] * len(stretches)
    rest = " ".join(each.text for n, each in enumerate(stretches) if n not in doubtful).lower()
    guesses = {n: each.guess for n, each in doubtful.items() if not each.recurs_in(rest)}
    # A weak guess counts if the record surely has that language.
    present = {code for n, code in guesses.items() if doubtful[n].bears_out_guess(presumed)}
    return [guesses[n] if guesses.get(n) in present else presumed for n in range(len(stretches))]


def _best_language(stretches: list[Stretch], languages: list[str], overall: str) -> str | None:
    """The readable one with most words. The title's is favoured, as the work's own."""
    allowed = ("en",) if overall in _RELATIVES else LANGUAGES
    sizes = Counter[str]()
    for each, code in zip(stretches, languages, strict=True):
        if code in allowed and len(each.words) >= _FEWEST_WORDS and each.could_be(code):
            sizes[code] += len(each.words)
    least = _LEAST_SHARE * sum(len(each.words) for each in stretches)
    favoured = languages[0] if stretches[0].words and languages[0] in languages[1:] else None
    return max(
        (code for code, size in sizes.items() if size >= least),
        key=lambda code: sizes[code] * (_TITLE_ADVANTAGE if code == favoured else 1),
        default=None,
    )
