"""A write that the old core commits during a reload is hidden from the new one's version check."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
import urllib3

from phrasemill.index.location import Location
from phrasemill.index.protocol import Write
from phrasemill.index.registry import open_index
from tests.conftest import SOLRS
from tests.index.test_contract import SETTINGS, read_all, tags_for
from tests.support.documents import BEES, TIDES, many
from tests.support.shim import proxy

EDIT = {"add": {"doc": TIDES | {"id": "é"}}}
DELETE = {"delete": {"id": "é"}}
MORE_THAN_IS_LOGGED = 250


@pytest.fixture(params=SOLRS)
def solr(request, new_solr):
    solr = new_solr(request.param).create(numShards=1)
    solr.load({"é": BEES, "other": BEES})
    return solr


@pytest.fixture
def index(solr):
    with closing(open_index(Location(solr.address))) as index:
        index.prepare(SETTINGS)
        yield index


@contextmanager
def through(solr, intercept):
    with (
        proxy(solr.url, intercept) as url,
        closing(open_index(Location(f"{url}/solr/{solr.name}"))) as index,
    ):
        index.prepare(SETTINGS)
        yield index


def tag(index, stored):
    (result,) = index.write_tags([(stored, tags_for(stored, ["bee"]))], SETTINGS)
    return result


def read(index, name):
    (stored,) = read_all(index, ids=[name])
    return stored


def send_across_a_reload(solr, command, meanwhile=lambda: None):
    def slow_body():
        yield b"{" + b" " * 20_000  # more than is buffered, so that the old core takes the request
        time.sleep(0.3)
        solr.admin("cores", action="RELOAD", core=core)
        meanwhile()
        yield json.dumps(command).encode()[1:]

    (core,) = (name for name in solr.admin("cores")["status"] if name.startswith(solr.name))
    url, headers = f"{solr.address}/update?softCommit=true", {"content-type": "text/json"}
    assert urllib3.request("POST", url, body=slow_body(), headers=headers).status == 200


def assert_kept(solr, command):
    assert solr.sources().get("é") == (TIDES if command is EDIT else None)


def test_each_load_of_a_core_is_refreshed_before_a_write(solr, index):
    for _ in range(2):
        solr.load({"é": BEES})
        stored = read(index, "é")
        send_across_a_reload(solr, EDIT)
        solr.load(many(MORE_THAN_IS_LOGGED), commit=False)
        assert tag(index, stored) is Write.CHANGED
        assert_kept(solr, EDIT)


@pytest.mark.parametrize("command", [EDIT, DELETE], ids=["edit", "delete"])
def test_a_request_that_outlasts_the_refresh_is_found_in_the_log(solr, index, command):
    def tag_and_commit():
        assert tag(index, read(index, "other")) is Write.DONE
        solr.add({"commit": {}})

    stored = read(index, "é")
    send_across_a_reload(solr, command, tag_and_commit)
    solr.load(many(5), commit=False)
    assert tag(index, stored) is Write.CHANGED
    assert_kept(solr, command)


def test_one_that_the_log_has_forgotten_is_found_by_our_own_write(solr, index):
    stored = read(index, "é")
    send_across_a_reload(solr, EDIT, lambda: tag(index, read(index, "other")))
    solr.load(many(MORE_THAN_IS_LOGGED), commit=False)
    assert tag(index, stored) is Write.CHANGED
    assert_kept(solr, EDIT)


def test_a_commit_just_before_one_of_our_writes_is_found_before_the_next(solr):
    before_the_update = []

    def intercept(request, body, forward):
        if "/update" in request.path and before_the_update:
            before_the_update.pop()()
        return forward(dict(request.headers), body)

    def commit_late():
        may_finish.set()
        upload.result()

    reloaded, may_finish = threading.Event(), threading.Event()
    with through(solr, intercept) as index, ThreadPoolExecutor() as pool:
        stored = read(index, "é")
        upload = pool.submit(
            send_across_a_reload, solr, EDIT, lambda: (reloaded.set(), may_finish.wait(60))
        )
        assert reloaded.wait(60)
        before_the_update.append(commit_late)
        assert tag(index, read(index, "other")) is Write.DONE
        assert tag(index, stored) is Write.CHANGED
    assert_kept(solr, EDIT)


def test_ordinary_writes_cause_no_further_refresh(solr):
    refreshes = []

    def intercept(request, body, forward):
        if b"getFingerprint" in body:
            refreshes.append(body)
        return forward(dict(request.headers), body)

    solr.load(many(5))
    rounds = [
        [],
        [EDIT, DELETE],
        [[{"id": "family", "parts": [{"id": "child"}]}], [{"id": "other", "year": {"set": 1}}]],
        [[{"id": ["listed"]}]],
        [EDIT, {"delete": {"query": "id:é OR id:d2"}}],
    ]
    with through(solr, intercept) as index:
        for number, commands in enumerate(rounds):
            for command in commands:
                solr.add(command, commit=False)
            assert tag(index, read(index, f"d{number}")) is Write.DONE
    assert len(refreshes) == 1


def test_nothing_is_recorded_while_other_cores_may_still_be_reloading(new_solr):
    late_reload, seen_reloading = threading.Timer(0.5, lambda: None), []

    def intercept(request, body, forward):
        if body and "/config/params" in request.path:
            seen_reloading.append(late_reload.is_alive())
        reply = forward(dict(request.headers), body)
        if b"add-field" in body:
            late_reload.start()
        return reply

    with through(new_solr("solrcloud-1").create(), intercept) as index:
        assert index.settings() == SETTINGS
    assert late_reload.ident
    assert seen_reloading == [False]
