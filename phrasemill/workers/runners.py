"""Chooses what runs the tasks: local processes, or Celery workers if there is a broker."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from phrasemill.core.errors import WorkerError
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.pool import FEWEST_TASKS_TO_SHARE, Pool, ProcessLostError
from phrasemill.core.reporter import Reporter
from phrasemill.index.location import Location
from phrasemill.pipeline.handler import TaskHandler
from phrasemill.pipeline.tasks import DEFAULT_TIME_LIMIT, Outcome, Runner, Task


@dataclass(frozen=True)
class Workers:
    """The user's choice of workers."""

    broker: str | None = None
    jobs: int = 1
    time_limit: float = DEFAULT_TIME_LIMIT

    def open(
        self,
        location: Location,
        options: ExtractionOptions,
        reporter: Reporter,
        *,
        is_urgent: bool = False,
        waits_for_ever: bool = False,
    ) -> AbstractContextManager[Runner]:
        if self.broker:
            from phrasemill.workers.celery_runner import CeleryRunner

            return CeleryRunner(
                self.broker, location, reporter, is_urgent=is_urgent, waits_for_ever=waits_for_ever
            )
        new_handler = partial(TaskHandler, location, options, self.time_limit)
        return closing(LocalRunner(new_handler, self.jobs))


class LocalRunner:
    """Runs tasks in this process if they are few, and otherwise in a process pool."""

    def __init__(self, new_handler: Callable[[], TaskHandler], jobs: int) -> None:
        self._own_handler, self._pool, self._jobs = new_handler(), Pool(new_handler, jobs), jobs

    def map(self, tasks: Iterable[Task]) -> Iterator[Outcome]:
        tasks = iter(tasks)
        first = list(islice(tasks, FEWEST_TASKS_TO_SHARE if self._jobs > 1 else 0))
        if len(first) < FEWEST_TASKS_TO_SHARE:
            yield from map(self._own_handler, chain(first, tasks))
            return
        try:
            yield from self._pool.map(self._pool.run, chain(first, tasks))
        except ProcessLostError as error:
            raise WorkerError(
                "A worker process died, perhaps for lack of memory. Try fewer --jobs."
            ) from error

    def close(self) -> None:
        self._pool.close()
        del self._own_handler  # which ends its extraction process
