"""What each format version stored must open in every later release. Never remake these files."""

import json
import shutil
from pathlib import Path

import pytest

from phrasemill import Extractor
from phrasemill.core.settings import Settings
from phrasemill.mappings.our_fields import split_source
from tests.support.documents import BEES, TIDES, write_jsonl
from tests.support.engines import own_fields

STORED = Path(__file__).parent / "stored/1"


def stored_json(name):
    return json.loads((STORED / name).read_text("utf-8"))


@pytest.mark.parametrize("method", ["svm", "lda"])
def test_a_model(method):
    extractor = Extractor(model=STORED / f"{method}.model")
    assert extractor.signature["method"] == method
    assert any("bee" in keyphrase.key for keyphrase in extractor.extract(BEES["text"], top=3))


def test_a_model_of_the_paper_preset(spacy_parser):
    extractor = Extractor(model=STORED / "paper.model", parser=spacy_parser)
    assert "honey bee" in [keyphrase.key for keyphrase in extractor.extract(BEES["text"], top=50)]


def test_a_model_of_concepts():
    extractor = Extractor(model=STORED / "concepts.model", vocabulary=STORED / "thesaurus.ttl")
    assert extractor.extract("The swarm left the hive for nectar.")[0].key == "Apiculture"


def test_an_embedded_index(cli):
    shutil.copy(STORED / "index.db", "phrasemill.db")
    assert cli.json("status", "--verify") == {
        "documents": 2,
        "tagged": 2,
        "pending": 0,
        "failed": 0,
    }
    assert [hit["id"] for hit in cli.json("search", "nectar", "--facet", "honey bee")["hits"]] == [
        "bees"
    ]
    assert cli.json("reindex", "--top", 3)["tagged"] == 2
    assert_a_new_export_updates(cli)


def test_an_enriched_file(cli):
    shutil.copy(STORED / "enriched.jsonl", "out.jsonl")
    cli("enrich", STORED / "enriched.jsonl", "--output", "out.jsonl", "--top", 1)
    assert json.loads(Path("out.jsonl").read_text())["auto_keyphrases"] == ["honey bee"]
    assert cli.json("ingest", STORED / "enriched.jsonl")["tagged"] == 1


def test_a_tagged_document_and_its_settings():
    settings = Settings.from_json(stored_json("opensearch-mapping.json")["_meta"]["phrasemill"])
    source, tags = split_source(stored_json("opensearch-document.json"), settings.fields)
    assert source == BEES and settings.state_of(tags.stamp, source) == "done"


def assert_ours_to_keep_and_to_replace(cli, engine):
    on_index = ("--index", engine.address)
    assert cli.json("status", *on_index, "--verify")["tagged"] == 1
    assert cli.json("search", *on_index, "--facet", "honey bee")["total"] == 1
    assert cli.json("reindex", *on_index, "--top", 3)["tagged"] == 1
    assert own_fields(engine.sources()) == {"bees": BEES}
    assert_a_new_export_updates(cli, *on_index)


def assert_a_new_export_updates(cli, *on_index):
    edited = BEES | {"id": "bees", "text": BEES["text"] + " They swarm."}
    cli("ingest", write_jsonl("other.jsonl", [TIDES | {"id": "bees"}]), *on_index, status=1)
    assert cli.json("ingest", write_jsonl("new.jsonl", [edited]), *on_index)["stored"] == 1


def test_our_fields_in_opensearch(cli, opensearch):
    opensearch.create(stored_json("opensearch-mapping.json"))
    opensearch.load({"bees": stored_json("opensearch-document.json")})
    assert_ours_to_keep_and_to_replace(cli, opensearch)


def test_our_fields_in_solr(cli, new_solr):
    solr, stored = new_solr().create(), stored_json("solr.json")
    solr.call("schema", {"add-field": stored["fields"]})
    solr.call("config/params", {"set": {f"phrasemill.{solr.name}": {"record": stored["record"]}}})
    solr.add([stored["document"]])
    assert_ours_to_keep_and_to_replace(cli, solr)
