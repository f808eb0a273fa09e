"""The worker command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.cli import work_options as work
from phrasemill.cli.command import command
from phrasemill.cli.logs import log_format_option, metrics_option, start_monitor
from phrasemill.core.errors import OptionError
from phrasemill.core.options import ExtractionOptions
from phrasemill.index.location import Location

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter
    from phrasemill.workers.runners import Workers


@command
@opt.index
@opt.extraction
@work.workers
@metrics_option
@log_format_option
def worker(
    reporter: TerminalReporter,
    location: Location,
    options: ExtractionOptions,
    workers: Workers,
    metrics: str | None,
    log_format: str | None,
) -> None:
    """Run a Celery worker for one index."""
    from phrasemill.workers.celery_worker import run_worker

    if not workers.broker:
        raise OptionError("A worker needs --broker, such as redis://localhost:6379/0.")
    monitor = start_monitor(workers.jobs, metrics, log_format)
    raise click.exceptions.Exit(run_worker(location, options, workers, monitor))
