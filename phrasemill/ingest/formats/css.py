"""Which elements of a web page its attributes and its own style sheets hide."""

import re
from contextlib import suppress

from cssselect import HTMLTranslator, SelectorError
from lxml import etree

from phrasemill.core.hidden import is_hidden, is_hiding
from phrasemill.ingest.xml_tree import Element

MAX_HIDING_SELECTORS = 200

_ON_SCREEN = "//style[not(ancestor::noscript)][not(@media) or @media='all' or @media='screen']"
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_UP_TO_A_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_CLASS_OR_ID = re.compile(r"[.#](?:[\w-]|\\.)+")
# A longer chain of ancestors takes too long to match, and a state such as :hover may change.
_PLAIN_SELECTOR = re.compile(r"[\w.#-]++(?:[\s>]++[\w.#-]++){0,2}")


def hidden_elements(page: Element) -> set[Element]:
    marked = page.xpath("body//*[@hidden or @style]")
    hidden = {element for element in marked if is_hidden(element.attrib)}
    hiding, shown = _selectors("".join(style.text or "" for style in page.xpath(_ON_SCREEN)))
    if hiding:
        present = {name for element in page.xpath("//*[@class or @id]") for name in _names(element)}
        relevant = [each for each in hiding if present.issuperset(_CLASS_OR_ID.findall(each))]
        for selector in relevant[:MAX_HIDING_SELECTORS]:
            with suppress(SelectorError, etree.XPathError):
                hidden.update(
                    element
                    for element in page.xpath(HTMLTranslator().css_to_xpath(selector))
                    if shown.isdisjoint(_names(element))
                    and "display" not in element.get("style", "").lower()
                )
    return {element for element in hidden if element.tag not in ("html", "body", "meta")}


def _names(element: Element) -> list[str]:
    return [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]


def _selectors(sheet: str) -> tuple[list[str], set[str]]:
    """Those that hide, and the classes and ids that some rule shows, as for an open tab."""
    shown: set[str] = set()
    hiding, depth, selectors = [], 0, []
    for text, brace in _UP_TO_A_BRACE.findall(_COMMENT.sub("", sheet)):
        if brace == "{":
            selectors = [each.strip() for each in text.rpartition(";")[2].split(",")]
            depth += 1
            continue
        if is_hiding(text):  # deeper, it is for print or for some screens alone
            hiding += [each for each in selectors if depth == 1 and _PLAIN_SELECTOR.fullmatch(each)]
        elif "display" in text or "visibility" in text:
            shown.update(n.replace("\\", "") for n in _CLASS_OR_ID.findall(",".join(selectors)))
        depth = max(0, depth - 1)
    # A rule for a bare tag, or for one under a class that opens, is undone by rules for classes.
    names = {selector: _CLASS_OR_ID.findall(selector) for selector in hiding}
    return [each for each in names if names[each] and shown.isdisjoint(names[each])], shown
