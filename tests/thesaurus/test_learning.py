"""Learning from catalogued records, and what a model does after the thesaurus is edited."""

import json
from pathlib import Path

import numpy as np
import pytest

from phrasemill import Extractor, PhrasemillError
from phrasemill.core.model_file import DATA, read_model_file, write_model_file
from phrasemill.keyphrase.concepts import trainer
from phrasemill.thesaurus.headings import Headings
from phrasemill.thesaurus.vocabulary import Vocabulary
from tests.support.documents import corpus, write_jsonl
from tests.thesaurus.thesauri import (
    BASE,
    catalogue,
    concept,
    keys,
    of_labels,
    subject_concepts,
    turtle,
)

BEES = "In fine weather the swarm left the hive for nectar."


def train(cli, records, *more, **expected):
    path, vocabulary = write_jsonl("in.jsonl", records), turtle(*subject_concepts().values())
    options = "--vocabulary", vocabulary, "--gold-field", "subjects", "--output", "own.model"
    return cli("train", *(more or [path]), *options, "--format", "json", **expected)


@pytest.fixture
def model(cli):
    train(cli, catalogue())
    return Path("own.model")


def edited(**changes):
    return turtle(*(subject_concepts() | changes).values(), path="edited.ttl")


def test_it_learns_concepts_that_the_text_does_not_name(model):
    assert keys("thesaurus.ttl", BEES) == ["Weather"]
    best, *others = Extractor(vocabulary="thesaurus.ttl", model=model).extract(BEES)
    assert (best.phrase, best.key, best.uri) == ("Apiculture", "Apiculture", f"{BASE}Apiculture")
    assert best.score > 0.5 and all(other.score < 0.1 for other in others)


def test_a_text_with_nothing_known_gets_no_concept(model):
    extractor = Extractor(vocabulary="thesaurus.ttl", model=model)
    texts = ["", "...", "Zebras", "Der Zug kommt heute nicht, weil es schneit.", "蜜蜂"]
    assert list(extractor.extract_many(texts)) == [[]] * len(texts)


def test_an_explanation_credits_similar_records(cli, model):
    options = "--vocabulary", "thesaurus.ttl", "--model", model, "--explain"
    explanation = cli.json("extract", "-", *options, stdin=BEES)[0]["keyphrases"][0]["explanation"]
    assert explanation["count"] == 0 and explanation["reasons"]["similar records"] > 0


def test_a_model_follows_edits_of_the_thesaurus(model):
    def after(text=BEES, **changes):
        return keys(edited(**changes), text, model=model)

    assert after(Apiculture=concept("Apiculture", "Bee keeping"))[0] == "Bee keeping"
    assert "Apiculture" not in after(Apiculture="")
    assert "Apiculture" not in after(more=":Apiculture owl:deprecated true .")
    replaced = ":Apiculture dct:isReplacedBy :new . " + concept("new", "Insect farming")
    assert after(more=replaced)[0] == "Insect farming"


def test_a_new_concept_scores_at_least_as_it_would_untrained(model):
    vocabulary = edited(more=concept("A0", "Tidal turbines"))
    untrained, trained = (
        Extractor(vocabulary=vocabulary, model=own).extract("Tidal turbines are quiet.")[0]
        for own in (None, model)
    )
    assert trained.key == "Tidal turbines" and trained.score >= untrained.score


def test_a_model_and_a_vocabulary_must_belong_together(model):
    for options, cause in [
        ({"model": model}, "name its --vocabulary too"),
        ({"model": model, "vocabulary": turtle(concept("x", "X"), path="x.ttl")}, "another voc"),
        ({"model": DATA / "svm.model", "vocabulary": "thesaurus.ttl"}, "finds free phrases"),
        ({"preset": "paper", "vocabulary": "thesaurus.ttl"}, "Neither paper"),
    ]:
        with pytest.raises(PhrasemillError, match=cause):
            Extractor(**options)


@pytest.mark.parametrize("name", ["hidden", "subjects_columns", "records_starts", "tallies"])
def test_a_damaged_model_is_refused(model, name):
    archive = read_model_file(model)
    write_model_file(model, archive.header, {**archive.arrays, name: np.arange(3)})
    with pytest.raises(PhrasemillError, match="is damaged"):
        Extractor(vocabulary="thesaurus.ttl", model=model)


def test_training_from_an_index_where_only_some_records_are_catalogued(cli, engine):
    records = catalogue()
    records[0]["subjects"].append("Alchemy")
    del records[1]["subjects"]
    cli("ingest", write_jsonl("all.jsonl", records), "--index", engine.address)
    result = train(cli, [], "--index", engine.address)
    figures = json.loads(result.stdout)
    assert (figures["documents"], figures["concepts"], figures["unknown_subjects"]) == (79, 4, 1)
    assert figures["f1_after"] > 30 > figures["f1_before"]
    assert "1 of the 80 subjects are missing" in result.stderr and "'Alchemy' (1)" in result.stderr
    assert "have no 'subjects': 1." in result.stderr
    options = "--vocabulary", "thesaurus.ttl", "--model", "own.model", "--gold-field", "subjects"
    scores = cli.json("evaluate", "--index", engine.address, *options)
    assert (scores["mrr"], scores["unknown_subjects"]) == (1, 1)
    assert scores["at"][0]["recall"] == pytest.approx(100 * 79 / 80)


def test_a_spreadsheets_cell_may_hold_an_inverted_heading_or_several(cli):
    Path("in.csv").write_text(
        'Title,Topics\nAcademic libraries,"Libraries, Academic"\nArchives and maps,Archives; Maps\n'
    )
    vocabulary = of_labels("Libraries, Academic", "Archives", "Maps")
    scores = cli.json("evaluate", "in.csv", "--vocabulary", vocabulary, "--gold-field", "Topics")
    assert (scores["documents"], scores["at"][0]["recall"]) == (2, 100)


def test_a_large_catalogue_is_sampled(cli, monkeypatch):
    monkeypatch.setattr(trainer, "MAX_RECORDS", 40)
    result = train(cli, catalogue())
    assert json.loads(result.stdout)["documents"] == 40 and "sample of 40" in result.stderr


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (catalogue(9), "at least 10 records"),
        (catalogue(1) * 20, "too few or too alike"),
        ([{"text": "Bees."}], "No record has a 'subjects' field"),
        ([{"text": "Bees.", "subjects": ["Alchemy"]}], "None of the records' subjects is in"),
    ],
)
def test_records_that_teach_nothing_are_refused(cli, records, cause):
    assert cause in train(cli, records, status=1).stderr and not Path("own.model").exists()


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        ("Libraries, Academic", "a"),
        ("libraries,  academic.", "a"),
        ("Hochschulbibliotheken", "a"),
        ("College libraries", "a"),
        ("Libraries, Academic -- History", "a"),
        ("Book rooms", "a"),
        (f"<{BASE}a>", "a"),
        (f"(uri){BASE}a".replace("http", "https"), "a"),
        (f"{BASE}old", "a"),
        ("Archives; College libraries", "ab"),
        ("Archives", "b"),
        ("Collections", ""),
        ("Alchemy", ""),
    ],
)
def test_subjects_are_read_as_catalogued(value, wanted):
    others = 'skos:altLabel "College libraries", "Collections", "Archives"'
    path = turtle(
        concept("a", "Libraries, Academic", others, 'skos:prefLabel "Hochschulbibliotheken"@de'),
        concept("b", "Archives", 'skos:altLabel "Collections"'),
        ':old rdfs:label "Book rooms"; owl:deprecated true; dct:isReplacedBy :a .',
    )
    concepts, missing = Headings(Vocabulary.open(path)).resolve([value])
    assert "".join("ab"[number] for number in sorted(concepts)) == wanted
    assert missing == (set() if wanted else {value})


def test_inspec_scores_well_and_alike_in_any_process_and_order(cli, shared):
    corpora = shared / "corpora"
    vocabulary, gold = ("--vocabulary", corpora / "inspec.vocabulary.tsv"), "--gold-field=subjects"
    cli("train", corpora / "inspec.train.jsonl.gz", *vocabulary, gold, "--output", "own.model")
    options, unseen = (*vocabulary, "--model", "own.model"), corpora / "inspec.dev.jsonl.gz"
    assert cli.json("evaluate", unseen, *options, gold)["at"][0]["f1"] >= 37
    records = corpus(shared, "inspec.dev")
    backwards = write_jsonl("backwards.jsonl", records[::-1] * 2)
    found = cli.json("extract", backwards, *options, "--jobs", 2)
    assert found[::-1] == cli.json("extract", unseen, *options) * 2
