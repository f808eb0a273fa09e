"""Reading and replacing the files that belong to users."""

import errno
import io
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO


def encoding_of(sample: bytes, *code_pages: str) -> str:
    """Detects UTF-8, UTF-16 or one of the `code_pages`."""
    import chardet

    detected = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=("utf-8", "utf-8-sig", "utf-16", *code_pages),
        no_match_encoding=(*code_pages, "utf-8")[0],
        compat_names=False,
    )
    return detected["encoding"] or "utf-8"


def as_unicode(file: io.BufferedReader) -> TextIO:
    """Opens a file as text. No code page is guessed: a wrong label would spread over an index."""
    return io.TextIOWrapper(file, encoding_of(file.peek()))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Writes a file atomically: a reader sees the old file or the new one, never a part."""
    path = path.resolve()  # a link stays a link
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "There is no such folder", str(path.parent))
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("phrasemill", appauthor=False)
