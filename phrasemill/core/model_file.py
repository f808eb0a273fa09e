"""The model file: a zip of one JSON header and NumPy arrays. Loading one runs no code."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from phrasemill.core.arrays import Array
from phrasemill.core.errors import ModelError
from phrasemill.core.files import replacing

FORMAT = "phrasemill-model"
FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2 * 1024**3
HEADER = "header.json"
DATA = Path(__file__).parents[1] / "data"
Contents = tuple[Mapping[str, Any], Mapping[str, Array]]
"""A header and arrays."""


@dataclass(frozen=True)
class ModelFile:
    path: Path
    header: Mapping[str, Any]
    arrays: Mapping[str, Array]
    digest: str

    def array(self, name: str, *shape: int) -> Array:
        array = self.arrays[name]
        if array.shape != shape or not np.isfinite(array).all():
            raise damaged(self.path, f"its {name} do not fit")
        return array

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Reports a missing or malformed header entry or array as a damaged model."""
        try:
            yield
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(self.path, f"a part is missing or wrong: {error}") from error


def write_model_file(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, **header}
    members = {HEADER: json.dumps(header, indent=1).encode()}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    try:
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, content in members.items():
                # A bare ZipInfo has a fixed date, so equal models are equal files.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise ModelError(f"Cannot write the model {path}: {error.strerror}.") from error


def read_model_file(path: Path) -> ModelFile:
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise ModelError(f"{path} is not a phrasemill model.")
            with zipfile.ZipFile(file) as archive:
                header = _checked_header(path, archive)
                arrays = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                    if name != HEADER
                }
            file.seek(0)
            return ModelFile(path, header, arrays, hashlib.file_digest(file, "sha256").hexdigest())
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError) as error:
        raise damaged(path, str(error)) from error


@cache
def read_shipped(path: Path) -> ModelFile:
    return read_model_file(path)


def model_to_replace(path: Path, *, overwrite: bool) -> ModelFile | None:
    """Checks the output path before training, and returns the model that is there.

    Returns None for a missing or empty file, or with `overwrite`. Fails now, not after training, if
    `path` cannot be written or holds something else.
    """
    if not path.parent.is_dir():
        raise ModelError(f"Cannot write the model {path}: there is no folder {path.parent}.")
    if not path.exists() or (path.is_file() and (overwrite or path.stat().st_size == 0)):
        return None
    try:
        return read_model_file(path)
    except ModelError:
        raise ModelError(f"{path} exists and is not a model, so it is not replaced.") from None


def damaged(path: Path, cause: str) -> ModelError:
    return ModelError(f"The model {path} is damaged ({cause}). Copy or train it again.")


def _checked_header(path: Path, archive: zipfile.ZipFile) -> Mapping[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ModelError(f"{path} unpacks to more than the limit of 2 GiB for a model.")
    header = json.loads(archive.read(HEADER)) if HEADER in archive.namelist() else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ModelError(f"{path} is not a phrasemill model.")
    version = header.get("format_version")
    if not isinstance(version, int):
        raise damaged(path, "it has no format version")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"The model {path} has format version {version}, which is newer than this "
            f"phrasemill reads ({FORMAT_VERSION}). Upgrade phrasemill."
        )
    return header
