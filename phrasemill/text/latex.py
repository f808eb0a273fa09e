"""Removes the LaTeX that authors leave in plain-text abstracts.

pylatexenc gets only single symbols. Given the whole text, it would take `%` for a comment.
"""

import logging
import re
from functools import lru_cache

from phrasemill.text.markup import FORMULA_GAP

# No space inside either sign and no digit after, or `$5 and $10` would be a formula.
_FORMULA = re.compile(
    r"\$(?<!\\\$)(?!(?<=[A-Z]\$)\d)\$?+(?![\s$])([^$\n]{1,300}+)(?<!\s)\$\$?+(?!\d)"
)
_IS_MATH = re.compile(r"[\\^_{=<>]|\A\w\Z")
_IS_PROSE = re.compile(r" [a-z]{2,} [a-z]{3,}")
_SYMBOL = re.compile(r"_?(?:\\[a-zA-Z]+|\w|\{(?:\\[a-zA-Z]+|\w{1,3})\})")
_COMMAND = re.compile(r"""\\(?:['"`^~]|[a-zA-Z=.]++[{}]|(?:em|it|bf|tt|sc) )""")  # only for speed
_ACCENT = r"""\\['"`^~=.Hcvukr]\{[a-zA-Z]\}|\{\\(?:['"`^~][a-zA-Z]|ss|ae|aa|oe|[oOlL])\}"""
# With no braces, only inside a word and after no elision: `l\'eau` has an escaped apostrophe.
_BARE_ACCENT = r"""(?<=[a-zA-Z])(?:\\["`^~]|(?<!\b[cdjlmnstDL])(?<!qu|ll|un)\\')[aeinou]"""
_LETTER = re.compile(rf"\{{(?:{_ACCENT})\}}|{_ACCENT}|{_BARE_ACCENT}")
_ESCAPED_QUOTE = re.compile(r"""\\(?=['"])""")
_REFERENCE = re.compile(r"~?\\(?:cite[pt]?|ref|eqref|label|url)\{[^{}]{0,300}\}")
_STYLE = re.compile(r"(?:\\(?:emph|text(?:it|bf|tt|sc|rm))\{|\{\\(?:em|it|bf|tt|sc) )([^{}]*+)\}")

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


def strip_latex(text: str) -> str:
    if "$" in text:
        text = _FORMULA.sub(_formula, text)
    if _COMMAND.search(text):
        text = _LETTER.sub(lambda letter: _as_text(letter[0]), text)
        text = _STYLE.sub(r"\1", _REFERENCE.sub(FORMULA_GAP, _ESCAPED_QUOTE.sub("", text)))
    return text


def _formula(match: re.Match[str]) -> str:
    """Replaces a formula with a gap, but keeps a lone symbol, as in `$k$-means` or `CO$_2$`."""
    if not _IS_MATH.search(math := match[1]) or _IS_PROSE.search(math):
        return match[0]
    return (_SYMBOL.fullmatch(math) and _as_text(math.lstrip("_"))) or FORMULA_GAP


@lru_cache(maxsize=1000)
def _as_text(symbol: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text  # type: ignore[import-untyped]

    try:
        return str(LatexNodes2Text().latex_to_text(symbol))
    except Exception:  # pylatexenc fails in many ways on a macro that lacks its arguments
        return ""
