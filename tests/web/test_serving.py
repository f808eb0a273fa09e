"""What does not depend on the engine: who gets in, limits, extraction, and the two commands."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
import urllib3

from phrasemill import Document, Extractor
from phrasemill.core.errors import OptionError, WorkerError
from phrasemill.core.options import ExtractionOptions
from phrasemill.web import extraction
from phrasemill.web.access import MAX_BODY_BYTES, Access
from phrasemill.web.extraction import ExtractionRequest
from tests.support.commands import has_ended, wait_until
from tests.support.documents import BEES, TIDES
from tests.support.engines import Embedded
from tests.support.shim import proxy
from tests.web.shelves import fill
from tests.web.sites import Site, parsed, serving, texts

DOCUMENTS = {
    "bees": (BEES | {"section": "Farming", "year": 2020}, ["honey bee", "nectar"]),
    "tides": (TIDES | {"section": "Energy"}, ["tidal turbine"]),
}


@pytest.fixture(scope="module")
def index_path(tmp_path_factory):
    engine = Embedded(tmp_path_factory.mktemp("site") / "site.db")
    fill(engine, DOCUMENTS)
    return engine.path


@pytest.fixture(scope="module")
def site(index_path):
    options = ("--metadata-field", "section", "--allow-host", "Library.example", "--top", 5)
    before = index_path.read_bytes()
    with serving(index_path.parent, "--index", index_path, *options) as started:
        yield started
    assert index_path.read_bytes() == before


def extraction_process(site):
    (found,) = psutil.Process(site.process.pid).children()
    return found


def test_it_listens_on_loopback_alone(site):
    connections = psutil.Process(site.process.pid).net_connections()
    assert {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_listening_elsewhere_takes_a_token_or_an_opt_out():
    for host in ("0.0.0.0", "::", "", "library.example"):
        with pytest.raises(OptionError, match="--public"):
            Access(host)
        assert Access(host, public=True).admits("")
        assert not Access(host, token="secret", public=True).admits("")


def test_foreign_host_names_are_refused(site):
    for host in ("localhost:1", "127.0.0.1", "[::1]:8000", "library.EXAMPLE:443"):
        site.get("/", headers={"Host": host})
    for host in (
        "other.example",
        "localhost.other.example",
        "localhost@other.example",
        "192.0.2.1",
    ):
        assert b"--allow-host" in site.get("/api/search", 400, headers={"Host": host}).data
    assert Access("0.0.0.0", public=True).is_own("192.0.2.1:8000", local_address="192.0.2.1")


def test_a_token_is_asked_of_all_but_the_health_check(cli, index_path):
    site = Site(cli.start("serve", "--port", 0, "--index", index_path, PHRASEMILL_TOKEN="s3cret"))
    for path in ("/", "/api/search", "/document?id=bees", "/v1/projects", "/health/../api/search"):
        assert "Basic" in site.get(path, 401).headers["www-authenticate"]
    for wrong in ("Bearer wrong", "Bearer", "s3cret", "Basic ???", "Bearer sécret"):
        site.get("/", 401, headers={"Authorization": wrong})
    site.get("/", headers={"Authorization": "Bearer s3cret"})
    site.get("/", headers=urllib3.make_headers(basic_auth="anyone:s3cret"))
    site.request("HEAD", "/health")
    assert "s3cret" not in site.process.log.read_text()


def test_every_reply_has_a_content_security_policy(site):
    for path, status in {"/": 200, "/cloud.svg": 200, "/api/search": 200, "/absent": 404}.items():
        headers = site.get(path, status).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"


def test_the_chosen_fields_replace_the_usual_ones(site):
    assert texts(site.page("/document", id="bees"), "//dl/*") == ["Section", "Farming"]
    assert site.json("/api/search", filter="section=Energy")["hits"][0]["id"] == "tides"
    site.get("/api/search", 400, filter="year=2020")


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"limit": 1001}, "limit"),
        ({"facet_limit": "many"}, "facet_limit"),
        ({"offset": 10**30}, "first 10,000"),
        ({"facet": [*map(str, range(51))]}, "50 facets"),
        ({"q": "word " * 101}, "100 words"),
        ({"filter": "section"}, "year=2020"),
    ],
)
def test_a_request_past_a_limit_is_told_why(site, parameters, cause):
    assert cause in site.json("/api/search", 400, **parameters)["detail"]


def test_a_large_body_is_refused_however_it_comes(site):
    for body in (b"x" * (MAX_BODY_BYTES + 1), iter([b"x" * (MAX_BODY_BYTES // 2)] * 3)):
        assert b"10,000,000 bytes" in site.request("POST", "/api/extract", 413, body=body).data


def test_extraction_is_that_of_the_library(site):
    for method in (None, "lda"):
        reply = site.request("POST", "/api/extract", json=BEES | {"method": method}).json()
        own = Extractor(method, top=5).extract(BEES["text"], BEES["title"])
        assert reply == {"language": "en", "keyphrases": [each.to_json() for each in own]}
    for wrong in ({}, {"text": 1}, {"text": "x", "method": "magic"}, {"text": "x", "tpo": 3}):
        assert site.request("POST", "/api/extract", 400, json=wrong).json()["detail"]
    assert b"application/json" in site.post_form("/api/extract", 400, text="x").data


def test_trying_a_text_shows_both_methods(site):
    text = f"\n</textarea> {BEES['text']}"
    page = parsed(site.post_form("/try", text=text))
    assert texts(page, "//div[@id='results']//h2") == ["SVM machine-made", "LDA machine-made"]
    assert texts(page, "//ol/li/span[1]").count("honey bee") == 2
    assert page.xpath("//textarea")[0].text.endswith(text)
    assert "None found" in parsed(site.post_form("/try", text=" ")).text_content()


def test_searches_go_on_while_extraction_is_stuck_and_its_queue_is_bounded(site):
    def extract():
        return site.request("POST", "/api/extract", None, json=BEES).status

    stuck = extraction_process(site)
    with ThreadPoolExecutor(extraction.MAX_WAITING + 1) as threads:
        stuck.suspend()
        try:
            replies = as_completed(
                [threads.submit(extract) for _ in range(extraction.MAX_WAITING + 1)]
            )
            assert next(replies).result() == 503
            assert site.json("/api/search", q="bees")["total"] == 1
        finally:
            stuck.resume()
        assert [reply.result() for reply in replies] == [200] * extraction.MAX_WAITING


def test_a_dead_extraction_process_is_replaced(site):
    (dead := extraction_process(site)).kill()
    wait_until(lambda: has_ended(dead))
    assert site.request("POST", "/api/extract", json=BEES).json()["keyphrases"]


def test_an_extraction_that_overruns_is_ended(monkeypatch):
    with closing(extraction.ExtractionProcess(ExtractionOptions())) as process:
        with monkeypatch.context() as patch, pytest.raises(WorkerError, match="shorter text"):
            patch.setattr(extraction, "MAX_SECONDS", 0)
            process.run(ExtractionRequest([Document(passages=(BEES["text"] * 1000,))]))
        (found,) = process.run(ExtractionRequest([Document(passages=(TIDES["text"],))]))
        assert found.keyphrases[0].key == "tidal turbine"


def test_the_api_is_described(site):
    paths = site.json("/openapi.json")["paths"]
    assert {"/api/search", "/api/cloud", "/api/extract", "/api/status", "/health"} <= paths.keys()
    assert [heading.split()[1] for heading in texts(site.page("/docs"), "//h2")] == list(paths)


def test_without_a_vocabulary_there_is_no_annif_project(site):
    assert site.json("/v1/projects") == {"projects": []}
    assert (
        "--vocabulary" in site.post_form("/v1/projects/x/suggest", 404, text="x").json()["detail"]
    )


def test_an_empty_index_a_lost_one_and_ctrl_c(cli, embedded):
    embedded.load({})
    site = Site(cli.start("serve", "--port", 0, "--index", embedded.path))
    assert "The collection is empty" in site.page("/").text_content()
    site.get("/status")
    embedded.load({"bees": BEES})
    assert "No document has keyphrases yet" in site.page("/").text_content()
    embedded.path.unlink()
    assert "does not exist" in site.page("/", 503).text_content()
    assert embedded.path.name not in site.json("/health", 503)["detail"]
    child = extraction_process(site)
    site.process.send_signal(signal.SIGINT)
    assert site.process.wait(60) == 0
    assert has_ended(child) and "Traceback" not in site.process.log.read_text()


def test_a_start_that_cannot_work_says_why(cli, index_path):
    assert "There is no index" in cli("serve", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--index", index_path, "--port", taken.getsockname()[1], status=1)
        assert "Choose another --port" in refused.stderr
    refused = cli("serve", "--index", index_path, "--port", 0, "--model", "absent.model", status=1)
    assert "absent.model" in refused.stderr


def test_a_reader_is_told_when_the_engine_is_down(cli, opensearch):
    opensearch.load({"bees": BEES})
    outage = []

    def intercept(request, body, forward):
        return (503, {}, b"") if outage else forward(dict(request.headers), body)

    with proxy(opensearch.direct_url, intercept) as url:
        site = Site(cli.start("serve", "--port", 0, "--index", f"{url}/{opensearch.name}"))
        assert site.json("/api/search")["total"] == 1
        outage.append(True)
        text = site.page("/", 503).text_content()
        site.get("/health", 503)
        outage.clear()
        site.get("/health")
    assert "not answering" in text and url not in text
    assert url in site.process.log.read_text()


def test_the_cloud_command(cli, index_path):
    def tags(picture):
        return sorted(text.text for text in ElementTree.fromstring(picture).findall(".//{*}text"))

    def cloud(*arguments, **options):
        return cli("cloud", "--index", index_path, *arguments, **options)

    assert tags(cloud().stdout) == ["honey bee", "nectar", "tidal turbine"]
    assert tags(cloud("bees", "--facet", "nectar").stdout) == ["honey bee"]
    cloud("--filter", "section=Energy", "--output", "energy.svg")
    assert tags(Path("energy.svg").read_text()) == ["tidal turbine"]
    assert "no cloud" in cloud("wasps", "--output", "energy.svg", status=1).stderr
    assert "must end in .svg" in cloud("--output", index_path, status=2).stderr
