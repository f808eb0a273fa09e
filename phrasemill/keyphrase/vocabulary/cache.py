"""Keeps prepared arrays on disk, so that later runs and other processes only load them."""

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from phrasemill.core.files import cache_folder, replacing
from phrasemill.keyphrase.arrays import Array

# Raise this whenever the same file would be prepared differently.
FORMAT_VERSION = 3
MAX_FILES = 32
_UNREADABLE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile)


def cached(key: str, prepare: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """A file that is damaged is made again, and one that cannot be written is done without."""
    name = f"v{FORMAT_VERSION}-{key}.npz"
    if arrays := _load(name):
        return arrays
    with ExitStack() as stack:
        # Workers start together. One prepares, and the others wait and need no memory for it.
        folder = next((own for own in _folders() if _lock(own, stack)), None)
        if arrays := _load(name):
            return arrays
        arrays = prepare()
        if folder:
            with suppress(OSError):
                _save(folder / name, arrays)
        return arrays


def _folders() -> Iterator[Path]:
    yield cache_folder() / "vocabularies"
    # A service or container often has no home that it can write to.
    user = os.getuid()
    try:
        spare = Path(tempfile.gettempdir(), f"phrasemill-vocabularies-{user}")
        spare.mkdir(mode=0o700, exist_ok=True)
        is_ours = spare.lstat().st_uid == user
    except OSError:
        return
    if is_ours:
        yield spare


def _lock(folder: Path, stack: ExitStack) -> bool:
    """Whether the folder can be written to."""
    from filelock import FileLock

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        stack.enter_context(FileLock(folder / "lock"))
    except OSError:
        return False
    return True


def _load(name: str) -> dict[str, Array] | None:
    for path in (folder / name for folder in _folders()):
        with suppress(*_UNREADABLE), path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            arrays = dict(stored)
            with suppress(OSError):
                os.utime(path)
            return arrays
    return None


def _save(path: Path, arrays: dict[str, Any]) -> None:
    with replacing(path) as file:
        np.savez(file, **arrays)
    by_last_use = sorted(path.parent.glob("v*.npz"), key=lambda kept: kept.stat().st_mtime)
    for unused in by_last_use[:-MAX_FILES]:
        unused.unlink()
