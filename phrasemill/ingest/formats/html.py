"""A web page: one document, without the site around it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import lxml.html
from cssselect import HTMLTranslator, SelectorError
from lxml import etree

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import (
    MAX_RECORD_CHARACTERS,
    BibliographicRecord,
    Names,
    first,
    split_keywords,
    split_list,
)
from phrasemill.ingest.formats.text import whole_text
from phrasemill.ingest.formats.xml_tree import Element, blocks_of, text_of
from phrasemill.ingest.input_file import InputFile
from phrasemill.text.markup import is_hidden, is_hiding

_BREAKS = frozenset(
    {"address", "article", "blockquote", "caption", "dd", "div", "dt", "figcaption", "header"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "hr", "li", "p", "pre", "section", "summary", "td", "th"}
)
_NOT_TEXT = ("script", "style", "noscript", "template", "svg", "math", "iframe", "select", "button")
_SITE_TAGS = ("nav", "aside", "footer", "dialog")
_SITE_ROLES = ("navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu")
_SITE_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|sidebar|breadcrumbs?|footer|masthead|site-header"
    r"|cookies?|consent|skip|share|advert|ads|toc|editsection|headerlink)(?![a-z])"
)
_SITE_SUFFIX = re.compile(r"\s+(?:\||::|»|·)\s+.*")
_IN_MASTHEAD = "descendant::a[@href] | ancestor::*[self::a or self::header or @id='header']"
# Browsers read a page that declares Latin-1 as Windows-1252.
_OTHER_CHARSET = re.compile(r"charset=[\"']?+(?!iso-8859-1\b|utf-8|us-ascii|windows-1252)", re.I)
_LETTERS = re.compile(r"[a-z]+")
_YEAR = re.compile(r"\b(?:1[6-9]|20)\d\d\b")

MAX_HIDING_SELECTORS = 200

_ON_SCREEN = "//style[not(ancestor::noscript)][not(@media) or @media='all' or @media='screen']"
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_UP_TO_A_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_CLASS_OR_ID = re.compile(r"[.#](?:[\w-]|\\.)+")
# A longer chain of ancestors takes too long to match, and a state such as :hover may change.
_PLAIN_SELECTOR = re.compile(r"[\w.#-]++(?:[\s>]++[\w.#-]++){0,2}")


def read(file: InputFile, names: Names) -> Iterator[BibliographicRecord]:
    if file.is_encoding_a_guess and _OTHER_CHARSET.search(file.opening):
        page = parse(file.whole(MAX_RECORD_CHARACTERS), None)
    else:
        page = parse(whole_text(file, MAX_RECORD_CHARACTERS).encode(), "utf-8")
    meta = defaultdict(list)
    for element in page.iter("meta"):
        name = (element.get("name") or element.get("property") or "").lower()
        meta[name.replace("dcterms.", "dc.")].append(element.get("content", ""))

    def stated(*choices: str) -> list[str]:
        return next((meta[name] for name in choices if any(meta[name])), [])

    tab_title = text_of(page.find("head/title"))
    main = _main_part(page)
    title = first(stated("citation_title", "dc.title")) or _title(main, tab_title)
    blocks = [block for block in content_of(main) if block != title]
    abstract = first(stated("citation_abstract", "dc.abstract", "dc.description"))
    if abstract and " ".join(abstract.split()[:8]) not in " ".join(blocks):
        blocks.insert(0, abstract)
    if not title and not blocks:
        raise DocumentError("the page has no text")
    subjects = [s for each in stated("citation_keywords", "dc.subject") for s in split_list(each)]
    yield BibliographicRecord(
        title,
        blocks,
        authors=stated("citation_author", "dc.creator", "author"),
        date=first(
            stated(
                "citation_publication_date",
                "citation_date",
                "dc.issued",
                "dc.date",
                "article:published_time",
            )
        ),
        journal=first(stated("citation_journal_title", "citation_conference_title")),
        subjects=subjects or split_keywords(first(stated("keywords"))),
    )


def parse(content: bytes, encoding: str | None) -> Element:
    parser = lxml.html.HTMLParser(encoding=encoding, remove_comments=True, remove_pis=True)
    try:
        page = lxml.html.document_fromstring(content, parser)
    except etree.ParserError as error:
        raise DocumentError("the page is empty") from error
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise DocumentError("the page passes the limit of 256 levels, or of 10 MB in one element")
    hidden = hidden_elements(page)
    etree.strip_elements(page, *_NOT_TEXT, with_tail=False)
    # A page that hides all of its text does so only until its scripts have run.
    if _has_text_outside(page.find("body"), hidden):
        for element in hidden:
            if element.getparent() is not None:
                element.drop_tree()
    return page


def _has_text_outside(element: Element | None, hidden: set[Element]) -> bool:
    if element is None or element in hidden:
        return False
    own = "".join([element.text or "", *(child.tail or "" for child in element)])
    return bool(own.strip()) or any(_has_text_outside(child, hidden) for child in element)


def content_of(element: Element) -> list[str]:
    return blocks_of(element, _BREAKS, leave_out=("head",))


def _main_part(page: Element) -> Element:
    """The part that the page marks as its content, or else all of it, with the site taken out."""
    mains, articles = page.xpath("//main | //*[@role='main']"), page.xpath("//article")
    main = max(mains, key=_size, default=page)
    if len(articles) == 1 and 2 * _size(articles[0]) > _size(main):
        main = articles[0]
    size = _size(main)
    for element in main.xpath("descendant::*[not(self::body)]"):
        if _is_site(element, size, is_marked=main is not page):
            element.clear(keep_tail=True)
    return main


def _is_site(element: Element, page_size: int, *, is_marked: bool) -> bool:
    if element.tag in _SITE_TAGS or element.get("role") in _SITE_ROLES:
        return True
    if element.tag not in ("div", "header", "ul", "ol", "table", "td", "p", "span", "a", "section"):
        return False
    own_id = "" if _is_named_after_heading(element) else element.get("id", "")
    names = f"{element.get('class', '')} {own_id}".lower()
    is_header = not is_marked and (element.tag == "header" or "header" in names.split())
    if is_header and element.xpath("descendant::h1[descendant::a[@href] or parent::a]"):
        return 2 * _size(element) < page_size  # the site's name, as a link to its front page
    if is_header or _SITE_NAME.search(names):
        # A wrapper may be called `with-sidebar`, and a header may hold the page's own title.
        return element.find(".//h1") is None and 2 * _size(element) < page_size
    links = element.findall(".//a[@href]") if element.tag not in ("span", "a") else []
    if len(links) < 2 or element.xpath("descendant::h1 | descendant::p"):
        return False
    # Nearly all links: a menu, unless years show it to be a list of references.
    is_all_links = sum(map(_size, links)) > 0.8 * _size(element)
    return is_all_links and 2 * len(_YEAR.findall(element.text_content())) < len(links)


def _is_named_after_heading(element: Element) -> bool:
    """Whether it is a section of prose whose id was made from its heading, as `market-share`."""
    words = _LETTERS.findall(element.get("id", "").lower())
    return bool(words and element.xpath("descendant::p")) and any(
        _LETTERS.findall(text_of(heading).lower()) == words
        for heading in element.xpath("h2 | h3 | h4 | h5 | h6")
    )


def _size(element: Element) -> int:
    return sum(map(len, element.text_content().replace("|", "").split()))


def _title(main: Element, tab_title: str) -> str:
    """A tab's title often has the site's name added, and a first heading may be that name."""
    headings = list(main.iter("h1"))
    if main.tag == "html" and tab_title:
        headings = [heading for heading in headings if not heading.xpath(_IN_MASTHEAD)]
    texts = list(map(text_of, headings))
    tab = tab_title.lower()
    in_tab = (text for text in texts if text.lower() in tab)
    below = (text for text in map(text_of, main.iter("h2")) if tab.startswith(text.lower()))
    # Where there are several, they name sections.
    lone = texts if len(texts) == 1 else []
    return first([*in_tab, *lone, *below, _SITE_SUFFIX.sub("", tab_title), *texts])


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
