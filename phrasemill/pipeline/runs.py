"""A whole run of each command that writes to an index, from opening it to the last write."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from phrasemill.core.errors import MissingIndexError
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporter import Problem, Reporter
from phrasemill.core.settings import Settings
from phrasemill.index.location import Location
from phrasemill.index.protocol import Index, Position
from phrasemill.index.registry import open_index
from phrasemill.index.scan import recorded_fields
from phrasemill.ingest.reader import Record
from phrasemill.keyphrase.extractor import Extractor
from phrasemill.pipeline import init
from phrasemill.pipeline.extractors import ExtractorPool
from phrasemill.pipeline.ingest import Loader, Stored
from phrasemill.pipeline.reindex import Plan, Preview, Summary, preview, reindex
from phrasemill.pipeline.tagger import Tagger
from phrasemill.pipeline.tasks import Action, Runner, RunnerFactory


@dataclass(frozen=True)
class Pipeline:
    """An index, the user's choices for it, and the workers to use."""

    location: Location
    reporter: Reporter
    workers: RunnerFactory
    choice: FieldChoice = field(default_factory=FieldChoice)
    options: ExtractionOptions = field(default_factory=ExtractionOptions)

    def init(self) -> Settings:
        with closing(open_index(self.location)) as index:
            return init.record(index, self._checked_settings(index), self.reporter)

    def reindex(self, query: str = "", rate: float | None = None) -> Summary:
        with closing(open_index(self.location)) as index, self.runner() as runner:
            plan = Plan(Action.TAG, query, rate)
            settings = self._checked_settings(index)
            if query:  # a mistyped one must fail before the settings change
                index.sweep(scope=plan.scope(settings))
            with init.adopting(index, settings, self.reporter):
                return self._run(index, settings, plan, runner)

    def preview(self, query: str = "", rate: float | None = None) -> Preview:
        with closing(open_index(self.location)) as index:
            plan = Plan(Action.TAG, query, rate)
            settings = self._checked_settings(index)
            return preview(index, settings, plan, self._tagger(settings), self.reporter)

    def retry(self, rate: float | None = None) -> Summary:
        with closing(open_index(self.location)) as index, self.runner() as runner:
            if index.settings() is None:
                return Summary()
            settings = init.join(index, self.choice, self.signature, self.reporter)
            return self._run(index, settings, Plan(Action.RETRY, rate=rate), runner)

    def remove(self, rate: float | None = None) -> Summary:
        with closing(open_index(self.location)) as index, self.runner() as runner:
            if (recorded := index.settings()) is None:
                self.reporter.notice(f"phrasemill has no record of tagging {index.name}.")
                return Summary()
            index.require_safe(recorded.fields)
            index.prepare(settings := recorded.for_removal())
            summary = self._run(index, settings, Plan(Action.REMOVE, rate=rate), runner)
            if summary.left or (index.has_field(settings.fields.stamp) and not index.unpublished()):
                self.reporter.problem(Problem(index.name, "some documents still have tags"))
            return summary

    def ingest(
        self, read: Callable[[Fields], Iterable[Record]], *, replaces_others: bool = False
    ) -> tuple[Stored, Summary]:
        """Stores what `read` yields and tags it."""
        with closing(open_index(self.location)) as index, self.runner() as runner:
            signature = self.signature
            records = iter(read(self.choice.over(_fields_so_far(index))))
            # A mistyped path must not create an index, or change the settings of one.
            if not (first := list(islice(records, 1))):
                return Stored(), Summary()
            index.create()
            # Workers could not find uncommitted documents, so those go in with their tags.
            tags_first = index.needs_commits
            settings = init.checked_settings(
                index,
                self.choice,
                signature,
                self.reporter,
                for_new_documents=True,
                will_update=not tags_first,
            )
            with init.adopting(index, settings, self.reporter):
                loader = Loader(
                    index,
                    settings,
                    self.reporter,
                    self._tagger(settings) if tags_first else None,
                    has_other_writers=self.location.is_server,
                    replaces_others=replaces_others,
                )
                before = None if tags_first else index.sweep().end
                stored = loader.load(chain(first, records))
                if tags_first:
                    self._publish(index)
                    summary = Summary(written=stored.tagged)
                else:
                    summary = self._run(index, settings, Plan(), runner, before)
            summary.up_to_date += stored.up_to_date
            return stored, summary

    @cached_property
    def signature(self) -> dict[str, str]:
        return Extractor.of(self.options).signature

    def runner(self, **manner: bool) -> AbstractContextManager[Runner]:
        return self.workers.open(self.location, self.options, self.reporter, **manner)

    def _checked_settings(self, index: Index) -> Settings:
        return init.checked_settings(index, self.choice, self.signature, self.reporter)

    def _tagger(self, settings: Settings) -> Tagger:
        pool = ExtractorPool(self.options, time_limit=self.workers.time_limit)
        return Tagger.using(settings.fields, pool)

    def _run(
        self,
        index: Index,
        settings: Settings,
        plan: Plan,
        runner: Runner,
        since: Position | None = None,
    ) -> Summary:
        summary = reindex(index, settings, plan, runner, self.reporter, since)
        if summary.failed_before:
            self.reporter.notice(
                f"Skipped {summary.failed_before:,} that failed before and have not changed. "
                "`phrasemill status` shows why, and `phrasemill retry` tries again."
            )
        if summary.left:
            why = "have changes that are not committed" if index.unpublished() else "keep changing"
            self.reporter.notice(f"Left for the next run: {summary.left:,} that {why}.")
        self._publish(index)
        return summary

    def _publish(self, index: Index) -> None:
        index.publish()
        if delay := index.unpublished():
            self.reporter.notice(delay)


def _fields_so_far(index: Index) -> Fields:
    try:
        return recorded_fields(index)
    except MissingIndexError:
        return Fields()
