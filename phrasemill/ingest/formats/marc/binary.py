"""Binary MARC 21 (ISO 2709), in UTF-8 or MARC-8.

pymarc decodes each record. Writing goes by the record's own directory instead, because pymarc
would mend indicators and convert MARC-8, and the user's fields must keep their bytes.
"""

import logging
import re
import sys
import unicodedata
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import count

from pymarc import Field, Record, Subfield
from pymarc.exceptions import PymarcException
from pymarc.marc8_mapping import CODESETS

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import CUT_SHORT, AnyEntry, BadEntry, Chunk, Names, Tagging, found_in
from phrasemill.ingest.formats.marc.fields import bibliographic_record
from phrasemill.ingest.formats.marc.tags import retagged
from phrasemill.ingest.input_file import InputFile, cut_after

MAX_RECORD_BYTES = 99_999
_MAX_FIELD_BYTES = 9_999
_LEADER_BYTES, _DIRECTORY_ENTRY_BYTES = 24, 12
_FIELD_END, _RECORD_END = b"\x1e", b"\x1d"
_LEADER = re.compile(rb"(?=(\d{5})[a-z ]{3}..22\d{5})")
_FILLER = b" \t\r\n\0\x1a\xef\xbb\xbf"  # line ends, padding and byte-order marks

_EXTENDED_LATIN = 0x45
_BYTES = {chr(code): bytes([code]) for code in range(0x1D, 0x7F)} | {
    chr(character): bytes([code]) for code, (character, _) in CODESETS[_EXTENDED_LATIN].items()
}
_REFERENCE = re.compile(r"&#x([\dA-Fa-f]{4,6});")

logging.getLogger("pymarc").setLevel(logging.ERROR)  # it warns of each missing indicator


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    return found_in(chunks(file, names))


def chunks(file: InputFile, names: Names) -> Iterator[Chunk]:
    if file.head.strip() and _FIELD_END not in file.head:
        raise DocumentError("it is not binary MARC, or is cut short in its first record")
    numbers = count(1)
    for segment in cut_after(file.binary.read, re.compile(_RECORD_END)):
        start = _start(segment)
        if segment[:start].strip(_FILLER):
            yield Chunk(segment[:start], BadEntry(f"record {next(numbers)}", CUT_SHORT))
        elif start:
            yield Chunk(segment[:start])
        if raw := segment[start:]:
            place = f"record {next(numbers)}"
            try:
                written, is_utf8 = _fields(raw), _is_utf8(raw)
                record = _decoded(raw, is_utf8)
                tagged = partial(_tagged, raw[:_LEADER_BYTES], record.fields, written, is_utf8)
                yield Chunk(raw, bibliographic_record(record, place, file), tagged)
            except DocumentError as error:
                yield Chunk(raw, BadEntry(place, str(error)))


def _start(segment: bytes) -> int:
    """The offset of the last record in a segment. A truncated record may come before it."""
    for leader in _LEADER.finditer(segment):
        if int(leader[1]) == len(segment) - leader.start():
            return leader.start()
    return len(segment) - len(segment.lstrip(_FILLER))


def _fields(raw: bytes) -> list[tuple[bytes, bytes]]:
    """Each field's tag and bytes. Validates the directory, which pymarc would follow blindly."""
    if not raw.endswith(_RECORD_END):
        raise DocumentError(CUT_SHORT)
    damaged = DocumentError("the record is damaged: its directory does not match its fields")
    fields = []
    try:
        base = int(raw[12:17])
        for at in range(_LEADER_BYTES, base - 1, _DIRECTORY_ENTRY_BYTES):
            start = base + int(raw[at + 7 : at + 12])
            fields.append((raw[at : at + 3], raw[start : start + int(raw[at + 3 : at + 7])]))
    except ValueError:
        raise damaged from None
    is_whole = base + sum(len(data) for _, data in fields) == len(raw) - 1
    if not is_whole or not all(data.endswith(_FIELD_END) for _, data in fields):
        raise damaged
    return fields


def _is_utf8(raw: bytes) -> bool:
    """Whether the record is in UTF-8. Many systems export that with a leader that says MARC-8."""
    if raw[9:10] == b"a":
        return True
    return not raw.isascii() and raw.decode(errors="ignore").encode() == raw


def _decoded(raw: bytes, is_utf8: bool) -> Record:
    try:
        with warnings.catch_warnings(action="ignore"):
            # The directory has been checked, so a wrong length in the leader does no harm.
            record = Record(b"00000" + raw[5:], force_utf8=is_utf8, hide_utf8_warnings=True)
    except UnicodeDecodeError as error:
        claimed = "UTF-8" if is_utf8 else "MARC-8"
        raise DocumentError(f"the record is not in {claimed}, as its leader says") from error
    except (PymarcException, ValueError, IndexError) as error:
        raise DocumentError(f"the record is damaged ({error})") from error
    if not is_utf8 and b"&#x" in raw:
        for field in record.fields:
            field.subfields = [Subfield(c, resolve_references(v)) for c, v in field.subfields]
    return record


def _tagged(
    leader: bytes,
    fields: list[Field],
    written: list[tuple[bytes, bytes]],
    is_utf8: bool,
    tagging: Tagging,
) -> bytes:
    def write(field: Field) -> tuple[bytes, bytes]:
        data = field.as_marc("utf-8")
        return field.tag.encode(), data if is_utf8 else encode(data.decode())

    directory, body = bytearray(), bytearray()
    for tag, data in retagged(fields, written, tagging, write):
        if len(data) > _MAX_FIELD_BYTES:
            raise DocumentError(f"a tag would pass MARC's limit of {_MAX_FIELD_BYTES:,} bytes")
        directory += b"%s%04d%05d" % (tag, len(data), len(body))
        body += data
    base = _LEADER_BYTES + len(directory) + 1
    if (length := base + len(body) + 1) > MAX_RECORD_BYTES:
        raise DocumentError(
            f"with tags it would pass MARC's limit of {MAX_RECORD_BYTES:,} bytes; MARCXML has none"
        )
    leader = b"%05d%s%05d%s" % (length, leader[5:12], base, leader[17:])
    return leader + directory + _FIELD_END + body + _RECORD_END


def encode(text: str) -> bytes:
    """Encodes text as MARC-8.

    A character outside the Latin sets becomes a numeric reference, as in MARC's lossless
    conversion.
    """
    letters: list[bytes] = []
    for character in text:
        parts = character if character in _BYTES else unicodedata.normalize("NFD", character)
        if not all(part in _BYTES for part in parts) or unicodedata.combining(character):
            letters.append(f"&#x{ord(character):04X};".encode())
        else:  # accents come before their letter
            letters.extend(_BYTES[part] for part in parts[1:] + parts[0])
    return b"".join(letters)


def resolve_references(text: str) -> str:
    def character(reference: re.Match[str]) -> str:
        code = int(reference[1], 16)
        return reference[0] if code > sys.maxunicode or 0xD800 <= code <= 0xDFFF else chr(code)

    return _REFERENCE.sub(character, text)
