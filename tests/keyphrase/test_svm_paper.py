import math
from pathlib import Path

import pytest

from phrasemill import Extractor
from phrasemill.core.model_file import read_model_file
from phrasemill.keyphrase.papers import svm_trainer
from phrasemill.keyphrase.papers.svm import FEATURES, PENN_TAGS, VectorMaker
from phrasemill.text.languages.language import load_language
from phrasemill.text.parsers.base import load_syntactic_parser
from phrasemill.text.zones import lay_out
from tests.support.documents import BEES, labelled_examples, write_jsonl

ENGLISH = load_language("en")
PAPER = (
    "1. Urban nectar\n\nKeepers of honey bees like city gardens, because honey bees find flowers "
    "there all summer.\n\nReferences\n\nWild pollinators"
)


def vectors(parser, text, **options):
    maker = VectorMaker(load_syntactic_parser(parser, None), ENGLISH, **options)
    return maker.vectors([lay_out("Honey bees", [text], ENGLISH.is_word)])[0]


@pytest.fixture
def train(cli, spacy_parser):
    corpus = write_jsonl("corpus.jsonl", labelled_examples()[:20])
    options = ("--preset", "paper", "--parser", spacy_parser, "--output", "paper.model")
    return lambda *more: cli.json("train", corpus, *options, *more)


def test_candidates_come_from_the_title_headers_and_references(spacy_parser):
    found = vectors(spacy_parser, PAPER).phrases
    assert {"Honey bees", "Urban nectar", "Wild pollinators", "nectar"} <= set(found)
    assert "city gardens" not in found


def test_a_text_with_no_headers_or_references_is_searched_whole(spacy_parser):
    assert "wild bees" in vectors(spacy_parser, BEES["text"]).phrases


def test_the_ten_features(spacy_parser):
    found = vectors(spacy_parser, PAPER)
    rows = {
        p: dict(zip(FEATURES, v, strict=True))
        for p, v in zip(found.phrases, found.values, strict=True)
    }
    bees, wild = rows["Honey bees"], rows["Wild pollinators"]
    assert bees["tf"] - wild["tf"] == pytest.approx(math.log(3))
    assert (bees["length"], bees["part of text"], wild["part of text"]) == (10, 0, 2)
    assert [PENN_TAGS[int(wild[f"tag {n}"]) - 1] for n in (1, 2)] == ["JJ", "NNS"]
    assert [wild[name] for name in ("depth 1", "depth 2", "tag 3", "depth 3")] == [2, 1, 0, 0]


def test_a_model_has_the_papers_constants_and_knows_its_preset_and_parser(cli, train):
    report = train()
    assert (report["gamma"], report["cost"]) == (16, 34)
    extractor = Extractor(model="paper.model")
    assert extractor.signature["preset"] == "paper"
    assert extractor.signature["parser"].startswith("spacy:en_core_web_sm")
    taught = labelled_examples()[0]
    best = extractor.extract(taught["text"], taught["title"])[0]
    assert best.phrase.lower() == taught["keyphrases"][0].lower() and best.score > 0.5

    for option, value in [("--preset", "default"), ("--parser", "builtin"), ("--method", "lda")]:
        message = cli("extract", "-", "--model", "paper.model", option, value, status=1).stderr
        assert f"was made with {option} " in message


def test_tuning_picks_the_best_of_the_grid(train, monkeypatch):
    monkeypatch.setattr(svm_trainer, "GRID", (1e-6, 8.0))
    report = train("--tune")
    assert (report["gamma"], report["cost"]) == (8, 8)
    assert read_model_file(Path("paper.model")).header["gamma"] == 8


def test_with_no_model_the_error_says_how_to_make_one(cli, spacy_parser):
    result = cli("extract", "-", "--preset", "paper", "--parser", spacy_parser, status=2)
    assert "phrasemill train --preset paper" in result.stderr
