"""The real indexes behind a name, which may be an alias, a pattern or a data stream."""

from dataclasses import dataclass

from phrasemill.core.errors import EngineError, UnsafeIndexError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.core.settings import Settings
from phrasemill.index.elastic.client import Server
from phrasemill.mappings.elastic_safety import update_risks

META_KEY = "phrasemill"


@dataclass(frozen=True)
class ConcreteIndex:
    name: str
    mapping: JsonObject
    settings: JsonObject

    @property
    def uuid(self) -> str:
        return str(self.settings["index.uuid"])

    @property
    def shards(self) -> range:
        return range(int(self.settings["index.number_of_shards"]))

    @property
    def record(self) -> JsonObject:
        record: JsonObject = self.mapping.get("_meta", {}).get(META_KEY, {})
        return record

    @property
    def recorded_settings(self) -> Settings | None:
        return Settings.from_json(self.record) if self.record else None

    @property
    def has_external_versions(self) -> bool:
        return bool(self.record.get("external_versions"))

    @property
    def is_retired(self) -> bool:
        return "true" in (
            self.settings.get(f"index.blocks.{kind}") for kind in ("write", "read_only")
        )

    def require_safe(self, fields: Fields) -> None:
        self.refuse(list(update_risks(self.mapping, self.settings, fields)))

    def refuse(self, risks: list[str]) -> None:
        if risks:
            raise UnsafeIndexError(
                f"Refusing to write to the index {self.name!r}: {'; '.join(risks)}."
            )


def concrete_indexes(server: Server, name: str) -> list[ConcreteIndex]:
    found = server.request("GET", name, flat_settings="true")
    if not found:
        raise EngineError(f"No index matches {name!r} at {server.url}.")
    if not all("index.uuid" in each["settings"] for each in found.values()):
        raise EngineError(
            f"{server.url} hides its shards, as Serverless does, so changes cannot be followed."
        )
    return [ConcreteIndex(n, found[n]["mappings"], found[n]["settings"]) for n in sorted(found)]


def live_indexes(server: Server) -> list[ConcreteIndex]:
    """The concrete indexes, less those that a lifecycle policy has made read-only.

    If all are read-only, returns them all.
    """
    indexes = concrete_indexes(server, server.index_name)
    return [index for index in indexes if not index.is_retired] or indexes


def same_index(server: Server, name: str, uuid: str) -> ConcreteIndex:
    """Gets the index, and fails if it has been recreated since `uuid` was read.

    A new index starts its sequence numbers at zero, so old write conditions could hold by chance.
    """
    index = concrete_indexes(server, name)[0]
    if index.uuid != uuid:
        raise EngineError(
            f"The index {name!r} at {server.url} is not the one that this run began on: "
            "it has been replaced, or is on another cluster. Run this again."
        )
    return index
