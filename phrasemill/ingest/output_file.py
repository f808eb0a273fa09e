"""Writes `enrich`'s output, and refuses to replace a file when that would be a loss."""

import gzip
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from phrasemill.core.errors import DocumentError, OptionError
from phrasemill.core.fields import Fields
from phrasemill.core.files import replacing
from phrasemill.core.reporter import SilentReporter
from phrasemill.ingest.formats.registry import FORMATS, Format, format_named_by, suffix_of
from phrasemill.ingest.identity import fingerprints
from phrasemill.ingest.input_file import STANDARD_INPUT, is_gzip, open_file
from phrasemill.ingest.reader import Record, RecordReader

# A night's weeding takes out fewer than one record in this many.
_WEEDED_ONE_IN = 10
_MOST_WEEDED_AT_THE_END = 2

STANDARD_OUTPUT = Path("-")
# An 883's $a, or a stamp.
_OUR_MARK = re.compile(r'(?:\x1fa|"a">)phrasemill \d|done:[\da-f]{16}:[\da-f]{16}')


class Coverage:
    """Checks that a new export still has the records of an earlier one."""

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
        """For each earlier record that was not deleted, whether the new export lacks it.

        A new record accounts for only one earlier one.
        """
        openings = Counter(opening for _, _, opening in self._earlier)
        left = self._met.copy()
        for record_id, title, opening in self._earlier:
            if record_id not in self._deleted:
                is_boilerplate = title and openings[opening] > 1
                marks = [mark for mark in (title, 0 if is_boilerplate else opening) if mark]
                yield bool(marks) and all(left[mark] <= 0 for mark in marks)
                left.subtract(marks)


def guard_output(
    path: Path, output: Path, kind: Format, reader: RecordReader, *, overwrite: bool
) -> Coverage | None:
    """Refuses an output that is not ours to replace. Returns what the input must cover, if any."""
    if output == STANDARD_OUTPUT:
        return None
    _require_same_format(path, output, kind)
    _require_replaceable(path, output, overwrite)
    if overwrite or not output.exists() or not _has_tags_to_lose(output):
        return None
    return Coverage(replace(reader, reporter=SilentReporter()).records([output]), reader.fields)


def _require_same_format(path: Path, output: Path, kind: Format) -> None:
    if (suffix := suffix_of(output)) in (suffix_of(path), ".txt"):
        return
    named = FORMATS["marcxml"] if suffix == ".xml" else format_named_by(output)
    if named and named.module != kind.module:
        raise OptionError(
            f"enrich writes the format that it reads, so {output.name} would not be what its "
            f"name says. End it in {suffix_of(path) or kind.suffixes.split()[0]}."
        )


def _require_replaceable(path: Path, output: Path, overwrite: bool) -> None:
    if not output.exists():
        if not output.parent.is_dir():
            raise OptionError(f"There is no folder {output.parent}.")
    elif not output.is_file():
        raise OptionError(f"{output} is not a file; `--output -` writes to standard output.")
    elif not overwrite and path != STANDARD_INPUT and output.samefile(path):
        raise OptionError(f"{output} is the input. Name another --output, or pass --overwrite.")


def _has_tags_to_lose(output: Path) -> bool:
    """False for an empty file. Refuses one that is neither empty nor ours."""
    with suppress(DocumentError), open_file(output) as file:
        if not file.head or _OUR_MARK.search(file.head.decode(file.encoding, "replace")):
            return bool(file.head)
    raise OptionError(
        f"{output} exists and has no tags of ours. Name another --output, or pass --overwrite."
    )


@contextmanager
def open_output(output: Path) -> Iterator[Any]:
    if output == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        return
    with ExitStack() as stack:
        file = stack.enter_context(replacing(output))
        yield stack.enter_context(gzip.GzipFile("", "wb", 6, file, 0)) if is_gzip(output) else file
