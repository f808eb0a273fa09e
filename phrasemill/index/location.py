"""Where an index is, and how to connect to it."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from phrasemill.core.errors import OptionError, without_secrets

DEFAULT_INDEX = "phrasemill.db"
_LOOKS_LIKE_URL = re.compile(r"://|(?i:https?:)|^[^/\\]+:\d+(/|$)|^[^/\\:]{2,}:.*@")


@dataclass(frozen=True)
class Location:
    """A file path or a URL. Unlike an open index, it can go to another process."""

    address: str = field(default=DEFAULT_INDEX, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    external_versions: bool = False
    commit: bool = False
    pure_copies: tuple[str, ...] = ()
    patience: float | None = None
    """How many seconds to wait out a busy server, if not the usual."""

    def __post_init__(self) -> None:
        # Taken for a path, a mistyped URL would make a folder that is named after its password.
        if not self.address or (_LOOKS_LIKE_URL.search(self.address) and not self.is_server):
            raise OptionError(
                f"--index takes a file path or a URL such as http://localhost:9200/books, "
                f"not {without_secrets(self.address)!r}."
            )

    @property
    def is_server(self) -> bool:
        return self.address.lower().startswith(("http://", "https://"))

    @property
    def short_name(self) -> str:
        """A name for the index that is the same in every process, whatever it calls the host."""
        if self.is_server:
            return without_secrets(self.address).rstrip("/").rpartition("/")[2]
        path = Path(self.address).expanduser().resolve()
        return f"{path.stem}-{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
