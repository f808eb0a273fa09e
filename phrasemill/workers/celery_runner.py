"""Hands slices to Celery workers, and notices when nobody is working on them."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

from celery import states

from phrasemill.core.errors import SettingsConflictError, WorkerError
from phrasemill.core.reporter import Reporter
from phrasemill.core.retry import with_retries
from phrasemill.index.location import Location
from phrasemill.pipeline.tasks import Outcome, Task
from phrasemill.workers.celery_app import RUN_TASK, create_app, plain_broker_errors, queue_name

T = TypeVar("T")
WORKER_WAIT_SECONDS = 60
LONGEST_QUEUE = 16
_MOST_IN_FLIGHT = 2000
_MAX_SENDS = 4
_POLL_SECONDS = 0.02
_QUIET_SECONDS = 2
# On Redis 0 is the highest, and the default. Each other priority has a list of its own.
_LOW_PRIORITY = 9
_LOW_PRIORITY_SUFFIX = "\x06\x169"


@dataclass
class _Sent:
    task: Task
    sends: int = 0


class CeleryRunner:
    def __init__(
        self,
        broker: str,
        location: Location,
        reporter: Reporter,
        *,
        is_urgent: bool,
        waits_for_ever: bool,
    ) -> None:
        self._broker = broker
        self._app = create_app(broker, location)
        self._queue = queue_name(location)
        self._reporter = reporter
        self._is_urgent, self._waits_for_ever = is_urgent, waits_for_ever
        self._in_flight: dict[str, _Sent] = {}
        self._no_worker_since: float | None = None
        self._unaccounted: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._app.close()

    def map(self, tasks: Iterable[Task]) -> Iterator[Outcome]:
        self._in_flight.clear()
        waiting, has_more = iter(tasks), True
        last_news = time.monotonic()
        while has_more or self._in_flight:
            if is_sending := has_more and self._has_room():
                if task := next(waiting, None):
                    self._send(_Sent(task))
                has_more = task is not None
            if outcomes := list(self._collect()):
                yield from outcomes
                last_news, self._no_worker_since = time.monotonic(), None
            elif self._in_flight and time.monotonic() - last_news > _QUIET_SECONDS:
                self._look_for_workers()
                last_news = time.monotonic()
            elif not is_sending:
                time.sleep(_POLL_SECONDS)

    def _patiently(self, call: Callable[[], T]) -> T:
        def attempt() -> T:
            with plain_broker_errors(self._broker):
                return call()

        return with_retries(attempt)

    def _queued(self) -> int:
        name = self._queue + ("" if self._is_urgent else _LOW_PRIORITY_SUFFIX)
        return int(self._patiently(lambda: self._app.backend.client.llen(name)))

    def _has_room(self) -> bool:
        """Whether to send another task. A short queue keeps any number of workers busy."""
        sent = len(self._in_flight)
        return not sent or (sent < _MOST_IN_FLIGHT and self._queued() < LONGEST_QUEUE)

    def _send(self, sent: _Sent, last_failure: str = "it was lost") -> None:
        if sent.sends == _MAX_SENDS:
            raise WorkerError(f"A batch failed {_MAX_SENDS} times; the last time, {last_failure}.")
        sent.sends += 1
        task_id = str(uuid.uuid4())
        self._in_flight[task_id] = sent
        # Not `send_task`, whose result object subscribes to replies and waits minutes to reconnect.
        message = self._app.amqp.create_task_message(task_id, RUN_TASK, [sent.task.to_json()])
        route = {"queue": self._queue, "priority": 0 if self._is_urgent else _LOW_PRIORITY}

        def publish() -> None:
            with self._app.producer_or_acquire() as producer:
                self._app.amqp.send_task_message(producer, RUN_TASK, message, **route)

        self._patiently(publish)

    def _collect(self) -> Iterator[Outcome]:
        backend = self._app.backend
        ids = list(self._in_flight)
        keys = [backend.get_key_for_task(task_id) for task_id in ids]
        replies = self._patiently(lambda: backend.mget(keys)) if keys else []
        for task_id, key, stored in zip(ids, keys, replies, strict=True):
            reply: Any = stored and backend.decode(stored)
            if not reply or reply["status"] not in states.READY_STATES:
                continue
            self._patiently(partial(backend.delete, key))
            sent, result = self._in_flight.pop(task_id), reply["result"]
            if reply["status"] != states.SUCCESS:
                self._send(sent, f"the worker ended with {result['exc_type']} (see its log)")
            elif "refusal" in result:
                raise (SettingsConflictError if result["is_conflict"] else WorkerError)(
                    result["refusal"]
                )
            else:
                yield Outcome.from_json(result)

    def _look_for_workers(self) -> None:
        queues = self._patiently(self._app.control.inspect(timeout=1).active_queues) or {}
        workers = [name for name in queues if any(q["name"] == self._queue for q in queues[name])]
        if workers:
            self._no_worker_since = None
            self._resend_lost(workers)
            return
        advice = "Start one with `phrasemill worker`, with the same --broker and --index."
        if self._no_worker_since is None:
            self._no_worker_since = time.monotonic()
            how_long = "" if self._waits_for_ever else f"{WORKER_WAIT_SECONDS} seconds "
            self._reporter.notice(
                f"No worker is listening on the queue {self._queue}; waiting {how_long}for one. "
                + advice
            )
        elif (
            not self._waits_for_ever
            and time.monotonic() - self._no_worker_since > WORKER_WAIT_SECONDS
        ):
            raise WorkerError(f"No worker came to the queue {self._queue}. {advice}")

    def _resend_lost(self, workers: list[str]) -> None:
        """Resends tasks that no worker holds. Redis would redeliver them only after an hour."""
        if self._queued():
            return
        inspect = self._app.control.inspect(workers, timeout=1, limit=len(workers))
        replies = [self._patiently(ask) or {} for ask in (inspect.reserved, inspect.active)]
        held = {task["id"] for reply in replies for tasks in reply.values() for task in tasks}
        unaccounted = self._in_flight.keys() - held
        # A task that has only just finished is unaccounted for too, but not twice in a row.
        for task_id in unaccounted & self._unaccounted:
            self._send(self._in_flight.pop(task_id))
        self._unaccounted = unaccounted
