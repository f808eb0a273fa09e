"""Trains a concept ranker on catalogued records, and measures its gain on held-out ones."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from phrasemill.core.arrays import Floats, Ints
from phrasemill.core.batches import BATCH_CHARACTERS, BATCH_DOCUMENTS, batches
from phrasemill.core.document import Document
from phrasemill.core.errors import ModelError
from phrasemill.core.hashes import hash_of
from phrasemill.keyphrase.base import Trained, TrainingJob
from phrasemill.keyphrase.concepts.features import ConceptCandidates, Formula, candidates_of
from phrasemill.keyphrase.concepts.model import ConceptModel, Ranker
from phrasemill.keyphrase.concepts.record_index import TrainingRecord, TrainingRecordIndex
from phrasemill.keyphrase.metrics import Tally
from phrasemill.text.preprocess import all_groups
from phrasemill.thesaurus.concepts import Thesaurus
from phrasemill.thesaurus.headings import Headings
from phrasemill.thesaurus.matcher import LabelMatcher
from phrasemill.thesaurus.vocabulary import Vocabulary

MAX_RECORDS = 50_000
FEWEST_RECORDS = 10
_FOLDS = 10
_MOST_TRIALS = 4_000
_NETWORKS = 5
_CUTOFF = 5


@dataclass(frozen=True)
class _Trial:
    """A record's true subjects, and its candidates from an index that leaves the record out."""

    candidates: ConceptCandidates
    subjects: Ints


def train(job: TrainingJob) -> Trained:
    vocabulary = job.setup.vocabulary
    assert vocabulary is not None
    thesaurus, headings = vocabulary.thesaurus, Headings(vocabulary)
    examples = _sample(job, vocabulary, headings)
    job.reporter.begin("Training", _FOLDS + _NETWORKS)
    trials = _trials(job, examples, thesaurus)
    record_index, is_new = (
        TrainingRecordIndex.of(examples, len(thesaurus)),
        np.zeros(len(thesaurus), bool),
    )

    # Cross-validation: each network is tested on the fifth of the trials that it did not see.
    rankers, before, after = [], Tally([_CUTOFF]), Tally([_CUTOFF])
    for fold in range(_NETWORKS):
        start, end = (len(trials) * n // _NETWORKS for n in (fold, fold + 1))
        rankers.append(_fit(trials[:start] + trials[end:], seed=fold))
        model = ConceptModel(thesaurus, record_index, rankers[-1], is_new)
        for trial in trials[start:end]:
            _count(before, trial, trial.candidates.features["formula"])
            _count(after, trial, model.scores(trial.candidates))
        job.reporter.advance(1, documents=0)

    old, new = (tally.scores().at[0].f1 for tally in (before, after))
    concepts = int(np.count_nonzero(record_index.tally("used", np.arange(len(thesaurus)))))
    figures = {
        "documents": len(examples),
        "concepts": concepts,
        "unknown_subjects": headings.missing.total(),
        "held_out": after.documents,
        "f1_before": old,
        "f1_after": new,
    }
    summary = (
        f"Trained on {len(examples):,} records with {concepts:,} concepts. F1@{_CUTOFF} on "
        f"{after.documents:,} of them, held out for the test: {old:.1f} before, {new:.1f} after."
    )
    model = ConceptModel(thesaurus, record_index, reduce(Ranker.joined, rankers), is_new)
    return Trained(model.contents(), figures, summary)


def _sample(job: TrainingJob, vocabulary: Vocabulary, headings: Headings) -> list[TrainingRecord]:
    """The training records in input order. If there are too many, samples them by text hash."""
    numbered = enumerate(_examples(job, LabelMatcher(vocabulary, job.setup.parser), headings))
    drawn = heapq.nsmallest(MAX_RECORDS + 1, numbered, key=lambda pair: pair[1].text_hash)
    headings.report(job.reporter)
    if len(drawn) < FEWEST_RECORDS:
        raise ModelError(
            f"Training needs at least {FEWEST_RECORDS} records with subjects from the vocabulary, "
            f"in a language that phrasemill reads, and found {len(drawn)}."
        )
    if len(drawn) > MAX_RECORDS:
        job.reporter.notice(f"Training on a random sample of {MAX_RECORDS:,} records.")
    return [example for _, example in sorted(drawn[:MAX_RECORDS])]


def _examples(
    job: TrainingJob, matcher: LabelMatcher, headings: Headings
) -> Iterator[TrainingRecord]:
    def resolved() -> Iterator[tuple[Document, set[int]]]:
        for item in job.corpus.labelled:
            if concepts := headings.resolve(item.gold)[0]:
                yield item.document, concepts
            else:
                job.left_out["none of the record's subjects is in the vocabulary"] += 1

    for batch in batches(
        resolved(),
        size_of=lambda record: record[0].size,
        max_items=BATCH_DOCUMENTS,
        max_size=BATCH_CHARACTERS,
    ):
        documents = [document for document, _ in batch]
        for group in all_groups(documents, job.options.language, job.left_out):
            found = matcher.read(group.language, group.layouts)
            for member, layout, matched in zip(group.members, group.layouts, found, strict=True):
                subjects = np.array(sorted(batch[member][1]))
                yield TrainingRecord(
                    hash_of("\n".join(layout.blocks)), matched.evidence(), subjects
                )


def _trials(job: TrainingJob, examples: list[TrainingRecord], thesaurus: Thesaurus) -> list[_Trial]:
    """Computes each fold's features from an index of the other folds, so no record finds itself.

    A fold is a run of consecutive records, with their duplicates. Adjacent records often come from
    one journal issue or series; splitting them would teach too much trust in similar records.
    """
    folds: dict[int, int] = {}
    for number, example in enumerate(examples):
        folds.setdefault(example.text_hash, number * _FOLDS // len(examples))
    trials, step = [], math.ceil(len(examples) / _MOST_TRIALS)
    for fold in range(_FOLDS):
        own = [example for example in examples if folds[example.text_hash] == fold][::step]
        others = [example for example in examples if folds[example.text_hash] != fold]
        if own and others:
            record_index = TrainingRecordIndex.of(others, len(thesaurus))
            for example in own:
                formula = Formula(thesaurus, example.evidence.matches, example.evidence.words)
                candidates = candidates_of(example.evidence, formula, record_index, thesaurus)
                trials.append(_Trial(candidates, example.subjects))
        job.reporter.advance(1, documents=len(own))
    return trials


def _fit(trials: list[_Trial], seed: int) -> Ranker:
    is_right = [np.isin(trial.candidates.concepts, trial.subjects) for trial in trials]
    if not any(map(np.any, is_right)) or all(map(np.all, is_right)):
        raise ModelError(
            "These records are too few or too alike to learn from: there is no right and wrong "
            "subject to tell apart. Add more records, or use the vocabulary untrained."
        )
    rows = [trial.candidates.features for trial in trials]
    features = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    return Ranker.fit(features, np.concatenate(is_right), seed)


def _count(tally: Tally, trial: _Trial, scores: Floats) -> None:
    order = np.argsort(-scores, kind="stable")
    ranked = trial.candidates.concepts[order[scores[order] > 0]]
    tally.count_equal(ranked[:_CUTOFF].tolist(), set(trial.subjects.tolist()))
