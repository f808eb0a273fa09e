"""Undoes what markup, PDF export and word processors do to a text."""

import re
import unicodedata
from collections.abc import Callable

from phrasemill.text.latex import strip_latex
from phrasemill.text.markup import strip_markup

_REPLACEMENTS = {
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u202a\u202b\u202c™®℠", ""),
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("\u2019\u02bc\u00b4", "'"),
    **dict.fromkeys("\u0085\u2028\u2029", "\n"),
}
_REPLACED = re.compile(f"[{''.join(_REPLACEMENTS)}]")
# Only inside a lower-case word, since `“IRMÃ”` and `Å²` are right as they are.
_MISREAD_UTF8 = re.compile(r"â€|[ÂÃÄÅÎ][^\x00-\x7f](?:(?<=[a-z]..)|(?<![A-Z]..)(?=[a-z]))")
_UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")
_ESCAPED_LINE_END = re.compile(r"\\(?:r\\)?n(?![a-z])")  # of JSON that was encoded twice
_LIGATURE_BREAK = re.compile(r"f[fil] (?=([a-z]{2,40}))")
_SOFT_HYPHEN_BREAK = re.compile(r"\u00ad[ \t]*\n\s*")
_FOOTNOTE_MARK = re.compile(r"[¹²³⁰⁴-⁹](?<=[^\W\d]{4}.)[¹²³⁰⁴-⁹]*")
_DASH_IN_COMPOUND = re.compile(r"\u2013(?<=[^\W\d].)(?=[^\W\d])")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_HYPHEN_BREAK = re.compile(r"-(?<=[^\W\d]{2}-)([ \t]*\n[ \t]*| )(?=(\w[^\W\d]{0,40}))")
_LAST_LETTERS = re.compile(r"[^\W\d]*")
_WORD = re.compile(r"\w+(?:-\w+)*")
_LONGEST_WORD = 40


def clean(text: str) -> str:
    """Plain, NFKC-normalised text whose lines end in a line feed."""
    text = strip_latex(strip_markup(text))
    if not text.isascii() and _MISREAD_UTF8.search(text):
        import ftfy

        text = ftfy.fix_encoding(text)
    text = _UNKNOWN_GLYPH.sub("\ufffd", _ESCAPED_LINE_END.sub("\n", text))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\f", "\n").replace("\v", "\n")
    if not text.isascii():
        text = _SOFT_HYPHEN_BREAK.sub("", _SURROGATE.sub("\ufffd", text))
        text = _FOOTNOTE_MARK.sub("", _DASH_IN_COMPOUND.sub("-", text))
        text = unicodedata.normalize("NFKC", _REPLACED.sub(lambda c: _REPLACEMENTS[c[0]], text))
    return text


def mend_hyphens(text: str, is_word: Callable[[str], bool]) -> str:
    """Joins `contami-` and `nation` across a line end, but keeps the hyphen of `long-term`."""
    own_words: set[str] = set()

    def mend(match: re.Match[str]) -> str:
        left, right = _word_before(text, match.start()), match[2].lower()
        if match[1] == " ":  # "pre- and post-war" is whole; "evalua- tion" is not
            return "" if is_word(left + right) and not (is_word(left) and is_word(right)) else "- "
        last, first = text[match.start() - 1], match[2][0]
        if not first.isalpha() or (first.isupper() and not last.isupper()):
            return "-"
        if not (is_word(left) and is_word(right)):
            return ""
        if not is_word(left + right):
            return "-"
        if not own_words:
            own_words.update(_WORD.findall(" ".join(c for c in text.lower().split() if "-" in c)))
        return "-" if f"{left}-{right}" in own_words else ""

    return _HYPHEN_BREAK.sub(mend, text)


def mend_ligatures(text: str, is_word: Callable[[str], bool]) -> str:
    """Joins `effi` and `ciency`, which a PDF's ligature has parted."""

    def mend(match: re.Match[str]) -> str:
        left = _word_before(text, match.end() - 1)
        is_whole = len(left) > 2 and is_word(left) and is_word(match[1])
        return match[0] if is_whole or not is_word(left + match[1]) else match[0][:-1]

    return _LIGATURE_BREAK.sub(mend, text)


def _word_before(text: str, end: int) -> str:
    letters = _LAST_LETTERS.match(text[max(0, end - _LONGEST_WORD) : end][::-1])
    return letters[0][::-1].lower() if letters else ""
