"""What the commands that write to an index share: their options, and their summary."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from phrasemill.cli import options as opt
from phrasemill.cli.options import option
from phrasemill.index.location import Location
from phrasemill.pipeline.tasks import DEFAULT_TIME_LIMIT

if TYPE_CHECKING:
    from phrasemill.cli.terminal import TerminalReporter
    from phrasemill.pipeline.reindex import Summary
    from phrasemill.pipeline.runs import Pipeline


POSITIVE = click.FloatRange(0, 10**7, min_open=True)


index_to_write = opt.gathered(
    "location",
    Location,
    address=opt.index_address,
    **opt.server_options,
    external_versions=option(
        "--external-versions",
        is_flag=True,
        help="Another application sets the documents' version numbers.",
    ),
    commit=option(
        "--commit", is_flag=True, help="Solr: commit, which publishes everyone's writes."
    ),
    pure_copies=option(
        "--pure-copy",
        "pure_copies",
        metavar="NAME",
        multiple=True,
        help="Solr: an unstored field that only copyField fills; repeatable.",
    ),
)
rate = option("--rate", type=POSITIVE, metavar="N", help="Go through at most N documents a second.")


def _workers(**given: Any) -> object:
    from phrasemill.workers.runners import Workers

    return Workers(**given)


workers = opt.gathered(
    "workers",
    _workers,
    broker=opt.broker,
    jobs=opt.jobs,
    time_limit=option(
        "--time-limit",
        type=POSITIVE,
        metavar="SECONDS",
        default=DEFAULT_TIME_LIMIT,
        help="When extraction counts as hung; long texts get more.",
    ),
)
removers = opt.gathered("workers", _workers, broker=opt.broker, jobs=opt.jobs)


def pipeline_of(reporter: TerminalReporter, job: dict[str, Any]) -> Pipeline:
    from phrasemill.pipeline.runs import Pipeline

    job.setdefault("workers", _workers())  # `init` has no options for them
    return Pipeline(reporter=reporter, **job)


def figures_of(summary: Summary) -> dict[str, int]:
    return {"tagged": summary.written, "up_to_date": summary.up_to_date, "failed": summary.failed}


def print_summary(reporter: TerminalReporter, figures: dict[str, int], output_format: str) -> None:
    from phrasemill.cli.output import print_figures

    reporter.end()
    print_figures(figures, output_format)
