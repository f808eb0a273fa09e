"""Tells when writes become visible to searches, and commits only if asked to.

A commit is global, and would publish others' half-done work too.
"""

import time

from phrasemill.index.solr.cluster import Collection, Shard

_WORTH_WAITING_SECONDS = 10
_WARMING_SECONDS = 2


def auto_commit_seconds(collection: Collection) -> float | None:
    handler = collection.config["updateHandler"]
    soft, hard = handler["autoSoftCommit"], handler["autoCommit"]
    delays = [int(soft["maxTime"]), int(hard["maxTime"]) if hard["openSearcher"] else 0]
    return min((delay / 1000 for delay in delays if delay > 0), default=None)


def hides_writes(collection: Collection) -> bool:
    return any(map(_hides_writes, collection.shards))


def publish(collection: Collection, *, commit: bool) -> None:
    """Commits only if asked to. Otherwise waits for Solr's own commit, if that is near."""
    if commit:
        collection.server.request(collection.name, "update", body={"commit": {}})
    elif (delay := auto_commit_seconds(collection)) and delay <= _WORTH_WAITING_SECONDS:
        deadline = time.monotonic() + delay + _WARMING_SECONDS
        while hides_writes(collection) and time.monotonic() < deadline:
            time.sleep(0.2)


def unpublished(collection: Collection) -> str | None:
    if not hides_writes(collection):
        return None
    delay = auto_commit_seconds(collection)
    when = f"within {delay:g} seconds" if delay else "at the next commit; --commit asks for one"
    return (
        f"Searches and counts may not show the latest writes to {collection.name!r}, tags "
        f"included. They will {when}."
    )


def _hides_writes(shard: Shard) -> bool:
    if shard.searcher_state()["current"]:
        return False
    # A merge outdates a searcher too. It hides nothing if the last write, not a delete, shows.
    logged = shard.request("get", {"getVersions": 1})["versions"]
    return not (logged and logged[0] > 0 and shard.count(f"_version_:[{logged[0]} TO *]"))
