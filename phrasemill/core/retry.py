"""Retries with growing pauses, to wait out a busy or restarting server."""

import logging
import math
import random
import time
from collections.abc import Callable
from typing import TypeVar

from phrasemill.core.errors import PhrasemillError, TransientError

T = TypeVar("T")

TRANSIENT_STATUSES = (429, *range(500, 600))
PATIENCE_SECONDS = 60
_PAUSE_WORTH_A_WORD = 2

logger = logging.getLogger(__name__)


def with_retries(
    attempt: Callable[[], T],
    seconds: float | None = None,
    *,
    should_retry: Callable[[PhrasemillError], bool] = lambda e: isinstance(e, TransientError),
    pauses: tuple[float, float] = (0.25, 8),
) -> T:
    """Calls `attempt` until it succeeds, with pauses that double from the first to the longest.

    The pauses have jitter, so that workers do not all come back at once.
    """
    seconds = seconds or PATIENCE_SECONDS
    deadline = time.monotonic() + seconds
    pause, longest = pauses
    while True:
        began = time.monotonic()
        try:
            return attempt()
        except PhrasemillError as error:
            if not should_retry(error) or time.monotonic() > deadline:
                raise
            if pause == _PAUSE_WORTH_A_WORD and math.isfinite(seconds):
                logger.warning("%s Trying again, for %d seconds in all.", error, seconds)
        if time.monotonic() - began > 2 * longest:  # it worked for a while, so this is new trouble
            pause = pauses[0]
        time.sleep(random.uniform(pause / 2, pause))
        pause = min(2 * pause, longest)
