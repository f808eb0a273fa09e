"""Takes HTML and XML markup out of a text field, and leaves plain text alone.

A field holds fragments, not pages. HTML5 parsers run the cells of a cut-off table together and
take quadratic time on unclosed tags, so this scans for tags and builds no tree.
"""

import html
import re
from collections import defaultdict
from collections.abc import Mapping

# `a < b` and `List<T>` are text. Markup has a closing tag, a comment or a well-known empty tag.
_MARKUP = re.compile(r"<(?:/[a-z][\w:-]*\s*>|!--|!doctype|(?:br|hr|p|li)\s*/?>|img\s)", re.I)
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(/?)([a-z!?][\w:-]*+)(?:[\s/][^<>]*+)?>", re.I | re.S)
_ATTRIBUTE = re.compile(r"""\s([\w-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
_MAY_HIDE = re.compile(r"hidden|none|collapse", re.I)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,31});")
# IEEE's and Inspec's exports write `CO/sub 2/` and `10/sup 6/`. But `pub/sub` is a word.
_SCRIPT = re.compile(r"/(?<![a-z]{3}/)su[bp] (?:(\w{1,3})|[^/\n]{1,30})/")
FORMULA_GAP = " * "
"""Stands for what was taken out of a sentence, so that no phrase spans it."""

_NOT_CONTENT = frozenset(["script", "style", "nav", "footer", "noscript", "template", "svg"])
_ENDS_A_PARAGRAPH = frozenset(["p", "div", "h1", "h2", "h3", "h4", "ol", "ul", "table", "section"])
_INLINE = frozenset(
    {"a", "abbr", "b", "bold", "cite", "code", "em", "font", "i", "ins", "italic", "mark", "q"}
    | {"s", "sc", "small", "span", "strong", "sub", "tt", "u", "underline", "var", "wbr"}
)

_HIDING_STYLE = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))\b", re.I
)


def strip_markup(text: str) -> str:
    if "<" in text and _MARKUP.search(text):
        text = _without_tags(text)
    text = _SCRIPT.sub(lambda script: script[1] or FORMULA_GAP, text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _without_tags(text: str) -> str:
    pieces: list[str] = []
    # For each name, the open elements: where in `pieces` a hidden one began, or else None.
    opened: defaultdict[str, list[int | None]] = defaultdict(list)
    position = 0
    for tag in _TAG.finditer(text):
        pieces.append(text[position : tag.start()])
        position = tag.end()
        closing, name = tag[1], (tag[2] or "").lower().rpartition(":")[2]
        # A paragraph needs no end tag: the next block ends it.
        if name in _ENDS_A_PARAGRAPH and opened["p"] and (start := opened["p"].pop()) is not None:
            del pieces[start:]
        if not closing and tag[0][-2] != "/":
            opened[name].append(len(pieces) if _hides(name, tag[0]) else None)
        elif closing and opened[name] and (start := opened[name].pop()) is not None:
            del pieces[start:]
        if name and name not in _INLINE:
            pieces.append("\n\n")
    pieces.append(text[position:])
    return "".join(pieces)


def _hides(name: str, tag: str) -> bool:
    if name in _NOT_CONTENT:
        return True
    if name in ("html", "body") or not _MAY_HIDE.search(tag):
        return False
    return is_hidden({key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag)})


def is_hiding(declarations: str) -> bool:
    return bool(_HIDING_STYLE.search(declarations))


def is_hidden(attributes: Mapping[str, str]) -> bool:
    """Whether an element's attributes hide it.

    `hidden="until-found"` does not: it marks a folded section, which readers search and open.
    """
    is_marked = attributes.get("hidden", "until-found").lower() != "until-found"
    return is_marked or is_hiding(attributes.get("style", ""))
