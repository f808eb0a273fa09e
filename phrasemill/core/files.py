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


def as_unicode(file: io.BufferedReader) -> TextIO:
    """Opens a binary file as UTF-8 or UTF-16 text.

    A code page is never guessed, since a wrongly decoded label would spread over a whole index.
    """
    import chardet

    detected = chardet.detect(
        file.peek(),
        include_encodings=("utf-8", "utf-8-sig", "utf-16"),
        no_match_encoding="utf-8",
        compat_names=False,
    )
    return io.TextIOWrapper(file, detected["encoding"] or "utf-8")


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
