"""Everything is killed in turn while another client writes. FAULT_OPERATIONS sets the length."""

import itertools
import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import pytest
import urllib3

from phrasemill import Document
from tests.support.commands import events, kill_group, wait_until
from tests.support.documents import examples
from tests.support.engines import OpenSearch, own_fields
from tests.support.servers import OwnServer
from tests.support.solr import Solr

OPERATIONS = int(os.environ.get("FAULT_OPERATIONS", "1000"))


class Application:
    """Repeats each write until it is acknowledged, and remembers what the index should hold.

    It numbers the versions of every second document itself, from 1, where the engine allows that.
    """

    def __init__(self, engine):
        self._engine, self._random, self._texts = engine, random.Random(0), examples()
        self.documents, self.done, self.is_engine_restarting = {}, 0, False
        self._versions = Counter()

    def write_until(self, count):
        while self.done < count:
            chance, texts = self._random.random(), self._random.choice(self._texts)
            # Recent documents are the likeliest to be in a worker's hands.
            name = self._random.choice(list(self.documents)[-100:] or [""])
            if chance < 0.45 or not name:
                name = f"d{self._random.randrange(OPERATIONS)}"
                self.documents[name] = {
                    "title": texts["title"],
                    "text": texts["text"],
                    "count_s": "0",
                }
                self._send("put", name, self.documents[name])
            elif chance < 0.85:
                change = {"text": texts["text"]} if chance < 0.7 else {"count_s": str(self.done)}
                self.documents[name] = self.documents[name] | change
                self._send("edit", name, change)
            else:
                del self.documents[name]
                self._send("delete", name, None)
            self.done += 1

    def _send(self, kind, name, values):
        self._versions[name] += 1
        attempts = itertools.count()

        def is_acknowledged():
            is_repeated = next(attempts)
            with suppress(urllib3.exceptions.HTTPError):
                reply = self._request(kind, name, values)
                if reply.status == 409 and self._numbers_versions(name):
                    # Only a write that landed though its reply was lost may have taken the number.
                    assert is_repeated, reply.data
                    return True
                return reply.status < 300 or b'"result":"not_found"' in reply.data
            return False

        wait_until(is_acknowledged, 400)

    def _numbers_versions(self, name):
        return isinstance(self._engine, OpenSearch) and int(name[1:]) % 2

    def _request(self, kind, name, values):
        index = self._engine.name
        if isinstance(self._engine, Solr):
            # During a replay, Solr itself would apply a partial edit to an old version.
            if kind == "edit" and self.is_engine_restarting:
                values = self.documents[name]
            elif kind == "edit":
                values = {field: {"set": value} for field, value in values.items()}
            body = [values | {"id": name}] if values else {"delete": {"id": name}}
            return self._engine.raw(f"{index}/update", body)
        if self._numbers_versions(name):
            path = f"{index}/_doc/{name}?version={self._versions[name]}&version_type=external"
            return self._engine.raw("PUT" if values else "DELETE", path, self.documents.get(name))
        if kind == "edit":
            return self._engine.raw("POST", f"{index}/_update/{name}", {"doc": values})
        return self._engine.raw(kind.upper(), f"{index}/_doc/{name}", values)


@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("kind", "version"), [("opensearch", "3.5.0"), ("solr", "10.0.0")])
def test_nothing_is_lost(cli, extractor, redis_url, kind, version):
    with OwnServer(kind, version) as server, OwnServer("redis") as broker:
        if kind == "solr":
            engine = Solr(server.url, "books").create(stock=True)
        else:
            (engine := OpenSearch(server.url, server.url, "books")).create()
        job = ("--index", engine.address, "--broker", broker.url)
        cli("init", *job[:2])
        running = {command: cli.start(command, *job) for command in ("worker", "watch")}
        application = Application(engine)

        def restart(victim):
            if victim in running:
                kill_group(running[victim])
                running[victim] = cli.start(victim, *job)
            else:
                victim.kill()
                victim.start()

        def has_tagged_since(moment):
            return any(event["time"] > moment for event in events(running["watch"], "written"))

        # The watcher goes first, so that the sweep of its restart cannot mend the later faults.
        victims = ["watch", "worker", broker, server]
        share = OPERATIONS // (2 * len(victims))
        with ThreadPoolExecutor(1) as client:
            for number, victim in enumerate(victims):
                moment = datetime.now(UTC).isoformat()
                application.write_until((2 * number + 1) * share)
                wait_until(partial(has_tagged_since, moment), 200)
                writing = client.submit(application.write_until, (2 * number + 2) * share)
                wait_until(lambda number=number: application.done > (2 * number + 1.5) * share)
                application.is_engine_restarting = victim is server
                restart(victim)
                writing.result()
        assert application.done == OPERATIONS

        def is_settled():
            assert all(process.poll() is None for process in running.values())
            time.sleep(1)
            return cli.json("status", *job, "--verify")["pending"] == 0

        engine.sources()  # publishes the application's last writes
        wait_until(is_settled, 200)
        after = engine.sources()
    assert own_fields(after) == application.documents
    texts = (Document(title=s["title"], passages=(s["text"],)) for s in after.values())
    expected = [[keyphrase.key for keyphrase in found] for found in extractor.extract_many(texts)]
    assert [source["auto_keyphrases"] for source in after.values()] == expected
