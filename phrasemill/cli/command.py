"""What every command shares: plain errors, and an exit status that tells the truth."""

import functools
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from phrasemill.core.errors import OptionError, PhrasemillError


def command(function: Callable[..., None]) -> click.Command:
    """Gives the function a `reporter`, and exits with 1 if it was told of any problem."""

    @functools.wraps(function)
    def run(**arguments: Any) -> None:
        from phrasemill.cli.terminal import TerminalReporter, printable

        try:
            with _exiting_on_signals(), TerminalReporter() as reporter:
                function(reporter=reporter, **arguments)
                sys.stdout.flush()
        except OptionError as error:
            raise click.UsageError(printable(str(error)), click.get_current_context()) from error
        except PhrasemillError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # Click ends quietly
        except OSError as error:
            raise click.ClickException(printable(f"{error}.")) from error
        if reporter.problems:
            raise click.exceptions.Exit(1)

    return click.command(run)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Left to themselves, these signals end a process before it can remove a half-written file."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is signal.SIG_DFL:
                    signal.signal(number, lambda number, _: sys.exit(128 + number))
                    stack.callback(signal.signal, number, signal.SIG_DFL)
        yield
