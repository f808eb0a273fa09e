"""`reindex`: takes every document in a scope through the workers, or previews the result."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from phrasemill.core.reporter import Problem, Reporter
from phrasemill.core.settings import Settings
from phrasemill.index.protocol import Index, Position, Scope, Slice, StoredDocument
from phrasemill.pipeline.tagger import Tagger
from phrasemill.pipeline.tasks import Action, Runner, Task

# On an index that never stops changing, the passes would never stop either.
MAX_PASSES = 5

SAMPLE_SIZE = 5


@dataclass(frozen=True)
class Plan:
    """What a run does, to which documents, and how fast."""

    action: Action = Action.TAG
    query: str = ""
    rate: float | None = None
    """The most documents a second."""

    def scope(self, settings: Settings) -> Scope:
        failed = settings.stamp_prefix(failed=True) if self.action is Action.RETRY else ""
        scope = Scope(settings.fields, self.query, failed)
        return replace(
            scope,
            largest_slice=max(1, int(min(self.rate or scope.largest_slice, scope.largest_slice))),
        )

    def paced(self, slices: Iterator[Slice], size: int) -> Iterator[Slice]:
        """Yields slices no faster than `rate`. Time lost to a stall is not made up in a burst."""
        due = 0.0
        for part in slices:
            time.sleep(max(0, due - time.monotonic()))
            due = time.monotonic() + (size / self.rate if self.rate else 0)
            yield part


@dataclass
class Summary:
    """The document counts of a finished run."""

    written: int = 0
    up_to_date: int = 0
    failed: int = 0
    failed_before: int = 0
    left: int = 0
    """Documents that kept changing, and are left for the next run."""


def reindex(
    index: Index,
    settings: Settings,
    plan: Plan,
    runner: Runner,
    reporter: Reporter,
    since: Position | None = None,
) -> Summary:
    """Runs the plan over the index, with further passes for documents that change meanwhile.

    A document that is edited during a pass moves past that pass's end, where the next one starts.
    """
    summary, scope = Summary(), plan.scope(settings)
    reported: set[Problem] = set()
    activity, action = "Removing" if plan.action is Action.REMOVE else "Tagging", plan.action
    for number in range(MAX_PASSES):
        if index.unpublished():
            index.publish()
        sweep = index.sweep(since, scope)
        reporter.begin(activity, sweep.total)
        settled = changed = 0
        slices = plan.paced(sweep.slices, scope.slice_size(sweep.total))
        for outcome in runner.map(Task(part, settings, action) for part in slices):
            reporter.advance(outcome.settled, documents=outcome.settled)
            settled, changed = settled + outcome.settled, changed + outcome.changed
            summary.written += outcome.written
            if number == 0:  # later passes meet our own writes again
                summary.up_to_date += outcome.current
                summary.failed_before += outcome.failed_before
            for problem in outcome.problems:
                if problem not in reported:
                    reported.add(problem)
                    reporter.problem(problem)
        # An empty pass on Solr may only mean that the changes are not committed yet.
        if sweep.total or not index.unpublished():
            summary.left = changed
        if settled >= sweep.total:
            break
        activity, since = "Catching up", sweep.end
        action = Action.TAG if action is Action.RETRY else action
    summary.failed = len(reported)
    return summary


@dataclass(frozen=True)
class Sample:
    id: str
    title: str
    keyphrases: list[str]


@dataclass
class Preview:
    """What a run would do: counts, and the tags of a few pending documents."""

    pending: int = 0
    up_to_date: int = 0
    samples: list[Sample] = field(default_factory=list)


def preview(
    index: Index, settings: Settings, plan: Plan, tagger: Tagger, reporter: Reporter
) -> Preview:
    found, scope = Preview(), plan.scope(settings)
    sweep = index.sweep(scope=scope)
    reporter.begin("Reading", sweep.total)
    first: list[StoredDocument] = []
    for part in plan.paced(sweep.slices, scope.slice_size(sweep.total)):
        for page in index.read(part, settings.fields):
            pending = [stored for stored in page if stored.state(settings) == "pending"]
            first += pending[: SAMPLE_SIZE - len(first)]
            found.pending += len(pending)
            found.up_to_date += len(page) - len(pending)
            reporter.advance(len(page), documents=len(page))
    for stored, (tags, _) in zip(first, tagger.tag(first), strict=True):
        found.samples.append(Sample(stored.id, settings.fields.title_of(stored.source), tags.keys))
    return found
