"""ingest, reindex and status, on every engine."""

import signal
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from phrasemill import Tagger
from phrasemill.core.model_file import DATA
from phrasemill.index.location import Location
from phrasemill.index.registry import open_index
from phrasemill.index.solr import changes as solr_reading
from phrasemill.pipeline import reindex
from phrasemill.pipeline import status as status_module
from tests.support.commands import has_ended, wait_until
from tests.support.documents import BEES, TIDES, corpus, keys_of, many, write_jsonl
from tests.support.engines import Embedded, own_fields
from tests.thesaurus.thesauri import of_labels


def status(cli, engine, *options):
    return tuple(cli.json("status", "--index", engine.address, *options).values())[:4]


def test_reindex_tags_everything_once(cli, engine, extractor):
    sources = many(70) | {"blank": {"title": "?", "text": "!"}}
    engine.load(sources)
    assert status(cli, engine) == (71, 0, 71, 0)
    assert cli.json("reindex", "--index", engine.address)["tagged"] == 71
    assert status(cli, engine) == status(cli, engine, "--verify") == (71, 70, 0, 0)
    after = engine.sources()
    assert own_fields(after) == engine.as_stored(sources)
    assert all(source["auto_keyphrases"] == keys_of(extractor, source) for source in after.values())
    again = cli.json("reindex", "--index", engine.address)
    assert again == {"tagged": 0, "up_to_date": 71, "failed": 0}


def test_local_processes_give_the_same_tags(cli, engine, extractor):
    engine.load(many(150))
    assert cli.json("reindex", "--index", engine.address, "--jobs", 2)["tagged"] == 150
    assert all(s["auto_keyphrases"] == keys_of(extractor, s) for s in engine.sources().values())


def test_only_an_edit_of_the_text_makes_a_document_pending(cli, engine):
    engine.load({"a": BEES, "b": BEES})
    cli("reindex", "--index", engine.address)
    engine.edit("a", **TIDES)
    engine.edit("b", views_i=7)
    assert status(cli, engine) == status(cli, engine, "--verify") == (2, 1, 1, 0)
    assert cli.json("reindex", "--index", engine.address)["tagged"] == 1
    assert engine.sources()["a"]["auto_keyphrases"][0] == "tidal turbine"


def test_new_settings_make_documents_pending_and_keep_old_tags(cli, engine):
    engine.load({"a": BEES})
    cli("reindex", "--index", engine.address)
    assert "top 2 instead of 10" in cli("init", "--index", engine.address, "--top", 2).stderr
    assert status(cli, engine) == (1, 0, 1, 0)
    assert len(engine.sources()["a"]["auto_keyphrases"]) > 2
    cli("reindex", "--index", engine.address, "--top", 2)
    assert len(engine.sources()["a"]["auto_keyphrases"]) == 2


def test_fields_are_remembered_and_a_wrong_one_is_refused(cli, engine):
    engine.load({"a": {"name": "Notes", "body": {"en": [BEES["text"], TIDES["text"]]}}})
    on_index = ("--index", engine.address)
    cli("reindex", *on_index, "--title-field", "name", "--text-field", "body.en")
    tagged = engine.sources()
    assert {"honey bee", "tidal turbine"} <= set(tagged["a"]["auto_keyphrases"])
    assert cli.json("reindex", *on_index)["up_to_date"] == 1
    assert cli.json("search", "nectar", *on_index)["hits"][0]["title"] == "Notes"
    assert "'bdoy'" in cli("reindex", *on_index, "--text-field", "bdoy", status=1).stderr
    assert engine.sources() == tagged


def test_an_index_without_the_default_text_field_is_refused(cli, server):
    server.load({"a": {"title": "Bees", "content": BEES["text"]}})
    assert "--text-field" in cli("reindex", "--index", server.address, status=1).stderr


def test_a_failing_document_is_recorded_and_the_rest_are_tagged(cli, engine, faulty):
    on_index = ("--index", engine.address)
    engine.load({"a": BEES, "raises": BEES, "crashes": BEES, "z": TIDES})
    message = cli("reindex", *on_index, status=1).stderr
    assert "document 'raises': extraction failed (ZeroDivisionError: no reason)" in message
    assert status(cli, engine) == (4, 2, 0, 2)
    failure = {"id": "crashes", "cause": "extraction crashed (SIGKILL)"}
    assert failure in cli.json("status", *on_index)["failures"]
    assert "Skipped 2 that failed before" in cli("reindex", *on_index).stderr
    assert cli.json("retry", *on_index, status=1)["failed"] == 2

    faulty.unlink()
    assert "top 3 instead of 10" in cli("retry", *on_index, "--top", 3, status=1).stderr
    assert cli.json("retry", *on_index) == {"tagged": 2, "up_to_date": 0, "failed": 0}
    assert engine.sources()["raises"]["auto_keyphrases_detail"]["error"] is None


def test_a_failure_under_new_settings_keeps_the_old_tags(cli, embedded, faulty):
    embedded.load({"raises": BEES})
    faulty.unlink()
    cli("reindex", "--index", embedded.address)
    faulty.touch()
    cli("reindex", "--index", embedded.address, "--top", 2, status=1)
    assert "honey bee" in embedded.sources()["raises"]["auto_keyphrases"]
    embedded.edit("raises", **TIDES)
    cli("reindex", "--index", embedded.address, "--top", 2, status=1)
    assert embedded.sources()["raises"]["auto_keyphrases"] == []


def test_edits_during_a_run_are_caught_up_with(cli, engine, extractor, monkeypatch):
    engine.load(many(120))
    tag = Tagger.tag
    edited = []

    def while_another_client_writes(self, documents):
        if not edited:
            unread = next(name for name in many(120) if name not in {d.id for d in documents})
            edited.extend([documents[0].id, unread])
            for name in edited:
                engine.edit(name, **TIDES)
            engine.delete(documents[1].id)
        return tag(self, documents)

    monkeypatch.setattr(Tagger, "tag", while_another_client_writes)
    assert "Left" not in cli("reindex", "--index", engine.address).stderr
    after = engine.sources()
    assert len(after) == 119
    assert [after[name]["text"] for name in edited] == [TIDES["text"]] * 2
    assert all(source["auto_keyphrases"] == keys_of(extractor, source) for source in after.values())


def test_a_dry_run_counts_and_shows_tags_and_changes_nothing(cli, engine, extractor):
    engine.load(many(7) | {"tides": TIDES})
    with closing(open_index(Location(engine.address))) as index:
        before = (engine.sources(), index.settings())
        found = cli.json("reindex", "--index", engine.address, "--dry-run")
        assert (found["pending"], len(found["samples"])) == (8, 5)
        shown = cli.json("reindex", "--index", engine.address, "--dry-run", "--query", "strait")
        sample = {"id": "tides", "title": TIDES["title"], "keyphrases": keys_of(extractor, TIDES)}
        assert shown == {"pending": 1, "up_to_date": 0, "samples": [sample]}
        assert (engine.sources(), index.settings()) == before


def test_a_query_limits_a_run(cli, engine):
    engine.load({"a": BEES | {"kind_s": "wanted"}, "b": TIDES})
    query = "nectar" if isinstance(engine, Embedded) else "kind_s:wanted"
    cli("reindex", "--index", engine.address, "--query", query)
    assert [name for name, s in engine.sources().items() if "auto_keyphrases" in s] == ["a"]


def test_a_rate_spaces_out_small_slices(cli, embedded, monkeypatch):
    embedded.load(many(30))
    pauses = []
    clock = SimpleNamespace(sleep=pauses.append, monotonic=lambda: 100)
    monkeypatch.setattr(reindex, "time", clock)
    assert cli.json("reindex", "--index", embedded.address, "--rate", 10)["tagged"] == 30
    assert pauses == [0, 1, 1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_is_resumed_without_writing_anything_twice(cli, opensearch, stop):
    opensearch.load(many(400))
    run = cli.start("reindex", "--index", opensearch.address, "--rate", 50, "--jobs", 2)
    wait_until(lambda: any("auto_keyphrases" in source for source in opensearch.sources().values()))
    family = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(stop)
    assert run.wait(60) != 0 and "Traceback" not in run.log.read_text()
    wait_until(lambda: all(map(has_ended, family)))
    resumed = cli.json("reindex", "--index", opensearch.address)
    assert 0 < resumed["tagged"] < 400
    assert sum(shard["seq_no"]["max_seq_no"] + 1 for shard in opensearch.shards()) == 2 * 400


def test_remove_leaves_the_documents_as_they_were(cli, engine):
    on_index = ("--index", engine.address)
    engine.load(many(70))
    before = engine.sources()
    cli("reindex", *on_index)
    assert cli.json("remove", *on_index) == {"removed": 70, "failed": 0}
    assert engine.sources() == before
    assert cli.json("remove", *on_index)["removed"] == 0
    assert "have been removed" in cli("retry", *on_index, status=1).stderr
    assert cli.json("reindex", *on_index)["tagged"] == 70


def test_ingest_twice_changes_nothing_and_an_edit_updates(cli, engine, monkeypatch):
    monkeypatch.setattr(solr_reading, "_OVERLAP", 0)
    records = [BEES | {"id": 1}, TIDES | {"id": 2}, {"text": "No id on this wind farm."}]
    command = ("ingest", write_jsonl("in.jsonl", records), "--index", engine.address)
    assert cli.json(*command) == {"stored": 3, "tagged": 3, "up_to_date": 0, "failed": 0}
    with closing(open_index(Location(engine.address))) as index:
        position = index.sweep().end
        assert cli.json(*command) == {"stored": 0, "tagged": 0, "up_to_date": 3, "failed": 0}
        assert index.sweep(position).total == 0
    write_jsonl("in.jsonl", [TIDES | {"id": 1}, TIDES | {"id": 2, "year": 2020}])
    assert cli.json(*command) == {"stored": 2, "tagged": 1, "up_to_date": 1, "failed": 0}
    assert cli.json("search", "--index", engine.address, "--facet", "tidal turbine")["total"] == 2
    assert status(cli, engine, "--verify") == (3, 3, 0, 0)


def test_ingest_finishes_what_an_interrupted_run_stored_and_nothing_else(cli, engine):
    engine.load({"a": BEES | {"id": "a"}, "theirs": TIDES})
    cli("ingest", write_jsonl("in.jsonl", [BEES | {"id": "a"}]), "--index", engine.address)
    assert status(cli, engine) == (2, 1, 1, 0)


def test_ingest_reports_bad_records_and_stores_the_rest(cli, engine):
    records = [BEES | {"id": "a"}, TIDES | {"id": "a"}, BEES | {"id": "a"}, TIDES | {"id": "b"}]
    path = write_jsonl("in.jsonl", [*records, BEES | {"id": "c", "auto_keyphrases": ["mine"]}])
    path.write_text(path.read_text() + "{broken\n")
    lines = cli("ingest", path, "--index", engine.address, status=1).stderr.splitlines()
    assert lines[0].startswith(
        "in.jsonl, line 2: the id 'a' belongs to a different record (in.jsonl, line 1)"
    )
    assert [line.split(":")[0] for line in lines[1:3]] == ["in.jsonl, line 5", "in.jsonl, line 6"]
    assert own_fields(engine.sources()) == engine.as_stored({"a": records[0], "b": records[3]})


def test_a_record_that_the_server_rejects_is_reported(cli, server):
    server.create({"properties": {"year": {"type": "integer"}}})
    path = write_jsonl("in.jsonl", [BEES | {"year": "unknown"}, TIDES | {"year": 2020}])
    message = cli("ingest", path, "--index", server.address, status=1).stderr
    assert "in.jsonl, line 1" in message and "[year]" in message
    assert status(cli, server) == (1, 1, 0, 0)


def test_an_export_of_a_tagged_index_can_be_ingested(cli, embedded):
    cli("ingest", write_jsonl("in.jsonl", [BEES | {"id": "a"}]), "--index", embedded.address)
    exported = write_jsonl("out.jsonl", embedded.sources().values())
    assert cli.json("ingest", exported, "--top", 2)["tagged"] == 1
    assert len(cli.json("search")["hits"][0]["keyphrases"]) == 2


def test_a_mistyped_path_creates_no_index(cli):
    assert "no such file" in cli("ingest", "absent.jsonl", status=1).stderr
    assert not Path("phrasemill.db").exists()


def test_each_facet_narrows_to_its_count_on_real_abstracts(cli, engine, shared):
    cli("ingest", shared / "corpora/inspec.dev.jsonl.gz", "--index", engine.address)
    assert own_fields(engine.sources()) == engine.as_stored(
        {r["id"]: r for r in corpus(shared, "inspec.dev")}
    )
    everything = cli.json("search", "--index", engine.address)
    assert (everything["total"], len(everything["facets"])) == (500, 20)
    for facet in everything["facets"]:
        narrowed = cli.json("search", "--index", engine.address, "--facet", facet["key"])
        assert narrowed["total"] == facet["count"] > 1
        assert all(facet["key"] in hit["keyphrases"] for hit in narrowed["hits"])


@pytest.mark.parametrize("option", ["--rules", "--vocabulary", "--model"])
def test_forgetting_a_file_does_not_undo_its_tags(cli, option):
    Path("rules.txt").write_text("[block]\nhoney bee")
    files = {
        "--rules": "rules.txt",
        "--vocabulary": of_labels("Nectar"),
        "--model": DATA / "lda.model",
    }
    cli("ingest", write_jsonl("in.jsonl", [BEES]), option, files[option])
    before = cli.json("search")
    for command in (["reindex"], ["ingest", write_jsonl("more.jsonl", [TIDES])]):
        assert f"is tagged with {option}" in cli(*command, status=1).stderr
    assert cli.json("search") == before and cli.json("status")["tagged"] == 1
    cli("init")
    assert cli.json("reindex")["tagged"] == 1


def test_an_index_with_no_titles_gets_a_word_about_it(cli, opensearch):
    opensearch.load({"a": {"headline": BEES["title"], "text": BEES["text"]}})
    assert "--title-field" in cli("reindex", "--index", opensearch.address, "--dry-run").stderr


def test_status_says_which_documents_have_no_tags_and_why(cli, engine):
    finnish = "Mehiläiset löytävät kaupunkien puutarhoista enemmän kukkia kuin maaseudun pelloilta."
    engine.load({"a": BEES, "fi": {"text": finnish * 2}, "blank": {"text": "?"}})
    cli("reindex", "--index", engine.address)
    found = cli.json("status", "--index", engine.address)
    assert (found["tagged"], found["without_tags"], found["pending"]) == (1, 2, 0)
    assert found["why_without_tags"] == {
        "the text is in 'fi', which phrasemill does not read": 1,
        "the text has no words": 1,
    }
    assert "No tags on 1: the text is in 'fi'" in cli("status", "--index", engine.address).stdout


def test_status_of_a_large_index_says_what_it_has_not_looked_at(cli, engine, monkeypatch):
    monkeypatch.setattr(status_module, "MOST_READ_UNASKED", 2)
    engine.load({"a": BEES, "b": BEES, "blank": {"text": "?"}})
    cli("reindex", "--index", engine.address)
    engine.edit("a", **TIDES)
    found = cli.json("status", "--index", engine.address)
    assert (found["tagged"], found["without_tags"], found["unchecked"]) == (2, 1, 3)
    assert "More may be pending" in cli("status", "--index", engine.address).stdout
    found = cli.json("status", "--index", engine.address, "--verify")
    assert found["pending"] == 1 and "unchecked" not in found
