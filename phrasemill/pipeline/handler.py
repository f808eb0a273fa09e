"""What a worker does with a task: read a slice, tag what is pending, and write the tags back."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from phrasemill.core.errors import OptionError, SettingsConflictError
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporter import Problem
from phrasemill.core.retry import with_retries
from phrasemill.core.settings import Settings
from phrasemill.index.location import Location
from phrasemill.index.protocol import Index, Rejected, Scope, StoredDocument, Update, Write
from phrasemill.index.registry import open_index
from phrasemill.mappings.our_fields import why_occupied
from phrasemill.pipeline.extractors import ExtractorPool
from phrasemill.pipeline.tagger import Tagger
from phrasemill.pipeline.tasks import Action, Outcome, Task

MAX_IDS = 10_000


class TaskHandler:
    """Runs tasks. Each worker process has one, which keeps its model and its connection."""

    def __init__(self, location: Location, options: ExtractionOptions, time_limit: float) -> None:
        self._location = location
        self._extractors = ExtractorPool(options, time_limit=time_limit)

    @cached_property
    def index(self) -> Index:
        return with_retries(lambda: open_index(self._location))

    def __call__(self, task: Task) -> Outcome:
        outcome = Outcome()
        for page in self.index.read(task.part, task.settings.fields):
            if due := list(_due(page, task, outcome)):
                self._write(self._updates(due, task), task.settings, outcome)
        return outcome

    def _updates(self, due: Sequence[StoredDocument], task: Task) -> list[Update]:
        if task.action is Action.REMOVE:
            return [(stored, None) for stored in due]
        tagger = Tagger.using(task.settings.fields, self._extractors)
        if (mine := tagger.settings) != task.settings:
            raise SettingsConflictError(
                f"A worker has other settings than this run ({mine.differences(task.settings)}), "
                "so it writes nothing. Start the workers and the run with the same options."
            )
        return [(stored, new.tags) for stored, new in zip(due, tagger.tag(due), strict=True)]

    def _write(self, updates: Sequence[Update], settings: Settings, outcome: Outcome) -> None:
        results = self.index.write_tags(updates, settings)
        for (stored, tags), result in zip(updates, results, strict=True):
            cause = result.cause if isinstance(result, Rejected) else tags and tags.detail["error"]
            if result is Write.CHANGED:
                outcome.changed += 1
            elif cause:
                outcome.problems.append(Problem(stored.where, str(cause)))
            else:
                outcome.written += 1


def _due(page: Sequence[StoredDocument], task: Task, outcome: Outcome) -> Iterator[StoredDocument]:
    """Yields the documents that need a write, and counts the others in `outcome`."""
    for stored in page:
        state = stored.state(task.settings)
        if task.action is Action.REMOVE:
            state = "pending" if stored.tags else "done"
        if state == "done":
            outcome.current += 1
        elif state == "failed" and task.action is not Action.RETRY:
            outcome.failed_before += 1
        elif cause := why_occupied(stored.source, task.settings.fields):
            outcome.problems.append(Problem(stored.where, cause))
        else:
            yield stored


def tag_by_id(handler: TaskHandler, ids: object, note: Callable[[Outcome], None]) -> bool:
    """Tags the documents that an application says it has just written.

    Returns False if it is worth trying again, because Solr may not show them all yet.
    """
    listed = ids if isinstance(ids, list) else [ids]
    if len(listed) > MAX_IDS or not all(isinstance(each, str | int) for each in listed):
        raise OptionError(f"The task takes a list of at most {MAX_IDS:,} ids.")
    index, names = handler.index, sorted(set(map(str, listed)))
    settings = index.settings()
    if settings is None or settings.is_removal:
        raise SettingsConflictError(f"{index.name} is not ready for tags: run `phrasemill init`.")
    settled, may_be_hidden = 0, index.unpublished()
    for part in index.sweep(scope=Scope(settings.fields, ids=names)).slices:
        note(outcome := handler(Task(part, settings)))
        settled += outcome.settled
    return settled >= len(names) or not may_be_hidden
