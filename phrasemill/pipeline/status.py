"""How much of an index is tagged, and why some of it is not."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.languages import why_unread
from phrasemill.core.reporter import Reporter
from phrasemill.core.settings import Settings
from phrasemill.index.protocol import Counts, Index, Scope
from phrasemill.index.scan import every_document

FAILURES_SHOWN = 20
MOST_READ_UNASKED = 20_000


@dataclass(frozen=True)
class Status:
    counts: Counts
    unchecked: int = 0
    """Documents that count as up to date by their stamps, though their text was not read."""
    why_without_tags: dict[str, int] = field(default_factory=dict)

    def to_json(self) -> JsonObject:
        counts = self.counts
        always = {n: getattr(counts, n) for n in ("documents", "tagged", "pending", "failed")}
        where_any = {
            "without_tags": counts.without_tags,
            "why_without_tags": self.why_without_tags,
            "unchecked": self.unchecked,
        }
        return always | {name: value for name, value in where_any.items() if value}


def status_of(index: Index, reporter: Reporter, *, verify: bool) -> Status:
    """Counts the documents in each tagging state.

    Stamps are quick to count, but only reading a text shows that it was edited. So a small index is
    read, and a large one only with `verify`.
    """
    settings = index.settings()
    if settings and verify:
        return _by_reading(index, settings, reporter)
    stamped = index.counts(settings)
    if settings is None or stamped.documents > MOST_READ_UNASKED:
        return Status(stamped, unchecked=stamped.documents - stamped.pending)
    read = _by_reading(index, settings, reporter)
    # Reading also finds tags that searches do not show yet. Only `verify` counts those.
    shown = (
        min(getattr(stamped, name), getattr(read.counts, name))
        for name in ("tagged", "failed", "without_tags")
    )
    return Status(Counts(read.counts.documents, *shown), why_without_tags=read.why_without_tags)


def first_failures(index: Index, reporter: Reporter) -> dict[str, str]:
    """The cause of failure for the first few failed documents, by id."""
    settings = index.settings()
    if settings is None:
        return {}
    failed = settings.stamp_prefix(failed=True)
    scope = Scope(settings.fields, stamp_prefix=failed, is_for_writing=False)
    causes = (
        (stored.id, str(stored.tags.detail.get("error")))
        for stored in every_document(index, scope, reporter)
        if stored.tags and stored.state(settings) == "failed"
    )
    return dict(islice(causes, FAILURES_SHOWN))


def _by_reading(index: Index, settings: Settings, reporter: Reporter) -> Status:
    states, reasons = Counter[str](), Counter[str]()
    for stored in every_document(index, Scope(settings.fields, is_for_writing=False), reporter):
        states[state := stored.state(settings)] += 1
        if state == "done" and stored.tags and not stored.tags.keys:
            language = str(stored.tags.detail.get("language", "en"))
            reasons[why_unread(language) or "nothing in the text was fit to be a tag"] += 1
    empty = reasons.total()
    counts = Counts(states.total(), states["done"] - empty, states["failed"], empty)
    return Status(counts, why_without_tags=dict(reasons.most_common()))
