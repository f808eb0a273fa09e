"""Real watcher processes, on indexes that another client writes."""

import json
import signal
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
import urllib3

from tests.support.commands import dead_port, events, free_port, kill_group, wait_until
from tests.support.documents import BEES, TIDES, many
from tests.support.shim import proxy


@pytest.fixture
def watch(cli):
    def start(engine, *options):
        return cli.start("watch", "--index", engine.address, "--interval", 0.1, *options)

    return start


@pytest.fixture
def watching(watch):
    """A watcher whose first sweep is over, so that only the fast path can tag."""

    def start(engine, *options):
        watcher = watch(engine, *options)
        wait_until(lambda: events(watcher, "swept") or watcher.poll() is not None)
        assert watcher.poll() is None, watcher.log.read_text()
        return watcher

    return start


def await_tag(engine, name, key):
    wait_until(lambda: key in engine.sources()[name].get("auto_keyphrases", []))


def await_rounds(cli, engine):
    """Until the watcher has looked at everything that was written before now, and again."""
    for _ in range(2):
        now = time.monotonic()
        wait_until(
            lambda now=now: (
                time.monotonic() - now
                > cli.json("status", "--index", engine.address)["lag_seconds"] + 0.5
            )
        )


def written(watcher):
    return sum(event["written"] for event in events(watcher, "written"))


def test_old_new_and_edited_documents_are_tagged_once_each(cli, engine, watching):
    engine.load({"old": BEES})
    cli("init", "--index", engine.address)
    watcher = watching(engine)
    await_tag(engine, "old", "honey bee")
    engine.load({"new": BEES, "wordless": {"text": "?"}})
    await_tag(engine, "new", "honey bee")
    engine.edit("old", **TIDES)
    await_tag(engine, "old", "tidal turbine")
    engine.edit("new", views_i=7)
    await_rounds(cli, engine)
    assert written(watcher) == 4
    assert cli.json("status", "--index", engine.address)["pending"] == 0
    watcher.send_signal(signal.SIGTERM)
    assert watcher.wait(30) == 0 and events(watcher, "stopped")
    assert not events(watcher, "error") and "Traceback" not in watcher.log.read_text()


def test_a_restarted_watcher_takes_up_what_it_missed_ahead_of_its_sweep(
    cli, opensearch, watch, watching
):
    opensearch.load(many(200))
    first = watching(opensearch)
    await_rounds(cli, opensearch)
    kill_group(first)
    opensearch.load({"missed": BEES})
    second = watch(opensearch, "--rate", 1)
    await_tag(opensearch, "missed", "honey bee")
    assert not events(second, "swept")


def test_the_sweep_catches_what_the_fast_path_cannot_see(cli, embedded, watching):
    cli("ingest", "-", "--index", embedded.address, stdin=BEES["text"])
    watching(embedded, "--sweep-interval", 0.2)
    with closing(sqlite3.connect(embedded.path, timeout=30)) as db, db:
        db.execute("UPDATE sources SET source = ?", [json.dumps(TIDES)])
    await_tag(embedded, next(iter(embedded.sources())), "tidal turbine")


def test_each_new_index_behind_an_alias_is_mapped_and_tagged(server, watching):
    server.create(name=f"{server.name}-1", aliases={server.name: {}})
    watching(server)
    server.load({"routed": BEES}, name=f"{server.name}-1", routing="elsewhere")
    server.create(name=f"{server.name}-2", aliases={server.name: {"is_write_index": True}})
    server.load({"later": TIDES})
    await_tag(server, "routed", "honey bee")
    await_tag(server, "later", "tidal turbine")
    mappings = server.call("GET", f"{server.name}/_mapping").values()
    assert [m["mappings"]["properties"]["auto_keyphrases"]["type"] for m in mappings] == [
        "keyword"
    ] * 2


def test_a_watcher_waits_for_its_index_and_outlasts_its_replacement(opensearch, watch):
    watcher = watch(opensearch)
    assert "There is no index" in wait_until(lambda: events(watcher, "error"))[0]["message"]
    for source, key in [(BEES, "honey bee"), (TIDES, "tidal turbine")]:
        opensearch.load({"a": source})
        await_tag(opensearch, "a", key)
        opensearch.call("DELETE", opensearch.name)


def test_a_write_block_only_delays(opensearch, watching):
    opensearch.create()
    watcher = watching(opensearch)
    watcher.send_signal(signal.SIGSTOP)
    opensearch.load({"a": BEES})
    opensearch.call("PUT", f"{opensearch.name}/_settings", {"blocks.write": True})
    watcher.send_signal(signal.SIGCONT)
    assert "write block" in wait_until(lambda: events(watcher, "error"))[0]["message"]
    opensearch.call("PUT", f"{opensearch.name}/_settings", {"blocks.write": False})
    await_tag(opensearch, "a", "honey bee")


def test_without_the_right_to_monitor_a_watcher_still_finds_changes(opensearch, watching):
    def intercept(request, body, forward):
        return (403, {}, b"") if "/_stats" in request.path else forward(dict(request.headers), body)

    opensearch.create()
    with proxy(opensearch.direct_url, intercept) as url:
        watching(SimpleNamespace(address=f"{url}/{opensearch.name}"))
        opensearch.load({"a": BEES})
        await_tag(opensearch, "a", "honey bee")


@pytest.mark.parametrize(
    ("command", "words"),
    [(("reindex", "--top", 2), "top 10 instead of 2"), (("remove",), "removed")],
)
def test_a_watcher_never_undoes_another_run(cli, opensearch, watch, watching, command, words):
    opensearch.load({"a": BEES})
    watcher = watching(opensearch)
    cli(*command, "--index", opensearch.address)
    after = opensearch.sources()
    assert watcher.wait(60) == 1 and words in watcher.log.read_text()
    assert watch(opensearch).wait(60) == 1
    assert opensearch.sources() == after


def test_an_unsafe_index_is_refused_at_the_start(opensearch, watch):
    opensearch.create({"_source": {"excludes": ["secret"]}})
    watcher = watch(opensearch)
    assert watcher.wait(60) == 1 and "secret" in watcher.log.read_text()


def test_a_watcher_says_that_it_is_waiting_for_a_server(watch):
    with dead_port() as port:
        watcher = watch(SimpleNamespace(address=f"http://user:hunter2@127.0.0.1:{port}/books"))
        wait_until(lambda: len(events(watcher, "error")) > 1)
    assert "Cannot reach" in watcher.log.read_text() and "hunter2" not in watcher.log.read_text()


def test_through_celery_with_a_late_worker_lag_and_metrics(cli, opensearch, watch, redis_url):
    opensearch.create()
    job, port = ("--index", opensearch.address, "--broker", redis_url), free_port()
    watcher = watch(opensearch, "--broker", redis_url, "--metrics", port)
    wait_until(lambda: events(watcher, "swept"))
    opensearch.load({"a": BEES})
    assert "No worker" in wait_until(lambda: events(watcher, "notice"))[0]["message"]
    assert cli.json("status", *job)["lag_seconds"] > 2
    cli.start("worker", *job)
    wait_until(lambda: events(watcher, "written"))
    metrics = urllib3.request("GET", f"http://127.0.0.1:{port}/metrics").data.decode()
    assert 'phrasemill_documents_total{result="written"} 1.0' in metrics
    assert "\nphrasemill_lag_seconds " in metrics
    assert "Lag: " in cli("status", *job).stdout


def test_on_solr_a_new_unstored_field_stops_the_writes(new_solr, watching):
    solr = new_solr().create()
    watcher = watching(solr, "--commit")
    solr.load({"a": BEES})
    wait_until(lambda: solr.count("auto_keyphrases:*") == 1)
    solr.load({"b": TIDES | {"notes_unstored": "precious"}})
    assert "notes_unstored" in wait_until(lambda: events(watcher, "error"))[0]["message"]
    solr.add({"commit": {}})
    assert solr.count("notes_unstored:precious") == 1


@pytest.mark.parametrize("is_restarted", [False, True])
def test_field_names_follow_an_alias_to_its_next_index(cli, opensearch, watching, is_restarted):
    server, old, new = opensearch, f"{opensearch.name}-1", f"{opensearch.name}-2"
    server.create(name=old, aliases={server.name: {}})
    server.load({"a": {"title": "Notes", "body": BEES["text"]}})
    cli("reindex", "--index", server.address, "--keyphrases-field", "tags", "--text-field", "body")
    watcher = watching(server)
    await_rounds(cli, server)
    if is_restarted:
        kill_group(watcher)
    server.load({"b": {"title": "Notes", "body": TIDES["text"]}}, new)
    actions = [{"add": {"index": new, "alias": server.name}}, {"remove_index": {"index": old}}]
    server.call("POST", "_aliases", {"actions": actions})
    if is_restarted:
        watching(server)
    wait_until(lambda: "auto_keyphrases_stamp" in server.sources()["b"])
    assert "tidal turbine" in server.sources()["b"]["tags"]
