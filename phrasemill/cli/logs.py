"""The log and the metrics of the commands that run until they are stopped."""

from __future__ import annotations

import json
import logging
import sys
import warnings
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from phrasemill.cli import options as opt
from phrasemill.core.errors import OptionError

if TYPE_CHECKING:
    from phrasemill.pipeline.monitor import Monitor


metrics_option = opt.option(
    "--metrics", metavar="[HOST:]PORT", help="Serve Prometheus metrics; with no host, on loopback."
)
log_format_option = opt.option(
    "--log-format",
    type=click.Choice(["text", "json"]),
    show_default="text on a terminal",
    help="A line for people, or a JSON object, for each event.",
)


class _Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        from phrasemill.cli.terminal import printable

        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), record.getMessage()
        trace = {"trace": self.formatException(record.exc_info)} if record.exc_info else {}
        if self._as_json:
            facts = getattr(record, "facts", {})
            return json.dumps({"time": time, "level": level, "message": message, **facts, **trace})
        return "\n".join([f"{time} {level} {printable(message)}", *trace.values()])


def start_logging(log_format: str | None) -> None:
    handler = logging.StreamHandler()
    as_json = log_format == "json" or (log_format is None and not sys.stderr.isatty())
    handler.setFormatter(_Formatter(as_json=as_json))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    warnings.filterwarnings("ignore", category=PendingDeprecationWarning)
    logging.getLogger("phrasemill").setLevel(logging.INFO)


def start_monitor(writers: int, address: str | None, log_format: str | None) -> Monitor:
    from phrasemill.pipeline.monitor import Monitor

    start_logging(log_format)
    monitor = Monitor(writers)
    if address:
        host, _, port = address.rpartition(":")
        if not port.isdecimal() or int(port) > 65535:
            raise OptionError(f"--metrics takes a port, or a host and a port, not {address!r}.")
        monitor.serve(host.strip("[]") or "127.0.0.1", int(port))
    return monitor
