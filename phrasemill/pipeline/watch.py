"""`watch`: tags changes as they arrive, and sweeps the whole index in the background."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TypeVar

from phrasemill.core.errors import (
    MissingIndexError,
    PhrasemillError,
    SettingsConflictError,
    TransientError,
    WorkerError,
)
from phrasemill.core.fields import Fields
from phrasemill.core.retry import with_retries
from phrasemill.core.settings import Settings
from phrasemill.index.protocol import Index, Position, Scope
from phrasemill.index.registry import open_index
from phrasemill.pipeline import init
from phrasemill.pipeline.checkpoint import Checkpoint, CheckpointStore
from phrasemill.pipeline.monitor import Monitor, logger
from phrasemill.pipeline.reindex import Plan, reindex
from phrasemill.pipeline.runs import Pipeline
from phrasemill.pipeline.tasks import Outcome, Runner, Task

T = TypeVar("T")
LANES = _FRESH, _SWEEPING = range(2)
_LONGEST_PAUSE = 15
# However large the index, sweeping takes no more than this share of the time.
_SWEEPING_SHARE = 0.1
_WORTH_WAITING_FOR = (TransientError, MissingIndexError, WorkerError)


@dataclass(frozen=True)
class _Monitored:
    runner: Runner
    monitor: Monitor
    lane: int

    def map(self, tasks: Iterable[Task]) -> Iterator[Outcome]:
        for outcome in self.runner.map(tasks):
            self.monitor.note(self.lane, outcome)
            yield outcome


class Watcher:
    def __init__(self, pipeline: Pipeline, monitor: Monitor, rate: float | None) -> None:
        self._pipeline, self._monitor, self._sweep_plan = pipeline, monitor, Plan(rate=rate)
        self._location, self._signature = pipeline.location, pipeline.signature
        self._checkpoints = CheckpointStore(pipeline.location, pipeline.workers.broker)
        self._stopping = threading.Event()
        self._settings: Settings
        self._last_fields: Fields | None = None
        self._position: Position

    def run(self, *, interval: float, sweep_interval: float) -> None:
        """Watches until it is interrupted, cannot start, or finds other settings recorded."""
        with ExitStack() as stack:

            def open_lane(lane: int) -> Runner:
                runner = self._at_start(
                    lambda: self._pipeline.runner(is_urgent=lane == _FRESH, waits_for_ever=True)
                )
                return _Monitored(stack.enter_context(runner), self._monitor, lane)

            fresh, sweeping = map(open_lane, LANES)
            stack.callback(self._stopping.set)
            self._at_start(self._begin)
            threading.Thread(
                target=self._sweep_for_ever, args=[sweeping, sweep_interval], daemon=True
            ).start()
            self._insist(_FRESH, lambda: self._follow(fresh, interval), PhrasemillError)

    def _begin(self) -> None:
        if (kept := self._checkpoints.load()) and kept.settings:
            self._last_fields = Settings.from_json(kept.settings).fields
        with closing(open_index(self._location)) as index:
            self._join(index)
            # What came before is for the sweep, and must not hold up what comes next.
            now = index.sweep().end
            self._position = {**now, **(kept.position if kept else {})}
            logger.info("Watching %s.", index.name, extra={"facts": {"event": "started"}})

    def _follow(self, runner: Runner, interval: float) -> None:
        with closing(open_index(self._location)) as index:
            self._join(index)
            while True:
                began = time.time()
                sweep = index.sweep(self._position, Scope(self._settings.fields))
                if sweep.end.keys() - self._position.keys():  # a new index behind the name
                    self._join(index)
                written = 0
                for outcome in self._outcomes(
                    runner, (Task(s, self._settings) for s in sweep.slices)
                ):
                    written += outcome.written
                    for problem in outcome.problems:
                        self._pipeline.reporter.problem(problem)
                # Only now, when every write is settled. A conflict is a later change.
                self._position, self._monitor.caught_up_at = sweep.end, began
                self._checkpoints.save(Checkpoint(sweep.end, began, self._settings.to_json()))
                self._commit_if_asked(index, written)
                time.sleep(min(interval, max(0, began + interval - time.time())))

    def _outcomes(self, runner: Runner, tasks: Iterable[Task]) -> Iterator[Outcome]:
        try:
            yield from runner.map(tasks)
        except SettingsConflictError as error:
            # It may be a worker's, or the index may have been made anew. Joining it will tell.
            raise WorkerError(str(error)) from error

    def _sweep_for_ever(self, runner: Runner, sweep_interval: float) -> None:
        def sweep() -> None:
            with closing(open_index(self._location)) as index:
                reporter = self._pipeline.reporter
                summary = reindex(index, self._settings, self._sweep_plan, runner, reporter)
                self._commit_if_asked(index, summary.written)
            facts = {"event": "swept", "written": summary.written, "unchanged": summary.up_to_date}
            logger.info(
                "Swept the whole index, and tagged %d.", summary.written, extra={"facts": facts}
            )

        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                self._insist(_SWEEPING, sweep, PhrasemillError)
            except SettingsConflictError as error:
                self._monitor.note_error(_SWEEPING, error)
                self._stopping.wait(_LONGEST_PAUSE)
                continue
            except Exception:
                if not self._stopping.is_set():
                    logger.exception("A sweep failed.")
            self._stopping.wait(max(sweep_interval, (time.monotonic() - began) / _SWEEPING_SHARE))

    def _join(self, index: Index) -> None:
        """Checks and records the settings. A new index under the name inherits the last fields."""
        choice, reporter = self._pipeline.choice, self._pipeline.reporter
        self._settings = init.join(index, choice, self._signature, reporter, self._last_fields)
        self._last_fields = self._settings.fields

    def _commit_if_asked(self, index: Index, written: int) -> None:
        if written and self._location.commit:
            index.publish()

    def _at_start(self, attempt: Callable[[], T]) -> T:
        return self._insist(_FRESH, attempt, *_WORTH_WAITING_FOR)

    def _insist(self, lane: int, attempt: Callable[[], T], *passing: type[PhrasemillError]) -> T:
        """Retries for ever after the `passing` kinds of error, and logs each."""

        def should_retry(error: PhrasemillError) -> bool:
            is_final = isinstance(error, SettingsConflictError) or self._stopping.is_set()
            if is_passing := isinstance(error, passing) and not is_final:
                self._monitor.note_error(lane, error)
            return is_passing

        return with_retries(
            attempt, math.inf, should_retry=should_retry, pauses=(1, _LONGEST_PAUSE)
        )
