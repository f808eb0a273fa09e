"""The Celery worker. Its tasks are thin shells around `SliceTagger`."""

import os
import socket
import sys
import threading
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from billiard.process import current_process
from celery import Celery, signals

from phrasemill.core.errors import PhrasemillError, SettingsConflictError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location
from phrasemill.index.retrying import TransientError
from phrasemill.workers.by_id import tag_by_id
from phrasemill.workers.celery_app import RUN_TASK, TAG_IDS, create_app, queue_name
from phrasemill.workers.monitoring import LogReporter, Monitor, logger
from phrasemill.workers.runners import Workforce
from phrasemill.workers.sandbox import Sandbox
from phrasemill.workers.tagging import SliceTagger
from phrasemill.workers.tasks import Outcome, Task

SHUTDOWN_SECONDS = 20
# macOS's own libraries crash in a forked process. Threads do there, since each has a process of
# its own for extraction.
CAN_FORK = sys.platform == "linux"
# With pauses that double from a second, this waits about four minutes for a commit or a server.
_RETRIES_BY_ID = 8


def run_worker(
    location: Location, options: ExtractionOptions, workforce: Workforce, monitor: Monitor
) -> int:
    """Works until it is told to stop, and returns the exit status."""
    assert workforce.broker is not None
    Sandbox(options, workforce.time_limit).extract([])  # a bad option is an error now, not later
    location.open().close()
    app = create_app(workforce.broker, location)
    _add_tasks(app, partial(SliceTagger, location, options, workforce.time_limit), monitor)
    signals.setup_logging.connect(_keep_our_logging)
    signals.worker_shutting_down.connect(_stop_in_time)
    app.set_current()
    app.set_default()
    worker = app.Worker(
        hostname=f"phrasemill-{os.getpid()}@{socket.gethostname()}",
        concurrency=workforce.jobs,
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


def _add_tasks(app: Celery, new_tagger: Callable[[], SliceTagger], monitor: Monitor) -> None:
    numbers = count()

    class Job(threading.local):
        """What each process or thread of the pool keeps for itself."""

        def __init__(self) -> None:
            self.tagger: SliceTagger | None = None
            self.number: int | None = None

    job = Job()

    def tagger() -> SliceTagger:
        job.tagger = job.tagger or new_tagger()
        return job.tagger

    def writer() -> int:
        if job.number is None:
            job.number = current_process().index if CAN_FORK else next(numbers)
        return job.number

    def note(outcome: Outcome) -> None:
        monitor.note(writer(), outcome)
        for problem in outcome.problems:
            LogReporter().problem(problem)

    def run(task: JsonObject) -> JsonObject:
        try:
            note(outcome := tagger()(Task.from_json(task)))
        except PhrasemillError as error:
            monitor.note_error(writer(), error)
            return {"refusal": str(error), "is_conflict": isinstance(error, SettingsConflictError)}
        return outcome.to_json()

    def tag(call: Any, ids: object) -> None:
        try:
            is_finished = tag_by_id(tagger(), ids, note)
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
    """With any receiver for this signal, Celery leaves logging as it is."""


def _stop_in_time(**_: object) -> None:
    """With its broker gone, Celery's own shutdown can wait for ever. A cut-off task is harmless."""
    deadline = threading.Timer(SHUTDOWN_SECONDS, os._exit, [1])
    deadline.daemon = True
    deadline.start()
