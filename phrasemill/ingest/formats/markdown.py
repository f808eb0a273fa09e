"""Markdown, with or without YAML front matter: one document."""

import re
from collections.abc import Iterator

import yaml
from markdown_it import MarkdownIt

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import BibliographicRecord, Names, first, split_keywords
from phrasemill.ingest.formats.html import content_of, parse
from phrasemill.ingest.formats.text import split_title, whole_text
from phrasemill.ingest.formats.xml_tree import text_of
from phrasemill.ingest.input_file import InputFile

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,50000}?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)


def read(file: InputFile, names: Names) -> Iterator[BibliographicRecord]:
    matter, text = _split_front_matter(whole_text(file))
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    page = parse(f"<body>{rendered}</body>".encode(), "utf-8")
    for code in page.xpath("//pre[code]"):
        code.drop_tree()
    title, blocks = first(matter.get("title", [])), content_of(page)
    # A heading further down names a section.
    headings = page.xpath("body/*[position() < 4][self::h1] | body/*[1][self::h2]")
    title = first([title, *map(text_of, headings), split_title("\n\n".join(blocks[:2]))[0]])
    keywords = [*matter.get("keywords", []), *matter.get("tags", []), *matter.get("subjects", [])]
    yield BibliographicRecord(
        title,
        [*matter.get("abstract", []), *(block for block in blocks if block != title)],
        authors=[*matter.get("author", []), *matter.get("authors", [])],
        date=first([*matter.get("year", []), *matter.get("date", [])]),
        journal=first(matter.get("journal", [])),
        subjects=split_keywords(keywords[0]) if len(keywords) == 1 else keywords,
    )


def _split_front_matter(text: str) -> tuple[dict[str, list[str]], str]:
    """Splits off YAML front matter. Anything but a mapping stays, as text between two rules."""
    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        matter = yaml.load(match[1], yaml.BaseLoader)  # makes nothing but strings
    except (yaml.YAMLError, RecursionError) as error:
        if re.match(r"\w+: ", match[1]):
            raise DocumentError(
                "its front matter is not valid YAML; a value with a colon needs quotation marks"
            ) from error
        matter = None
    if not isinstance(matter, dict):
        return {}, text
    return {name.lower(): _strings(value) for name, value in matter.items()}, text[match.end() :]


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    named = (item.get("name") if isinstance(item, dict) else item for item in items)
    return [item for item in named if isinstance(item, str)]
