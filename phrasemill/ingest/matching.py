"""Tells a new version of a record from a different record that has the same id."""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import pairwise

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, values_at

_WORD = re.compile(r"\w+")
_ACCENT = re.compile(r"[\u0300-\u036f\ufe20-\ufe2f]")
_NUMERAL = re.compile(r"\d+|[ivx]+")
_TEXT_CHARACTERS = 20_000
_TITLE_CHARACTERS = 500
# A shorter text may be a placeholder that many records have, such as "No abstract available".
_FEWEST_TELLING_WORDS = 8
_LEAST_LIKENESS_OF_A_TYPO = 0.8


def is_same_work(old: JsonObject, new: JsonObject, fields: Fields) -> bool:
    """Compares titles, texts, authors and years. An edit leaves most of those recognisable."""
    parts = [(_words(old, *paths), _words(new, *paths)) for paths in _paths(fields)]
    titles, texts, authors, years = parts
    if titles[0] == titles[1] and texts[0] == texts[1] and (any(texts) or not any(titles)):
        return True
    # Each is None where one of the records lacks that part.
    title = _are_titles_alike(*titles) if all(titles) else None
    text = _are_texts_alike(*texts) if all(texts) else None
    author = _share_a_name(*authors) if all(authors) else None
    year = years[0] == years[1] if all(years) else None
    if title and text:
        return True
    if author is False:
        return False
    if text:
        return title is None or min(map(len, texts)) >= _FEWEST_TELLING_WORDS
    # Many different works are called Introduction, or Annual report.
    is_common = min(map(len, titles)) == 1 and not author
    return bool(title) and not (text is False and (year is False or is_common))


def fingerprints(source: JsonObject, fields: Fields) -> list[int]:
    """Hashes of the title and of the opening of the text. Most edits leave one as it is."""
    title, text = (_words(source, *paths, characters=200) for paths in _paths(fields)[:2])
    return [hash(" ".join(words)) for words in (title, text[:_FEWEST_TELLING_WORDS]) if words]


def _paths(fields: Fields) -> list[tuple[str, ...]]:
    return [(fields.title,), fields.read[1:], ("authors",), ("year",)]


def _words(source: JsonObject, *paths: str, characters: int = _TEXT_CHARACTERS) -> list[str]:
    text = " ".join(str(value)[:characters] for path in paths for value in values_at(source, path))
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text[:characters]).lower()))


def _are_titles_alike(one: list[str], other: list[str]) -> bool:
    """Equal but for a subtitle or a typing error. Another number makes another volume."""
    shorter, longer = sorted((one, other), key=len)
    if shorter == longer[: len(shorter)]:
        return True
    edits = SequenceMatcher(None, one[:_TITLE_CHARACTERS], other[:_TITLE_CHARACTERS], False)
    changes = [(one[a:b], other[c:d]) for how, a, b, c, d in edits.get_opcodes() if how != "equal"]
    return len(changes) <= 2 and all(_is_correction(*change, len(shorter)) for change in changes)


def _is_correction(old: list[str], new: list[str], title_words: int) -> bool:
    if any(map(_NUMERAL.fullmatch, old + new)):
        return False
    if not old or not new:  # such as an article that was left out
        return len("".join(old + new)) <= 3 or (len(old + new) == 1 and title_words >= 4)
    before, after = ("".join(words)[:_TITLE_CHARACTERS] for words in (old, new))
    return SequenceMatcher(None, before, after).ratio() >= _LEAST_LIKENESS_OF_A_TYPO


def _are_texts_alike(one: list[str], other: list[str]) -> bool:
    """Whether most of the shorter one's pairs of adjacent words are in the longer."""
    fewer, more = sorted((set(pairwise(["", *words])) for words in (one, other)), key=len)
    return 2 * len(fewer & more) > len(fewer)


def _share_a_name(one: list[str], other: list[str]) -> bool:
    return one == other or any(len(name) > 1 for name in set(one) & set(other))
