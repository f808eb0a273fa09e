"""How long work tells its caller what is happening. Only the command line prints."""

from typing import Protocol

from phrasemill.core.problem import Problem


class Reporter(Protocol):
    def begin(self, activity: str, total: int | None) -> None:
        """Starts a stage. `total` is in the unit of `advance`'s `amount`."""

    def advance(self, amount: int, *, documents: int) -> None: ...

    def notice(self, message: str) -> None: ...

    def problem(self, problem: Problem) -> None: ...


class Silent:
    """For work that nobody is watching."""

    def begin(self, activity: str, total: int | None) -> None:
        pass

    def advance(self, amount: int, *, documents: int) -> None:
        pass

    def notice(self, message: str) -> None:
        pass

    def problem(self, problem: Problem) -> None:
        pass
