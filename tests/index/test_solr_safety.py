"""Each way in which an atomic update, a commit or a schema change harms a Solr index."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from phrasemill.core.errors import EngineError, UnsafeIndexError
from phrasemill.core.fields import Fields
from phrasemill.index.endpoint import Endpoint
from phrasemill.index.location import Location
from phrasemill.index.protocol import Write
from phrasemill.index.registry import open_index
from phrasemill.index.search import Query, View
from phrasemill.index.solr.client import Server, find_server
from phrasemill.index.solr.cluster import collections
from phrasemill.index.solr.probes import checked_documents
from tests.conftest import SOLRS
from tests.index.test_contract import SETTINGS, read_all, tags_for
from tests.support.commands import wait_until
from tests.support.documents import BEES, TIDES, many, write_jsonl
from tests.support.engines import own_fields
from tests.support.servers import OwnServer
from tests.support.shim import proxy
from tests.support.solr import CONFIG, Solr

ALL_TEXT = '<copyField source="title" dest="all_unstored"/>'
CLASSIC = '<schemaFactory class="ClassicIndexSchemaFactory"/>'


@pytest.fixture(params=[kind for kind in SOLRS if "cloud" not in kind])
def solr(request, new_solr):
    return new_solr(request.param)


@pytest.fixture(params=[kind for kind in SOLRS if "cloud" in kind] or ["solrcloud-1"])
def cloud(request, new_solr):
    return new_solr(request.param)


def reindex(cli, solr, *options, status=0):
    return cli("reindex", "--index", solr.address, *options, status=status)


def assert_refused(cli, solr, *words, options=()):
    before = (solr.writes(), solr.call("schema")["schema"])
    message = reindex(cli, solr, *options, status=1).stderr
    assert all(word in message for word in (*words, "phrasemill enrich")), message
    assert (solr.writes(), solr.call("schema")["schema"]) == before


def assert_tagged_and_intact(cli, solr, *options):
    before = own_fields(solr.sources())
    reindex(cli, solr, *options)
    assert own_fields(after := solr.sources()) == before
    assert all("auto_keyphrases" in source for source in after.values() if "text" in source)


def chain(processor, name="usual", *, afterwards=False):
    steps = [processor, '<processor class="solr.DistributedUpdateProcessorFactory"/>']
    return (
        f'<updateRequestProcessorChain name="{name}" default="{json.dumps(name == "usual")}">'
        f"{''.join(reversed(steps) if afterwards else steps)}"
        '<processor class="solr.RunUpdateProcessorFactory"/></updateRequestProcessorChain>'
    )


DEFAULT_VALUE = (
    '<processor class="solr.DefaultValueUpdateProcessorFactory">'
    '<str name="fieldName">state_s</str><str name="value">draft</str></processor>'
)


def test_a_stock_core_needs_no_options(cli, solr):
    solr.create(stock=True).load({"a": BEES | {"authors": ["B", "A"], "year": 2020}})
    assert_tagged_and_intact(cli, solr)
    assert solr.count('title_str:"Honey bees in city gardens" AND authors_str:A') == 1
    assert cli.json("status", "--index", solr.address)["tagged"] == 1


def test_a_field_is_judged_by_a_schema_that_is_no_older_than_it(cloud):
    def check_after(change):
        (collection,) = collections(server, cloud.name)
        assert collection.schema.fields  # as old as that of a core that hears of a change late
        change()
        return sum(len(checked_documents(collection, s, {"a"}, ())) for s in collection.shards)

    def add_unstored():
        field = {"name": "secret", "type": "text_general", "stored": False}
        cloud.call("schema", {"add-field": field})
        cloud.load({"a": {"secret": "nectar"}})
        # The reload may hide that write until another commit.
        wait_until(lambda: cloud.documents() and cloud.count("secret:nectar"))

    cloud.create(stock=True)
    with closing(find_server(Endpoint(cloud.address, None, None))) as server:
        assert check_after(lambda: cloud.load({"a": {"note": "On bees"}})) == 1
        with pytest.raises(UnsafeIndexError, match="not stored: secret"):
            check_after(add_unstored)


def test_an_unstored_field_is_refused_while_it_is_in_use(cli, solr):
    solr.create().load({"a": BEES, "b": BEES | {"notes_unstored": "precious"}})
    assert_refused(cli, solr, "notes_unstored")
    solr.delete("b")
    assert_tagged_and_intact(cli, solr)


def test_an_unstored_copy_needs_the_users_word_once(cli, solr):
    solr.create(ALL_TEXT).load({"a": BEES})
    assert_refused(cli, solr, "all_unstored", "--pure-copy")
    assert_tagged_and_intact(cli, solr, "--pure-copy", "all_unstored")
    assert_tagged_and_intact(cli, solr, "--top", 3)
    assert solr.count("all_unstored:gardens") == 1


def test_a_copy_of_what_is_not_stored_is_refused_even_then(cli, solr):
    schema = '<field name="raw" type="words" indexed="false" stored="false"/>'
    solr.create(schema + ALL_TEXT.replace("title", "raw")).load({"a": BEES | {"raw": "precious"}})
    assert_refused(cli, solr, "all_unstored", options=("--pure-copy", "all_unstored"))


def test_a_stored_copy_is_safe_until_a_value_is_sent_straight_to_it(cli, solr):
    solr.create('<copyField source="*_s" dest="kind_ss" maxChars="4"/>').load(
        {"a": BEES | {"kind_s": "article"}}
    )
    assert_tagged_and_intact(cli, solr)
    solr.load({"b": BEES | {"kind_s": "article", "kind_ss": "mine"}})
    assert_refused(cli, solr, "kind_ss", "copyField")


def test_a_stored_target_of_a_wildcard_is_refused(cli, solr):
    solr.create('<copyField source="*_s" dest="*_ss"/>').load({"a": BEES | {"kind_s": "article"}})
    assert_refused(cli, solr, "repeat", "kind_ss")


def test_a_text_that_is_a_copy_is_tagged_through_its_source(cli, solr):
    solr.create('<copyField source="body_t" dest="text"/>').load({"a": {"body_t": BEES["text"]}})
    assert "(body_t) with --text-field" in reindex(cli, solr, status=1).stderr
    assert_tagged_and_intact(cli, solr, "--text-field", "body_t")


@pytest.mark.parametrize("kind", ["defaults", "appends"])
def test_a_search_handlers_own_filter_hides_no_child_from_the_checks(cli, solr, kind):
    handler = f'class="solr.SearchHandler"><lst name="{kind}"><str name="fq">id:a</str></lst>'
    solr.create(
        base_config=CONFIG.replace('class="solr.SearchHandler"/>', f"{handler}</requestHandler>")
    )
    solr.add([BEES | {"id": "a", "_childDocuments_": [{"id": "a1"}]}])
    assert_refused(cli, solr, "anonymous child" if kind == "defaults" else "/select")


def test_a_stored_vector_survives_and_an_unstored_one_is_refused(cli, solr):
    solr.create(
        '<fieldType name="vector" class="solr.DenseVectorField" vectorDimension="2"/>'
        '<field name="kept" type="vector"/><field name="lost" type="vector" stored="false"/>'
    ).load({"a": BEES | {"kept": [0.5, 0.25]}})
    assert_tagged_and_intact(cli, solr)
    assert solr.count("{!knn f=kept topK=1}[0.5, 0.25]") == 1
    solr.load({"b": BEES | {"lost": [0.5, 0.25]}})
    assert_refused(cli, solr, "lost")


def test_a_login_for_tls_goes_to_no_node_without_it():
    system = {"mode": "solrcloud", "lucene": {"solr-spec-version": "10.0.0"}}
    server = Server(Endpoint("https://user:hunter2@127.0.0.1/solr/books", None, None), system)
    with pytest.raises(EngineError, match="no TLS"):
        server.on_node("http://127.0.0.1/solr")


def test_a_field_that_was_switched_to_stored_without_reindexing_is_refused(cli, solr):
    solr.create('<field name="notes" type="words" stored="false"/>').load(
        {"a": BEES | {"notes": "precious"}}
    )
    solr.call("schema", {"replace-field": {"name": "notes", "type": "words", "stored": True}})
    solr.load({"b": BEES | {"notes": "stored"}})
    assert_refused(cli, solr, "notes")


def test_anonymous_children_are_refused_and_labelled_ones_survive(cli, solr):
    solr.create().add([BEES | {"id": "a", "parts": [{"id": "a1", "kind_s": "page"}]}])
    assert_tagged_and_intact(cli, solr)
    assert cli.json("status", "--index", solr.address, "--verify")["documents"] == 1
    solr.add([BEES | {"id": "b", "_childDocuments_": [{"id": "b1", "kind_s": "page"}]}])
    assert_refused(cli, solr, "anonymous child")


@pytest.mark.parametrize("batch", [["a"], ["a1"], ["a", "a1"]])
def test_anonymous_children_that_come_later_are_found_before_the_write(solr, batch):
    solr.create()
    with closing(open_index(Location(solr.address))) as index:
        index.prepare(SETTINGS)
        solr.add([BEES | {"id": "a", "_childDocuments_": [TIDES | {"id": "a1"}]}])
        updates = [(stored, tags_for(stored, ["bee"])) for stored in read_all(index, ids=batch)]
        with pytest.raises(UnsafeIndexError, match="anonymous"):
            index.write_tags(updates, SETTINGS)


@pytest.mark.parametrize(
    "config",
    [
        chain(DEFAULT_VALUE),
        chain(DEFAULT_VALUE, "other") + '<initParams path="/update/**"><lst name="defaults">'
        '<str name="update.chain">other</str></lst></initParams>',
    ],
    ids=["default", "by-parameter"],
)
def test_a_processor_that_would_see_only_our_fragment_is_refused(cli, solr, config):
    solr.create(config=config).load({"a": BEES | {"state_s": "final"}})
    assert_refused(cli, solr, "DefaultValue")


@pytest.mark.parametrize(
    "config",
    [chain(DEFAULT_VALUE, afterwards=True), chain(DEFAULT_VALUE) + chain("", "phrasemill")],
    ids=["afterwards", "own-chain"],
)
def test_a_processor_that_can_do_no_harm_is_allowed(cli, solr, config):
    solr.create(config=config).load({"a": BEES | {"state_s": "final"}})
    assert_tagged_and_intact(cli, solr)


def test_a_core_with_no_update_log_is_refused(cli, solr):
    solr.create(base_config=CONFIG.replace("<updateLog/>", "")).load({"a": BEES})
    assert "update log" in reindex(cli, solr, status=1).stderr


def test_nobody_elses_unfinished_reload_is_published(cli, new_solr):
    for solr in (new_solr(kind).create() for kind in ("solr-1", "solrcloud-1")):
        solr.load(many(5))
        solr.add({"delete": {"query": "*:*"}}, commit=False)
        assert "would publish" in reindex(cli, solr, status=1).stderr
        assert solr.count("*:*") == 5

        solr.load(many(5))
        cli("init", "--index", solr.address)
        solr.add({"delete": {"query": "-id:d0"}}, commit=False)
        assert "1 tagged" in reindex(cli, solr, "--top", 3).stdout
        assert solr.count("*:*") == 5
        assert list(solr.sources()) == ["d0"]


def test_without_a_commit_a_run_is_truthful_and_a_second_writes_nothing(cli, solr):
    solr.create().load(many(60))
    first = reindex(cli, solr)
    assert first.stdout.startswith("60 tagged") and "at the next commit" in first.stderr
    assert solr.count("auto_keyphrases:*") == 0
    assert "at the next commit" in cli("status", "--index", solr.address).stderr
    assert cli.json("status", "--index", solr.address, "--verify")["tagged"] == 60
    assert reindex(cli, solr).stdout.startswith("0 tagged, 60 up to date")
    assert "commit" not in reindex(cli, solr, "--commit").stderr
    assert solr.count("auto_keyphrases:*") == 60


def test_a_version_that_no_search_has_shown_is_not_written(cli, solr):
    solr.create().load({"a": BEES})
    cli("init", "--index", solr.address)
    solr.load({"a": TIDES | {"notes_unstored": "precious"}}, commit=False)
    result = reindex(cli, solr)
    assert result.stdout.startswith("0 tagged") and "1 that have changes" in result.stderr
    assert "auto_keyphrases" not in solr.sources()["a"]


def test_an_edit_or_delete_after_the_last_check_wins(solr):
    solr.create().load({"changed": BEES, "deleted": BEES, "same": BEES})

    def intercept(request, body, forward):
        if "/update" in request.path:
            solr.edit("changed", text="Wasps.")
            solr.delete("deleted")
        return forward(dict(request.headers), body)

    with (
        proxy(solr.url, intercept) as url,
        closing(open_index(Location(f"{url}/solr/{solr.name}"))) as index,
    ):
        index.prepare(SETTINGS)
        updates = [(stored, tags_for(stored, ["bee"])) for stored in read_all(index)]
        assert index.write_tags(updates, SETTINGS) == [Write.CHANGED, Write.CHANGED, Write.DONE]
    assert solr.sources()["changed"] == BEES | {"text": "Wasps."} and solr.count("*:*") == 2


@pytest.mark.parametrize("version", ["10.0.0", "9.10.1"])
def test_a_write_waits_until_a_crashed_core_has_replayed_the_users_writes(new_solr, version):
    new_solr()  # skips where there are no servers
    with OwnServer("solr", version) as server:
        (solr := Solr(server.url, "books").create()).load({"a": BEES})
        with closing(open_index(Location(solr.address))) as index:
            index.prepare(SETTINGS)
            (stored,) = read_all(index)
            solr.load({str(n): {"title": "Filler"} for n in range(40_000)}, commit=False)
            solr.load({"a": TIDES}, commit=False)
            server.kill()
            server.start()
            assert index.write_tags([(stored, tags_for(stored, ["bee"]))], SETTINGS) == [
                Write.CHANGED
            ]
        assert solr.call("get", id="a")["doc"]["title"] == [TIDES["title"]]


@pytest.mark.parametrize("write", ["write_tags", "store", "delete"])
def test_a_core_that_is_still_loading_is_not_taken_to_have_replayed(new_solr, write):
    """A proxy plays the restart, since a real one leaves too short a moment to hit."""
    (solr := new_solr().create()).load({"a": BEES})
    stages, written_in = ["up", "loading", "replaying", "up again"], []

    def restart_at_the_write(request, body, forward):
        stage, is_metrics = stages[0], "/admin/metrics" in request.path
        if "/update" in request.path:
            written_in.append(stage)
        if (stage == "up" and written_in) or (stage == "loading" and not is_metrics):
            stages.pop(0)
            return 503, {}, b"{}"
        if stage == "replaying" and is_metrics:
            stages.pop(0)
            return 200, {}, b'solr_core_update_log_state{core="a"} 0.0'
        return forward(dict(request.headers), body)

    with closing(open_index(Location(solr.address))) as index:
        index.prepare(SETTINGS)
    with (
        proxy(solr.address, restart_at_the_write) as url,
        closing(open_index(Location(f"{url}/solr/{solr.name}"))) as index,
    ):
        (stored,) = read_all(index)
        tags = tags_for(stored, ["bee"])
        item = (stored, tags) if write == "write_tags" else replace(stored, tags=tags)
        assert getattr(index, write)([item], SETTINGS) == [Write.DONE]
    assert written_in == ["up", "up again"]


def test_one_invalid_document_does_not_end_its_batch(cli, solr):
    solr.create()
    records = [BEES | {"id": str(n), "year": "unknown" if n == 2 else n} for n in range(6)]
    result = cli("ingest", write_jsonl("in.jsonl", records), "--index", solr.address, status=1)
    assert "in.jsonl, line 3" in result.stderr and "5 stored, 5 tagged" in result.stdout


def test_ingest_needs_no_update_and_so_suits_any_schema(cli, solr):
    solr.create().load({"theirs": TIDES | {"notes_unstored": "precious"}})
    cli(
        "ingest",
        write_jsonl("in.jsonl", [BEES | {"notes_unstored": "more"}]),
        "--index",
        solr.address,
        "--commit",
    )
    assert solr.count('notes_unstored:more AND auto_keyphrases:"honey bee"') == 1


def test_a_classic_schema_gets_the_lines_to_add(cli, solr, new_solr):
    solr.create(config=CLASSIC).load({"a": BEES})
    lines = cli("init", "--print", "solr-classic").stdout
    message = reindex(cli, solr, status=1).stderr
    assert "(schema is not editable)" in message
    assert len(lines.splitlines()) == 3 and all(line in message for line in lines.splitlines())
    dynamic = (
        "--keyphrases-field",
        "tags_ss",
        "--detail-field",
        "detail_s",
        "--stamp-field",
        "stamp_s",
    )
    assert "1 tagged" in reindex(cli, solr, *dynamic).stdout

    edited = new_solr().create(lines, CLASSIC)
    edited.load({"a": BEES})
    assert_tagged_and_intact(cli, edited)


def test_the_printed_fields_suit_the_schema_api(cli, solr):
    solr.create().call("schema", cli("init", "--print", "solr").stdout)
    solr.load({"a": BEES})
    assert_tagged_and_intact(cli, solr)


@pytest.mark.parametrize(
    ("name", "words"), [("tags_ss", "not ours"), ("tags_t", "cannot hold tags")]
)
def test_a_field_with_the_users_values_is_refused(cli, solr, name, words):
    solr.create().load({"a": BEES | {name: "mine"}})
    assert words in reindex(cli, solr, "--keyphrases-field", name, status=1).stderr


def test_a_missing_core_is_not_made_from_a_shared_configset(cli, solr):
    result = cli("ingest", write_jsonl("in.jsonl", [BEES]), "--index", solr.address, status=1)
    assert f"bin/solr create -c {solr.name}" in result.stderr


def test_ingest_creates_a_collection(cli, new_solr):
    cloud = new_solr("solrcloud-1")
    cli("ingest", write_jsonl("in.jsonl", [BEES]), "--index", cloud.address)
    assert cloud.count('auto_keyphrases:"honey bee"') == 1


@pytest.mark.parametrize(
    "router",
    [{"router.field": "shelf_s"}, {"router.name": "implicit", "shards": "x,y"}],
    ids=["field", "implicit"],
)
def test_routed_documents_stay_on_their_shards(cli, cloud, router):
    cloud.create(**router)
    for number, (name, source) in enumerate(many(6).items()):
        route = {"_route_": "xy"[number % 2]} if "shards" in router else {}
        cloud.add([source | {"id": name, "shelf_s": str(number)}], **route)
    assert_tagged_and_intact(cli, cloud)
    assert cloud.count("*:*") == 6


def test_an_alias_of_collections_that_share_a_configuration(cli, cloud, request):
    cloud.create().load({"a": BEES})
    other = Solr(cloud.url, f"{cloud.name}_other")
    request.addfinalizer(other.drop)
    other.create(**{"collection.configName": cloud.name}).load({"b": TIDES}, commit=False)
    assert other.name in reindex(cli, cloud, "--commit", status=1).stderr
    assert other.count("*:*") == 0

    alias = Solr(cloud.url, f"{cloud.name}_both")
    cloud.admin(
        "collections",
        action="CREATEALIAS",
        name=alias.name,
        collections=f"{cloud.name},{other.name}",
    )
    request.addfinalizer(lambda: cloud.admin("collections", action="DELETEALIAS", name=alias.name))
    other.add({"commit": {}})
    assert "2 tagged" in reindex(cli, alias, "--commit").stdout
    assert [each.count("auto_keyphrases:*") for each in (cloud, other)] == [1, 1]


def test_a_cluster_of_two_nodes_with_replicas(cli, new_solr):
    new_solr()  # skips where there are no servers
    with OwnServer("solrcloud", "10.0.0") as first, OwnServer("solrcloud", "10.0.0", joining=first):
        for name, copies in [("spread", 1), ("copied", 2)]:
            solr = Solr(first.url, name).create(replicationFactor=copies)
            solr.load(many(60))
            assert_tagged_and_intact(cli, solr, "--commit")
        shards = solr.admin("collections", action="CLUSTERSTATUS")["cluster"]["collections"][
            "spread"
        ]["shards"]
        assert len({r["node_name"] for s in shards.values() for r in s["replicas"].values()}) == 2


def test_a_login_is_sent_and_faults_are_retried(cli, solr):
    solr.create().load({"a": BEES})
    faults = [500, 503]

    def intercept(request, body, forward):
        if request.headers.get("Authorization") not in ("Basic dXNlcjpodW50ZXIy", "Bearer token"):
            return 401, {}, b""
        if "/update" in request.path and faults:
            return faults.pop(), {}, b""
        return forward(dict(request.headers), body)

    with proxy(solr.url, intercept) as url:
        address = f"{url}/solr/{solr.name}"
        assert "needs a login" in cli("status", "--index", address, status=1).stderr
        assert (
            "1 tagged" in cli("reindex", "--index", address.replace("//", "//user:hunter2@")).stdout
        )
        cli("status", "--index", address, "--api-key", "token")
    assert not faults


BOOKKEEPING = "score language error phrasemill keyphrases done pending provenance null en"


def test_our_bookkeeping_is_not_found_in_a_catch_all_field(cli, solr):
    solr.create('<copyField source="*" dest="all_unstored"/>').load({"a": BEES})
    on_index = ("--index", solr.address, "--commit")
    cli("reindex", *on_index, "--pure-copy", "all_unstored")
    cli("ingest", write_jsonl("in.jsonl", [TIDES | {"id": "b"}]), *on_index)
    assert solr.count(f"all_unstored:({BOOKKEEPING})") == 0
    assert solr.count("all_unstored:(nectar strait)") == 2
    with closing(open_index(Location(solr.address))) as index:
        assert index.counts(index.settings()).tagged == 2
        found = index.searcher(Fields()).browse(Query(id="a"), View(detail=True)).hits
        assert found[0].detail["keyphrases"][0]["key"] == "honey bee"
    assert cli.json("reindex", *on_index) == {"tagged": 0, "up_to_date": 2, "failed": 0}
    assert cli.json("remove", *on_index)["removed"] == 2


def test_a_copy_of_our_bookkeeping_that_would_show_whole_is_refused(cli, solr):
    solr.create('<copyField source="auto_*" dest="kinds_ss"/>').load({"a": BEES})
    assert "copyField would put" in reindex(cli, solr, status=1).stderr


def test_dspaces_searches_find_what_they_found_before(cli, new_solr, shared):
    item = {"search.uniqueid": "a", "search.resourceid": "a", "search.resourcetype": "Item"}
    item |= {"title": BEES["title"], "fulltext": BEES["text"]}
    options = ("--text-field", "fulltext", "--pure-copy", "search_text", "--pure-copy", "a_spell")
    (stock := new_solr().create_from(shared / "solr/dspace")).add([item])
    assert "(schema is not editable)" in reindex(cli, stock, *options, status=1).stderr

    lines = cli("init", "--print", "solr-classic").stdout
    edited = new_solr().create_from(
        shared / "solr/dspace", edit=lambda schema: schema.replace("</fields>", lines + "</fields>")
    )
    edited.add([item])
    reindex(cli, edited, *options, "--commit")
    assert edited.count('auto_keyphrases:"honey bee" AND nectar') == 1
    assert [word for word in BOOKKEEPING.split() if edited.count(word)] == []


def test_solrs_techproducts_example_is_tagged_and_keeps_its_prices(cli, solr):
    solr.create_from("sample_techproducts_configs/conf")
    product = {"name": BEES["title"], "features": BEES["text"], "store": "45.1,-93.8"}
    solr.add([product | {"id": "a", "price": 92.5, "deposit_c": "3.50,EUR"}])
    options = ("--title-field", "name", "--text-field", "features", "--pure-copy", "text")
    before = own_fields(solr.sources())
    assert "1 tagged" in reindex(cli, solr, *options, "--commit").stdout
    assert own_fields(solr.sources()) == before
    for query in ("price_c____l_ns:9250", "deposit_c____s_ns:EUR", "text:nectar"):
        assert solr.count(query) == 1

    solr.add([product | {"id": "b", "price_c": "1,EUR"}])
    assert_refused(cli, solr, "straight to the copyField target price_c", options=options)


@pytest.mark.parametrize(("kind", "value"), [("point", "1,2"), ("bbox", "ENVELOPE(-1, 2, 4, 3)")])
def test_subfields_that_an_update_would_repeat_are_refused(cli, solr, kind, value):
    solr.create_from("sample_techproducts_configs/conf")
    solr.call("schema", {"add-field": {"name": "place", "type": kind}})
    solr.add([{"id": "a", "body_t": BEES["text"], "place": value}])
    assert_refused(cli, solr, "repeat", "place_", options=("--text-field", "body_t"))
