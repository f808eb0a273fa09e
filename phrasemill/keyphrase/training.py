"""Training, whatever the method."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from phrasemill.core.document import Document, LabelledDocument
from phrasemill.core.errors import ModelError, OptionError
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporting import Reporter
from phrasemill.keyphrase.archive import Archive, Contents, model_to_replace, write_archive
from phrasemill.keyphrase.arrays import Array
from phrasemill.keyphrase.method import Setup
from phrasemill.keyphrase.methods import import_part, resolve
from phrasemill.keyphrase.recipes import RECIPES

_LEAST_SHARE_OF_DOCUMENTS = 0.9
_LEAST_SHARE_OF_TERMS = 0.5


@dataclass(frozen=True)
class Corpus:
    """Two views of one stream. A method takes the one that it learns from."""

    documents: Iterable[Document]
    labelled: Iterable[LabelledDocument]
    count_unreadable: Callable[[], int] = int
    """How many records could not be read, once the stream has ended."""


@dataclass(frozen=True)
class Job:
    options: ExtractionOptions
    setup: Setup
    start: Archive | None
    corpus: Corpus
    reporter: Reporter
    tune: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    """How many documents the trainer could not learn from, for each reason."""

    def labelled_documents(self, limit: int) -> list[LabelledDocument]:
        documents = list(islice(self.corpus.labelled, limit + 1))
        if len(documents) > limit:
            raise ModelError(f"This method trains on at most {limit:,} documents: take a sample.")
        if not documents:
            raise ModelError("There is no labelled document to train on.")
        return documents


@dataclass(frozen=True)
class Trained:
    contents: Contents
    figures: Mapping[str, float]
    summary: str


def train(
    options: ExtractionOptions,
    corpus: Corpus,
    output: Path,
    reporter: Reporter,
    *,
    tune: bool,
    overwrite: bool = False,
) -> Trained:
    old = model_to_replace(output, overwrite=overwrite)
    # A model of concepts starts afresh, and settings may name the very one that is to be made.
    setup, start = resolve(replace(options, model=None) if options.vocabulary else options)
    trainer = RECIPES[setup.method, setup.preset].trainer
    if trainer is None:
        raise OptionError(
            "--method lda --preset paper works on each document alone: it has no model."
        )
    if tune and (setup.method, setup.preset) != ("svm", "paper"):
        raise OptionError("--tune is the grid search of --method svm --preset paper.")
    kind = (setup.method, setup.preset)
    if old and (old.header.get("method"), old.header.get("preset")) != kind:
        raise _kept(old, "it is a model of another method")
    job = Job(options, setup, start, corpus, reporter, tune)
    try:
        trained: Trained = import_part(trainer).train(job)
    finally:
        for reason, count in job.left_out.most_common():
            reporter.notice(f"Left out {count:,}: {reason}.")
    documents = int(trained.figures["documents"])
    header, arrays = trained.contents
    if old and not (start and start.digest == old.digest):
        _require_no_loss(old, documents, corpus.count_unreadable())
        _require_same_subject(old, arrays, start.arrays if start else {})
    write_archive(output, {**setup.model_header(), "documents": documents, **header}, arrays)
    return replace(trained, figures={**trained.figures, "left_out": job.left_out.total()})


def _require_no_loss(old: Archive, documents: int, unreadable: int) -> None:
    """An export that broke off must not cost a good model."""
    before = old.header.get("documents", math.inf if unreadable else 0)
    if documents < before and unreadable:
        raise _kept(old, f"{unreadable:,} of the records for the new one could not be read")
    if documents < _LEAST_SHARE_OF_DOCUMENTS * before:
        raise _kept(old, f"it learnt from {before:,} documents, and the new one from {documents:,}")


def _require_same_subject(
    old: Archive, new: Mapping[str, Array], start: Mapping[str, Array]
) -> None:
    """Every kind of model keeps the hashes of the phrases, words or concepts that it met."""
    for name, hashes in new.items():
        if hashes.dtype == np.uint64 and name in old.arrays:
            learnt = np.setdiff1d(old.arrays[name], start.get(name, hashes[:0]))
            if np.isin(learnt, hashes).sum() < _LEAST_SHARE_OF_TERMS * len(learnt):
                raise _kept(old, "most of what it learnt from is not in the new documents")


def _kept(old: Archive, reason: str) -> ModelError:
    return ModelError(
        f"{old.path} is not replaced: {reason}. Name another --output, or pass --overwrite."
    )
