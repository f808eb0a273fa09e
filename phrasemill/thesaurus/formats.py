"""Reads a thesaurus file in the format that its name gives."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Any

from phrasemill.core.arrays import Array
from phrasemill.core.errors import VocabularyError
from phrasemill.core.files import as_unicode
from phrasemill.thesaurus.rdf_xml import PlainXml
from phrasemill.thesaurus.skos import read_skos
from phrasemill.thesaurus.subject_list import read_subject_list

MAX_BYTES = 4 * 1024**3
_TURTLE = (".ttl", ".turtle", ".n3", ".nt")  # N-Triples is a subset of Turtle.
_RDF_XML = (".rdf", ".xml", ".owl")
_SUBJECT_LISTS = (".tsv", ".csv", ".txt", ".tab")


class _Limited(io.RawIOBase):
    """A stream that raises after MAX_BYTES."""

    def __init__(self, source: io.BufferedIOBase) -> None:
        self._source = source
        self._left = MAX_BYTES

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._source.readinto(buffer)
        self._left -= count
        if self._left < 0:
            raise VocabularyError(f"it is over the limit of {MAX_BYTES // 1024**3} GiB, unpacked")
        return count


def read_thesaurus(path: Path, file: io.BufferedIOBase) -> dict[str, Array]:
    """Parses a thesaurus, gzipped or not. Errors give only the cause; the caller names the file."""
    is_packed = path.suffix.lower() == ".gz"
    suffix = (path.with_suffix("") if is_packed else path).suffix.lower()
    try:
        unpacked = gzip.GzipFile(fileobj=file) if is_packed else file
        return _read(suffix, io.BufferedReader(_Limited(unpacked), 65_536))
    except UnicodeDecodeError:
        raise VocabularyError("it is not UTF-8 text; save it as UTF-8") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise VocabularyError(f"its gzip data is damaged ({error})") from error


def _read(suffix: str, file: io.BufferedReader) -> dict[str, Array]:
    if suffix in _RDF_XML:
        return read_skos(io.BufferedReader(PlainXml(file)), "application/rdf+xml")
    text = as_unicode(file)
    if suffix in _TURTLE:
        return read_skos(text, "text/turtle")
    if suffix in _SUBJECT_LISTS:
        return read_subject_list(text)
    raise VocabularyError(
        "its name must end in .ttl, .nt or .rdf for SKOS, or in .tsv or .csv for a list of "
        "subjects, and then in .gz if it is packed"
    )
