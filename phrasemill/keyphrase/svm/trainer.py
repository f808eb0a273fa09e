"""Fine-tunes an SVM on a user's own keyphrases, and measures its gain on held-out documents."""

import math
from dataclasses import replace

from phrasemill.keyphrase.base import Trained, TrainingJob
from phrasemill.keyphrase.metrics import Tally
from phrasemill.keyphrase.selection import Selector
from phrasemill.keyphrase.shortlist import Shortlister
from phrasemill.keyphrase.svm.fit import Examples, calibrate, refine
from phrasemill.keyphrase.svm.method import DefaultSvm
from phrasemill.keyphrase.svm.model import SvmModel

MAX_DOCUMENTS = 10_000
_FOLDS = 5
_ENOUGH_HELD_OUT = 200
# Divided by the number of documents: a few move the model a little, many move it far.
_L2_PENALTY = 0.1


def train(job: TrainingJob) -> Trained:
    assert job.start is not None
    start, selector = SvmModel.from_model_file(job.start), replace(Selector.of(job.options), top=10)
    documents = job.labelled_documents(MAX_DOCUMENTS)
    shortlister = Shortlister(job.setup.parser)
    examples = Examples.of(documents, shortlister, job.options.language, job.left_out)
    used = len(set(examples.document[examples.is_gold].tolist()))
    if unlearnt := len(documents) - used - job.left_out.total():
        job.left_out["none of the known keyphrases is among the phrases of the text"] = unlearnt

    before, after = Tally([10]), Tally([10])
    folds = [documents[fold::_FOLDS] for fold in range(min(_FOLDS, len(documents)))]
    folds = folds[: math.ceil(_ENOUGH_HELD_OUT / len(folds[0]))]
    job.reporter.begin("Training", len(folds) + 1)
    for fold, held_out in enumerate(folds):
        trial = _learn(start, examples[examples.document % _FOLDS != fold])
        for tally, model in ((before, start), (after, trial)):
            texts = (item.document for item in held_out)
            found = selector.extract(DefaultSvm(shortlister, model), texts)
            for item, each in zip(held_out, found, strict=True):
                tally.count([keyphrase.phrase for keyphrase in each.keyphrases], item.gold)
        job.reporter.advance(1, documents=len(held_out))

    old, new = (tally.scores().at[0].f1 for tally in (before, after))
    figures = {
        "documents": used,
        "held_out": after.documents,
        "f1_before": old,
        "f1_after": new,
    }
    summary = (
        f"Trained on {used:,} documents. F1@10 on {after.documents:,} that were held out "
        f"for the test: {old:.1f} before, {new:.1f} after."
    )
    return Trained(_learn(start, examples).contents(), figures, summary)


def _learn(model: SvmModel, examples: Examples) -> SvmModel:
    if not examples.is_gold.any():
        return model
    features = examples.features | examples.recalled_from_others(examples, model.keyphraseness)
    points = model.kernel.points(features)
    l2_penalty = _L2_PENALTY / len(set(examples.document.tolist()))
    model = refine(model, points, examples.is_gold, examples.document, l2_penalty=l2_penalty)
    model = calibrate(model, points, examples.is_gold, features["shortness"])
    return replace(model, keyphraseness=model.keyphraseness + examples.keyphraseness())
