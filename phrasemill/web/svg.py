"""Draws a tag cloud as an SVG: centred rows, with the largest tags in the middle."""

import re
import unicodedata
from collections import deque
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from phrasemill.web.clouds import Cloud, Tag

_TITLE = "Machine-made keyphrases of"
_WIDTH = 1000
_MARGIN = 24
_GAP = 20
_SMALLEST, _LARGEST = 14, 46
_COLOURS = ("#5b6670", "#2f6f73", "#0b5d63", "#a8431b")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def draw(cloud: Cloud) -> str:
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img"})
    SubElement(root, "title").text = f"{_TITLE} {cloud.total:,} documents"
    SubElement(root, "rect", width="100%", height="100%", fill="#fff")
    style = {"font-family": "Helvetica, Arial, sans-serif", "text-anchor": "middle"}
    group = SubElement(root, "g", style)
    top = float(_MARGIN)
    for row in _rows(cloud.tags):
        tallest = max(map(_size, row))
        left = (_WIDTH - sum(map(_width, row)) - _GAP * (len(row) - 1)) / 2
        for tag in row:
            colour = _COLOURS[round(tag.weight * (len(_COLOURS) - 1))]
            place = {"x": f"{left + _width(tag) / 2:.0f}", "y": f"{top + tallest:.0f}"}
            text = SubElement(
                group, "text", {**place, "font-size": f"{_size(tag):.1f}"}, fill=colour
            )
            text.text = _NOT_IN_XML.sub(" ", tag.key)
            left += _width(tag) + _GAP
        top += 1.35 * tallest
    height = round(top + _MARGIN)
    root.attrib |= {
        "width": str(_WIDTH),
        "height": str(height),
        "viewBox": f"0 0 {_WIDTH} {height}",
    }
    return tostring(root, encoding="unicode") + "\n"


def is_cloud(path: Path) -> bool:
    """Whether the file begins as `draw` begins it. One that an editor has saved does not."""
    with path.open("rb") as file:
        return bool(re.match(f"<svg [^<]*><title>{_TITLE} ".encode(), file.read(300)))


def _rows(tags: list[Tag]) -> deque[deque[Tag]]:
    """Lays tags out in rows. They come largest first and go to either side in turn, as rows do."""
    rows: deque[deque[Tag]] = deque()
    room = 0.0
    for tag in tags:
        if _width(tag) > room:
            row: deque[Tag] = deque()
            room = (_WIDTH - 2 * _MARGIN) * max(0.6, 1 - (len(rows) / 24) ** 2)
            (rows.append if len(rows) % 2 else rows.appendleft)(row)
        (row.append if len(row) % 2 else row.appendleft)(tag)
        room -= _width(tag) + _GAP
    return rows


def _size(tag: Tag) -> float:
    return min(_SMALLEST + tag.weight * (_LARGEST - _SMALLEST), (_WIDTH - 2 * _MARGIN) / _ems(tag))


def _width(tag: Tag) -> float:
    return _size(tag) * _ems(tag)


def _ems(tag: Tag) -> float:
    """The tag's width in ems. It is an estimate, since the viewer chooses the font."""
    return sum(map(_em, tag.key)) or 1


def _em(character: str) -> float:
    if character in " '-.,fijlrtI":
        return 0.31
    if character in "mwMW@%" or unicodedata.east_asian_width(character) in ("W", "F"):
        return 0.85 if character.islower() else 1
    return 0.73 if character.isupper() else 0.57
