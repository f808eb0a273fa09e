"""The one pool of supervised processes, for work that may crash, hang or exhaust memory."""

import os
import socket
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from multiprocessing.connection import Connection
from queue import LifoQueue
from signal import Signals
from typing import Any, TypeVar

from phrasemill.core.errors import PhrasemillError, WorkerError

T = TypeVar("T")
R = TypeVar("R")

FEWEST_TASKS_TO_SHARE = 4
"""Starting a process takes about as long as this many tasks."""


class ProcessLostError(Exception):
    """A process crashed or timed out. The message has no subject: `crashed (SIGKILL)`."""


class Pool:
    """A pool of up to `size` subprocesses. Each calls `make` once to get its task handler.

    A process starts on first use, and again after it is lost. None outlives its parent. The
    standard library's pools cannot end a single task, or say which task a lost process had.
    """

    def __init__(self, make: Callable[[], Callable[[Any], Any]], size: int = 1) -> None:
        self._processes = [_Process(make) for _ in range(size)]
        self._idle: LifoQueue[_Process] = LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        self._is_closed = False

    def run(self, task: object, seconds: float | None = None) -> Any:
        """Waits for a free process, and runs the task. A `PhrasemillError` there is raised here."""
        process = self._idle.get()
        try:
            if self._is_closed:
                raise WorkerError("The work has been stopped.")
            return process.ask(task, seconds)
        finally:
            self._idle.put(process)

    def map(self, run: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
        """Calls `run`, which uses `self.run`, on enough tasks at once to keep the pool busy.

        Yields results in order, and reads only a few tasks ahead. If reading a task fails, the
        results of the earlier ones come before the error.
        """
        errors: list[PhrasemillError] = []

        def until_error() -> Iterator[T]:
            try:
                yield from tasks
            except PhrasemillError as error:
                errors.append(error)

        waiting, size = until_error(), len(self._processes)
        first = list(islice(waiting, FEWEST_TASKS_TO_SHARE if size > 1 else 0))
        threads = ThreadPoolExecutor(size if len(first) == FEWEST_TASKS_TO_SHARE else 1)
        running: deque[Future[R]] = deque()
        try:
            for task in chain(first, waiting):
                running.append(threads.submit(run, task))
                while running and (len(running) > 2 * size or running[0].done()):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        if errors:
            raise errors[0]

    def close(self) -> None:
        self._is_closed = True
        for process in self._processes:
            process.close()


class _Process:
    def __init__(self, make: Callable[[], Callable[[Any], Any]]) -> None:
        self._make = make
        self._end: Callable[[], object] | None = None

    def ask(self, question: object, seconds: float | None) -> Any:
        if self._end is None or self._process.poll() is not None:
            self._start()
        return self._exchange(question, seconds)

    def close(self) -> None:
        end, self._end = self._end, None
        if end:
            end()

    def _start(self) -> None:
        self.close()
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                # -P keeps the current folder, which may be a collection's, off the import path.
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for its parent
            )
        self._connection = Connection(ours.detach())
        self._end = weakref.finalize(self, _kill, self._process)
        try:
            self._exchange(self._make, None)
        except ProcessLostError as error:
            raise WorkerError(f"A process {error} while it was starting.") from error
        except PhrasemillError:
            self.close()
            raise

    def _exchange(self, question: object, seconds: float | None) -> Any:
        try:
            self._connection.send(question)
            if not self._connection.poll(seconds):
                raise ProcessLostError(f"did not finish in {seconds:.0f} seconds")
            answer = self._connection.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            how = Signals(-status).name if status < 0 else f"exit status {status}"
            raise ProcessLostError(f"crashed ({how})") from None
        except BaseException:
            self.close()  # even after Ctrl-C, or the next question would get this one's answer
            raise
        if isinstance(answer, PhrasemillError):
            raise answer
        return answer


def _kill(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.communicate()


def _serve(connection: Connection) -> None:
    answer: Callable[[Any], Any]

    def prepare(make: Callable[[], Callable[[Any], Any]]) -> None:
        nonlocal answer
        answer = make()

    answer = prepare
    with suppress(EOFError, ConnectionError, MemoryError):
        while True:
            try:
                connection.send(answer(connection.recv()))
            except PhrasemillError as error:
                connection.send(error)


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _serve(Connection(int(sys.argv[1])))
