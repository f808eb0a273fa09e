from pathlib import Path

from phrasemill import Extractor
from phrasemill.keyphrase.lda import trainer
from tests.support.documents import BEES, examples, write_jsonl

TRAIN = ("train", "--method", "lda", "--output")


def test_files_and_an_index_give_the_same_model_with_no_labels(cli):
    path = write_jsonl("in.jsonl", examples())
    assert cli.json(*TRAIN, "files.model", path)["documents"] == 60
    cli("ingest", path)
    cli(*TRAIN, "index.model", "--index", "phrasemill.db")
    assert Path("files.model").read_bytes() == Path("index.model").read_bytes()


def test_what_every_document_of_a_collection_says_counts_for_less(cli):
    motto = " The lighthouse gazette thanks its readers, and the lighthouse gazette is free."
    records = [record | {"text": record["text"] + motto} for record in examples()]
    cli(*TRAIN, "own.model", write_jsonl("in.jsonl", records))

    def score(extractor):
        found = extractor.extract(BEES["text"] + motto)
        return {keyphrase.key: keyphrase.score for keyphrase in found}["lighthouse gazette"]

    assert score(Extractor(model="own.model")) < score(Extractor("lda")) - 0.05


def test_a_large_collection_is_sampled_but_counted_whole(cli, monkeypatch):
    monkeypatch.setattr(trainer, "SAMPLE_DOCUMENTS", 25)
    seen = []
    corpus = trainer._Corpus
    monkeypatch.setattr(
        trainer, "_Corpus", lambda bags, terms: seen.append(bags) or corpus(bags, terms)
    )
    assert cli.json(*TRAIN, "own.model", write_jsonl("in.jsonl", examples()))["documents"] == 60
    assert len(seen[0]) == 25


def test_too_few_documents_are_refused(cli):
    message = cli(*TRAIN, "own.model", write_jsonl("in.jsonl", [BEES]), status=1).stderr
    assert "at least 20 documents" in message and not Path("own.model").exists()
