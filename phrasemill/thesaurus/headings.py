"""Resolves the subjects of catalogued records to concepts, and counts those that match none."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from phrasemill.core.errors import VocabularyError
from phrasemill.core.reporter import Reporter
from phrasemill.thesaurus.concepts import NONE, Role
from phrasemill.thesaurus.vocabulary import Vocabulary

_SUBDIVISION = re.compile(r"\s*(?:--|—)\s*")
_LIST_SEPARATOR = re.compile(r"[;|\n]")
_EXAMPLES_SHOWN = 5


class Headings:
    """Looks up subject headings, given as labels or URIs, in a vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._path = vocabulary.path
        thesaurus = vocabulary.thesaurus
        current: list[int] = thesaurus.current.tolist()
        self._concepts = dict(zip(map(_plain_uri, thesaurus.uris), current, strict=True))
        # A preferred label beats any other. Two concepts with an equal claim both lose.
        self._claims: dict[str, tuple[int, int]] = {}
        for label in thesaurus.labels():
            if label.role != Role.NOTE:
                concept = current[label.concept]
                rank = label.role if concept == label.concept else len(Role)
                for name in {label.text, _plain(label.text)}:
                    held = self._claims.setdefault(name, (rank, concept))
                    if rank <= held[0] and (rank, concept) != held:
                        self._claims[name] = (rank, concept if rank < held[0] else NONE)
        self.found = 0
        self.missing: Counter[str] = Counter()

    def resolve(self, values: Iterable[str]) -> tuple[set[int], set[str]]:
        """A record's concepts, and its values that stand for none."""
        concepts, missing = set(), set()
        for value in values:
            parts = [value] if self._find(value) != NONE else _LIST_SEPARATOR.split(value)
            for part in filter(None, map(str.strip, parts)):
                concept = self._find(part)
                if concept == NONE:  # `Libraries -- History` is at least about libraries.
                    concept = self._find(_SUBDIVISION.split(part)[0])
                if concept == NONE:
                    missing.add(part)
                else:
                    concepts.add(concept)
        self.found += len(concepts)
        self.missing.update(sorted(missing))
        return concepts, missing

    def report(self, reporter: Reporter) -> None:
        if not self.missing:
            return
        commonest = self.missing.most_common(_EXAMPLES_SHOWN)
        examples = ", ".join(f"{value[:80]!r} ({count:,})" for value, count in commonest)
        if not self.found:
            raise VocabularyError(
                f"None of the records' subjects is in {self._path}: they have {examples}. "
                "--gold-field names another field."
            )
        count = self.missing.total()
        reporter.notice(
            f"{count:,} of the {count + self.found:,} subjects are missing from {self._path}, or "
            f"are deprecated or ambiguous there. The commonest: {examples}."
        )

    def _find(self, value: str) -> int:
        if (concept := self._concepts.get(_plain_uri(value))) is not None:
            return concept
        return (self._claims.get(value) or self._claims.get(_plain(value), (0, NONE)))[1]


def _plain(label: str) -> str:
    """Normalises case, spaces and final punctuation, on which cataloguing rules differ."""
    label = " ".join(unicodedata.normalize("NFKC", label).casefold().replace("’", "'").split())
    return _SUBDIVISION.sub("--", label).rstrip(".,; ")


def _plain_uri(uri: str) -> str:
    return uri.strip("<> ").removeprefix("(uri)").strip().replace("https://", "http://", 1)
