"""Each way in which a plain update harms an Elasticsearch or OpenSearch index."""

import json
import signal
import ssl
import time
from contextlib import closing

import pytest
import trustme

from phrasemill.core import retry
from phrasemill.core.errors import EngineError
from phrasemill.core.exact_json import Number, loads
from phrasemill.index.location import Location
from phrasemill.index.protocol import Write
from phrasemill.index.registry import open_index
from phrasemill.mappings.elastic_safety import _as_java_prints
from tests.index.test_contract import SETTINGS, read_all, tags_for
from tests.support.commands import wait_until
from tests.support.documents import BEES, TIDES, many, write_jsonl
from tests.support.engines import own_fields
from tests.support.shim import proxy

PROPERTIES = {name: {"type": "text"} for name in ("title", "text", "secret")}
PRICED = (
    '{"title": "Honey bees", "text": "Honey bees.", "price": 1.10, "sum": 12345678901234567.89}'
)


def reindex(cli, server, *options, status=0):
    return cli("reindex", "--index", server.address, *options, status=status)


def assert_refused(cli, server, *words, options=()):
    mapping, writes = server.mapping(), server.writes()
    message = reindex(cli, server, *options, status=1).stderr
    assert all(word in message for word in words), message
    assert (server.mapping(), server.writes()) == (mapping, writes)


def add_pipeline(server):
    processor = {"script": {"source": "ctx.runs = (ctx.runs ?: 0) + 1"}}
    server.call("PUT", f"_ingest/pipeline/{server.name}", {"processors": [processor]})


@pytest.mark.parametrize(
    "source", [{"excludes": ["sec*"]}, {"includes": ["title", "text"]}, {"enabled": False}]
)
def test_a_pruned_source_is_refused_naming_the_field(cli, server, source):
    server.create({"_source": source, "properties": PROPERTIES})
    server.load({"a": BEES | {"secret": "marmalade"}})
    assert_refused(cli, server, "_source", "secret")
    assert server.call("GET", f"{server.name}/_count?q=secret:marmalade")["count"] == 1


@pytest.mark.parametrize("setting", ["append_only.enabled", "derived_source.enabled"])
def test_an_index_that_keeps_no_updatable_source_is_refused(cli, opensearch, setting):
    opensearch.create({"properties": PROPERTIES}, **{setting: True})
    opensearch.call("POST", f"{opensearch.name}/_doc", BEES)
    assert_refused(cli, opensearch, "Refusing")


def test_a_write_block_is_refused(cli, server):
    server.load({"a": BEES})
    server.call("PUT", f"{server.name}/_settings", {"blocks.write": True})
    assert_refused(cli, server, "write block")


def test_a_closed_index_is_refused(cli, server):
    server.load({"a": BEES})
    server.call("POST", f"{server.name}/_close")
    assert "closed" in reindex(cli, server, status=1).stderr


def test_our_field_mapped_as_text_is_refused(cli, server):
    server.load({"a": BEES | {"auto_keyphrases": ["by hand"]}})
    assert_refused(cli, server, "auto_keyphrases", "--keyphrases-field")
    reindex(cli, server, "--keyphrases-field", "machine_tags")
    assert server.sources()["a"]["auto_keyphrases"] == ["by hand"]
    assert cli.json("search", "--index", server.address, "--facet", "honey bee")["total"] == 1


def test_a_keyword_field_with_the_users_values_is_refused(cli, server):
    server.create({"properties": {"subjects": {"type": "keyword"}}})
    server.load({"a": BEES | {"subjects": ["Apiculture"]}})
    assert_refused(cli, server, "subjects", "not ours", options=["--keyphrases-field", "subjects"])


def test_an_old_stamp_does_not_make_the_users_field_ours(cli, server):
    server.create({"properties": {"subjects": {"type": "keyword"}}})
    server.load({"a": BEES | {"subjects": ["Apiculture"]}})
    reindex(cli, server)
    options = ["--keyphrases-field", "subjects", "--top", 3]
    assert_refused(cli, server, "only after `phrasemill remove`", options=options)
    server.call("PUT", f"{server.name}/_mapping", {"_meta": {"replaced by": "the user"}})
    assert_refused(cli, server, "subjects", "not ours", options=options)
    assert "1 up to date" in reindex(cli, server).stdout


def test_a_copy_to_target_is_no_text_field(cli, server):
    server.create({"properties": {"text": {"type": "text", "copy_to": "all"}}})
    server.load({"a": BEES})
    reindex(cli, server)
    assert_refused(cli, server, "stores a field 'all'", options=["--text-field", "all"])


def test_ingest_replaces_a_routed_document(cli, server):
    server.create(number_of_shards=4)
    for name in "abc":
        server.load({name: BEES}, routing=f"tenant {name}")
    command = (
        "ingest",
        write_jsonl("in.jsonl", [TIDES | {"id": n} for n in "abc"]),
        "--index",
        server.address,
        "--replace",
    )
    cli(*command)
    found = sorted((hit["_routing"], hit["_source"]["title"]) for hit in server.hits())
    assert found == [(f"tenant {name}", TIDES["title"]) for name in "abc"]
    assert cli.json(*command)["stored"] == 0


def test_ingest_takes_no_external_version_from_its_owner(cli, server):
    server.load({"a": BEES}, version=1000, version_type="external")
    records = write_jsonl("in.jsonl", [TIDES | {"id": "a"}])
    refusal = cli("ingest", records, "--index", server.address, "--replace", status=1).stderr
    assert "another application numbers" in refusal
    assert server.sources() == {"a": BEES}


def test_we_know_how_the_server_respells_numbers(server):
    numbers = ["1.0E-4", "0.0001", "12345678.5", "1.5", "1e3", "-2.5E10", "0.001", "0.0", "1.10"]
    server.load({"a": f'{{"n": [{",".join(numbers)}]}}'})
    server.edit("a", other=1)
    after = loads(server.raw("GET", f"{server.name}/_source/a").data)["n"]
    assert [_as_java_prints(Number(number)) for number in numbers] == list(map(str, after))


def test_an_unmapped_field_with_the_users_values_is_left_alone(cli, server):
    server.create({"dynamic": False})
    server.load({"a": BEES | {"auto_keyphrases": ["by hand"]}, "b": TIDES})
    assert "document 'a'" in reindex(cli, server, status=1).stderr
    assert server.sources()["a"] == BEES | {"auto_keyphrases": ["by hand"]}
    assert "tidal turbine" in server.sources()["b"]["auto_keyphrases"]


def test_one_unsafe_index_behind_an_alias_stops_all_changes(cli, server):
    good, bad = f"{server.name}-a", f"{server.name}-b"
    server.create(name=good, aliases={server.name: {}})
    server.create({"_source": {"excludes": ["secret"]}}, name=bad, aliases={server.name: {}})
    server.load({"a": BEES}, good)
    assert bad in reindex(cli, server, status=1).stderr
    assert "auto_keyphrases" not in json.dumps(server.call("GET", f"{good}/_mapping"))


def test_init_keeps_the_mapping_and_changes_no_document(cli, server):
    mapping = {
        "dynamic": "strict",
        "date_detection": False,
        "_meta": {"owner": "shop", "schema": 1.5},
        "_routing": {"required": True},
        "dynamic_templates": [{"ids": {"match": "*_id", "mapping": {"type": "keyword"}}}],
        "properties": PROPERTIES,
    }
    server.create(mapping)
    server.load({"a": BEES}, routing="r")
    writes = server.writes()
    cli("init", "--index", server.address)
    after = server.mapping()
    del after["_meta"]["phrasemill"]
    ours = {name: after["properties"].pop(name) for name in SETTINGS.fields.written}
    assert (after, server.writes()) == (mapping, writes)
    assert {"properties": ours} == json.loads(cli("init", "--print", "opensearch").stdout)


def test_routed_documents_may_share_an_id(cli, server):
    server.create(number_of_shards=4)
    server.load({"same": BEES}, routing="a")
    server.load({"same": TIDES}, routing="b")
    reindex(cli, server)
    first_keys = {hit["_routing"]: hit["_source"]["auto_keyphrases"][0] for hit in server.hits()}
    assert first_keys == {"a": "honey bee", "b": "tidal turbine"}


def test_an_alias_is_tagged_through_its_filter_in_every_index(cli, server):
    public = {server.name: {"filter": {"term": {"public": True}}}}
    for suffix, shards in (("a", 1), ("b", 3)):
        server.create(name=f"{server.name}-{suffix}", aliases=public, number_of_shards=shards)
        sources = {f"{suffix}{n}": BEES | {"public": n < 5} for n in range(8)}
        server.load(sources, f"{server.name}-{suffix}")
    reindex(cli, server)
    everything = server.sources(f"{server.name}-*").values()
    assert len(everything) == 16
    assert all(("auto_keyphrases" in source) == source["public"] for source in everything)


def test_an_alias_with_routing_is_tagged(cli, server):
    aliases = {server.name: {"routing": "tenant"}}
    server.create(name=f"{server.name}-a", aliases=aliases, number_of_shards=3)
    server.load({"a": BEES})
    reindex(cli, server)
    assert "honey bee" in server.sources()["a"]["auto_keyphrases"]


def test_a_data_stream_is_tagged(cli, server):
    template = {"index_patterns": [server.name], "data_stream": {}}
    server.call("PUT", f"_index_template/{server.name}", template)
    for source in (BEES, TIDES):
        server.call("POST", f"{server.name}/_doc", source | {"@timestamp": "2026-01-01"})
        server.call("POST", f"{server.name}/_rollover")
    reindex(cli, server)
    keys = {source["auto_keyphrases"][0] for source in server.sources().values()}
    assert keys == {"honey bee", "tidal turbine"}


def test_nested_and_copied_fields_stay_searchable(cli, server):
    properties = {"title": {"type": "text", "copy_to": "all"}, "parts": {"type": "nested"}}
    server.create({"properties": properties})
    server.load({"a": BEES | {"parts": [{"name": "hive"}]}})
    reindex(cli, server)
    nested = {"nested": {"path": "parts", "query": {"match": {"parts.name": "hive"}}}}
    query = {
        "bool": {
            "must": [nested, {"match": {"all": "honey"}}, {"exists": {"field": "auto_keyphrases"}}]
        }
    }
    assert server.call("POST", f"{server.name}/_count", {"query": query})["count"] == 1


def test_numbers_keep_their_digits_and_no_pipeline_runs_again(cli, server):
    add_pipeline(server)
    server.create()
    server.load({"priced": PRICED, "plain": BEES})
    server.call("PUT", f"{server.name}/_settings", {"default_pipeline": server.name})
    reindex(cli, server)
    text = server.raw("GET", f"{server.name}/_source/priced").data.decode()
    assert '"price":1.10,"sum":12345678901234567.89,"auto_keyphrases":["honey bee"]' in text
    assert not any("runs" in source for source in server.sources().values())


def test_a_document_that_neither_write_would_keep_is_reported(cli, server):
    add_pipeline(server)
    server.load({"priced": PRICED, "plain": BEES})
    server.call("PUT", f"{server.name}/_settings", {"final_pipeline": server.name})
    message = reindex(cli, server, status=1).stderr
    assert "'priced'" in message and "final pipeline" in message
    assert server.raw("GET", f"{server.name}/_source/priced").data.decode() == PRICED
    assert own_fields(server.sources())["plain"] == BEES
    assert "honey bee" in server.sources()["plain"]["auto_keyphrases"]


@pytest.mark.parametrize("version", [0, 1, 1000])
def test_external_versions_are_left_for_their_owner(cli, server, version):
    server.create(number_of_shards=1)
    server.load(many(30), version=version, version_type="external")
    reindex(cli, server)
    cli("remove", "--index", server.address)
    reindex(cli, server, "--top", 3)
    assert {hit["_version"] for hit in server.hits()} == {version}
    assert all(len(source["auto_keyphrases"]) == 3 for source in server.sources().values())
    server.load(many(30), version=version + 1, version_type="external")


@pytest.mark.parametrize(("version", "options"), [(1000, []), (1, ["--external-versions"])])
def test_external_versions_are_refused_if_deletes_are_forgotten_early(
    cli, server, version, options
):
    server.create(gc_deletes="1s")
    server.load({"a": BEES}, version=version, version_type="external")
    assert_refused(cli, server, "gc_deletes", options=options)


def with_a_pause_before_the_write(server, meanwhile):
    waiting = [meanwhile]

    def intercept(request, body, forward):
        if b"auto_keyphrases_stamp" in body and "_bulk" in request.path and waiting:
            waiting.pop()()
        return forward(dict(request.headers), body)

    return proxy(server.direct_url, intercept)


@pytest.mark.parametrize("gc_deletes", ["60s", "0s"])
def test_whatever_the_owner_does_after_our_last_look_wins(cli, opensearch, gc_deletes):
    server = opensearch
    server.create(gc_deletes=gc_deletes)
    server.load(dict.fromkeys(["edited", "replaced", "deleted", "recreated", "same"], BEES))

    def meanwhile():
        server.edit("edited", views=1)
        server.delete("deleted")
        server.delete("recreated")
        server.load({"replaced": TIDES, "recreated": TIDES})

    with with_a_pause_before_the_write(server, meanwhile) as url:
        cli("reindex", "--index", f"{url}/{server.name}")
    expected = {"edited": BEES | {"views": 1}, "replaced": TIDES, "recreated": TIDES, "same": BEES}
    assert own_fields(after := server.sources()) == expected
    assert all(source["auto_keyphrases"] for source in after.values())


def test_a_write_that_outlasts_the_memory_of_a_delete_is_taken_back(cli, opensearch):
    server = opensearch
    server.load({"deleted": BEES, "kept": BEES}, version=1, version_type="external", routing="r")

    def forget_a_delete():
        server.call("PUT", f"{server.name}/_settings", {"gc_deletes": "0s"})
        server.call(
            "DELETE", f"{server.name}/_doc/deleted?routing=r&version=2&version_type=external"
        )
        time.sleep(0.5)  # the server's clock moves in steps

    with with_a_pause_before_the_write(server, forget_a_delete) as url:
        assert cli.json("reindex", "--index", f"{url}/{server.name}")["tagged"] == 1
    assert server.sources().keys() == {"kept"}


@pytest.mark.parametrize("whole", ["external", "numbers"])
def test_a_whole_document_write_is_conditional_too(server, whole):
    metadata = {"version": 1000, "version_type": "external_gte"} if whole == "external" else {}
    server.load({"changed": PRICED, "deleted": PRICED}, **metadata)
    with closing(open_index(Location(server.address))) as index:
        index.prepare(SETTINGS)
        updates = [(stored, tags_for(stored, ["bee"])) for stored in read_all(index)]
        server.load({"changed": TIDES}, **metadata)
        server.call("PUT", f"{server.name}/_settings", {"gc_deletes": "0s"})
        server.delete("deleted")
        server.call("PUT", f"{server.name}/_settings", {"gc_deletes": "60s"})
        assert index.write_tags(updates, SETTINGS) == [Write.CHANGED] * 2
    assert server.sources() == {"changed": TIDES}


@pytest.mark.parametrize("recreated", [True, False])
def test_no_write_reaches_a_deleted_or_recreated_index(server, recreated):
    server.load({"a": BEES})
    with closing(open_index(Location(server.address))) as index:
        index.prepare(SETTINGS)
        (stored,) = read_all(index)
        server.call("DELETE", server.name)
        if recreated:
            server.load({"a": TIDES})
            index.prepare(SETTINGS)
        with pytest.raises(EngineError, match="replaced" if recreated else "no index"):
            index.write_tags([(stored, tags_for(stored, ["bee"]))], SETTINGS)
    if recreated:
        assert server.sources() == {"a": TIDES}
    else:
        assert server.raw("GET", server.name).status == 404


def test_busy_answers_are_retried(cli, opensearch):
    opensearch.load({"a": BEES})
    item = {"update": {"status": 429, "error": {"type": "rejected", "reason": "queue full"}}}
    faults = [(503, {"error": "restarting"}), (200, {"errors": True, "items": [item]})]

    def intercept(request, body, forward):
        if request.path.startswith("/_bulk") and faults:
            status, reply = faults.pop()
            return status, {"Content-Type": "application/json"}, json.dumps(reply).encode()
        return forward(dict(request.headers), body)

    with proxy(opensearch.direct_url, intercept) as url:
        cli("reindex", "--index", f"{url}/{opensearch.name}")
    assert not faults
    assert "honey bee" in opensearch.sources()["a"]["auto_keyphrases"]


def test_a_server_that_stays_busy_is_given_up_on(cli, opensearch, monkeypatch):
    monkeypatch.setattr(retry, "PATIENCE_SECONDS", 0.3)
    opensearch.load({"a": BEES})

    def intercept(request, body, forward):
        if request.path.startswith("/_bulk"):
            return 502, {"Content-Type": "text/html"}, b"<h1>Bad gateway</h1>"
        return forward(dict(request.headers), body)

    with proxy(opensearch.direct_url, intercept) as url:
        assert "502" in cli("reindex", "--index", f"{url}/{opensearch.name}", status=1).stderr


def test_a_login_in_the_url_is_sent_and_never_shown(cli, opensearch):
    opensearch.load({"a": BEES})

    def intercept(request, body, forward):
        if request.headers.get("Authorization") != "Basic YW5uOnBAc3Mvd29yZA==":  # ann:p@ss/word
            return 401, {}, b""
        return forward(dict(request.headers), body)

    with proxy(opensearch.direct_url, intercept) as url:

        def address(login):
            return f"{url.replace('//', f'//{login}')}/{opensearch.name}"

        cli("reindex", "--index", address("ann:p%40ss%2Fword@"))
        assert "needs a login" in cli("status", "--index", address(""), status=1).stderr
        wrong = cli("status", "--index", address("ann:hunter2@"), status=1).stderr
        unescaped = cli("status", "--index", address("ann:hunter2/x@"), status=2).stderr
    assert "refused the login" in wrong
    assert "hunter2" not in wrong + unescaped


def test_tls_is_verified_and_an_api_key_is_sent(cli, server):
    server.load({"a": BEES})
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")

    def intercept(request, body, forward):
        if request.headers.get("Authorization") != "ApiKey c2VjcmV0":
            return 401, {}, b""
        return forward(dict(request.headers), body)

    with proxy(server.url, intercept, context) as url:
        command = ("reindex", "--index", f"{url}/{server.name}", "--api-key", "c2VjcmV0")
        assert "--ca-file" in cli(*command, status=1).stderr
        assert "1 tagged" in cli(*command, "--ca-file", "ca.pem").stdout


def test_ctrl_c_ends_a_run_whose_server_has_gone(cli, opensearch):
    opensearch.load(many(200))

    def intercept(request, body, forward):
        is_write = request.path.startswith("/_bulk")
        return (503, {}, b"") if is_write else forward(dict(request.headers), body)

    with proxy(opensearch.direct_url, intercept) as url:
        run = cli.start("reindex", "--index", f"{url}/{opensearch.name}", "--jobs", 2)
        wait_until(lambda: "Trying again" in run.log.read_text())
        run.send_signal(signal.SIGINT)
        assert run.wait(retry.PATIENCE_SECONDS / 2) == 1
    assert "Traceback" not in run.log.read_text()


@pytest.mark.parametrize("kind", ["plain", "external", "final pipeline"])
def test_remove_is_as_careful_as_tagging(cli, server, kind):
    add_pipeline(server)
    server.create(**{"final_pipeline": server.name} if kind == "final pipeline" else {})
    metadata = {"version": 1000, "version_type": "external"} if kind == "external" else {}
    server.load({"a": BEES if kind == "final pipeline" else PRICED}, routing="x", **metadata)

    def stored():
        return loads(server.raw("GET", f"{server.name}/_doc/a?routing=x").data)

    before = stored()
    reindex(cli, server)
    assert cli.json("remove", "--index", server.address)["removed"] == 1
    assert stored()["_source"] == before["_source"]
    assert (stored()["_version"] == before["_version"]) == (kind != "final pipeline")


def test_the_printed_template_prepares_an_index_that_does_not_exist_yet(cli, server):
    template = json.loads(cli("init", "--print", "template").stdout)
    server.call(
        "PUT", f"_index_template/{server.name}", template | {"index_patterns": [server.name]}
    )
    server.load({"a": BEES})
    assert server.mapping()["properties"]["auto_keyphrases"]["type"] == "keyword"
    assert "1 tagged" in reindex(cli, server).stdout


def test_a_mistyped_query_changes_nothing(cli, server):
    server.load({"a": BEES})
    assert_refused(cli, server, "parse", options=("--query", "year:[2000 TO"))


def test_a_search_pipeline_does_not_change_what_is_written_back(cli, opensearch, request):
    server, pipeline = opensearch, f"_search/pipeline/{opensearch.name}"
    rename = {"rename_field": {"field": "price", "target_field": "shown"}}
    server.call("PUT", pipeline, {"response_processors": [rename]})
    request.addfinalizer(lambda: server.call("DELETE", pipeline))
    server.create(**{"search.default_pipeline": server.name})
    server.load({"a": PRICED})
    reindex(cli, server)
    cli("remove", "--index", server.address)
    assert loads(server.raw("GET", f"{server.name}/_source/a").data) == loads(PRICED)


def test_a_login_that_sees_only_some_fields_writes_no_whole_document(cli, opensearch):
    """Field-level security, as the engines' sources show it: only updates are turned down."""
    opensearch.load({"a": PRICED})
    denied = {"status": 403, "error": {"type": "security_exception", "reason": "FLS is active"}}

    def intercept(request, body, forward):
        if body.startswith(b'{"update"'):
            reply = json.dumps({"items": [{"update": denied}]}).encode()
            return 200, {"Content-Type": "application/json"}, reply
        return forward(dict(request.headers), body)

    writes = opensearch.writes()
    with proxy(opensearch.direct_url, intercept) as url:
        assert "FLS" in cli("reindex", "--index", f"{url}/{opensearch.name}", status=1).stderr
    assert opensearch.writes() == writes


def described_otherwise(opensearch, change, sent):
    """A proxy that edits the index's description, for what only Elasticsearch can have."""

    def intercept(request, body, forward):
        sent.append(body)
        status, headers, reply = forward(dict(request.headers), body)
        if request.command == "GET" and request.path.startswith(f"/{opensearch.name}?"):
            change((described := json.loads(reply))[opensearch.name])
            reply = json.dumps(described).encode()
        return status, headers, reply

    return proxy(opensearch.direct_url, intercept)


def test_serverless_is_refused(cli, opensearch):
    opensearch.load({"a": BEES})
    writes = opensearch.writes()
    with described_otherwise(opensearch, lambda d: d["settings"].pop("index.uuid"), []) as url:
        refusal = cli("reindex", "--index", f"{url}/{opensearch.name}", status=1).stderr
    assert "Serverless" in refusal and opensearch.writes() == writes


@pytest.mark.parametrize(
    ("mapping", "settings", "words"),
    [
        ({}, {"index.mode": "columnar"}, "index mode columnar"),
        ({}, {"index.mode": "logsdb_columnar"}, "index mode logsdb_columnar"),
        ({}, {"index.mode": "logsdb"}, "index mode logsdb"),
        ({}, {"index.mode": "not_invented_yet"}, "index mode not_invented_yet"),
        ({}, {"index.mapping.source.mode": "COLUMNAR_STORED"}, "_source is rebuilt"),
        ({"subobjects": False}, {}, "subobjects: false"),
        (
            {"properties": {"text": {"copy_to": "gist"}, "gist": {"type": "semantic_text"}}},
            {"index.version.created": "8512000"},
            "copy_to fills gist",
        ),
    ],
)
def test_a_mode_that_is_not_known_to_be_safe_is_refused(cli, opensearch, mapping, settings, words):
    def change(described):
        described["mappings"] |= mapping
        described["settings"] |= settings

    opensearch.load({"a": BEES})
    writes = opensearch.writes()
    with described_otherwise(opensearch, change, []) as url:
        assert words in cli("reindex", "--index", f"{url}/{opensearch.name}", status=1).stderr
    assert opensearch.writes() == writes


def test_a_semantic_text_field_is_searched_with_a_query_that_it_takes(cli, opensearch):
    def change(described):
        described["mappings"]["properties"]["text"] = {"type": "semantic_text"}

    opensearch.load({"a": BEES})
    with described_otherwise(opensearch, change, sent := []) as url:
        assert cli.json("search", "nectar", "--index", f"{url}/{opensearch.name}")["total"] == 1
    assert not any(b'"fields":["text"]' in body for body in sent)


@pytest.mark.parametrize(
    "field",
    [
        {"type": "semantic_text"},
        {"type": "semantic"},
        {"type": "text", "fields": {"gist": {"type": "semantic_text"}}},
    ],
)
def test_beside_semantic_text_no_write_is_whole_or_scripted(cli, opensearch, field):
    def add_field(described):
        described["mappings"]["properties"]["meaning"] = field

    opensearch.load({"a": BEES})
    with described_otherwise(opensearch, add_field, sent := []) as url:
        assert "1 tagged" in cli("reindex", "--index", f"{url}/{opensearch.name}").stdout
        cli("remove", "--index", f"{url}/{opensearch.name}")
    assert not any(b'"script"' in body or body.startswith(b'{"index"') for body in sent)
    assert opensearch.sources()["a"] == BEES | dict.fromkeys(SETTINGS.fields.written)


def test_a_retired_index_does_not_hold_up_its_alias(cli, server):
    old, new = f"{server.name}-1", f"{server.name}-2"
    for name in (old, new):
        server.create(name=name, aliases={server.name: {}})
    server.load({"old": BEES}, name=old)
    reindex(cli, server)
    server.call("PUT", f"{old}/_settings", {"blocks.write": True})
    server.load({"new": TIDES}, name=new)
    assert "1 tagged" in reindex(cli, server, "--top", 3).stdout
    assert cli.json("status", "--index", server.address, "--verify")["pending"] == 1
    assert "still have tags" in cli("remove", "--index", server.address, status=1).stderr


def test_a_shrunk_index_whose_documents_share_sequence_numbers_is_read_whole(cli, server):
    wide = f"{server.name}-wide"
    server.create(name=wide, number_of_shards=24)
    server.load(many(400), wide)
    server.call("PUT", f"{wide}/_settings", {"blocks.write": True})
    settings = {"number_of_shards": 1, "number_of_replicas": 0, "blocks.write": None}
    server.call("POST", f"{wide}/_shrink/{server.name}", {"settings": settings})
    server.call("GET", f"_cluster/health/{server.name}?wait_for_status=green")
    assert len({hit["_seq_no"] for hit in server.hits()}) < 40
    training = ("train", "--method", "lda", "--index", server.address, "--output", "m")
    assert cli.json(*training)["documents"] == 400
    assert cli.json("reindex", "--index", server.address)["tagged"] == 400
    assert all(source["auto_keyphrases"] for source in server.sources().values())


@pytest.mark.parametrize("path", ["parts.body", "parts.pages.body"])
def test_text_in_a_nested_field_is_tagged_and_found(cli, server, path):
    pages = {"pages": {"type": "nested"}}
    server.create({"properties": {"parts": {"type": "nested", "properties": pages}}})
    server.load({str(n): {"title": "No parts"} for n in range(50)})
    part = {"body": BEES["text"], "pages": [{"body": "Nectar"}, {"body": BEES["text"]}]}
    server.load({"a": {"title": "Notes", "parts": [part]}})
    assert "1 tagged" in reindex(cli, server, "--text-field", path, "--query", "farmland").stdout
    for words in ("farmland", '"wild bees" notes'):
        (hit,) = cli.json("search", words, "--index", server.address)["hits"]
        assert "honey bee" in hit["keyphrases"]
