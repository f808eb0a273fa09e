"""Every mode and preset gives a worker the result that it gives one document alone."""

import pytest

from phrasemill import Extractor
from tests.support.documents import labelled_examples, write_jsonl


@pytest.mark.parametrize(
    ("method", "preset", "parser"),
    [
        ("svm", "default", "builtin"),
        ("lda", "default", "builtin"),
        ("svm", "paper", "spacy"),
        ("lda", "paper", "spacy"),
        ("svm", "paper", "stanza"),
        ("lda", "paper", "stanza"),
    ],
)
def test_reindex_on_a_celery_worker(cli, embedded, redis_url, request, method, preset, parser):
    if parser == "spacy":
        parser = request.getfixturevalue("spacy_parser")
    elif parser == "stanza":
        parser = f"stanza:{request.getfixturevalue('stanza_folder')}"
    records = {record["id"]: record for record in labelled_examples()[:12]}
    options = {"method": method, "preset": preset, "parser": parser}
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    if (method, preset) == ("svm", "paper"):
        cli("train", write_jsonl("in.jsonl", records.values()), *flags, "--output", "own.model")
        options, flags = {"model": "own.model"}, ["--model", "own.model"]
    embedded.load(records)

    job = ("--broker", redis_url, "--index", embedded.address, *flags)
    cli.start("worker", *job)
    assert cli.json("reindex", *job)["tagged"] == len(records)

    extractor = Extractor(**options)
    found = {n: s["auto_keyphrases_detail"]["keyphrases"] for n, s in embedded.sources().items()}
    assert any(found.values())
    assert found == {
        name: [keyphrase.to_json() for keyphrase in extractor.extract(r["text"], r["title"])]
        for name, r in records.items()
    }
