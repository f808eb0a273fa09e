"""Whether a new export still has the records of an earlier one."""

from collections import Counter
from collections.abc import Iterable, Iterator

from phrasemill.core.fields import Fields
from phrasemill.ingest.matching import fingerprints
from phrasemill.ingest.reader import Record

# A night's weeding takes out fewer than one record in this many.
_WEEDED_ONE_IN = 10
_MOST_WEEDED_AT_THE_END = 2


class Coverage:
    def __init__(self, earlier: Iterable[Record], fields: Fields) -> None:
        self._fields = fields
        self._earlier = [(hash(str(r.id)), *fingerprints(r.source, fields)) for r in earlier]
        self._met: Counter[int] = Counter()
        self._deleted: set[int] = set()
        self._count = 0

    def add(self, record: Record) -> None:
        self._met.update(fingerprints(record.source, self._fields))
        self._count += 1

    def add_deletion(self, record_id: str) -> None:
        self._deleted.add(hash(record_id))

    def shortfall(self, *, ends_badly: bool) -> str | None:
        """Says what is missing, if the new export looks empty, cut short or unrelated."""
        if not self._count or not self._earlier:
            return "no record of the output could be read" if self._count else "it has no records"
        is_gone = list(self._are_gone())
        total = len(is_gone)
        fewer = total - self._count
        gone = max(sum(is_gone), fewer)
        lacks = f"it lacks {gone:,} of the {total:,} records of the output"
        stops_early = fewer > _MOST_WEEDED_AT_THE_END and 2 * sum(is_gone[-fewer:]) > fewer
        if gone and (ends_badly or stops_early):
            return f"{lacks}, and seems to be cut short"
        return lacks if gone > max(total // _WEEDED_ONE_IN, total > 3) else None

    def _are_gone(self) -> Iterator[bool]:
        """For each earlier record that was not deleted. A new record stands for only one."""
        openings = Counter(opening for _, _, opening in self._earlier)
        left = self._met.copy()
        for record_id, title, opening in self._earlier:
            if record_id not in self._deleted:
                is_boilerplate = title and openings[opening] > 1
                marks = [mark for mark in (title, 0 if is_boilerplate else opening) if mark]
                yield bool(marks) and all(left[mark] <= 0 for mark in marks)
                left.subtract(marks)
