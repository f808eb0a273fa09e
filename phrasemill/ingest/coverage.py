"""Whether a new export still has the records of an earlier one."""

from collections.abc import Iterable

from phrasemill.core.fields import Fields
from phrasemill.ingest.matching import fingerprints
from phrasemill.ingest.reader import Record

# A night's weeding takes out fewer than one record in this many.
_WEEDED_ONE_IN = 10
_MOST_WEEDED_AT_THE_END = 2


class Coverage:
    def __init__(self, earlier: Iterable[Record], fields: Fields) -> None:
        self._fields = fields
        self._earlier = [fingerprints(record.source, fields) for record in earlier]
        self._met: set[int] = set()
        self._count = 0

    def add(self, record: Record) -> None:
        self._met.update(fingerprints(record.source, self._fields))
        self._count += 1

    def shortfall(self, *, ends_badly: bool) -> str | None:
        """Says what is missing, if the new export looks empty, cut short or unrelated."""
        total = len(self._earlier)
        if not self._count or not total:
            return "no record of the output could be read" if self._count else "it has no records"
        is_gone = [bool(marks) and self._met.isdisjoint(marks) for marks in self._earlier]
        fewer = total - self._count
        gone = max(sum(is_gone), fewer)
        lacks = f"it lacks {gone:,} of the {total:,} records of the output"
        stops_early = fewer > _MOST_WEEDED_AT_THE_END and all(is_gone[-fewer:])
        if gone and (ends_badly or stops_early):
            return f"{lacks}, and seems to be cut short"
        return lacks if gone > max(total // _WEEDED_ONE_IN, total > 3) else None
