"""What a long-running process tells its operator: log records, and Prometheus metrics."""

import logging
import time
from collections.abc import Iterator
from multiprocessing import RawArray

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from phrasemill.core.errors import PhrasemillError, WorkerError
from phrasemill.core.reporter import Problem, SilentReporter
from phrasemill.pipeline.tasks import Outcome

_RESULTS = ("written", "unchanged", "conflict", "failed")

logger = logging.getLogger("phrasemill")


class LogReporter(SilentReporter):
    def notice(self, message: str) -> None:
        logger.warning("%s", message, extra={"facts": {"event": "notice"}})

    def problem(self, problem: Problem) -> None:
        facts = {"event": "failed", "where": problem.where, "cause": problem.cause}
        logger.warning("%s", problem, extra={"facts": facts})


class Monitor(Collector):
    """Logs outcomes, and counts them for Prometheus.

    Each writer, a thread or a forked process, has its own counters, so there is no lock.
    """

    def __init__(self, writers: int) -> None:
        self._rows = [RawArray("d", len(_RESULTS) + 1) for _ in range(writers)]
        self.caught_up_at: float | None = None

    def serve(self, host: str, port: int) -> None:
        registry = CollectorRegistry()
        registry.register(self)
        try:
            start_http_server(port, host, registry)
        except OSError as error:
            raise WorkerError(
                f"Cannot serve metrics on {host}:{port}: {error.strerror}."
            ) from error

    def note(self, writer: int, outcome: Outcome) -> None:
        unchanged = outcome.current + outcome.failed_before
        counts = (outcome.written, unchanged, outcome.changed, len(outcome.problems))
        for column, count in enumerate(counts):
            self._rows[writer][column] += count
        if outcome.written:
            facts = {"event": "written", **dict(zip(_RESULTS, counts, strict=True))}
            logger.info(
                "Wrote to %d of %d documents.", counts[0], sum(counts), extra={"facts": facts}
            )

    def note_error(self, writer: int, error: PhrasemillError) -> None:
        self._rows[writer][-1] += 1
        logger.error("%s", error, extra={"facts": {"event": "error", "kind": type(error).__name__}})

    def collect(self) -> Iterator[Metric]:
        *results, errors = map(sum, zip(*self._rows, strict=True))
        documents = CounterMetricFamily(
            "phrasemill_documents", "Documents read.", labels=["result"]
        )
        for name, count in zip(_RESULTS, results, strict=True):
            documents.add_metric([name], count)
        yield documents
        yield CounterMetricFamily("phrasemill_errors", "Times that work had to stop.", errors)
        if self.caught_up_at is not None:
            lag = time.time() - self.caught_up_at
            yield GaugeMetricFamily("phrasemill_lag_seconds", "How far behind the watcher is.", lag)
