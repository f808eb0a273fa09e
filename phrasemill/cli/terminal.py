"""Progress and messages, on standard error."""

import re
import sys
import time
from datetime import timedelta
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from phrasemill.core.reporter import Problem

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BEFORE_PROGRESS = 1
_SECONDS_BETWEEN_LOG_LINES = 5


def printable(text: str) -> str:
    """Users' text must not reach a terminal as escape sequences."""
    return _CONTROL.sub(" ", text)


class TerminalReporter:
    """Shows a bar on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self.problems = 0
        self.wants_bar = True
        self._console = Console(stderr=True)
        self._bar: Live | None = None
        self.begin("", None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    def begin(self, activity: str, total: int | None) -> None:
        self.end()
        self._activity, self._total = activity, total
        self._done = self._documents = 0
        self._started = time.monotonic()
        self._next_update = self._started + _SECONDS_BEFORE_PROGRESS

    def advance(self, amount: int, *, documents: int) -> None:
        self._done += amount
        self._documents += documents
        now = time.monotonic()
        if now < self._next_update:
            return
        line = self._describe(now - self._started)
        if not self._console.is_terminal:
            self._next_update = now + _SECONDS_BETWEEN_LOG_LINES
            self.notice(line)
        elif self.wants_bar:
            self._next_update = now + 0.2
            if self._bar is None:
                self._bar = Live(console=self._console, transient=True, redirect_stdout=False)
                self._bar.start()
            self._bar.update(Group(Text(line), ProgressBar(self._total, self._done, width=60)))

    def end(self) -> None:
        """Takes the bar away, before results are printed."""
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def notice(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    def problem(self, problem: Problem) -> None:
        self.problems += 1
        self.notice(str(problem))

    def _describe(self, seconds: float) -> str:
        line = (
            f"{self._activity}: {self._documents:,} documents, {self._documents / seconds:,.0f}/s"
        )
        if not self._total or not self._done:
            return line
        share = min(1, self._done / self._total)
        return f"{line}, {share:.0%}, {timedelta(seconds=round(seconds / share - seconds))} left"
