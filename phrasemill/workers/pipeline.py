"""The whole jobs that commands run, from opening the index to the last write."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice

from phrasemill.core.errors import MissingIndexError
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.problem import Problem
from phrasemill.core.reporting import Reporter
from phrasemill.core.settings import Settings
from phrasemill.index.location import Location
from phrasemill.index.protocol import Index, Position, recorded_fields
from phrasemill.ingest.reader import Record
from phrasemill.keyphrase.extractor import Extractor
from phrasemill.workers import setup
from phrasemill.workers.preview import Preview, preview
from phrasemill.workers.reindexing import Plan, Summary, reindex
from phrasemill.workers.runners import Runner, Workforce
from phrasemill.workers.sandbox import Sandbox
from phrasemill.workers.storing import Loader, Stored
from phrasemill.workers.tags import Extract
from phrasemill.workers.tasks import Action


@dataclass(frozen=True)
class Pipeline:
    location: Location
    reporter: Reporter
    choice: FieldChoice = field(default_factory=FieldChoice)
    options: ExtractionOptions = field(default_factory=ExtractionOptions)
    workforce: Workforce = field(default_factory=Workforce)

    def init(self) -> Settings:
        with closing(self.location.open()) as index:
            return setup.record(index, self._checked_settings(index), self.reporter)

    def reindex(self, query: str = "", rate: float | None = None) -> Summary:
        with closing(self.location.open()) as index, self.runner() as runner:
            plan = Plan(Action.TAG, query, rate)
            settings = self._checked_settings(index)
            if query:  # a mistyped one must fail before the settings change
                index.sweep(scope=plan.scope(settings))
            with setup.adopting(index, settings, self.reporter):
                return self._run(index, settings, plan, runner)

    def preview(self, query: str = "", rate: float | None = None) -> Preview:
        with closing(self.location.open()) as index:
            plan = Plan(Action.TAG, query, rate)
            return preview(
                index, self._checked_settings(index), plan, self._extract(), self.reporter
            )

    def retry(self, rate: float | None = None) -> Summary:
        with closing(self.location.open()) as index, self.runner() as runner:
            if index.settings() is None:
                return Summary()
            settings = setup.join(index, self.choice, self.signature, self.reporter)
            return self._run(index, settings, Plan(Action.RETRY, rate=rate), runner)

    def remove(self, rate: float | None = None) -> Summary:
        with closing(self.location.open()) as index, self.runner() as runner:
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
        with closing(self.location.open()) as index, self.runner() as runner:
            signature = self.signature
            records = iter(read(self.choice.over(_fields_so_far(index))))
            # A mistyped path must not create an index, or change the settings of one.
            if not (first := list(islice(records, 1))):
                return Stored(), Summary()
            index.create()
            settings = setup.checked_settings(
                index, self.choice, signature, self.reporter, for_new_documents=True
            )
            with setup.adopting(index, settings, self.reporter):
                stored, summary = self._store(
                    index, settings, chain(first, records), runner, replaces_others
                )
            summary.up_to_date += stored.up_to_date
            return stored, summary

    @cached_property
    def signature(self) -> dict[str, str]:
        return Extractor.of(self.options).signature

    def runner(self, **manner: bool) -> AbstractContextManager[Runner]:
        return self.workforce.open(self.location, self.options, self.reporter, **manner)

    def _checked_settings(self, index: Index) -> Settings:
        return setup.checked_settings(index, self.choice, self.signature, self.reporter)

    def _store(
        self,
        index: Index,
        settings: Settings,
        records: Iterable[Record],
        runner: Runner,
        replaces_others: bool,
    ) -> tuple[Stored, Summary]:
        loader = partial(
            Loader,
            index,
            settings,
            self.reporter,
            has_other_writers=self.location.is_server,
            replaces_others=replaces_others,
        )
        if index.needs_commits:  # workers could not find them, so they go in with their tags
            stored = loader(self._extract()).load(records)
            self._publish(index)
            return stored, Summary(written=stored.tagged)
        before = index.sweep().end
        stored = loader(None).load(records)
        return stored, self._run(index, settings, Plan(), runner, before)

    def _extract(self) -> Extract:
        return Sandbox(self.options, self.workforce.time_limit).extract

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
            why = "have changes that are not committed" if index.needs_commits else "keep changing"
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
