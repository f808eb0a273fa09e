"""A lock that a fork waits for."""

import os
import threading
from weakref import WeakSet

_registry = threading.RLock()
_locks: WeakSet["ForkSafeLock"] = WeakSet()
_held: list["ForkSafeLock"] = []


class ForkSafeLock:
    """A reentrant lock that is acquired before every fork, and released after it.

    Otherwise a child forked while another thread held it would inherit it locked, with that
    thread's work half done.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        with _registry:
            _locks.add(self)

    def __enter__(self) -> None:
        with _registry:  # a waiting fork goes first
            pass
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()


def _acquire_all() -> None:
    _registry.acquire()
    for lock in list(_locks):
        lock.__enter__()
        _held.append(lock)


def _release_all() -> None:
    while _held:
        _held.pop().__exit__()
    _registry.release()


os.register_at_fork(before=_acquire_all, after_in_parent=_release_all, after_in_child=_release_all)
