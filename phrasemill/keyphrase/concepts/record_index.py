"""Indexes training records for nearest-neighbour search, and counts how they use concepts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phrasemill.core.arrays import Array, Floats, Hashes, Ints, place_in_run
from phrasemill.core.sparse import Table, Vector, places_in
from phrasemill.thesaurus.concepts import NONE
from phrasemill.thesaurus.matcher import Evidence

NEIGHBOURS = 100
TALLIES = ("used", "named", "named and used", "overlap", "overlap and used")
# Terms that occur once are most of all terms, and only a small catalogue needs them.
_RECORDS_WITH_LONE_TERMS = 5_000
_MOST_RECORDS_FOR_A_TERM = 1_000


@dataclass(frozen=True, slots=True)
class TrainingRecord:
    text_hash: int
    evidence: Evidence
    subjects: Ints


@dataclass(frozen=True)
class TrainingRecordIndex:
    terms: Hashes
    rarity: Array
    records_by_term: Table
    """Each record is a TF-IDF vector of length one."""
    subjects: Table
    tallies: Array
    """A row for each concept, and a column for each of TALLIES."""
    stems: Hashes
    stem_tallies: Array
    """How many records have each stem in their text, in their subjects' labels, and in both."""

    @classmethod
    def of(cls, examples: Sequence[TrainingRecord], concept_count: int) -> Self:
        count = len(examples)
        owners = np.repeat(np.arange(count), [len(example.subjects) for example in examples])
        concepts = np.concatenate([example.subjects for example in examples])
        return cls(
            *_term_tables([example.evidence.terms for example in examples]),
            Table.of(count, owners, concepts, np.ones(len(owners))),
            _tallies(examples, concept_count),
            *_stem_tallies(examples),
        )

    def __len__(self) -> int:
        return len(self.subjects.starts) - 1

    def neighbours(self, terms: Vector) -> Vector:
        """The most similar records, with their cosines."""
        is_known, rows = places_in(self.terms, terms.keys)
        weights = np.log1p(terms.values[is_known].astype(np.float64)) * self.rarity[rows]
        weights /= np.sqrt(np.square(weights).sum()) or 1
        cosines = np.bincount(*self.records_by_term.entries(Vector(rows, weights)))
        similar = np.flatnonzero(cosines)
        return Vector(similar, cosines[similar]).best(NEIGHBOURS)

    def tally(self, name: str, concepts: Ints) -> Floats:
        counts: Floats = self.tallies[concepts, TALLIES.index(name)].astype(np.float64)
        return counts

    def renumbered(self, numbers: Ints, concept_count: int) -> Self:
        """Maps concepts to an edited thesaurus. Merged ones add up, and NONE is dropped."""
        tallies = np.zeros((concept_count, len(TALLIES)), np.float32)
        np.add.at(tallies, numbers[numbers != NONE], self.tallies[numbers != NONE])
        records = np.repeat(np.arange(len(self)), np.diff(self.subjects.starts))
        concepts = numbers[self.subjects.columns]
        kept = concepts != NONE
        subjects = Table.of(len(self), records[kept], concepts[kept], self.subjects.weights[kept])
        return replace(self, subjects=subjects, tallies=tallies)

    def arrays(self) -> dict[str, Array]:
        names = ("terms", "rarity", "tallies", "stems", "stem_tallies")
        arrays = {name: getattr(self, name) for name in names}
        return arrays | self.records_by_term.arrays("records") | self.subjects.arrays("subjects")

    @classmethod
    def stored(cls, arrays: Mapping[str, Array], concept_count: int) -> Self:
        by_term, subjects = Table.stored(arrays, "records"), Table.stored(arrays, "subjects")
        terms, records = arrays["terms"], len(subjects.starts) - 1
        by_term.check(len(terms), records)
        subjects.check(records, concept_count)
        rarity = arrays["rarity"].reshape(len(terms))
        tallies = arrays["tallies"].reshape(concept_count, len(TALLIES))
        stem_tallies = arrays["stem_tallies"].reshape(len(arrays["stems"]), 3)
        return cls(terms, rarity, by_term, subjects, tallies, arrays["stems"], stem_tallies)


def _term_tables(records: Sequence[Vector]) -> tuple[Hashes, Array, Table]:
    record = np.repeat(np.arange(len(records), dtype=np.int32), [len(r.keys) for r in records])
    keys = np.concatenate([own.keys for own in records])
    terms, term, uses = np.unique(keys, return_inverse=True, return_counts=True)
    rarity = np.log((1 + len(records)) / uses).astype(np.float32)
    weights = np.log1p(np.concatenate([own.values for own in records])) * rarity[term]
    weights /= np.sqrt(np.bincount(record, np.square(weights)))[record]
    order = np.lexsort((-weights, term))
    if len(records) > _RECORDS_WITH_LONE_TERMS:
        order = order[uses[term[order]] > 1]
    order = order[place_in_run(term[order]) < _MOST_RECORDS_FOR_A_TERM]
    kept, row = np.unique(term[order], return_inverse=True)
    return terms[kept], rarity[kept], Table.of(len(kept), row, record[order], weights[order])


def _tallies(examples: Sequence[TrainingRecord], concept_count: int) -> Array:
    tallies = np.zeros((concept_count, len(TALLIES)), np.float32)
    used, named, named_and_used, overlap, overlap_and_used = tallies.T
    for example in examples:
        matches, subjects = example.evidence.matches, example.subjects
        own = matches.concepts[matches.facts["mentions"] > 0]
        used[subjects] += 1
        named[own] += 1
        named_and_used[np.intersect1d(own, subjects, assume_unique=True)] += 1
        overlap[example.evidence.overlap.keys] += example.evidence.overlap.values**2
        overlap_and_used[subjects] += example.evidence.overlap.at(subjects) ** 2
    return tallies


def _stem_tallies(examples: Sequence[TrainingRecord]) -> tuple[Hashes, Array]:
    in_texts = [e.evidence.labels.stems[e.evidence.label_words.keys] for e in examples]
    in_subjects = [e.evidence.labels.stems_of(e.subjects) for e in examples]
    in_both = list(map(np.intersect1d, in_texts, in_subjects))
    kinds = [np.concatenate(kind) for kind in (in_texts, in_subjects, in_both)]
    stems = np.unique(np.concatenate(kinds))
    counts = [np.bincount(stems.searchsorted(kind), minlength=len(stems)) for kind in kinds]
    return stems, np.column_stack(counts).astype(np.float32)
