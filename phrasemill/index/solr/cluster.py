"""The collections and shards behind a name. A standalone core counts as one of each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from phrasemill.core.errors import EngineError, MissingIndexError, TransientError
from phrasemill.core.exact_json import JsonObject, loads
from phrasemill.core.retry import with_retries
from phrasemill.core.settings import Settings
from phrasemill.index.solr.client import BadRequestError, Parameters, Server
from phrasemill.mappings.solr import Schema

# A handler's own defaults may be those of a catalogue's search page.
PLAIN_SEARCH = {
    "q": "*:*",
    "defType": "lucene",
    "q.op": "OR",
    "facet": "false",
    "hl": "false",
    "spellcheck": "false",
    "group": "false",
    "shards.tolerant": "false",
}


@dataclass(frozen=True)
class Shard:
    """One shard, queried only through its leader so that searches and probes agree."""

    server: Server
    name: str
    core: str
    node: str | None = None

    def request(self, handler: str, parameters: Parameters) -> Any:
        parameters = {**parameters, "distrib": "false"}
        try:
            return self.server.request(self.core, handler, parameters)
        except MissingIndexError:
            if self.node is None:
                raise
        # Solr 10 does not pass a request for a core on to the node that has it.
        return self.server.on_node(self.node).request(self.core, handler, parameters)

    def select(self, parameters: Parameters) -> Any:
        filters = parameters.get("fq") or "*:*"  # with none, the handler's own would apply
        return self.request("select", {**PLAIN_SEARCH, **parameters, "fq": filters})

    def count(self, *filters: str) -> int:
        return int(self.select({"fq": filters, "rows": 0})["response"]["numFound"])

    def latest(self, ids: list[str], names: str = "*") -> list[JsonObject]:
        """Real-time get: the documents as they are now, committed or not."""
        reply = self.request("get", {"id": ids, "fl": names}) if ids else {}
        found = reply["response"]["docs"] if "response" in reply else [reply.get("doc")]
        return [document for document in found if document]

    def field_names(self) -> list[str]:
        """The field names of the committed documents, deleted ones included."""
        return list(self.request("admin/luke", {"numTerms": 0}).get("fields") or {})

    def hides_documents(self) -> bool:
        """Whether the search handler adds a filter that no request can lift."""
        before, found, after = self.searcher_state(), self.count(), self.searcher_state()
        return bool(before["version"] == after["version"] and found != after["numDocs"])

    def searcher_state(self) -> JsonObject:
        state: JsonObject = self.request("admin/luke", {"show": "index", "numTerms": 0})["index"]
        return state


@dataclass(frozen=True)
class Collection:
    """A collection or standalone core. It caches replies, so make a new one for each step."""

    server: Server
    name: str
    shards: list[Shard]
    router: JsonObject = field(default_factory=dict)
    config_name: str | None = None

    @cached_property
    def key(self) -> str:
        key = self.server.request(self.name, "schema/uniquekey").get("uniqueKey")
        if not key:
            raise EngineError(f"{self.name!r} has no uniqueKey, so no document can be updated.")
        return str(key)

    @cached_property
    def schema(self) -> Schema:
        return self._schema(partial(self.server.request, self.name))

    def schema_in(self, shard: Shard) -> Schema:
        """One shard's current schema. A collection's cores get a change at different times."""
        return self._schema(shard.request)

    def _schema(self, request: Callable[[str, Parameters], Any]) -> Schema:
        def listed(part: str, name: str) -> Any:
            return request(f"schema/{part}", {"showDefaults": "true"})[name]

        return Schema(
            self.key,
            {entry["name"]: entry for entry in listed("fields", "fields")},
            {entry["name"]: entry for entry in listed("dynamicfields", "dynamicFields")},
            listed("copyfields", "copyFields"),
            {
                entry["name"]: entry["class"].rpartition(".")[2]
                for entry in listed("fieldtypes", "fieldTypes")
            },
        )

    @cached_property
    def config(self) -> JsonObject:
        config: JsonObject = self.server.request(self.name, "config")["config"]
        return config

    @cached_property
    def parameter_sets(self) -> JsonObject:
        return self.server.request(self.name, "config/params")["response"].get("params") or {}

    @property
    def record_name(self) -> str:
        """The name of the parameter set that holds our settings.

        It includes the collection's name, since collections may share their parameter sets.
        """
        return f"phrasemill.{self.name}"

    @property
    def record(self) -> JsonObject:
        record: JsonObject = loads(
            self.parameter_sets.get(self.record_name, {}).get("record", "{}")
        )
        return record

    @property
    def recorded_settings(self) -> Settings | None:
        return Settings.from_json(self.record) if self.record else None


def collections(server: Server, name: str | None) -> list[Collection]:
    """The collections behind a name, which may be an alias. With None, all of the cluster's."""
    if not server.is_cloud:
        assert name is not None
        return [Collection(server, name, [Shard(server, "", name)])]

    def ask() -> list[Collection]:
        wanted = {"action": "CLUSTERSTATUS", **({"collection": name} if name else {})}
        found = server.send("admin", "collections", wanted)["cluster"]["collections"]
        return [_collection(server, each, found[each]) for each in sorted(found)]

    try:
        return with_retries(ask, server.patience)
    except BadRequestError as error:
        raise MissingIndexError(f"There is no collection {name!r} at {server.url}.") from error


def find_shard(server: Server, partition: str) -> tuple[Collection, Shard]:
    name, _, shard_name = partition.partition("/")
    (collection,) = collections(server, name)
    for shard in collection.shards:
        if shard.name == shard_name:
            return collection, shard
    raise EngineError(f"The shards of {name!r} have changed since this run began. Run this again.")


def _collection(server: Server, name: str, state: JsonObject) -> Collection:
    shards = []
    for shard_name, shard in state["shards"].items():
        if shard["state"] == "active":
            leaders = [r for r in shard["replicas"].values() if r.get("leader") == "true"]
            if not leaders:
                raise TransientError(f"The shard {shard_name} of {name!r} has no leader.")
            shards.append(Shard(server, shard_name, leaders[0]["core"], leaders[0]["base_url"]))
    return Collection(server, name, shards, state["router"], state.get("configName"))
