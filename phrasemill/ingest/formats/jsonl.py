"""JSON Lines: one object a line."""

from collections.abc import Iterator
from functools import partial

from phrasemill.core import exact_json
from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import (
    MAX_RECORD_CHARACTERS,
    AnyEntry,
    BadEntry,
    Chunk,
    Entry,
    Names,
    Tagging,
    found_in,
    require_decoded,
)
from phrasemill.ingest.formats.json_values import DECODER, as_record, explained
from phrasemill.ingest.input_file import InputFile


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    return found_in(chunks(file, names))


def chunks(file: InputFile, names: Names) -> Iterator[Chunk]:
    text = file.text(keep_line_ends=True)
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
        place = f"line {number}"
        if number == 1 and line.strip() in ("[", "{"):
            raise DocumentError("this is indented JSON, not JSON Lines; use --input-format json")
        if len(line) > MAX_RECORD_CHARACTERS:
            limit = f"{MAX_RECORD_CHARACTERS:,} characters"
            yield Chunk(line, BadEntry(place, f"the line is longer than the limit of {limit}"))
            while line and not line.endswith(("\n", "\r")):
                yield Chunk(line := text.readline(2**20))
        # Files that were joined end to end have byte-order marks in the middle.
        elif content := line.lstrip("\ufeff").strip():
            try:
                require_decoded(content)
                with explained():
                    source = as_record(exact_json.loads(content))
                has_ours = not source.keys().isdisjoint(names.fields.written)
                yield Chunk(line, Entry(source, place), partial(_tagged, line, has_ours))
            except DocumentError as error:
                yield Chunk(line, BadEntry(place, str(error)))
        else:
            yield Chunk(line)


def _tagged(line: str, has_ours: bool, tagging: Tagging) -> str:
    """The line with our members added or replaced. The user's members are copied verbatim."""
    start, end = line.index("{") + 1, line.rindex("}")
    members = line[start:end]
    if has_ours:
        members = ",".join(text for name, text in _members(members) if name not in tagging.values)
    return f"{line[:start]}{members},{exact_json.dumps(tagging.values)[1:-1]}{line[end:]}"


def _members(text: str) -> Iterator[tuple[str, str]]:
    """Each member's name, and its raw text between the commas."""
    start = 0
    while start < len(text):
        name, end = DECODER.raw_decode(text, start)
        _, end = DECODER.raw_decode(text, text.index(":", end) + 1)
        end = len(text) if (comma := text.find(",", end)) < 0 else comma
        yield name, text[start:end]
        start = end + 1
