"""What every engine must do. A new adapter joins `every_engine` and passes this file."""

from contextlib import closing

import pytest

from phrasemill.core.errors import MissingIndexError, SettingsConflictError
from phrasemill.core.exact_json import dumps, loads
from phrasemill.core.fields import Fields
from phrasemill.core.settings import OUTDATED_STAMP, Settings
from phrasemill.index.location import Location
from phrasemill.index.protocol import Counts, Scope, StoredDocument, Write
from phrasemill.index.registry import open_index
from phrasemill.index.search import Facet, Hit, Query
from phrasemill.index.solr import changes as solr_reading
from phrasemill.mappings.our_fields import Tags
from tests.support.documents import BEES, TIDES
from tests.support.engines import own_fields

FIELDS = Fields()
SETTINGS = Settings(FIELDS, {"top": "10"})
OTHER_SETTINGS = Settings(FIELDS, {"top": "5"})


@pytest.fixture
def engine(every_engine):
    return every_engine


@pytest.fixture
def index(engine):
    with closing(open_index(Location(engine.address))) as opened:
        yield opened


@pytest.fixture
def fill(engine, index):
    def load(sources):
        engine.load(sources)
        index.prepare(SETTINGS)

    return load


def read_all(index, since=None, **scope):
    index.publish()
    slices = index.sweep(since, Scope(**scope)).slices
    return [stored for part in slices for page in index.read(part, FIELDS) for stored in page]


def tags_for(stored, keys, *, failed=False):
    return Tags(keys, {"keys": len(keys)}, SETTINGS.stamp(stored.source, failed=failed))


def tag(index, keys_by_id):
    documents = [stored for stored in read_all(index) if stored.id in keys_by_id]
    updates = [(stored, tags_for(stored, keys_by_id[stored.id])) for stored in documents]
    assert index.write_tags(updates, SETTINGS) == [Write.DONE] * len(keys_by_id)
    index.publish()


def test_a_missing_index_is_an_error(engine):
    with (
        closing(open_index(Location(f"{engine.address}-absent"))) as index,
        pytest.raises(MissingIndexError),
    ):
        index.settings()


def test_a_new_index_is_empty(index):
    index.create()
    index.create()
    assert index.settings() is None
    assert index.counts(None) == Counts(0, 0, 0)
    assert index.searcher(FIELDS).search(Query()).total == 0
    assert read_all(index) == []


def test_settings_are_recorded(index):
    settings = Settings(Fields("name", ("body.en", "notes"), "tags"), {"model": "abc"})
    index.create()
    index.prepare(SETTINGS)
    index.prepare(settings)
    assert index.settings() == settings


def test_stored_documents_come_back_exactly(index):
    source = loads('{"text": "Größe 😀", "price_s": "1.10", "more": {"set": "x"}, "n": null}')
    if not index.needs_commits:  # Solr has only the numbers of its schema's types
        source |= loads('{"price": 1.10, "big": 12345678901234567890.5}')
    ids = ["a/b c?d#e", "ü,ß", "1", "${q} 'x' \\ {!y}"]
    index.create()
    index.prepare(SETTINGS)
    results = index.store([StoredDocument(name, source) for name in ids], SETTINGS)
    assert results == [Write.DONE] * 4
    found = index.get([*ids, "absent"], FIELDS)
    assert [(d.id, dumps(d.source), d.tags) for d in found] == [
        (i, dumps(index.as_stored(i, source)), None) for i in ids
    ]
    assert [stored.id for stored in read_all(index, ids=ids[3:])] == ids[3:]
    tag(index, {name: [] for name in ids})


def test_storing_replaces_only_the_version_that_was_read(engine, index, fill):
    fill({"a": BEES | {"old": 1}, "changed": BEES, "taken": BEES})
    versions = {stored.id: stored.version for stored in index.get(["a", "changed"], FIELDS)}
    engine.edit("changed", text="Wasps.")
    tags = Tags([], {}, OUTDATED_STAMP)
    documents = [StoredDocument(n, TIDES, tags, versions.get(n)) for n in ("a", "changed", "taken")]
    assert index.store(documents, SETTINGS) == [Write.DONE, Write.CHANGED, Write.CHANGED]
    after = {"a": TIDES, "changed": BEES | {"text": "Wasps."}, "taken": BEES}
    assert own_fields(engine.sources()) == after
    assert index.searcher(FIELDS).search(Query("honey")).total == 2


def test_deleting_takes_only_the_version_that_was_read(engine, index, fill):
    fill({"changed": BEES, "a": BEES, "kept": TIDES})
    documents = index.get(["changed", "a"], FIELDS)
    engine.edit("changed", text="Wasps.")
    assert index.delete(documents, SETTINGS) == [Write.CHANGED, Write.DONE]
    assert engine.sources().keys() == {"changed", "kept"}
    assert index.searcher(FIELDS).search(Query("nectar")).total == 0


def test_a_sweep_has_every_document_once(index, fill):
    fill({str(n): BEES for n in range(333)})
    sweep = index.sweep()
    assert sweep.total == 333
    assert len(list(sweep.slices)) > 4
    assert sorted(int(stored.id) for stored in read_all(index)) == list(range(333))


def test_a_sweep_since_a_position_has_the_later_changes(engine, index, fill, monkeypatch):
    monkeypatch.setattr(solr_reading, "_OVERLAP", 0)
    fill({"a": BEES, "b": BEES, "c": BEES})
    position = index.sweep().end
    assert read_all(index, position) == []
    engine.edit("b", text="new")
    engine.load({"d": TIDES})
    assert sorted(stored.id for stored in read_all(index, position)) == ["b", "d"]


def test_a_scope_limits_a_sweep(index, fill):
    fill({"a": BEES, "b": TIDES, "c": BEES})
    (stored,) = read_all(index, ids=["c", "absent"])
    index.write_tags([(stored, tags_for(stored, [], failed=True))], SETTINGS)

    def found(**scope):
        return sorted(stored.id for stored in read_all(index, **scope))

    assert found(query='"honey bees" farmland') == ["a", "c"]
    assert found(query="honey turbines") == []
    assert found(stamp_prefix=SETTINGS.stamp_prefix(failed=True)) == ["c"]
    assert len(list(index.sweep(scope=Scope(largest_slice=1)).slices)) == 3


def test_tags_can_be_taken_out(engine, index, fill):
    fill({"a": BEES, "changed": BEES})
    tag(index, {"a": ["bee"], "changed": ["bee"]})
    documents = sorted(read_all(index), key=lambda stored: stored.id)
    engine.edit("changed", text="Wasps.")
    results = index.write_tags([(stored, None) for stored in documents], SETTINGS)
    assert results == [Write.DONE, Write.CHANGED]
    assert engine.sources()["a"] == BEES and engine.sources()["changed"]["text"] == "Wasps."


def test_large_documents_come_in_small_pages(index, fill):
    fill({str(n): {"text": "word " * 200_000} for n in range(24)})
    pages = [page for part in index.sweep().slices for page in index.read(part, FIELDS)]
    assert sum(map(len, pages)) == 24
    assert max(map(len, pages)) <= 10


def test_tags_are_added_and_nothing_else_changes(engine, index, fill):
    sources = {"a": BEES | {"meta": {"pages": [3, 1, 2], "note": None}, "empty": []}, "b": TIDES}
    fill(sources)
    tag(index, {"a": ["zebra", "AIDS", "apple"]})
    assert own_fields(engine.sources()) == engine.as_stored(sources)
    assert engine.sources()["a"]["auto_keyphrases"] == ["zebra", "AIDS", "apple"]
    assert {s.id: s.state(SETTINGS) for s in read_all(index)} == {"a": "done", "b": "pending"}


def test_new_tags_replace_the_old(engine, index, fill):
    fill({"a": BEES})
    tag(index, {"a": ["one", "two"]})
    tag(index, {"a": []})
    assert engine.sources()["a"]["auto_keyphrases"] == []
    assert index.searcher(FIELDS).search(Query()).facets == []
    assert index.counts(SETTINGS) == Counts(documents=1, tagged=0, failed=0, without_tags=1)


def test_a_changed_document_is_not_written_and_a_deleted_one_does_not_return(engine, index, fill):
    fill({"changed": BEES, "deleted": BEES, "same": BEES})
    documents = sorted(read_all(index), key=lambda stored: stored.id)
    engine.edit("changed", text="Something else.")
    engine.delete("deleted")
    results = index.write_tags(
        [(stored, tags_for(stored, ["bee"])) for stored in documents], SETTINGS
    )
    assert results == [Write.CHANGED, Write.CHANGED, Write.DONE]
    after = engine.sources()
    assert after.keys() == {"changed", "same"}
    assert after["changed"] == BEES | {"text": "Something else."}


def test_a_document_deleted_and_added_again_does_not_get_the_old_tags(engine, index, fill):
    fill({"a": BEES})
    (stored,) = read_all(index)
    engine.delete("a")
    engine.load({"a": TIDES})
    assert index.write_tags([(stored, tags_for(stored, ["bee"]))], SETTINGS) == [Write.CHANGED]
    assert engine.sources() == {"a": TIDES}


def test_nothing_is_written_once_other_settings_are_recorded(engine, index, fill):
    fill({"a": BEES})
    (stored,) = read_all(index)
    index.prepare(OTHER_SETTINGS)
    with pytest.raises(SettingsConflictError, match="top 10 instead of 5"):
        index.write_tags([(stored, tags_for(stored, ["bee"]))], SETTINGS)
    with pytest.raises(SettingsConflictError):
        index.store([StoredDocument("b", TIDES)], SETTINGS)
    assert engine.sources() == {"a": BEES}


def test_counts_go_by_stamp_and_settings(index, fill):
    fill(dict.fromkeys("abcd", BEES))
    first, second, third, _ = read_all(index)
    updates = [
        (stored, tags_for(stored, ["bee"], failed=stored is third))
        for stored in (first, second, third)
    ]
    index.write_tags(updates, SETTINGS)
    index.publish()
    assert index.counts(SETTINGS) == Counts(documents=4, tagged=2, failed=1)
    assert index.counts(OTHER_SETTINGS).pending == 4


def test_has_field(index, fill):
    fill({"a": {"body": {"en": "text"}, "parts": [{"note": "text"}]}})
    paths = ["body.en", "parts.note", "body.fr", "text"]
    assert [index.has_field(path) for path in paths] == [True, True, False, False]


@pytest.fixture
def library(index, fill):
    fill(
        {
            "a": {"title": "Red apples", "text": "Apples grow on old trees."},
            "b": {"title": "Green pears", "text": ["Old pears are not red.", "Trees again."]},
            "c": {"title": "Café menu", "text": "Coffee and apples."},
        }
    )
    tag(index, {"a": ["tree", "fruit"], "b": ["fruit", "tree", "C++"], "c": ["fruit", "drink"]})

    def search(text="", *facets, **limits):
        return index.searcher(FIELDS).search(Query(text, facets, **limits))

    return search


def ids(results):
    assert results.total == len(results.hits)
    return sorted(hit.id for hit in results.hits)


def test_search_needs_every_word_and_phrase(library):
    assert ids(library()) == ["a", "b", "c"]
    assert ids(library("APPLES")) == ["a", "c"]
    assert ids(library("old red")) == ["a", "b"]
    assert ids(library('"old trees"')) == ["a"]
    assert library("café").hits == [Hit("c", "Café menu", ["fruit", "drink"])]
    assert library("red").hits[0].id == "a", "a match in the title ranks first"


def test_facets_count_the_hits_and_combine_with_and(library):
    counts = [Facet("fruit", 3), Facet("tree", 2), Facet("C++", 1), Facet("drink", 1)]
    assert library().facets == counts
    assert library("apples").facets == [Facet("fruit", 2), Facet("drink", 1), Facet("tree", 1)]
    assert ids(library("", "fruit", "tree")) == ["a", "b"]
    assert ids(library("apples", "fruit", "tree")) == ["a"]
    assert ids(library("", "drink", "tree")) == []
    assert ids(library("", "C++")) == ["b"]
    limited = library(hit_limit=1, facet_limit=2)
    assert (limited.total, len(limited.hits), limited.facets) == (3, 1, counts[:2])


def test_no_query_is_syntax(library):
    for text in [
        'apples"',
        "apples*",
        "(apples",
        "-apples",
        "^apples",
        "apples\0",
        "apples \ud800",
    ]:
        assert ids(library(text)) == ["a", "c"], text
    for text in ["apples OR pears", "title:apples", "*", "app*", "NEAR(a b)", "'; DROP TABLE tags"]:
        assert ids(library(text)) == [], text
    for key in ["*", "fru%", "' OR 1=1 --", "\ud800"]:
        assert ids(library("", key)) == [], key
