"""Guards against the two times when a core shows an old version of a document.

A conditional update of that version would succeed, and undo the user's write.

After a crash, a standalone core takes requests while it is still replaying its update log. The
replay then drops the user's acknowledged write, as being older than ours. So we wait for it to end.
SolrCloud elects no leader until then.

After a reload, the old and the new core share an update log, and the old one lives as long as its
last request. Its commit empties the log's table of recent writes without reopening the new core's
view. A refresh reopens that view and publishes nothing. But refreshing can make the old core miss
recent writes in the same way, so we refresh only when there is a reason.
"""

import re
from base64 import b64decode
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from phrasemill.core.errors import TransientError
from phrasemill.core.fields import values_at
from phrasemill.index.solr.cluster import Shard

_ACTIVE = 3
# As Solr 9 and Solr 10 report it.
_STATE = re.compile(r':TLOG\.state":\s*(\d)|^solr_core_update_log_state\{.*\} (\d)', re.M)

_LOG_LENGTH = 100
# The log gives whole documents, so only a few are asked for.
_SAMPLE = 10
_WITNESSES = 50
_OPERATION_BITS, _DELETE, _DELETE_BY_QUERY = 0x0F, 2, 3


def require_replayed(shard: Shard, *, must_know: bool = True) -> None:
    """Raises `TransientError` during a replay. Only with `must_know` must it be able to ask.

    Call it only after the core has answered a request. While a core is still loading, Solr reports
    its log as active, about a second before the replay begins.
    """
    server = shard.server
    if server.is_cloud:
        return
    if server.major_version < 10:
        wanted = {"key": f"solr.core.{shard.core}:TLOG.state"}
    else:
        wanted = {"wt": "prometheus", "name": "solr_core_update_log_state", "core": shard.core}
    state = _STATE.search(server.exchange("admin", "metrics", wanted).data.decode())
    if state is None and must_know:
        raise TransientError(
            f"Cannot tell whether {shard.core!r} is replaying its update log, when a write could "
            "undo yours. It needs an update log, and a login that may read /admin/metrics."
        )
    if state and int(state[1] or state[2]) != _ACTIVE:
        raise TransientError(f"{shard.core!r} is replaying its update log.")


@dataclass
class _Known:
    refreshed_load: str | None = None
    newest_logged: int = 0
    witnesses: deque[tuple[str, int]] = field(default_factory=lambda: deque(maxlen=_WITNESSES))
    """Ids and versions of recent writes, which the core must show. A delete's is negative."""


_by_core: defaultdict[tuple[str, str], _Known] = defaultdict(_Known)


def refresh_if_stale(shard: Shard, key: str) -> None:
    """Once for each load of a core, and again whenever it hides a write that we know of."""
    known = _known(shard)
    load = shard.request("admin/system", {})["core"]["start"]
    if known.refreshed_load != load or _hides_a_write(shard, key, known):
        shard.request("get", {"getFingerprint": 0})
        known.refreshed_load = load
        known.witnesses.clear()


def note_writes(shard: Shard, versions: Mapping[str, int]) -> None:
    """One of our own is hidden along with the user's, even once the log has forgotten both."""
    if versions:
        _known(shard).witnesses.append(max(versions.items(), key=itemgetter(1)))


def _known(shard: Shard) -> _Known:
    return _by_core[shard.server.url, shard.core]


def _hides_a_write(shard: Shard, key: str, known: _Known) -> bool:
    logged = shard.request("get", {"getVersions": _LOG_LENGTH})["versions"]
    new = [version for version in logged if abs(version) > known.newest_logged]
    known.newest_logged = max(map(abs, logged), default=0)
    known.witnesses.extend(_sampled_writes(shard, key, new))
    shown = {
        str(document[key]): document["_version_"]
        for document in shard.latest(list(dict(known.witnesses)), f"{key},_version_")
    }
    last_delete = -min([0, *logged])
    for name, version in list(known.witnesses):
        if name in shown:
            if shown[name] < abs(version):
                return True
        elif version > last_delete:
            return True
        elif version > 0:  # It may have been deleted, and the log will soon forget that.
            known.witnesses.remove((name, version))
    return False


def _sampled_writes(shard: Shard, key: str, versions: list[int]) -> list[tuple[str, int]]:
    """A commit hides a run of writes, so an even spread finds it."""
    if not versions:
        return []
    spread = {versions[n * (len(versions) - 1) // (_SAMPLE - 1)] for n in range(_SAMPLE)}
    entries = shard.request("get", {"getUpdates": ",".join(map(str, spread))})["updates"]
    return [(name, entry[1]) for entry in entries if (name := _logged_id(entry, key))]


def _logged_id(entry: list[Any], key: str) -> str | None:
    operation = entry[0] & _OPERATION_BITS
    if operation == _DELETE_BY_QUERY:  # which refreshes by itself
        return None
    if operation == _DELETE:
        # Logged as it is indexed, which is no text where the key is a number.
        name = b64decode(entry[-1]).decode(errors="replace")
        return name if name.isprintable() else None
    return str(next(values_at(entry[-1][key], "")))  # as it was sent, perhaps in a list
