"""Opens a thesaurus. It is parsed and indexed once, and later loaded from a cache on disk."""

import hashlib
import io
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import Stemmer

from phrasemill.core.arrays import Array
from phrasemill.core.errors import VocabularyError
from phrasemill.core.files import cache_folder, replacing
from phrasemill.core.settings import RESULTS_VERSION, digest_of
from phrasemill.core.version import __version__
from phrasemill.text.languages.language import Language, word_lists, word_table_path
from phrasemill.thesaurus.concepts import Thesaurus
from phrasemill.thesaurus.label_forms import words_of
from phrasemill.thesaurus.label_index import LabelIndex, index_arrays

# Raise this whenever the same file would be prepared differently.
FORMAT_VERSION = 3
MAX_FILES = 32
_UNREADABLE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile)


class Vocabulary:
    """A thesaurus, its path, and a label index for each language, built on first use."""

    def __init__(self, path: Path, thesaurus: Thesaurus) -> None:
        self.path = path
        self.thesaurus = thesaurus
        self.index = cache(self._index)

    @classmethod
    def open(cls, path: Path) -> Self:
        path = path.expanduser()
        try:
            if path.exists() and not path.is_file():
                raise VocabularyError("it must be a file, which every process can open")
            with path.open("rb") as file:
                key = _key(path, file)
                return cls(path, Thesaurus(cached(key, partial(_read, path, file, key))))
        except (OSError, VocabularyError) as error:
            cause = getattr(error, "strerror", None) or error
            raise VocabularyError(f"Cannot read the vocabulary {path}: {cause}.") from error

    def _index(self, language: Language) -> LabelIndex:
        words, code = words_of(language), language.code
        table = hashlib.sha256(word_table_path(code).read_bytes()).hexdigest()
        versions = [__version__, RESULTS_VERSION, Stemmer.version()]
        made_with = digest_of([versions, table, word_lists(code)])
        key = f"{self.thesaurus.digest}-{code}-{made_with}"
        return LabelIndex(cached(key, partial(index_arrays, self.thesaurus, words)), words)


def _key(path: Path, file: io.BufferedReader) -> str:
    file.seek(0)
    content = hashlib.file_digest(file, "sha256").hexdigest()
    return digest_of([__version__, path.suffixes[-2:], content])


def _read(path: Path, file: io.BufferedReader, key: str) -> dict[str, Array]:
    from phrasemill.thesaurus.formats import read_thesaurus

    file.seek(0)
    arrays = read_thesaurus(path, file)
    if _key(path, file) != key:
        raise VocabularyError("it changed while it was being read; try again")
    return arrays


def cached(key: str, prepare: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    """Loads arrays from the disk cache, or prepares and stores them.

    A damaged file is rebuilt. If the cache cannot be written, the arrays are still returned.
    """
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
    """Locks a cache folder until `stack` closes. Returns False if it cannot be written to."""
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
