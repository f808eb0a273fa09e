"""Real worker processes, on a real Redis."""

import base64
import json
import os
import signal
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import redis
import urllib3
from celery import Celery

from phrasemill.core import retry
from phrasemill.index.location import Location
from phrasemill.workers import celery_app, celery_runner
from phrasemill.workers.celery_app import queue_name
from tests.support.commands import dead_port, events, free_port, kill_group, wait_until
from tests.support.documents import BEES, TIDES, corpus, examples, many, write_jsonl
from tests.support.engines import own_fields
from tests.support.servers import OwnServer


@pytest.fixture
def through(redis_url):
    return lambda engine: ("--broker", redis_url, "--index", engine.address)


def slow_lane(engine):
    return queue_name(Location(engine.address)) + celery_runner._LOW_PRIORITY_SUFFIX


def tagged(cli, engine):
    return cli.json("status", "--index", engine.address)["tagged"]


def test_a_worker_tags_real_abstracts_that_another_client_loaded(cli, server, through, shared):
    sources = {record["id"]: record for record in corpus(shared, "inspec.dev")}
    server.load(sources)
    worker = cli.start("worker", *through(server), "--jobs", 2)
    assert cli.json("reindex", *through(server))["tagged"] == 500
    assert sum(event["written"] for event in events(worker, "written")) == 500

    after = server.sources()
    assert own_fields(after) == sources
    assert all(source["auto_keyphrases"] for source in after.values())
    request = {
        "size": 0,
        "aggs": {"keys": {"terms": {"field": "auto_keyphrases", "shard_size": 9999}}},
    }
    buckets = server.call("POST", f"{server.name}/_search", request)["aggregations"]["keys"][
        "buckets"
    ]
    counts = Counter(key for source in after.values() for key in source["auto_keyphrases"])
    assert [bucket["doc_count"] for bucket in buckets] == [n for _, n in counts.most_common(10)]

    writes = server.writes()
    assert cli.json("reindex", *through(server)) == {"tagged": 0, "up_to_date": 500, "failed": 0}
    assert server.writes() == writes

    worker.send_signal(signal.SIGTERM)
    assert worker.wait(60) == 0


def test_a_worker_may_start_before_its_embedded_index_exists(cli, embedded, through):
    cli.start("worker", *through(embedded), "--jobs", 2)
    assert (
        cli.json("ingest", write_jsonl("in.jsonl", examples()), *through(embedded))["tagged"] == 60
    )
    cli("ingest", "in.jsonl", "--index", "local.db")
    assert cli.json("search", "--index", embedded.address) == cli.json(
        "search", "--index", "local.db"
    )


def test_a_worker_with_other_settings_writes_nothing_and_says_why(cli, embedded, through):
    embedded.load({"a": BEES})
    worker = cli.start("worker", *through(embedded), "--top", 3)
    assert "top 3 instead of 10" in cli("reindex", *through(embedded), status=1).stderr
    assert "top 3 instead of 10" in worker.log.read_text()
    assert embedded.sources() == {"a": BEES}

    cli("reindex", *through(embedded), "--top", 3)
    assert "keeps its earlier settings" in cli("reindex", *through(embedded), status=1).stderr
    assert tagged(cli, embedded) == 1


def test_with_no_worker_for_this_index_a_run_says_so_and_gives_up(
    cli, embedded, through, redis_url, monkeypatch
):
    monkeypatch.setattr(celery_runner, "WORKER_WAIT_SECONDS", 1)
    embedded.load({"a": BEES})
    cli.start("worker", "--broker", redis_url, "--index", "another.db")
    message = cli("reindex", *through(embedded), status=1).stderr
    assert "No worker is listening" in message and "No worker came" in message
    with redis.Redis.from_url(redis_url) as client:
        queued = client.lrange(slow_lane(embedded), 0, -1)
    assert len(queued) == 1
    assert b'"content-type": "application/json"' in queued[0]


def test_a_run_waits_for_a_late_worker_even_if_the_queue_is_lost(cli, embedded, through, redis_url):
    embedded.load(many(60))
    run = cli.start("reindex", *through(embedded))
    wait_until(lambda: "No worker is listening" in run.log.read_text())
    with redis.Redis.from_url(redis_url) as client:
        assert client.delete(slow_lane(embedded))
    cli.start("worker", *through(embedded))
    assert run.wait(90) == 0
    assert tagged(cli, embedded) == 60


@pytest.mark.parametrize("victim", ["worker", "child"])
def test_a_run_survives_a_killed_worker(cli, embedded, through, victim):
    embedded.load(many(5000))
    worker = cli.start("worker", *through(embedded))
    run = cli.start("reindex", *through(embedded))
    wait_until(lambda: events(worker, "written"))
    if victim == "child":
        for child in psutil.Process(worker.pid).children():
            child.kill()
    else:
        kill_group(worker)
        assert tagged(cli, embedded) < 5000
        cli.start("worker", *through(embedded))
    assert run.wait(120) == 0, run.log.read_text()
    assert tagged(cli, embedded) == 5000


@pytest.mark.parametrize("command", ["reindex", "worker"])
def test_an_unreachable_broker_gets_a_sentence(cli, embedded, command):
    embedded.load({"a": BEES})
    with dead_port() as port:
        broker = f"redis://:hunter2@127.0.0.1:{port}/0"
        message = cli(command, "--index", embedded.address, "--broker", broker, status=1).stderr
    assert message.startswith(f"Error: Cannot reach the broker at redis://127.0.0.1:{port}/0")
    assert "hunter2" not in message


def test_a_broker_that_never_answers_gets_a_sentence(cli, embedded, monkeypatch):
    monkeypatch.setattr(celery_app, "_SOCKET_SECONDS", 0.1)
    embedded.load({"a": BEES})
    with socket.create_server(("127.0.0.1", 0)) as silent:
        broker = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        message = cli("reindex", "--index", embedded.address, "--broker", broker, status=1).stderr
    assert "Cannot reach the broker" in message and "Timeout" in message


@pytest.mark.parametrize("command", ["reindex", "status", "search", "init"])
def test_an_unreachable_server_gets_a_sentence(cli, command):
    with dead_port() as port:
        message = cli(command, "--index", f"http://127.0.0.1:{port}/books", status=1).stderr
    assert message == f"Error: Cannot reach http://127.0.0.1:{port}: Connection refused.\n"


def test_another_applications_celery_variables_are_ignored(cli, embedded, through, monkeypatch):
    embedded.load({"a": BEES})
    with dead_port() as port:
        monkeypatch.setenv("CELERY_BROKER_URL", f"redis://127.0.0.1:{port}/1")
        monkeypatch.setenv("CELERY_RESULT_BACKEND", "rpc://")
        cli.start("worker", *through(embedded))
        assert cli.json("reindex", *through(embedded))["tagged"] == 1


def test_when_the_broker_stays_dead_the_run_says_so_and_the_worker_can_be_stopped(
    cli, embedded, redis_url, monkeypatch
):
    monkeypatch.setattr(retry, "PATIENCE_SECONDS", 1)
    embedded.load(many(5000))
    with OwnServer("redis") as broker, ThreadPoolExecutor() as meanwhile:
        options = ("--broker", broker.url, "--index", embedded.address)
        worker = cli.start("worker", *options)
        meanwhile.submit(lambda: wait_until(lambda: events(worker, "written")) and broker.kill())
        assert "Error: Cannot reach the broker" in cli("reindex", *options, status=1).stderr
    os.killpg(worker.pid, signal.SIGTERM)
    assert worker.wait(120) in (0, 1)


def test_a_run_outlasts_a_restart_of_the_broker(cli, embedded, redis_url):
    embedded.load(many(3000))
    with OwnServer("redis") as broker:
        options = ("--broker", broker.url, "--index", embedded.address)
        worker, run = cli.start("worker", *options), cli.start("reindex", *options)
        wait_until(lambda: events(worker, "written"))
        broker.kill()
        broker.start()
        assert run.wait(120) == 0, run.log.read_text()
    assert tagged(cli, embedded) == 3000


def test_the_queue_stays_short_and_a_fresh_document_goes_ahead_of_it(
    cli, embedded, through, redis_url
):
    embedded.load(many(12_000))
    cli.start("reindex", *through(embedded))
    with redis.Redis.from_url(redis_url) as client:
        wait_until(lambda: client.llen(slow_lane(embedded)) == celery_runner.LONGEST_QUEUE)
        embedded.load({"fresh": BEES})
        send_ids(redis_url, embedded, ["fresh"])
        assert client.llen(slow_lane(embedded)) == celery_runner.LONGEST_QUEUE
    worker = cli.start("worker", *through(embedded))
    assert wait_until(lambda: events(worker, "written"))[0]["written"] == 1


def send_ids(broker, engine, ids):
    """As the manual tells an application to."""
    with Celery(broker=broker, set_as_current=False) as app:
        app.send_task("phrasemill.tag", [ids], queue=queue_name(Location(engine.address)))


def test_an_application_names_the_documents_to_tag(cli, engine, through, redis_url):
    engine.load({"7": BEES, "a,b": TIDES, "other": BEES})
    cli("init", "--index", engine.address)
    worker = cli.start("worker", *through(engine))
    send_ids(redis_url, engine, [{"not": "an id"}])
    send_ids(redis_url, engine, [7, "a,b", "absent"])
    wait_until(lambda: sum(event["written"] for event in events(worker, "written")) == 2)
    assert {name for name, s in engine.sources().items() if "auto_keyphrases" in s} == {"7", "a,b"}
    assert "list of at most 10,000 ids" in events(worker, "error")[0]["message"]


def test_a_named_document_is_tagged_once_solr_shows_it(cli, new_solr, through, redis_url):
    solr = new_solr().create()
    cli("init", "--index", solr.address)
    solr.load({"shown": TIDES})
    solr.load({"late": BEES}, commit=False)
    worker = cli.start("worker", *through(solr))
    send_ids(redis_url, solr, ["shown", "late"])
    wait_until(lambda: events(worker, "written"))
    wait_until(lambda: "auto_keyphrases" in solr.sources()["late"])


def test_a_worker_isolates_what_crashes_or_hangs_and_counts_it(cli, embedded, through, faulty):
    embedded.load(many(20) | {"crashes": BEES, "hangs": BEES})
    port = free_port()
    worker = cli.start(
        "worker", *through(embedded), "--time-limit", 3, "--metrics", port, "--jobs", 2
    )
    assert cli.json("reindex", *through(embedded), status=1)["tagged"] == 20
    assert {event["where"]: event["cause"] for event in events(worker, "failed")} == {
        "document 'crashes'": "extraction crashed (SIGKILL)",
        "document 'hangs'": "extraction did not finish in 3 seconds",
    }
    metrics = urllib3.request("GET", f"http://127.0.0.1:{port}/metrics").data.decode()
    assert 'phrasemill_documents_total{result="written"} 20.0' in metrics
    assert 'phrasemill_documents_total{result="failed"} 2.0' in metrics

    assert cli.json("remove", *through(embedded))["removed"] == 22


def test_no_secret_reaches_a_task_or_a_log(cli, opensearch, redis_url):
    opensearch.load({"a": BEES})
    with OwnServer("redis") as broker, redis.Redis.from_url(broker.url) as client:
        client.ping()
        client.config_set("requirepass", "hunter1")
        options = (
            *("--index", opensearch.address.replace("//", "//user:hunter2@")),
            *("--broker", broker.url.replace("//", "//:hunter1@"), "--api-key", "hunter3"),
        )
        run = cli.start("reindex", *options)
        (message,) = wait_until(lambda: client.lrange(slow_lane(opensearch), 0, -1))
        worker = cli.start("worker", *options)
        assert run.wait(90) == 0
        broker.kill()
        wait_until(lambda: "Cannot connect" in worker.log.read_text())
    body = base64.b64decode(json.loads(message)["body"]).decode()
    assert "Honey" not in body
    assert "hunter" not in message.decode() + body + run.log.read_text() + worker.log.read_text()


def test_a_worker_with_a_bad_model_says_so_at_once(cli, embedded, through):
    message = cli("worker", *through(embedded), "--model", "absent.model", status=1).stderr
    assert "Cannot read the model absent.model" in message


def test_another_applications_unfinished_task_is_not_requeued(cli, embedded, redis_url):
    embedded.load({"a": BEES})
    with OwnServer("redis") as broker, redis.Redis.from_url(broker.url) as client:
        # As a worker leaves a task while it runs, for longer than our visibility timeout.
        for queue, key in {"theirs": "unacked", "ours": "phrasemill:unacked"}.items():
            with Celery(broker=broker.url, set_as_current=False) as app:
                app.send_task("long.task", queue=queue)
            message = json.loads(client.rpop(queue))
            tag = message["properties"]["delivery_tag"]
            client.hset(key, tag, json.dumps([message, "", queue]))
            client.zadd(f"{key}_index", {tag: 1})
        cli.start("worker", "--broker", broker.url, "--index", embedded.address)
        wait_until(lambda: client.llen("ours") or client.llen("theirs"))
        assert (client.llen("theirs"), client.hlen("unacked")) == (0, 1)


def test_where_forking_is_unsafe_a_worker_does_without(cli, embedded, through, faulty):
    embedded.load(many(300) | {"crashes": BEES})
    port = free_port()
    worker = cli.start("worker", *through(embedded), "--jobs", 2, "--metrics", port, NO_FORK="1")
    assert cli.json("reindex", *through(embedded), status=1)["tagged"] == 300
    children = psutil.Process(worker.pid).children()
    assert children and all("phrasemill.core.pool" in child.cmdline() for child in children)
    metrics = urllib3.request("GET", f"http://127.0.0.1:{port}/metrics").data.decode()
    assert 'phrasemill_documents_total{result="written"} 300.0' in metrics
    worker.send_signal(signal.SIGTERM)
    assert worker.wait(60) == 0
