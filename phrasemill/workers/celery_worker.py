"""The Celery worker. Its tasks are thin shells around `TaskHandler`."""

import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from typing import Any

from billiard.process import current_process
from celery import Celery, signals

from phrasemill.core.errors import PhrasemillError, SettingsConflictError, TransientError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location
from phrasemill.index.registry import open_index
from phrasemill.pipeline.extractors import ExtractorPool
from phrasemill.pipeline.handler import TaskHandler, tag_by_id
from phrasemill.pipeline.monitor import LogReporter, Monitor, logger
from phrasemill.pipeline.tasks import Outcome, Task
from phrasemill.workers.celery_app import RUN_TASK, TAG_IDS, create_app, queue_name
from phrasemill.workers.runners import Workers

SHUTDOWN_SECONDS = 20
# macOS's own libraries crash in a forked process. Threads do there, since each has a process of
# its own for extraction.
CAN_FORK = sys.platform == "linux"
# With pauses that double from a second, this waits about four minutes for a commit or a server.
_RETRIES_BY_ID = 8


def run_worker(
    location: Location, options: ExtractionOptions, workers: Workers, monitor: Monitor
) -> int:
    """Works until it is told to stop, and returns the exit status."""
    assert workers.broker is not None
    with closing(ExtractorPool(options)) as pool:
        pool.map([])  # a bad option is an error now, not later
    open_index(location).close()
    app = create_app(workers.broker, location)
    _add_tasks(app, partial(TaskHandler, location, options, workers.time_limit), monitor)
    signals.setup_logging.connect(_keep_our_logging)
    signals.worker_shutting_down.connect(_stop_in_time)
    app.set_current()
    app.set_default()
    worker = app.Worker(
        hostname=f"phrasemill-{os.getpid()}@{socket.gethostname()}",
        concurrency=workers.jobs,
        **({"pool_start_method": "fork"} if CAN_FORK else {"pool_cls": "threads"}),
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    queue = queue_name(location)
    logger.info("Waiting for work on the queue %s.", queue, extra={"facts": {"event": "started"}})
    worker.start()
    return int(worker.exitcode or 0)


def _add_tasks(app: Celery, new_handler: Callable[[], TaskHandler], monitor: Monitor) -> None:
    numbers = count()

    class Slot(threading.local):
        """What each process or thread of the pool keeps for itself."""

        def __init__(self) -> None:
            self.handler: TaskHandler | None = None
            self.number: int | None = None

    slot = Slot()

    def handler() -> TaskHandler:
        slot.handler = slot.handler or new_handler()
        return slot.handler

    def writer() -> int:
        if slot.number is None:
            slot.number = current_process().index if CAN_FORK else next(numbers)
        return slot.number

    def note(outcome: Outcome) -> None:
        monitor.note(writer(), outcome)
        for problem in outcome.problems:
            LogReporter().problem(problem)

    def run(task: JsonObject) -> JsonObject:
        try:
            note(outcome := handler()(Task.from_json(task)))
        except PhrasemillError as error:
            monitor.note_error(writer(), error)
            return {"refusal": str(error), "is_conflict": isinstance(error, SettingsConflictError)}
        return outcome.to_json()

    def tag(call: Any, ids: object) -> None:
        try:
            is_finished = tag_by_id(handler(), ids, note)
        except PhrasemillError as error:
            monitor.note_error(writer(), error)
            is_finished = not isinstance(error, TransientError)
        if not is_finished and call.request.retries < _RETRIES_BY_ID:
            call.retry(countdown=2**call.request.retries)

    app.task(run, name=RUN_TASK, shared=False)
    # No caller is watching over this one, so the broker has to deliver it again.
    how = {"bind": True, "ignore_result": True, "reject_on_worker_lost": True, "max_retries": None}
    app.task(tag, name=TAG_IDS, shared=False, **how)


def _keep_our_logging(**_: object) -> None:
    """Stops Celery from configuring logging, which any receiver of this signal does."""


def _stop_in_time(**_: object) -> None:
    """Forces an exit if shutdown takes too long.

    With its broker gone, Celery's own shutdown can wait for ever. A cut-off task is harmless.
    """
    deadline = threading.Timer(SHUTDOWN_SECONDS, os._exit, [1])
    deadline.daemon = True
    deadline.start()
