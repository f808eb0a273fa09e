"""The pages and the API on each engine. Expected counts come from the data, so engines agree."""

import random
import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import pytest
import urllib3

from phrasemill.index.location import Location
from phrasemill.index.registry import open_index
from phrasemill.index.search import View
from phrasemill.web.choices import Choices
from phrasemill.web.public_index import PublicIndex
from tests.conftest import SERVERS
from tests.support.engines import Embedded, OpenSearch
from tests.web.shelves import fill, lasting_engine
from tests.web.sites import serving, texts

MARKUP = '<script>alert("x")</script><img src=x onerror=y> & {{ 7*7 }}'
TOPICS = {
    "bees": ["honey bee", "nectar", "city garden"],
    "tides": ["tidal turbine", "salt water", "strait"],
}


def _library():
    chance, documents = random.Random(6), {}
    for number in range(45):
        topic = "tides" if number % 3 else "bees"
        keys = ["survey", *chance.sample(TOPICS[topic], 2), f"site {number % 7}"]
        source = {
            "title": f"Report {number}",
            "text": f"{'Some opening words. ' * 30}On {topic}: {keys[1].title()}s and more.",
            "authors": ["Darwin, Charles" if topic == "bees" else "Newton, Isaac"],
            "year": 2000 + number % 4,
            "salary": "confidential",
        }
        documents[f"r{number}"] = source, keys
    odd = {"title": MARKUP, "text": f"Markup: {MARKUP}", "journal": MARKUP}
    return documents | {'a/b?c#d&"e"': (odd, [MARKUP]), "new": ({"text": "Untagged."}, None)}


LIBRARY = _library()


def expected(word="", facet=(), exclude=(), year=None):
    hits = [
        keys or []
        for source, keys in LIBRARY.values()
        if word in source["text"]
        and year in (None, source.get("year"))
        and set(facet) <= set(keys or [])
        and set(exclude).isdisjoint(keys or [])
    ]
    counts = Counter(key for keys in hits for key in keys)
    return len(hits), sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


@pytest.fixture(scope="module", params=["embedded", SERVERS[0], "solrcloud-1"])
def shelf(request):
    engine = lasting_engine(request, request.param)
    fill(engine, LIBRARY)
    return engine


@pytest.fixture(scope="module")
def site(shelf, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("site"), "--index", shelf.address) as started:
        yield started


@pytest.mark.parametrize(
    ("word", "narrowing"),
    [
        ("", {}),
        ("bees", {}),
        ("", {"facet": ["strait", "salt water"]}),
        ("tides", {"facet": ["strait"], "exclude": ["site 1", "site 2"]}),
        ("", {"exclude": ["survey"]}),
    ],
)
def test_counts(site, word, narrowing):
    reply = site.json("/api/search", q=word, **narrowing)
    counts = [(facet["key"], facet["count"]) for facet in reply["facets"]]
    assert (reply["total"], counts) == expected(word, **narrowing)
    assert texts(site.page("/", q=word, **narrowing), "//h1")[0].startswith(f"{reply['total']} doc")


def test_the_api_gives_what_the_commands_print(site, shelf, cli):
    printed = cli.json("search", "bees", "--facet", "nectar", "--index", shelf.address)
    assert site.json("/api/search", q="bees", facet="nectar") == printed
    assert site.json("/api/search", q="", facet="")["total"] == len(LIBRARY)
    status = {"documents": 47, "tagged": 46, "pending": 1, "failed": 0}
    assert site.json("/api/status") == status
    assert texts(site.page("/status"), "//p[@class='figure']") == ["46", "0", "1", "0"]
    assert site.json("/health") == {"status": "ok"}


def test_paging_shows_each_hit_once(site):
    titles, link = [], ["/?q=tides"]
    while link:
        page = site.page(link[0])
        titles += texts(page, "//ol[@class='hits']/li/h2")
        link = page.xpath("//a[@rel='next']/@href")
    assert sorted(titles) == sorted(f"Report {n}" for n in range(45) if n % 3)
    assert "last page" in site.page("/", q="tides", page=4).text_content()
    assert "first 10,000 hits" in site.page("/", 400, page=1001).text_content()


def test_a_snippet_shows_the_place_of_the_match(site):
    page = site.page("/", q="BEES")
    assert set(texts(page, "//p[@class='snippet']/mark")) >= {"bees"}
    assert all(snippet.startswith("… ") for snippet in texts(page, "//p[@class='snippet']"))


def test_a_cloud_by_frequency_or_by_what_is_distinctive(site):
    def cloud(**parameters):
        reply = site.json("/api/cloud", **parameters)
        return reply["by"], [(tag["key"], tag["count"]) for tag in reply["tags"]]

    assert cloud() == cloud(by="distinctive") == ("frequency", expected()[1])
    weights = [tag["weight"] for tag in site.json("/api/cloud")["tags"]]
    assert (weights[0], weights[-1]) == (1, 0) and weights == sorted(weights, reverse=True)
    assert cloud(filter="year=2001", by="frequency")[1] == expected(year=2001)[1]
    for bees in ({"q": "bees"}, {"filter": "authors=Darwin, Charles"}):
        assert cloud(**bees, by="frequency", size=1) == ("frequency", [("survey", 15)])
        by, tags = cloud(**bees, size=3)
        assert (by, {key for key, _ in tags}) == ("distinctive", set(TOPICS["bees"]))


def test_type_ahead_reaches_every_key(site):
    found = site.json("/api/search", facet_prefix="TUR", limit=0)["facets"]
    assert found == [{"key": "tidal turbine", "count": dict(expected()[1])["tidal turbine"]}]
    page = site.page("/keyphrases", q="bees", find="gar")
    assert texts(page, "//ul[@id='facets']//a[@class='pick']/span[1]") == ["city garden"]


def test_a_document_has_marks_scores_and_relatives(site):
    keys = LIBRARY["r0"][1]
    page = site.page("/document", id="r0")
    assert texts(page, "//article//mark") == [f"{keys[1].title()}s"]
    assert texts(page, "//ol[@class='scores']/li")[0] == "survey score 0.90"
    related = texts(page, "//ul[@class='related']//a")
    assert len(related) == 5 and "Report 0" not in related
    assert "machine-made" in page.text_content()
    (link,) = page.xpath("//a[text()='Darwin, Charles']/@href")
    assert texts(site.page(link), "//h1")[0].startswith("Tag cloud of 15 documents")
    assert "not tagged yet" in site.page("/document", id="new").text_content()
    for absent in ("absent", " ", "\0", "x" * 2000):
        assert "no such document" in site.page("/document", 404, id=absent).text_content()


def test_other_fields_cannot_be_read_or_probed(site):
    for path in ("/", "/cloud", "/document?id=r0", "/api/search", "/api/cloud"):
        assert not re.search("confidential|salary", site.get(path).data.decode(), re.I)
    for text in ("confidential", "salary:confidential", "{!field f=salary}confidential"):
        assert site.json("/api/search", q=text)["total"] == 0
    for path in ("/", "/cloud", "/cloud.svg", "/keyphrases", "/api/search", "/api/cloud"):
        for name in ("salary", "salary_str", "salary.keyword", "*"):
            assert b"not among the fields" in site.get(path, 400, filter=f"{name}=x").data
    site.get("/values", 400, field="salary")
    assert texts(site.page("/values", field="year"), "//a[@class='pick']")[0] == "2000 12 documents"


def test_text_stays_text(site):
    hit = site.page("/", q="markup")
    (link,) = hit.xpath("//ol[@class='hits']//h2/a/@href")
    pages = [hit, site.page(link), site.page("/values", field="journal")]
    for path in ("/", "/cloud", "/keyphrases"):
        pages += [site.page(path, facet=MARKUP), site.page(path, q=MARKUP)]
        pages += [site.page(path, filter=f"journal={MARKUP}")]
    for page in pages:
        assert MARKUP in page.text_content() or MARKUP in page.xpath("//input/@value")
        assert not page.xpath("//main//script | //main//img | //*[@onerror]")
    picture = ElementTree.fromstring(site.get("/cloud.svg", q="markup").data)
    assert [text.text for text in picture.findall(".//{*}text")] == [MARKUP]


def test_no_input_is_an_error(site):
    chance = random.Random(0)
    bits = [*"\"'\\{}[]()*?~^:/!+-&|$%_#@<>=. \0", "AND", "${q}", "{!", "é", "😀", "bees", "1e9"]
    for text in ["x" * 3000, *("".join(chance.choices(bits, k=4)) for _ in range(12))]:
        for name in ("q", "facet", "exclude"):
            site.get("/", **{name: text})
        site.get("/cloud", filter=f"year={text}")
        site.get("/keyphrases", find=text[:50])


def test_a_second_search_does_not_read_the_schema_again(shelf, monkeypatch):
    asked, send = [], urllib3.HTTPConnectionPool.urlopen

    def noting(pool, method, url, *rest, **options):
        asked.append(url.partition("?")[0].rpartition("/")[2])
        return send(pool, method, url, *rest, **options)

    with closing(open_index(Location(shelf.address))) as index:
        collection = PublicIndex(index, ["year"])
        collection.browse(Choices("wax"), View(counted=("year",)))
        monkeypatch.setattr(urllib3.HTTPConnectionPool, "urlopen", noting)
        collection.browse(Choices("bees"), View(counted=("year",)))
    assert asked in ([[]] if isinstance(shelf, Embedded) else [["_search"], ["select"]])


def test_the_manuals_native_queries_work(shelf):
    def documented(language):
        manual = (Path(__file__).parents[2] / "docs/browsing.md").read_text("utf-8")
        return re.findall(rf"```{language}\n(.*?)```", manual.partition("## Native")[2], re.S)

    if isinstance(shelf, Embedded):
        with closing(sqlite3.connect(shelf.path)) as db:
            facets, cloud = (db.execute(query).fetchall() for query in documented("sql"))
    elif isinstance(shelf, OpenSearch):
        replies = (shelf.call("POST", f"{shelf.name}/_search", q) for q in documented("json"))
        facets, cloud = (
            [(b["key"], b["doc_count"]) for b in reply["aggregations"]["tags"]["buckets"]]
            for reply in replies
        )
    else:
        forms = (dict(parse_qsl(query, separator="\n")) for query in documented("properties"))
        facets, cloud = (
            [
                (b["val"], b["count"])
                for b in shelf.call("select", **form)["facets"]["tags"]["buckets"]
            ]
            for form in forms
        )
    assert facets == expected("bees", facet=["honey bee"])[1]
    assert {key for key, *_ in cloud[:3]} == set(TOPICS["bees"])
