"""The settings that decide a document's tags, and the stamp that says if those are current."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

from phrasemill.core.errors import EngineError, SettingsConflictError
from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields, values_at

RECORD_VERSION = 1
OUTDATED_STAMP = "pending:"
"""Marks tags as out of date. The colon keeps a search for the word from finding it."""
STAMP_PREFIXES = ("done:", "failed:", "pending")
State = Literal["done", "failed", "pending"]

# Raise this whenever code or tables change a result. That makes every tagged document pending.
RESULTS_VERSION = 2
OWN_MODEL = "your own "
"""In a signature, this tells a user's model from a shipped one."""


def digest_of(value: object) -> str:
    return hashlib.sha256(dumps(value).encode()).hexdigest()[:16]


def text_digest_in(stamp: str) -> str:
    return stamp.rpartition(":")[2]


@dataclass(frozen=True)
class Settings:
    """The field names and extraction signature that tags are made with.

    Recorded with the index, so that every process can tell whether it agrees.
    """

    fields: Fields
    extraction: Mapping[str, str]

    @cached_property
    def digest(self) -> str:
        return digest_of([self.fields.title, self.fields.text, sorted(self.extraction.items())])

    @property
    def is_removal(self) -> bool:
        return self == self.for_removal()

    def for_removal(self) -> "Settings":
        """The settings to record during `remove`.

        No process can tag under them, so no watcher puts back what is being taken out.
        """
        return Settings(self.fields, {"tags": "removed"})

    def stamp_prefix(self, *, failed: bool = False) -> str:
        return f"{'failed' if failed else 'done'}:{self.digest}:"

    def stamp(self, source: JsonObject, *, failed: bool = False) -> str:
        # Solr drops empty values.
        text = [[v for v in values_at(source, path) if v != ""] for path in self.fields.read]
        return self.stamp_prefix(failed=failed) + digest_of(text)

    def state_of(self, stamp: str, source: JsonObject) -> State:
        failed = stamp.startswith("failed")
        if stamp != self.stamp(source, failed=failed):
            return "pending"
        return "failed" if failed else "done"

    def differences(self, other: "Settings") -> str:
        """Describes how these settings differ from `other`: `top 10 instead of 5`."""
        mine, theirs = self._flat(), other._flat()
        return ", ".join(
            f"{name} {mine.get(name, 'unset')} instead of {theirs.get(name, 'unset')}"
            for name in mine | theirs
            if mine.get(name) != theirs.get(name)
        )

    def _flat(self) -> dict[str, str]:
        fields = {f"{name} field": json.dumps(value) for name, value in asdict(self.fields).items()}
        return {**fields, **self.extraction}

    def to_json(self) -> JsonObject:
        return {
            "format_version": RECORD_VERSION,
            "fields": asdict(self.fields) | {"text": list(self.fields.text)},
            "extraction": dict(self.extraction),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Settings":
        try:
            if record["format_version"] > RECORD_VERSION:
                raise EngineError("A newer phrasemill has tagged this index. Upgrade phrasemill.")
            fields = record["fields"]
            return cls(Fields(**fields | {"text": tuple(fields["text"])}), record["extraction"])
        except (KeyError, TypeError) as error:
            raise EngineError(
                "The settings recorded with this index are damaged. Delete the entry named "
                "phrasemill from its _meta, parameter sets or properties, and run `init`."
            ) from error


def require_settings(name: str, mine: Settings, recorded: Settings | None) -> None:
    if recorded is None:
        raise SettingsConflictError(
            f"{name} no longer has phrasemill's settings, so nothing more was written. "
            "Run `phrasemill reindex` again."
        )
    if mine != recorded and recorded.is_removal:
        raise SettingsConflictError(
            f"The tags of {name} have been removed. `phrasemill init` allows tagging again."
        )
    if mine != recorded:
        raise SettingsConflictError(
            f"This process has other settings than {name} ({mine.differences(recorded)}), "
            "so it writes nothing. Give it the same options, "
            "or record its own with `phrasemill init`."
        )
