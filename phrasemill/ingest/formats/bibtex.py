"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from pylatexenc.latex2text import LatexNodes2Text  # type: ignore[import-untyped]

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import (
    MAX_RECORD_CHARACTERS,
    TOO_LONG,
    AnyEntry,
    BadEntry,
    BibliographicRecord,
    Names,
    first,
    require_decoded,
    split_keywords,
    tidy,
)
from phrasemill.ingest.input_file import InputFile, cut_after

# Both log what is reported here anyway.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)

_BEFORE_A_BLOCK = re.compile(r"\n(?=[ \t\ufeff]*@\w+[ \t]*[{(])")
_SIGN = re.compile(r'\\.|[{}"#]')
_LATEX = re.compile(r"[\\{$~]|--|``")
# Exports leave these bare, and TeX would take the rest of the line for a comment.
_BARE = re.compile(r"(?<!\\)[%&#]")
_TO_TEXT = LatexNodes2Text()


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    line, has_blocks = 1, False
    strings: dict[str, str] = {}
    for segment in cut_after(file.text().read, _BEFORE_A_BLOCK):
        for block in parse_string(segment, parse_stack=[]).blocks:
            has_blocks = has_blocks or not isinstance(block, model.ImplicitComment)
            place = f"line {line + (block.start_line or 0)}"
            # EndNote repeats fields, and a repeated key is a matter for the index.
            if isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
                block = block.ignore_error_block or block
            try:
                require_decoded(block.raw or "")
                if isinstance(block, model.ParsingFailedBlock):
                    raise DocumentError("the entry is cut short, or lacks a brace or a comma")
                if isinstance(block, model.String):
                    strings[block.key.lower()] = _expanded(block.value, strings)
                elif isinstance(block, model.Entry):
                    yield _record(block, strings, place)
            except DocumentError as error:
                yield BadEntry(place, str(error))
        line += segment.count("\n")
    if file.opening and not has_blocks:
        raise DocumentError("it has no BibTeX entries")


def _record(entry: model.Entry, strings: dict[str, str], place: str) -> BibliographicRecord:
    def values(*keys: str) -> list[str]:
        """The values of the first key that has any."""
        for key in keys:
            given = [field.value for field in entry.fields if field.key.lower() == key]
            if any(expanded := [_expanded(value, strings) for value in given]):
                return expanded
        return [""]

    if stray := first(field.key for field in entry.fields if len(field.key.split()) > 1):
        raise DocumentError(f"{tidy(stray)[:40]!r} is no field's name; is a brace misplaced?")
    people = split_multiple_persons_names(tidy(values("author")[0]))
    is_paper = entry.entry_type.lower() in ("inproceedings", "conference")
    return BibliographicRecord(
        _text(values("title")[0]),
        [_text(tidy(values("abstract")[0]))],
        authors=[_text(person) for person in people if person != "others"],
        date=values("year", "date")[0],
        journal=_text(values("journal", "journaltitle", "booktitle" if is_paper else "")[0]),
        subjects=[word for each in values("keywords") for word in split_keywords(_text(each))],
        id=entry.key.strip(),
        place=place,
    )


def _expanded(value: str, strings: dict[str, str]) -> str:
    """Expands `@string` macros and concatenations, as in `"Journal of " # abbreviation`."""
    parts, start, depth, is_quoted = [], 0, 0, False
    for sign in _SIGN.finditer(value):
        depth += {"{": 1, "}": -1}.get(sign[0], 0)
        is_quoted ^= sign[0] == '"' and not depth
        if sign[0] == "#" and not depth and not is_quoted:
            parts.append(value[start : sign.start()].strip())
            start = sign.end()
    parts.append(value[start:].strip())
    parts = [p[1:-1] if p.startswith(("{", '"')) else strings.get(p.lower(), p) for p in parts]
    if sum(map(len, parts)) > MAX_RECORD_CHARACTERS:
        raise DocumentError(TOO_LONG)
    return "".join(parts)


def _text(latex: str) -> str:
    if not _LATEX.search(latex):
        return latex
    try:
        return str(_TO_TEXT.latex_to_text(_BARE.sub(r"\\\g<0>", latex)))
    except Exception:  # pylatexenc fails in many ways on a macro that lacks its arguments
        return latex.replace("{", "").replace("}", "")
