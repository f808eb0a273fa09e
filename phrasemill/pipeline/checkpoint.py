"""Saves where a watcher has got to. It is only a cache, so nothing fails for the lack of it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass

from phrasemill.core.errors import without_secrets
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.files import cache_folder, replacing
from phrasemill.core.settings import digest_of
from phrasemill.index.location import Location
from phrasemill.index.protocol import Position

_SOCKET_SECONDS = 2


@dataclass(frozen=True)
class Checkpoint:
    """A watcher's position in an index's changes."""

    position: Position
    time: float
    """Whatever searches showed at this time has been tagged."""
    settings: JsonObject | None = None
    """The recorded settings, for when a new index takes the name and has none."""


class CheckpointStore:
    """Keeps a checkpoint in the broker's Redis, where any machine can see it, or else in a file."""

    def __init__(self, location: Location, broker: str | None) -> None:
        self._key = f"phrasemill:bookmark:{location.short_name}"
        server = without_secrets(location.address).rstrip("/") if location.is_server else ""
        self._path = cache_folder() / f"watch-{digest_of([server, location.short_name])}.json"
        self._redis = None
        self._mishaps: tuple[type[Exception], ...] = (OSError, ValueError, TypeError)
        if broker:
            import redis

            self._mishaps += (redis.RedisError,)
            with suppress(ValueError):
                self._redis = redis.Redis.from_url(
                    broker, socket_timeout=_SOCKET_SECONDS, socket_connect_timeout=_SOCKET_SECONDS
                )

    def load(self) -> Checkpoint | None:
        with suppress(*self._mishaps):
            kept = self._redis.get(self._key) if self._redis else self._path.read_bytes()
            return Checkpoint(**json.loads(kept if isinstance(kept, bytes) else ""))
        return None

    def save(self, checkpoint: Checkpoint) -> None:
        text = json.dumps(asdict(checkpoint)).encode()
        with suppress(*self._mishaps):
            if self._redis:
                self._redis.set(self._key, text)
                return
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as file:
                file.write(text)
