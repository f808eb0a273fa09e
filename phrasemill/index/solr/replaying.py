"""After a crash, a standalone core takes requests while it is still replaying its update log.

A document then shows an old version, and a conditional update of that version succeeds. The
replay drops the user's acknowledged write, as being older than ours. SolrCloud elects no leader
until the replay is over.
"""

import re

from phrasemill.index.retrying import TransientError
from phrasemill.index.solr.shards import Shard

_ACTIVE = 3
# As Solr 9 and Solr 10 report it.
_STATE = re.compile(r':TLOG\.state":\s*(\d)|^solr_core_update_log_state\{.*\} (\d)', re.M)


def require_replayed(shard: Shard, *, must_know: bool = True) -> None:
    """Raises `TransientError` during a replay. A reader need not be allowed to ask."""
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
