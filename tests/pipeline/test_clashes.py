"""`ingest` updates and deletes its own records, and never a different one."""

from pathlib import Path

import pytest
from pymarc import Field

from phrasemill.pipeline.ingest import Loader
from tests.ingest.reading import marc_record
from tests.support.documents import BEES, TIDES, examples, write_jsonl
from tests.support.engines import own_fields

SECOND_EDITION = BEES | {"title": BEES["title"] + ", second edition", "year": 2026}


@pytest.fixture
def ingest(cli, engine):
    return lambda *arguments, **how: cli("ingest", *arguments, "--index", engine.address, **how)


def titles(engine):
    return {name: source["title"] for name, source in engine.sources().items()}


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def table(name, *records):
    rows = (f'{n},"{r["title"]}","{r["text"]}"\n' for n, r in enumerate(records, 1))
    return write(name, "id,title,text\n" + "".join(rows))


def marc(name, title, agency="", changed="", status="n"):
    record = marc_record("1", title)
    record.leader.record_status = status
    for tag, data in {"003": agency, "005": changed}.items():
        record.add_ordered_field(*[Field(tag, data=data)] * bool(data))
    if not title:
        record.remove_fields("245")
    return write(name, record.as_marc())


def oai(name, datestamp, title=None):
    metadata = (
        '<metadata><dc xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<dc:title>{title}</dc:title></dc></metadata>"
    )
    status = "" if title else ' status="deleted"'
    return write(
        name,
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords><record>'
        f"<header{status}><identifier>item-1</identifier><datestamp>{datestamp}</datestamp></header>"
        f"{metadata * bool(title)}</record></ListRecords></OAI-PMH>",
    )


def test_two_tables_numbered_from_one_clash_and_there_are_two_ways_on(ingest, engine):
    first, second = examples()[:3], examples()[3:7]
    ingest(table("a.csv", *first))
    result = ingest(table("b.csv", *second), status=1)
    assert "b.csv, line 2: the id '1' belongs to a different record" in result.stderr
    assert "--source" in result.stderr and "--replace" in result.stderr
    assert result.stdout.startswith("1 stored") and "3 failed" in result.stdout
    kept = {str(n): record["title"] for n, record in enumerate([*first, second[3]], 1)}
    assert titles(engine) == kept

    ingest("b.csv", "--source", "b")
    theirs = {f"b:{n}": record["title"] for n, record in enumerate(second, 1)}
    assert titles(engine) == kept | theirs
    assert ingest("b.csv", "--source", "b").stdout.startswith("0 stored")
    ingest("b.csv", "--replace")
    assert titles(engine) == theirs | {name[2:]: title for name, title in theirs.items()}


@pytest.mark.parametrize(("kept", "others"), [(0, 1), (0, 3), (10, 10)])
def test_another_export_under_the_same_file_name_clashes_too(ingest, engine, kept, others):
    ingest(table("export.csv", *examples()[: kept + others]))
    before = titles(engine)
    ingest(table("export.csv", *examples()[:kept], *examples()[-others:]), status=1)
    assert titles(engine) == before


def test_the_odd_record_of_a_file_may_be_rewritten(ingest, engine):
    ingest(table("export.csv", *examples()[:3]))
    assert "'3' is taken as rewritten" in ingest(table("export.csv", *examples()[:2], TIDES)).stderr
    assert titles(engine)["3"] == TIDES["title"]


def test_a_text_that_many_records_have_does_not_make_them_the_same(cli, embedded):
    for name, people, status in [
        ("a.csv", ["keeper", "farmer"], 0),
        ("b.csv", ["nurse", "pilot"], 1),
    ]:
        records = [BEES | {"title": f"Interview with a {person}"} for person in people]
        cli("ingest", table(name, *records), "--index", embedded.address, status=status)
    assert "keeper" in titles(embedded)["1"]


def test_a_new_export_updates_under_any_name_and_drops_what_it_no_longer_has(ingest, engine):
    ingest(write_jsonl("monday.jsonl", [BEES | {"id": 1, "note_s": "x"}, TIDES | {"id": 2}]))
    renamed = TIDES | {"id": 2, "title": "Power from the sea"}
    result = ingest(write_jsonl("tuesday.jsonl", [SECOND_EDITION | {"id": 1}, renamed]))
    assert result.stdout.startswith("2 stored, 2 tagged")
    expected = {"1": SECOND_EDITION | {"id": 1}, "2": renamed}
    assert own_fields(engine.sources()) == engine.as_stored(expected)
    Path("tuesday.jsonl").rename("wednesday.jsonl")
    assert ingest("wednesday.jsonl").stdout.startswith("0 stored")


def test_equal_marc_numbers_of_two_agencies_clash(ingest, engine):
    ingest(marc("a.mrc", "Annual report", "DLC", "20250101"))
    for agency in ("ViU", "DLC"):
        assert (
            "different record"
            in ingest(marc("b.mrc", "Poems", agency, "20260101"), status=1).stderr
        )
    assert "different record" in ingest(marc("b.mrc", "Annual report", "ViU"), status=1).stderr
    ingest(marc("c.mrc", "Annual report of the keepers", "DLC", "20260101"))
    assert titles(engine) == {"1": "Annual report of the keepers"}


def test_two_works_with_one_citation_key_clash(cli, embedded):
    entry = "@article{smith2020, author={Smith, J.}, year=2020, title={%s}}"
    cli("ingest", write("a.bib", entry % "Honey bees"), "--index", embedded.address)
    cli("ingest", write("b.bib", entry % "Tidal power"), "--index", embedded.address, status=1)
    assert titles(embedded) == {"smith2020": "Honey bees"}


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("order", [["old.xml", "new.xml"], ["new.xml", "old.xml"]])
def test_the_newest_oai_record_wins(ingest, engine, order, together):
    oai("old.xml", "2026-01-31", "Honey bees")
    oai("new.xml", "2026-01-31T09:00:00Z", "Tidal turbines")
    for paths in [order] if together else [[name] for name in order]:
        ingest(*paths)
    assert titles(engine) == {"item-1": "Tidal turbines"}
    assert ingest(*order).stdout.startswith("0 stored")


def test_a_deleted_oai_record_goes_unless_it_came_back_later(ingest, engine):
    live, gone = oai("live.xml", "2026-01-01", "Honey bees"), oai("gone.xml", "2026-02-01")
    for order in ([live, gone], [gone, live]):
        assert ingest(*order).stdout.startswith("0 stored")
    ingest(live)
    assert "1 deleted" in ingest(gone).stdout and titles(engine) == {}
    ingest(gone, oai("back.xml", "2026-03-01", "Wild bees"), live)
    ingest(gone)
    assert titles(engine) == {"item-1": "Wild bees"}


@pytest.mark.parametrize("title", ["Honey bees", ""])
def test_a_marc_record_marked_as_deleted_goes(cli, ingest, engine, title):
    ingest(marc("all.mrc", "Honey bees", "DLC"))
    ingest(marc("theirs.mrc", title, "ViU", status="d"), status=1)
    assert titles(engine) == {"1": "Honey bees"}
    assert "1 deleted" in ingest(marc("gone.mrc", title, "DLC", status="d")).stdout
    ingest("all.mrc", "gone.mrc")
    assert titles(engine) == {}
    ingest("gone.mrc", "all.mrc")
    assert titles(engine) == {"1": "Honey bees"}
    assert "deleted records skipped: 1" in cli("extract", "gone.mrc").stderr


@pytest.mark.parametrize("agency", ["", "DLC"])
def test_a_bare_deletion_does_not_reach_a_record_of_another_numbering(ingest, engine, agency):
    ingest(table("a.csv", BEES))
    ingest(marc("gone.mrc", "", agency, status="d"), status=1)
    assert titles(engine) == {"1": BEES["title"]}


def test_a_deletion_does_not_rule_out_a_different_record_of_the_same_run(ingest, engine):
    ingest(marc("a.mrc", "Honey bees", "", "20260101", "d"), marc("b.mrc", "Tides", "", "20250101"))
    assert titles(engine) == {"1": "Tides"}


def test_a_newer_but_different_record_of_the_same_run_is_reported(cli, embedded):
    files = marc("a.mrc", "Honey bees", changed="20250101"), marc("b.mrc", "Tides", "", "20260101")
    cli("ingest", *files, "--index", embedded.address, status=1)
    assert titles(embedded) == {"1": "Honey bees"}


class TestOnAServer:
    @pytest.fixture(params=["opensearch", "solr"])
    def engine(self, request, new_solr):
        if request.param == "solr":
            return new_solr().create()
        return request.getfixturevalue("opensearch")

    @pytest.mark.parametrize("is_tagged", [False, True])
    @pytest.mark.parametrize("record", [TIDES, SECOND_EDITION])
    def test_another_applications_document_is_kept(self, cli, ingest, engine, record, is_tagged):
        engine.load({"a": BEES | {"price_s": "3"}})
        if is_tagged:
            cli("reindex", "--index", engine.address)
        before = engine.sources()
        assert (
            "--replace" in ingest(write_jsonl("a.jsonl", [record | {"id": "a"}]), status=1).stderr
        )
        assert engine.sources() == before
        ingest("a.jsonl", "--replace")
        assert own_fields(engine.sources()) == engine.as_stored({"a": record | {"id": "a"}})

    def test_tagging_does_not_make_a_document_ours(self, cli, ingest, engine):
        engine.load({"1": BEES})
        cli("reindex", "--index", engine.address)
        ingest(table("a.csv", BEES | {"text": "Our own note."}), status=1)
        for title in ("", BEES["title"]):
            ingest(marc("gone.mrc", title, "DLC", status="d"), status=1)
        assert own_fields(engine.sources()) == {"1": BEES}

    def test_fields_that_others_add_to_our_documents_outlast_a_new_export(self, ingest, engine):
        ingest(write_jsonl("a.jsonl", [BEES | {"id": "a"}]))
        engine.edit("a", loans_s="7")
        assert ingest("a.jsonl").stdout.startswith("0 stored")
        ingest(write_jsonl("b.jsonl", [SECOND_EDITION | {"id": "a"}]))
        expected = {"a": SECOND_EDITION | {"id": "a", "loans_s": "7"}}
        assert own_fields(engine.sources()) == engine.as_stored(expected)

    def test_a_document_written_after_our_look_is_kept(self, ingest, engine, monkeypatch):
        ingest(write_jsonl("a.jsonl", [BEES | {"id": "a"}]))
        write_changes, waiting = Loader._write, [{"b": TIDES}]

        def after_another_client(self, changes):
            if waiting:
                engine.load(waiting.pop())
            return write_changes(self, changes)

        monkeypatch.setattr(Loader, "_write", after_another_client)
        result = ingest(write_jsonl("b.jsonl", [BEES | {"id": "b"}]), status=1)
        assert "different record" in result.stderr and own_fields(engine.sources())["b"] == TIDES


@pytest.mark.parametrize(
    "unseen", [{"notes_unstored": "precious"}, {"parts": [{"id": "a1", "kind_s": "precious"}]}]
)
def test_what_solr_does_not_give_back_is_not_lost_either(cli, new_solr, unseen):
    (solr := new_solr().create()).add([BEES | {"id": "a"} | unseen])
    records = write_jsonl("a.jsonl", [BEES | {"id": "a"}])
    assert (
        "would lose" in cli("ingest", records, "--index", solr.address, "--commit", status=1).stderr
    )
    assert solr.count("notes_unstored:precious OR kind_s:precious") == 1


def test_a_stored_copy_is_not_doubled_by_a_new_export(cli, new_solr):
    solr = new_solr().create('<copyField source="title" dest="titles_ss"/>')
    for name, record in {"a.jsonl": BEES, "b.jsonl": SECOND_EDITION}.items():
        cli("ingest", write_jsonl(name, [record | {"id": "a"}]), "--index", solr.address)
    assert solr.sources()["a"]["titles_ss"] == SECOND_EDITION["title"]


@pytest.mark.parametrize("options", [[], ["--replace"]])
def test_another_tenants_document_is_out_of_reach_of_a_filtered_alias(cli, server, options):
    shared = f"{server.name}-all"
    mine = {server.name: {"filter": {"term": {"tenant": "us"}}}}
    server.create({"properties": {"tenant": {"type": "keyword"}}}, shared, mine)
    server.load({"1": TIDES | {"tenant": "them"}}, shared)
    records = [BEES | {"id": n, "tenant": "us"} for n in "12"]
    command = ("ingest", "a.jsonl", "--index", server.address, *options)
    for stored in (1, 0):
        write_jsonl("a.jsonl", records)
        result = cli(*command, status=1)
        assert "does not show" in result.stderr and TIDES["title"] not in result.stderr
        assert result.stdout.startswith(f"{stored} stored")
    assert server.sources(shared)["1"] == TIDES | {"tenant": "them"}


def test_a_source_needs_a_plain_name(cli):
    assert (
        "--source" in cli("ingest", write_jsonl("a.jsonl", [BEES]), "--source", "", status=2).stderr
    )
