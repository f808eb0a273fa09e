"""The shipped model on the public corpora, by their own scoring script."""

import importlib.util
import json
import re
from collections import Counter

import pytest

from phrasemill.keyphrase.metrics import Tally
from tests.support.documents import corpus, write_jsonl

LEAST_F1 = {
    "svm": {"acm": 28, "semeval2010": 28, "inspec": 35, "news": 29, "genia": 30, "french": 27},
    "lda": {"acm": 19, "semeval2010": 20, "inspec": 33, "news": 28},
}


@pytest.fixture(scope="module")
def yardstick(shared):
    specification = importlib.util.spec_from_file_location("score", shared / "score.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def extracted(cli, shared, name, *options):
    path = shared / "corpora" / f"{name}.jsonl.gz"
    lines = cli("extract", path, "--format", "jsonl", *options).stdout.splitlines()
    return {line["id"]: line["keyphrases"] for line in map(json.loads, lines)}


@pytest.mark.parametrize(("method", "name"), [(m, n) for m in LEAST_F1 for n in LEAST_F1[m]])
def test_f1(cli, shared, yardstick, method, name):
    predicted = extracted(cli, shared, f"{name}.dev", "--method", method)
    assert yardstick.f1_at(10, corpus(shared, f"{name}.dev"), predicted) >= LEAST_F1[method][name]


def test_evaluate_agrees_with_the_yardstick(cli, shared, yardstick):
    predicted = extracted(cli, shared, "semeval2010.dev", "--top", 15)
    gold = corpus(shared, "semeval2010.dev")
    ours = cli.json("evaluate", shared / "corpora/semeval2010.dev.jsonl.gz")["at"]
    theirs = {k: yardstick.f1_at(k, gold, predicted) for k in (5, 10, 15)}
    assert {at["k"]: at["f1"] for at in ours} == pytest.approx(theirs)


def test_training_on_indexers_phrases(cli, shared, yardstick):
    cli("train", shared / "corpora/inspec.train.jsonl.gz", "--output", "own.model")
    predicted = extracted(cli, shared, "inspec.dev", "--model", "own.model")
    assert yardstick.f1_at(10, corpus(shared, "inspec.dev"), predicted) >= 44


def test_hardly_any_key_has_a_twin(cli, shared):
    found = [
        *extracted(cli, shared, "acm.dev").values(),
        *extracted(cli, shared, "inspec.dev").values(),
    ]
    keys = {keyphrase["key"] for keyphrases in found for keyphrase in keyphrases}

    def loosely(key):
        return tuple(re.sub(r"(ies|es|s|e|y)$", "", word) for word in re.split("[ -]", key.lower()))

    spellings = Counter(map(loosely, keys))
    twins = sorted(key for key in keys if spellings[loosely(key)] > 1)
    assert len(twins) <= 0.003 * len(keys), twins


def test_scores_on_a_worked_example():
    tally = Tally([2])
    tally.count(["wasps", "Honey-Bees", "hive"], ["honey bee", "hive", "nectar"])
    tally.count([], ["tide"])
    scores = tally.scores()
    assert (scores.at[0].precision, scores.at[0].recall, scores.mrr) == (25, 25, 0.25)


def test_fifty_documents_teach_another_style_of_tagging(cli, shared):
    records = corpus(shared, "crowdnews.train")
    taught, unseen = write_jsonl("a.jsonl", records[::9]), write_jsonl("b.jsonl", records[1::9])
    report = cli.json("train", taught, "--output", "news.model")
    assert (report["documents"], report["held_out"]) == (50, 50)
    assert report["f1_after"] > report["f1_before"] + 3
    before = cli.json("evaluate", unseen)["at"][1]["f1"]
    assert cli.json("evaluate", unseen, "--model", "news.model")["at"][1]["f1"] > before + 3
