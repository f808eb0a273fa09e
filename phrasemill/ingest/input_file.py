"""Finds the files that a user names, and opens each as bytes or as text."""

import gzip
import io
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Any, AnyStr, BinaryIO, TextIO

from phrasemill.core.errors import DocumentError
from phrasemill.core.files import encoding_of
from phrasemill.core.reporter import Problem
from phrasemill.ingest.entries import MAX_RECORD_CHARACTERS, TOO_LONG

STANDARD_INPUT = Path("-")
# A `.db` is a thumbnail cache or, quite likely, the very index that is being filled.
_CLUTTER = (".db", ".db-journal", "phrasemill.toml", "desktop.ini", "__MACOSX")

BLOCK_BYTES = 2**16
HEAD_BYTES = 4 * 2**20
MAX_EXPANSION = 200
# Small files that repeat themselves pack far better than any large real one.
_BYTES_BEFORE_EXPANSION_COUNTS = 100_000_000
_OPENING_BYTES = 2**14


def find_files(paths: Iterable[Path]) -> Iterator[Path | Problem]:
    """Each path, with folders replaced by their visible files in name order."""
    for path in paths:
        if path == STANDARD_INPUT or not path.is_dir():
            yield path
            continue
        found = list(_walk(path))
        yield from found or [Problem(str(path), "the folder has no files")]


def _walk(folder: Path) -> Iterator[Path | Problem]:
    errors: list[OSError] = []
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=errors.append, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # a link back to a folder already read
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        paths = (Path(parent, name) for name in sorted(filter(_is_visible, files)))
        # Opening a pipe or a socket would wait for ever. A broken link is kept, to be reported.
        yield from (path for path in paths if path.is_file() or not path.exists())
    yield from (Problem(error.filename, str(error.strerror).lower()) for error in errors)


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and not name.endswith(_CLUTTER)


def size_on_disk(path: Path) -> int | None:
    with suppress(OSError):
        if path != STANDARD_INPUT and path.is_file():
            return path.stat().st_size
    return None


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


class InputFile:
    """An open input file, unpacked if it is gzip, whose head can be inspected before reading."""

    def __init__(self, path: Path, raw: BinaryIO, encoding: str | None) -> None:
        self.path = path
        self.remarks: list[str] = []
        self.skipped: Counter[str] = Counter()
        """How many records of each kind were skipped as not being documents. They are no errors."""
        self._stream = _Stream(raw, is_gzip(path))
        self._legacy_encoding = encoding
        self.binary = io.BufferedReader(self._stream, HEAD_BYTES)
        self.head = self.binary.peek()

    @property
    def bytes_read(self) -> int:
        """About how far into the file on disk reading has come."""
        if self.binary.closed:
            return self._stream.packed_size
        return self._stream.packed_size * self.binary.tell() // max(1, self._stream.tell())

    @cached_property
    def encoding(self) -> str:
        # Judged by one line, so that a stray byte further on spoils only its own record.
        line = next(filterfalse(bytes.isascii, self.head.splitlines(keepends=True)), b"")
        name = encoding_of(line, "cp1252")
        return self._legacy_encoding or name if name == "cp1252" else name

    @property
    def is_encoding_a_guess(self) -> bool:
        return self.encoding == "cp1252" and not self._legacy_encoding

    @cached_property
    def opening(self) -> str:
        """The first lines, for telling formats apart."""
        text = self.head[:_OPENING_BYTES].decode(self.encoding, "replace")
        return re.sub(r"\r\n?", "\n", text).lstrip()

    def text(self, *, keep_line_ends: bool = False) -> TextIO:
        if "\0" in self.opening[:8]:
            raise DocumentError(
                "it has NUL characters, so it is binary or unmarked UTF-16; save the file as UTF-8"
            )
        if self.is_encoding_a_guess:
            self.remarks.append("not UTF-8, so read as Windows-1252; --encoding names another")
        newline = "" if keep_line_ends else None
        return io.TextIOWrapper(self.binary, self.encoding, "surrogateescape", newline)

    def whole(self, limit: int) -> bytes:
        require_size(size_on_disk(self.path) or 0, limit)
        content = bytearray()
        while block := self.binary.read(HEAD_BYTES):
            content += block
            require_size(len(content), limit)
        return bytes(content)


class _Stream(io.RawIOBase):
    """Counts what it reads, and unpacks gzip."""

    def __init__(self, raw: BinaryIO, is_packed: bool) -> None:
        self._raw = raw
        self._source: Any = gzip.GzipFile(fileobj=raw) if is_packed else raw
        self._size = 0
        self._failure: DocumentError | None = None
        self.packed_size = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._size

    def readinto(self, buffer: Any) -> int:
        view, filled = memoryview(buffer), 0
        try:
            while not self._failure and (count := self._source.readinto1(view[filled:])):
                filled += count
                # A pipe's records should not wait for a full buffer.
                if filled == len(view) or (filled >= BLOCK_BYTES and not self._raw.seekable()):
                    break
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            self._failure = DocumentError(f"damaged gzip data ({error})")
        if self._failure and not filled:  # what came before the damage is read first
            raise self._failure
        self._size += filled
        self.packed_size = self._raw.tell() if self._raw.seekable() else self._size
        if self._size > max(_BYTES_BEFORE_EXPANSION_COUNTS, MAX_EXPANSION * self.packed_size):
            raise DocumentError(
                f"it unpacks to more than the limit of {MAX_EXPANSION} times its size"
            )
        return filled


@contextmanager
def open_file(path: Path, encoding: str | None = None) -> Iterator[InputFile]:
    """Opens a file or standard input. Any failure to open it is a `DocumentError`."""
    with ExitStack() as stack:
        try:
            is_piped = path == STANDARD_INPUT
            raw = sys.stdin.buffer if is_piped else stack.enter_context(path.open("rb"))
            file = InputFile(path, raw, encoding)
        except OSError as error:
            raise DocumentError(str(error.strerror).lower()) from error
        yield file


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def require_size(size: int, limit: int) -> None:
    if size > limit:
        raise DocumentError(f"the file is larger than the limit of {limit:,} bytes")


def cut_after(read: Callable[[int], AnyStr], end: re.Pattern[AnyStr]) -> Iterator[AnyStr]:
    """Splits a stream after each match of `end`. The last segment may have no match."""
    rest = read(BLOCK_BYTES)
    while True:
        start = 0
        for match in end.finditer(rest):
            yield rest[start : match.end()]
            start = match.end()
        rest = rest[start:]
        if len(rest) > MAX_RECORD_CHARACTERS:
            raise DocumentError(TOO_LONG)
        if not (more := read(max(BLOCK_BYTES, len(rest) // 2))):
            break
        rest += more
    if rest:
        yield rest
