"""Stores and deletes records in an index, never overwriting a different record with the same id."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from phrasemill.core.batches import batches
from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.reporter import Problem, Reporter
from phrasemill.core.settings import OUTDATED_STAMP, Settings, digest_of
from phrasemill.index.protocol import PAGE_CHARACTERS, Index, Rejected, StoredDocument, Write
from phrasemill.ingest.entries import Header
from phrasemill.ingest.identity import compare, text_hash
from phrasemill.ingest.reader import Record
from phrasemill.mappings.our_fields import Provenance, Tags, split_source, why_occupied
from phrasemill.pipeline.tagger import Tagger

_BATCH_DOCUMENTS = 500
_ATTEMPTS = 4
_WAYS_ON = "--source NAME keeps both, and --replace replaces it"
_OUTDATED = "Records left out because a newer version, or their deletion, was there already"


@dataclass
class Stored:
    """The counts of what one `ingest` wrote and deleted."""

    written: int = 0
    up_to_date: int = 0
    """These needed no new tags, and no worker will meet them."""
    tagged: int = 0
    deleted: int = 0


@dataclass(frozen=True, slots=True)
class _Arrival:
    record: Record
    digest: str
    is_repeat: bool
    """Whether an earlier record of this run had its id."""


@dataclass(frozen=True, slots=True)
class _Seen:
    digest: str
    where: str
    header: Header
    source: JsonObject
    """Kept only for a deletion."""


@dataclass(frozen=True)
class _SharedTexts:
    """The hashes of texts that several records of a batch share, counted on first use."""

    batch: list[_Arrival]
    fields: Fields

    @cached_property
    def _counts(self) -> Counter[int]:
        sources = {each.record.document.id: each.record.source for each in self.batch}
        return Counter(text_hash(source, self.fields) for source in sources.values())

    def __contains__(self, text: object) -> bool:
        return isinstance(text, int) and self._counts[text] > 1


class Loader:
    """One run of `ingest`. With a `tagger`, each document is stored with its tags."""

    def __init__(
        self,
        index: Index,
        settings: Settings,
        reporter: Reporter,
        tagger: Tagger | None,
        *,
        has_other_writers: bool,
        replaces_others: bool,
    ) -> None:
        self._index, self._settings, self._fields = index, settings, settings.fields
        self._reporter, self._tagger = reporter, tagger
        self._has_other_writers, self._replaces_others = has_other_writers, replaces_others
        self._seen: dict[str, _Seen] = {}
        self._outdated = 0
        self._stored = Stored()
        self._boilerplate: Container[int] = ()
        self._recognised: Counter[str] = Counter()
        self._rewritten: Counter[str] = Counter()

    def load(self, records: Iterable[Record]) -> Stored:
        for batch in batches(
            self._arrivals(records),
            size_of=lambda arrival: len(dumps(arrival.record.source)),
            max_items=_BATCH_DOCUMENTS,
            max_size=PAGE_CHARACTERS,
        ):
            self._boilerplate = _SharedTexts(batch, self._fields)
            for distinct in self._one_for_each_id(batch):
                self._settle(distinct)
        if self._outdated:
            self._reporter.notice(f"{_OUTDATED}: {self._outdated:,}.")
        return self._stored

    def _arrivals(self, records: Iterable[Record]) -> Iterator[_Arrival]:
        """Yields the records to load, less those that an earlier record of this run rules out."""
        for record in records:
            # An export of a tagged index has our fields in it. They are made afresh.
            source, _ = split_source(record.source, self._fields)
            if cause := why_occupied(source, self._fields):
                self._report(record, cause)
                continue
            now = _Seen(
                digest_of(source),
                record.where,
                record.header,
                source if record.header.is_deleted else {},
            )
            earlier = self._seen.get(record.document.id)
            if earlier is None or self._may_follow(earlier, now, record):
                if earlier is None or not _is_older(now.header, earlier.header.datestamp):
                    self._seen[record.document.id] = now
                yield _Arrival(replace(record, source=source), now.digest, earlier is not None)

    def _may_follow(self, earlier: _Seen, now: _Seen, record: Record) -> bool:
        old, new = earlier.header, now.header
        if (earlier.digest, old) == (now.digest, new):
            return False
        if old.is_deleted and not new.is_deleted:
            deletion = replace(record, source=earlier.source, header=old)
            is_gone = "" < new.datestamp <= old.datestamp and self._is_version_of(
                deletion, record.source, new
            )
            self._outdated += is_gone
            return not is_gone
        if new.is_deleted or _differ(old.datestamp, new.datestamp) or self._replaces_others:
            return True
        self._report(
            record,
            f"the id {record.id!r} belongs to a different record ({earlier.where}); {_WAYS_ON}",
        )
        return False

    def _one_for_each_id(self, batch: list[_Arrival]) -> Iterator[list[_Arrival]]:
        """Splits a batch into rounds in which each id occurs once.

        Of two versions of a record, the newer is kept. A different record with the same id waits
        for a later round, where it is compared with the stored one.
        """
        while batch:
            now: dict[str, _Arrival] = {}
            later = []
            for arrival in batch:
                record = arrival.record
                first = now.setdefault(record.document.id, arrival).record
                if first is record:
                    continue
                if not self._is_version_of(record, first.source, first.header):
                    later.append(arrival)
                    continue
                self._outdated += 1
                if not _is_older(record.header, first.header.datestamp):
                    now[record.document.id] = arrival
            yield list(now.values())
            batch = later

    def _settle(self, batch: list[_Arrival]) -> None:
        """Writes a batch, and retries any document that changed between our read and our write."""
        for _ in range(_ATTEMPTS):
            ids = [arrival.record.document.id for arrival in batch]
            existing = {stored.id: stored for stored in self._index.get(ids, self._fields)}
            if not (batch := self._write(list(self._changes(batch, existing)))):
                return
        for record in (arrival.record for arrival in batch):
            self._report(
                record,
                f"the document {record.id!r} keeps changing; run this again"
                if record.document.id in existing
                else f"the id {record.id!r} belongs to a document that {self._index.name} does "
                "not show, such as one outside an alias's filter; --source NAME keeps both",
            )

    def _changes(
        self, batch: list[_Arrival], existing: dict[str, StoredDocument]
    ) -> Iterator[tuple[_Arrival, StoredDocument]]:
        """Each record that calls for a write, with the document to store or to delete."""
        pairs = [(arrival, existing.get(arrival.record.document.id)) for arrival in batch]
        different = self._different([(arrival, old) for arrival, old in pairs if old])
        for arrival, old in pairs:
            record = arrival.record
            if old is None:
                if not record.header.is_deleted:
                    yield arrival, self._document(arrival, None, {})
                continue
            is_same = old.id not in different
            if is_same and self._is_outdated(record, old):
                self._outdated += 1
                continue
            cause = self._why_foreign(record, old) if is_same else "a different record"
            if cause and not self._replaces_others:
                title = self._fields.title_of(old.source)[:60]
                cause += f" ({title!r})" * bool(title)
                ways_on = "--replace deletes it" if record.header.is_deleted else _WAYS_ON
                self._report(record, f"the id {record.id!r} belongs to {cause}; {ways_on}")
            elif record.header.is_deleted:
                yield arrival, old
            else:
                new = self._document(arrival, old, {} if cause else self._added_by_others(old))
                if self._needs_writing(old, new):
                    yield arrival, new
                else:
                    self._stored.up_to_date += 1

    def _different(self, pairs: Sequence[tuple[_Arrival, StoredDocument]]) -> set[str]:
        """The ids under which the index holds a different record from the incoming one."""
        unlike, rewritten = set(), defaultdict(list)
        for arrival, old in pairs:
            record, known = arrival.record, _provenance(old)
            is_same_file = record.export == known.export != "" and not arrival.is_repeat
            if (
                arrival.digest == known.digest and record.header.agency == known.agency
            ) or self._is_version_of(record, old.source, Header(known.agency, known.datestamp)):
                self._recognised[record.export] += is_same_file
            elif is_same_file and not _differ(record.header.agency, known.agency):
                rewritten[record.export].append(record)
            else:
                unlike.add(old.id)
        # A file may have the odd record rewritten. If more are, another export has taken its name.
        for export, records in rewritten.items():
            self._rewritten[export] += len(records)
            recognised = self._recognised[export]
            if self._rewritten[export] > min(recognised, 1 + recognised // 10):
                unlike.update(record.document.id for record in records)
                continue
            for record in records:
                self._reporter.notice(f"{record.where}: {record.id!r} is taken as rewritten.")
        return unlike

    def _is_version_of(self, record: Record, source: JsonObject, known: Header) -> bool:
        header = record.header
        if header.has_unique_id:
            return True
        if _differ(header.agency, known.agency):
            return False
        if header.is_deleted and not any(name in record.source for name in self._fields.read):
            # Only the numbering can show that the id means this document.
            return header.agency == known.agency and bool(known.agency or known.datestamp)
        comparison = compare(source, record.source, self._fields, self._boilerplate)
        # Two libraries may have one 003, such as their system's name, so that alone is not enough.
        is_numbered_alike = header.agency == known.agency != "" and _differ(
            header.datestamp, known.datestamp
        )
        return comparison.is_same_work or (is_numbered_alike and comparison.is_related)

    def _is_outdated(self, record: Record, old: StoredDocument) -> bool:
        """Whether a newer version of the record is stored.

        `--replace` may go back to an older export, but not to the older of two versions in this
        run.
        """
        newest = self._seen[record.document.id].header.datestamp
        return _is_older(record.header, _provenance(old).datestamp) and (
            not self._replaces_others or _is_older(record.header, newest)
        )

    def _why_foreign(self, record: Record, old: StoredDocument) -> str | None:
        """Why writing would destroy another application's data, or None if it would not."""
        if not self._has_other_writers:
            return None
        new, known = self._index.as_stored(old.id, record.source), _provenance(old)
        ours = {*new, *known.fields}
        at_risk = set(old.withheld) - ours
        is_equal = all(
            old.source.get(n) == value for n, value in new.items() if n not in old.withheld
        )
        if not known.digest and (record.header.is_deleted or not is_equal):
            # With tags but no provenance, it may be from an `ingest` that recorded none.
            comparison = compare(old.source, record.source, self._fields)
            keeps_content = False not in (comparison.title, comparison.text) and (
                comparison.text or comparison.is_text_equal or not _has_text(old, self._fields)
            )
            if old.tags is None or record.header.is_deleted or not keeps_content:
                return "another application's document"
            at_risk |= old.source.keys() - ours
        if at_risk:
            return f"a document with fields that it would lose: {', '.join(sorted(at_risk)[:10])}"
        return None

    def _added_by_others(self, old: StoredDocument) -> JsonObject:
        ours = _provenance(old).fields if self._has_other_writers else old.source
        return {name: value for name, value in old.source.items() if name not in ours}

    def _document(
        self, arrival: _Arrival, old: StoredDocument | None, kept: JsonObject
    ) -> StoredDocument:
        record, header = arrival.record, arrival.record.header
        source = self._index.as_stored(record.document.id, record.source)
        provenance = Provenance(
            record.export, arrival.digest, list(source), header.agency, header.datestamp
        )
        source = source | {name: value for name, value in kept.items() if name not in source}
        tags = provenance.added_to(old.tags if old and old.tags else Tags([], {}, OUTDATED_STAMP))
        if self._settings.state_of(tags.stamp, source) == "pending":
            # The old tags stay until the new ones land, but must not count as done.
            tags = replace(tags, stamp=OUTDATED_STAMP)
        return StoredDocument(record.document.id, source, tags, old.version if old else None)

    def _needs_writing(self, old: StoredDocument, new: StoredDocument) -> bool:
        # A pending document is stored again even if equal, which brings it into the next sweep.
        if old.source != new.source or new.state(self._settings) == "pending":
            return True
        # A new name for the file is no reason to write every document.
        return replace(_provenance(old), export="") != replace(_provenance(new), export="")

    def _write(self, changes: Sequence[tuple[_Arrival, StoredDocument]]) -> list[_Arrival]:
        """Stores and deletes, and returns the records whose documents had changed meanwhile."""
        deleting = [change for change in changes if change[0].record.header.is_deleted]
        storing = [change for change in changes if not change[0].record.header.is_deleted]
        fresh = self._fresh_tags([document for _, document in storing])
        results = []
        if deleting:
            results += self._index.delete([d for _, d in deleting], self._settings)
        if storing:
            tagged = [replace(d, tags=fresh.get(d.id, d.tags)) for _, d in storing]
            results += self._index.store(tagged, self._settings)
        again = []
        for (arrival, document), result in zip(deleting + storing, results, strict=True):
            if isinstance(result, Rejected):
                self._report(arrival.record, result.cause)
            elif result is Write.CHANGED:
                again.append(arrival)
            else:
                self._count(arrival.record, fresh.get(document.id))
        return again

    def _fresh_tags(self, documents: Sequence[StoredDocument]) -> dict[str, Tags]:
        if self._tagger is None:
            return {}
        due = [document for document in documents if document.state(self._settings) == "pending"]
        if not due:  # and then no process need start
            return {}
        return {old.id: new.tags for old, new in zip(due, self._tagger.tag(due), strict=True)}

    def _count(self, record: Record, fresh: Tags | None) -> None:
        stored = self._stored
        if record.header.is_deleted:
            stored.deleted += 1
            return
        stored.written += 1
        if fresh is None:
            stored.up_to_date += self._tagger is not None
        elif cause := fresh.detail["error"]:
            self._report(record, cause)
        else:
            stored.tagged += 1

    def _report(self, record: Record, cause: str) -> None:
        self._reporter.problem(Problem(record.where, cause))


def _provenance(document: StoredDocument) -> Provenance:
    return Provenance.of(document.tags)


def _has_text(document: StoredDocument, fields: Fields) -> bool:
    return any(value for path in fields.read[1:] for value in values_at(document.source, path))


def _is_older(header: Header, datestamp: str) -> bool:
    return "" < header.datestamp < datestamp


def _differ(one: str, other: str) -> bool:
    """Whether both values are known and differ."""
    return bool(one and other and one != other)
