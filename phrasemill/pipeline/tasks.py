"""What a worker is asked to do, and what it answers. Both travel as JSON."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Protocol

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporter import Problem, Reporter
from phrasemill.core.settings import Settings
from phrasemill.index.location import Location
from phrasemill.index.protocol import Slice

DEFAULT_TIME_LIMIT = 60.0


class Action(StrEnum):
    TAG = "tag"
    RETRY = "retry"
    """Also tags those that have failed before."""
    REMOVE = "remove"


@dataclass(frozen=True)
class Task:
    part: Slice
    settings: Settings
    action: Action = Action.TAG

    def to_json(self) -> JsonObject:
        return {
            "part": asdict(self.part),
            "settings": self.settings.to_json(),
            "action": self.action.value,
        }

    @classmethod
    def from_json(cls, data: JsonObject) -> "Task":
        return cls(
            Slice(**data["part"]), Settings.from_json(data["settings"]), Action(data["action"])
        )


@dataclass
class Outcome:
    """What became of the documents of a slice."""

    written: int = 0
    current: int = 0
    """These needed no write."""
    failed_before: int = 0
    changed: int = 0
    """These were changed or deleted between our read and our write."""
    problems: list[Problem] = field(default_factory=list)

    @property
    def settled(self) -> int:
        return self.written + self.current + self.failed_before + len(self.problems)

    def to_json(self) -> JsonObject:
        return asdict(self)

    @classmethod
    def from_json(cls, data: JsonObject) -> "Outcome":
        return replace(cls(**data), problems=[Problem(**problem) for problem in data["problems"]])


class Runner(Protocol):
    """Runs tasks, locally or on remote workers."""

    def map(self, tasks: Iterable[Task]) -> Iterator[Outcome]:
        """One outcome for each task, in any order. Reads only a few tasks ahead."""


class RunnerFactory(Protocol):
    """What the pipeline needs of `workers.runners.Workers`."""

    @property
    def broker(self) -> str | None: ...

    @property
    def time_limit(self) -> float: ...

    def open(
        self,
        location: Location,
        options: ExtractionOptions,
        reporter: Reporter,
        *,
        is_urgent: bool = False,
        waits_for_ever: bool = False,
    ) -> AbstractContextManager[Runner]: ...
