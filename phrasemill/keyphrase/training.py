"""Runs a method's trainer and writes the model, with checks before an old one is replaced."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from phrasemill.core.arrays import Array
from phrasemill.core.errors import ModelError, OptionError
from phrasemill.core.model_file import ModelFile, model_to_replace, write_model_file
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.reporter import Reporter
from phrasemill.keyphrase.base import Corpus, Trained, TrainingJob
from phrasemill.keyphrase.registry import METHOD_SPECS, import_part, resolve

_LEAST_SHARE_OF_DOCUMENTS = 0.9
_LEAST_SHARE_OF_TERMS = 0.5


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
    trainer = METHOD_SPECS[setup.method, setup.preset].trainer
    if trainer is None:
        raise OptionError(
            "--method lda --preset paper works on each document alone: it has no model."
        )
    if tune and (setup.method, setup.preset) != ("svm", "paper"):
        raise OptionError("--tune is the grid search of --method svm --preset paper.")
    kind = (setup.method, setup.preset)
    if old and (old.header.get("method"), old.header.get("preset")) != kind:
        raise _kept(old, "it is a model of another method")
    job = TrainingJob(options, setup, start, corpus, reporter, tune)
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
    write_model_file(output, {**setup.model_header(), "documents": documents, **header}, arrays)
    return replace(trained, figures={**trained.figures, "left_out": job.left_out.total()})


def _require_no_loss(old: ModelFile, documents: int, unreadable: int) -> None:
    """Refuses to replace a model with one trained on too few documents.

    An export that broke off must not cost a good model.
    """
    before = old.header.get("documents", math.inf if unreadable else 0)
    if documents < before and unreadable:
        raise _kept(old, f"{unreadable:,} of the records for the new one could not be read")
    if documents < _LEAST_SHARE_OF_DOCUMENTS * before:
        raise _kept(old, f"it learnt from {before:,} documents, and the new one from {documents:,}")


def _require_same_subject(
    old: ModelFile, new: Mapping[str, Array], start: Mapping[str, Array]
) -> None:
    """Refuses to replace a model if the new one lacks most of the terms that it learnt.

    Every kind of model keeps the hashes of its phrases, words or concepts, so those are compared.
    """
    for name, hashes in new.items():
        if hashes.dtype == np.uint64 and name in old.arrays:
            learnt = np.setdiff1d(old.arrays[name], start.get(name, hashes[:0]))
            if np.isin(learnt, hashes).sum() < _LEAST_SHARE_OF_TERMS * len(learnt):
                raise _kept(old, "most of what it learnt from is not in the new documents")


def _kept(old: ModelFile, reason: str) -> ModelError:
    return ModelError(
        f"{old.path} is not replaced: {reason}. Name another --output, or pass --overwrite."
    )
