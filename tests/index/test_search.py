"""What every engine's `Searcher` must do, beyond the plain search of `test_contract.py`."""

import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from phrasemill.core.errors import OptionError
from phrasemill.index.location import Location
from phrasemill.index.protocol import StoredDocument
from phrasemill.index.registry import open_index
from phrasemill.index.search import Facet, Query, UncountableFieldError, View, ranked
from phrasemill.mappings.our_fields import Tags
from tests.conftest import SERVERS, SOLRS
from tests.support.engines import FIELDS
from tests.web.shelves import SETTINGS, fill, lasting_engine

ODD_KEYS = ["a,b", "back\\slash", "it's", "{!x} ${y}", "[1]^*?", 'say "hi"', "<@&~#>"]
SHELF = {
    "a": (
        {"title": "Red apples", "text": ["Apples grow.", "On trees."], "year": 1990},
        {"authors": ["Darwin, Charles", "Mendel, Gregor"], "secret": "hidden"},
        ["fruit", "apple tree", "grafting"],
    ),
    "b/ü?": (
        {"title": "Green pears", "text": "Pears grow.", "year": 1990},
        {"authors": ["Darwin, Charles"], "place": {"town": "Brno"}},
        ["fruit", "Tree-ring", "grafting"],
    ),
    "c": (
        {"title": "Café", "text": "Coffee and apples.", "year": 2001},
        {"authors": ["Darwin, Erasmus"], "open": True},
        ["fruit", "École", "street", "C++"],
    ),
    "d": ({"title": "Oddities", "text": "Signs."}, {}, ["apple tree", *ODD_KEYS]),
    "untagged": ({"title": "Plums", "text": "Plums grow."}, {}, None),
}


@pytest.fixture(scope="module", params=["embedded", *SERVERS, *SOLRS])
def searcher(request):
    engine = lasting_engine(request, request.param)
    fill(engine, {name: (own | more, keys) for name, (own, more, keys) in SHELF.items()})
    with closing(open_index(Location(engine.address))) as index:
        yield index.searcher(FIELDS)


@pytest.fixture
def ids(searcher):
    def found(text="", **narrowing):
        results = searcher.search(Query(text, **narrowing))
        assert results.total == len(results.hits)
        return sorted(hit.id for hit in results.hits)

    return found


def test_keys_can_be_excluded(searcher, ids):
    assert ids(excluded=("fruit",)) == ["d", "untagged"]
    assert ids("grow", excluded=("apple tree", "no such key")) == ["b/ü?", "untagged"]
    assert ids(facets=("fruit",), excluded=("fruit",)) == []
    left = searcher.search(Query(facets=("fruit",), excluded=("grafting",))).facets
    assert left == [Facet(key, 1) for key in ("C++", "fruit", "street", "École")]


def test_no_key_is_syntax(searcher, ids):
    for key in ODD_KEYS:
        assert ids(facets=(key,)) == ids(like=(key,)) == ["d"], key
        assert "d" not in ids(excluded=(key,))
        assert searcher.search(Query(facet_prefix=key)).facets == [Facet(key, 1)]
    assert searcher.background(ODD_KEYS).facets == [Facet(key, 1) for key in sorted(ODD_KEYS)]


@pytest.mark.parametrize("text", ["", "grow"])
def test_pages_have_each_hit_once(searcher, ids, text):
    pages = [searcher.search(Query(text, hit_limit=2, offset=n)) for n in (0, 2, 4, 6)]
    assert sorted(hit.id for page in pages for hit in page.hits) == ids(text)
    assert {page.total for page in pages} == {len(ids(text))}


def test_a_document_is_found_by_its_id(ids):
    assert ids(id="b/ü?") == ["b/ü?"]
    assert ids(id="*") == ids(id="b") == []


def test_a_view_has_what_it_names_and_no_more(searcher):
    view = View(characters=20, shown=("authors", "year", "journal"), detail=True)
    (found,) = searcher.browse(Query(id="a"), view).hits
    assert found.text == "Apples grow.\n\nOn tre"
    assert found.metadata == {"authors": ["Darwin, Charles", "Mendel, Gregor"], "year": ["1990"]}
    assert [each["key"] for each in found.detail["keyphrases"]] == found.keyphrases
    assert "hidden" not in repr(found)
    (bare,) = searcher.browse(Query(id="a"), View()).hits
    assert (bare.text, bare.metadata, bare.detail) == ("", {}, {})


def test_filters_take_whole_values(ids):
    def having(*filters):
        return ids(filters=filters)

    assert having(("authors", "Darwin, Charles")) == having(("year", "1990")) == ["a", "b/ü?"]
    assert having(("authors", "Darwin, Charles"), ("authors", "Mendel, Gregor")) == ["a"]
    assert having(("place.town", "Brno")) == ["b/ü?"]
    assert having(("open", "true")) == ["c"]
    for nothing in [("authors", "Darwin"), ("authors", "*"), ("year", "soon"), ("absent", "x")]:
        assert having(nothing) == [], nothing


def test_other_fields_are_counted_over_the_hits(searcher):
    view = View(counted=("authors", "year", "open", "absent"), value_limit=2)
    assert searcher.browse(Query(facet_limit=0), view).values == {
        "authors": [Facet("Darwin, Charles", 2), Facet("Darwin, Erasmus", 1)],
        "year": [Facet("1990", 2), Facet("2001", 1)],
        "open": [Facet("true", 1)],
    }
    assert searcher.browse(Query("pears"), view).values == {
        "authors": [Facet("Darwin, Charles", 1)],
        "year": [Facet("1990", 1)],
    }


def test_a_prefix_finds_keys_by_any_word_whatever_the_case_and_accents(searcher):
    def offered(prefix, text=""):
        found = searcher.search(Query(text, facet_prefix=prefix)).facets
        return [(facet.key, facet.count) for facet in found]

    assert offered("TRE") == [("apple tree", 2), ("Tree-ring", 1)]
    assert offered("tre", "apples") == [("apple tree", 1)]
    assert offered("ring") == offered(" tree  r") == [("Tree-ring", 1)]
    assert offered("ecol") == offered("e\u0301col") == [("École", 1)]
    assert offered("c+") == [("C++", 1)]
    for nothing in (".*", "%", "_", "^", "]", "\\", "😀", "a" * 50):
        assert offered(nothing) == [], nothing


def test_the_background_is_the_whole_collection(searcher):
    background = searcher.background(["street", "fruit", "absent"])
    assert (background.total, background.facets) == (5, [Facet("fruit", 3), Facet("street", 1)])
    assert searcher.background([]).total == 5


def test_documents_that_share_more_keys_rank_higher(searcher):
    hits = searcher.search(Query(like=("fruit", "Tree-ring", "grafting"))).hits
    assert hits[0].id == "b/ü?"
    assert sorted(hit.id for hit in hits) == ["a", "b/ü?", "c"]


@pytest.mark.parametrize(
    "too_much",
    [
        {"offset": 9991},
        {"facet_prefix": "x" * 51},
        {"facets": ("x",) * 25, "excluded": ("y",) * 25, "filters": (("year", "1"),)},
    ],
)
def test_limits(too_much):
    with pytest.raises(OptionError, match=r"at most|Only the first"):
        Query(**too_much)


def assert_uncountable(address, name, remedy):
    with closing(open_index(Location(address))) as index:
        searcher = index.searcher(FIELDS)
        with pytest.raises(UncountableFieldError, match=remedy):
            searcher.search(Query(filters=((name, "x"),)))
        assert searcher.browse(Query(), View(counted=(name,))).values == {}


def test_opensearch_says_why_a_field_cannot_be_counted(opensearch):
    named = {"properties": {"name": {"type": "keyword"}}}
    raw = {"type": "text", "fields": {"raw": {"type": "keyword"}}}
    properties = {"words": {"type": "text"}, "one": named, "many": named | {"type": "nested"}}
    opensearch.create({"properties": properties | {"journal": raw}})
    opensearch.load({"a": {"words": "x", "one": {"name": "x"}, "many": {"name": "x"}}})
    for name, remedy in {"words": "sub-field", "one": "objects", "many.name": "nested"}.items():
        assert_uncountable(opensearch.address, name, remedy)
    with closing(open_index(Location(opensearch.address))) as index:
        assert index.searcher(FIELDS).exact_field("journal") == "journal.raw"


def test_solr_does_not_count_words_or_a_copy_that_another_field_feeds(new_solr):
    copies = "".join(f'<copyField source="{n}_t" dest="people_ss"/>' for n in ("author", "reader"))
    solr = new_solr().create(copies)
    solr.load({"a": {"author_t": "x", "reader_t": "private"}})
    assert_uncountable(solr.address, "author_t", "string field")


def test_embedded_counts_stay_right_through_any_changes(embedded):
    chance, truth = random.Random(1), {}
    with closing(open_index(Location(embedded.address))) as index:
        index.create()
        index.prepare(SETTINGS)
        for _ in range(150):
            name = chance.choice("abcdefgh")
            if chance.random() < 0.25:
                embedded.delete(name)
                truth.pop(name, None)
            else:
                keys, authors = (chance.sample("stuvwxyz", chance.randrange(4)) for _ in "ka")
                source = {"text": "word", "authors": authors}
                version = next((old.version for old in index.get([name], FIELDS)), None)
                tags = Tags(keys, {}, "done:")
                index.store([StoredDocument(name, source, tags, version)], SETTINGS)
                truth[name] = keys, authors
            keys, authors = (
                ranked(Counter(value for both in truth.values() for value in both[n]).items())[:3]
                for n in (0, 1)
            )
            for text in ("", "word"):
                view = View(counted=("authors",), value_limit=3)
                listing = index.searcher(FIELDS).browse(Query(text, facet_limit=3), view)
                assert (listing.facets, listing.values.get("authors", [])) == (keys, authors)
    with closing(sqlite3.connect(embedded.path)) as db:
        db.execute("DELETE FROM documents")
        assert db.execute("SELECT 1 FROM terms UNION SELECT 1 FROM postings").fetchall() == []
