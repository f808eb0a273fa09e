"""Tells a new version of a record from a different record that has the same id."""

import re
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, values_at

_WORD = re.compile(r"\w+")
_ACCENT = re.compile(r"[\u0300-\u036f\ufe20-\ufe2f]")
_NUMERAL = re.compile(r"\d+|[ivx]+")
_SUBTITLE = re.compile(r"[:;(\[]|[,.?!]\s|\s[-\u2013\u2014/=]\s")
_TEXT_CHARACTERS = 20_000
_TITLE_CHARACTERS = 500
# A shorter text may be a placeholder that many records have, such as "No abstract available".
_FEWEST_TELLING_WORDS = 8
_LEAST_LIKENESS_OF_A_TYPO = 0.8


@dataclass(frozen=True, slots=True)
class Comparison:
    """Whether two records agree in each part. None where one of them lacks that part."""

    title: bool | None
    text: bool | None
    author: bool | None
    year: bool | None
    is_title_equal: bool
    is_text_equal: bool
    title_words: int
    shares_title_words: bool

    @property
    def is_same_work(self) -> bool:
        """Whether these are versions of one work. In doubt, they are different.

        An edit leaves most parts recognisable.
        """
        if self.title and self.text:
            return True
        if self.author is False:
            return False
        if self.title is None:
            return bool(self.text) or (self.is_title_equal and self.is_text_equal)
        if not self.title:
            return bool(self.text) and self.is_text_equal
        # Many different works are called Introduction, or Annual report.
        is_common = self.title_words == 1 and not self.author
        return self.text is None or (
            self.is_title_equal and self.year is not False and not is_common
        )

    @property
    def is_related(self) -> bool:
        """Whether any part agrees, which is enough if a record claims to be a later version."""
        return bool(self.title or self.text or self.author or self.shares_title_words)


def compare(
    old: JsonObject, new: JsonObject, fields: Fields, boilerplate: Container[int] = ()
) -> Comparison:
    """Compares two records' titles, texts, authors and years.

    `boilerplate` has the `text_hash` of each text that several records have.
    """
    parts = [(_words(old, *paths), _words(new, *paths)) for paths in _paths(fields)]
    titles, texts, authors, years = parts
    # Beside titles, such a text says nothing.
    is_placeholder = all(titles) and any(
        hash(tuple(words)) in boilerplate or _is_placeholder(words) for words in texts
    )
    fewer, more = sorted(({word for word in title if len(word) > 3} for title in titles), key=len)
    main_titles = [_words(each, fields.title, up_to=_SUBTITLE) for each in (old, new)]
    return Comparison(
        title=_are_titles_alike(titles, main_titles) if all(titles) else None,
        text=_are_texts_alike(*texts) if all(texts) and not is_placeholder else None,
        author=_share_a_name(*authors) if all(authors) else None,
        year=years[0] == years[1] if all(years) else None,
        is_title_equal=titles[0] == titles[1],
        is_text_equal=texts[0] == texts[1],
        title_words=min(map(len, titles)),
        shares_title_words=2 * len(fewer & more) > len(fewer),
    )


def text_hash(source: JsonObject, fields: Fields) -> int:
    return hash(tuple(_words(source, *fields.read[1:])))


def fingerprints(source: JsonObject, fields: Fields) -> tuple[int, int]:
    """Hashes of the title and of the text's opening, or 0. Most edits leave one as it is."""
    title, text = (_words(source, *paths, characters=200) for paths in _paths(fields)[:2])
    opening = [] if title and _is_placeholder(text) else text[:_FEWEST_TELLING_WORDS]
    return hash(" ".join(title)), hash(" ".join(opening))


def _is_placeholder(text: list[str]) -> bool:
    return len(text) < _FEWEST_TELLING_WORDS


def _paths(fields: Fields) -> list[tuple[str, ...]]:
    return [(fields.title,), fields.read[1:], ("authors",), ("year",)]


def _words(
    source: JsonObject,
    *paths: str,
    characters: int = _TEXT_CHARACTERS,
    up_to: re.Pattern[str] | None = None,
) -> list[str]:
    text = " ".join(str(value)[:characters] for path in paths for value in values_at(source, path))
    text = up_to.split(text, 1)[0] if up_to else text[:characters]
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text).lower()))


def _are_titles_alike(titles: Sequence[list[str]], main_titles: Sequence[list[str]]) -> bool:
    """Whether the titles are equal but for an added subtitle or a typing error.

    A changed number is no typing error: it means another volume.
    """
    one, other = titles
    if one == main_titles[1] or other == main_titles[0]:
        return True
    edits = SequenceMatcher(None, one[:_TITLE_CHARACTERS], other[:_TITLE_CHARACTERS], False)
    changes = [(one[a:b], other[c:d]) for how, a, b, c, d in edits.get_opcodes() if how != "equal"]
    return len(changes) <= 2 and all(_is_correction(*change) for change in changes)


def _is_correction(old: list[str], new: list[str]) -> bool:
    if any(map(_NUMERAL.fullmatch, old + new)):
        return False
    before, after = ("".join(words)[:_TITLE_CHARACTERS] for words in (old, new))
    if not old or not new:  # such as an article that was left out
        return len(before + after) <= 3
    likeness = SequenceMatcher(None, before, after).ratio()
    return abs(len(before) - len(after)) <= 1 and likeness >= _LEAST_LIKENESS_OF_A_TYPO


def _are_texts_alike(one: list[str], other: list[str]) -> bool:
    """Whether most of the shorter one's pairs of adjacent words are in the longer."""
    fewer, more = sorted((set(pairwise(["", *words])) for words in (one, other)), key=len)
    return 2 * len(fewer & more) > len(fewer)


def _share_a_name(one: list[str], other: list[str]) -> bool:
    return one == other or any(len(name) > 1 for name in set(one) & set(other))
