"""How long-running work reports progress and failures. Only the command line prints."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Problem:
    """A failure of one file or document, which does not stop the run."""

    where: str
    cause: str

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


class Reporter(Protocol):
    def begin(self, activity: str, total: int | None) -> None:
        """Starts a stage. `total` is in the unit of `advance`'s `amount`."""

    def advance(self, amount: int, *, documents: int) -> None: ...

    def notice(self, message: str) -> None: ...

    def problem(self, problem: Problem) -> None: ...


class SilentReporter:
    """A reporter that discards everything."""

    def begin(self, activity: str, total: int | None) -> None:
        pass

    def advance(self, amount: int, *, documents: int) -> None:
        pass

    def notice(self, message: str) -> None:
        pass

    def problem(self, problem: Problem) -> None:
        pass
