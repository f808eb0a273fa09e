"""An index as readers see it: only the chosen fields, and nothing that writes."""

import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from phrasemill.core.errors import OptionError
from phrasemill.core.options import MAX_TOP
from phrasemill.core.reporter import SilentReporter
from phrasemill.index.protocol import Index
from phrasemill.index.scan import recorded_fields
from phrasemill.index.search import Found, Listing, Query, Results, Searcher, View
from phrasemill.pipeline.status import Status, status_of
from phrasemill.web.choices import Choices
from phrasemill.web.clouds import Cloud, facets_needed, make_cloud

DOCUMENT_CHARACTERS = 300_000
RELATED = 5
_SCHEMA_SECONDS = 30
_QUICK_SECONDS = 0.5


@dataclass(frozen=True)
class Report:
    """The index's status and settings, for the status page and API."""

    status: Status
    extraction: dict[str, str]
    unpublished: str | None


class PublicIndex:
    def __init__(self, index: Index, metadata_fields: Sequence[str]) -> None:
        self._index = index
        self.metadata_fields = tuple(dict.fromkeys(filter(None, metadata_fields)))
        self._searcher: Searcher | None = None
        self._expiry = self._report_expiry = 0.0
        self._report: Report
        self._reporting = threading.Lock()

    @property
    def searcher(self) -> Searcher:
        """A cached searcher, renewed now and then since the fields and schema can change."""
        if self._searcher is None or time.monotonic() > self._expiry:
            self._searcher = self._index.searcher(recorded_fields(self._index))
            self._expiry = time.monotonic() + _SCHEMA_SECONDS
        return self._searcher

    def search(self, choices: Choices, **more: Any) -> Results:
        self._require_offered(dict(choices.filters))
        return self.searcher.search(choices.query(**more))

    def browse(self, choices: Choices, view: View, **more: Any) -> Listing:
        self._require_offered([*dict(choices.filters), *view.shown, *view.counted])
        return self.searcher.browse(choices.query(**more), view)

    def cloud(self, choices: Choices, size: int) -> Cloud:
        limit = facets_needed(choices, size)
        listing = self.browse(choices, View(), hit_limit=0, facet_limit=limit)
        return make_cloud(self.searcher, choices, listing, size)

    def document(self, document_id: str) -> Found | None:
        """Fetches a document, with one character more than is shown to tell if it is cut."""
        view = View(DOCUMENT_CHARACTERS + 1, self.metadata_fields, detail=True)
        found = self.searcher.browse(Query(id=document_id, hit_limit=1, facet_limit=0), view).hits
        return found[0] if found else None

    def related(self, document: Found) -> list[Found]:
        if not document.keyphrases:
            return []
        query = Query(
            like=tuple(document.keyphrases[:MAX_TOP]), hit_limit=RELATED + 1, facet_limit=0
        )
        hits = self.searcher.browse(query, View()).hits
        return [hit for hit in hits if hit.id != document.id][:RELATED]

    def report(self) -> Report:
        """The index's status.

        It may read every document, so a slow report is cached for ten times as long as it took.
        """
        with self._reporting:
            if (began := time.monotonic()) >= self._report_expiry:
                index, settings = self._index, self._index.settings()
                extraction = dict(settings.extraction) if settings else {}
                status = status_of(index, SilentReporter(), verify=False)
                self._report = Report(status, extraction, index.unpublished())
                seconds = time.monotonic() - began
                self._report_expiry = began + 10 * seconds * (seconds > _QUICK_SECONDS)
            return self._report

    def _require_offered(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.metadata_fields:
                offered = ", ".join(self.metadata_fields) or "none"
                raise OptionError(f"{name!r} is not among the fields to filter by ({offered}).")
