"""Cuts a document into blocks, and says which part of a paper each belongs to."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from phrasemill.text.cleaning import mend_hyphens, mend_ligatures

_REFERENCES = re.compile(
    r"(?:[\dIVX]+\.?\s*)?(?:references?|bibliograph(?:y|ie)|works cited|literature cited"
    r"|références|literatur(?:verzeichnis)?|refer[eê]ncias|bibliograf[ií]a|literatuur):?",
    re.I,
)
_KEYWORDS = re.compile(
    r"(?:key ?words(?: and phrases)?|key ?phrases|index terms|mots[- ]clés|schlagwörter"
    r"|palabras clave|palavras-chave|parole chiave|trefwoorden)\s*(?:[:.—–-]+|$)",
    re.I,
)
# "[3] A. Smith, ..." or "Smith, A. (2003)"
_REFERENCE_ENTRY = re.compile(r"(?:\[\d+\] |\d+\. )?(?:[A-Z][\w'-]+, [A-Z]\.|(?<= )[A-Z]\. ?[A-Z])")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_LONGEST_REFERENCE = 300
_LONGEST_HEADING = 70
_SHORTEST_WRAPPED_LINE = 24


class Zone(IntEnum):
    """The part of a paper that a block belongs to."""

    TITLE = 0
    BODY = 1
    HEADING = 2
    KEYWORDS = 3
    REFERENCES = 4


@dataclass(frozen=True, slots=True)
class Layout:
    """Paragraphs, headings and list items, each on one line, with a zone for each."""

    blocks: list[str]
    zones: list[Zone]


def lay_out(title: str, passages: Sequence[str], is_word: Callable[[str], bool]) -> Layout:
    """Splits a cleaned title and passages into blocks, and gives each block its zone."""
    title, *passages = (
        mend_ligatures(mend_hyphens(text, is_word), is_word) for text in (title, *passages)
    )
    blocks = [block for passage in passages for block in _unwrap(passage)]
    zones = [_zone_of(block) for block in blocks]
    _mark_keywords(blocks, zones)
    _mark_references(blocks, zones)
    return Layout([" ".join(title.split()), *blocks], [Zone.TITLE, *zones])


def _unwrap(text: str) -> list[str]:
    """Splits a text into blocks, joining the lines that were only wrapped at the page's width."""
    lines = [line.strip() for line in text.split("\n")]
    if len(lines) == 1:
        return lines if lines[0] else []
    full_width = 0.85 * sorted(map(len, lines))[len(lines) * 9 // 10]
    wrapped = 4 * sum(line[:1].islower() for line in lines) >= len(lines)
    blocks: list[list[str]] = []
    width = 0
    for line in lines:
        if line:
            goes_on = line[0].islower() or (wrapped and width >= full_width)
            if goes_on and width >= _SHORTEST_WRAPPED_LINE:
                blocks[-1].append(line)
            else:
                blocks.append([line])
        width = len(line)
    return [" ".join(block) for block in blocks]


def _zone_of(block: str) -> Zone:
    is_heading = len(block) <= _LONGEST_HEADING and block[-1].isalpha() and not block[0].islower()
    return Zone.HEADING if is_heading else Zone.BODY


def _mark_keywords(blocks: list[str], zones: list[Zone]) -> None:
    for number, block in enumerate(blocks[:60]):
        if label := _KEYWORDS.match(block):
            blocks[number] = block[label.end() :]
            listed = number if blocks[number] else min(number + 1, len(blocks) - 1)
            if len(blocks[listed]) < 400:
                zones[listed] = Zone.KEYWORDS
            return


def _mark_references(blocks: list[str], zones: list[Zone]) -> None:
    for number, block in enumerate(blocks):
        if (
            _REFERENCE_ENTRY.match(block)
            and len(block) < 2 * _LONGEST_REFERENCE
            and _YEAR.search(block)
        ):
            zones[number] = Zone.REFERENCES
    headings = (
        n
        for n in reversed(range(len(blocks)))
        if len(blocks[n]) < 30 and _REFERENCES.fullmatch(blocks[n])
    )
    if (heading := next(headings, None)) is None:
        return
    before, after = sum(map(len, blocks[:heading])), "\n".join(blocks[heading:])
    # Early in a text the word may be in a table of contents, or end one chapter of many.
    if len(after) < before or len(_YEAR.findall(after)) * _LONGEST_REFERENCE > len(after):
        blocks[heading] = ""
        zones[heading:] = [Zone.REFERENCES] * (len(blocks) - heading)
