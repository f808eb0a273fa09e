"""The watch command."""

from __future__ import annotations

import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from phrasemill.cli import options as opt
from phrasemill.cli import work_options as work
from phrasemill.cli.command import command
from phrasemill.cli.logs import log_format_option, metrics_option, start_monitor

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter


@command
@work.index_to_write
@opt.option(
    "--interval",
    type=work.POSITIVE,
    metavar="SECONDS",
    default=1.0,
    help="How often to look for changes.",
)
@opt.option(
    "--sweep-interval",
    type=work.POSITIVE,
    metavar="SECONDS",
    default=3600.0,
    help="The least pause between readings of the whole index.",
)
@work.rate
@opt.index_fields
@opt.extraction
@work.workers
@metrics_option
@log_format_option
def watch(
    reporter: TerminalReporter,
    interval: float,
    sweep_interval: float,
    rate: float | None,
    metrics: str | None,
    log_format: str | None,
    **job: Any,
) -> None:
    """Tag documents as they arrive or change, for ever."""
    from phrasemill.pipeline.monitor import LogReporter, logger
    from phrasemill.pipeline.runs import Pipeline
    from phrasemill.pipeline.watch import LANES, Watcher

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        monitor = start_monitor(len(LANES), metrics, log_format)
        watcher = Watcher(Pipeline(reporter=LogReporter(), **job), monitor, rate)
        watcher.run(interval=interval, sweep_interval=sweep_interval)
    logger.info("Stopped.", extra={"facts": {"event": "stopped"}})
