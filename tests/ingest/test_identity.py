from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.core.fields import Fields
from phrasemill.ingest.identity import compare
from tests.ingest.reading import read
from tests.support.documents import BEES, TIDES, corpus

NO_ABSTRACT = "No abstract is available for this item."


def is_same(one, other):
    return compare(one, other, Fields()).is_same_work


def titled(title, **more):
    return {"title": title, **more}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (BEES, BEES | {"text": TIDES["text"]}),
        (BEES, BEES | {"title": "Urban apiculture"}),
        (BEES, BEES | {"authors": ["Keeper, A."], "year": 2020}),
        (titled(BEES["title"]), BEES),
        (titled("Hony bees"), titled("Honey Bees.")),
        (titled("Etudes rurales"), titled("Études rurales: une introduction")),
        (titled("Origin of species"), titled("The origin of species")),
        (titled("Poems", authors=["Frost, R."]), titled("Poems", authors=["Frost, Robert"])),
        (titled("Tides", year=2019), titled("Tides", year=2020)),
    ],
)
def test_an_edited_record_is_the_same(old, new):
    assert is_same(old, new) and is_same(new, old)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (BEES, TIDES),
        (titled("Introduction to algebra"), titled("Introduction to biology")),
        (titled("Annual report 2019"), titled("Annual report 2020")),
        (titled("Collected works, volume II"), titled("Collected works, volume III")),
        (titled("Poems", authors=["Frost, R."]), titled("Poems", authors=["Burns, R."])),
        (BEES | {"title": "Editorial"}, TIDES | {"title": "Editorial"}),
        (BEES | {"text": NO_ABSTRACT}, TIDES | {"text": NO_ABSTRACT}),
        (
            titled("Bees", authors=["Smith"], year=2020),
            titled("Tides", authors=["Smith"], year=2020),
        ),
        (titled("Bees"), {"text": "Tides."}),
        (titled("Bees"), BEES | {"title": "Bees of the Amazon basin"}),
        (titled("Annual report"), titled("Annual report 2019")),
        (titled("Organic chemistry"), titled("Inorganic chemistry")),
        (BEES | {"title": "Climate change"}, TIDES | {"title": "Climate change: coffee prices"}),
        (
            titled("Poems", text="Verse", authors=["Keats"]),
            titled("Poems", text="Verse", authors=["Donne"]),
        ),
        (
            titled("Interview with a keeper", text=BEES["text"] + " Recorded in May."),
            titled("Interview with a farmer", text=BEES["text"] + " Recorded in June."),
        ),
    ],
)
def test_different_records_are_told_apart(one, other):
    assert not is_same(one, other) and not is_same(other, one)


RECORDS = st.fixed_dictionaries({"title": st.text(), "text": st.text()})


@given(RECORDS)
def test_a_record_is_itself_whatever_it_holds(record):
    assert is_same(record, record)


def test_neighbours_in_real_catalogues_are_seldom_taken_for_one_another(shared):
    marc = [record.source for record in read(shared / "formats/virginia.mrc")[0]]
    for records in (marc, corpus(shared, "library-en.dev"), corpus(shared, "library-de.dev")):
        pairs = [(a, b) for a, b in pairwise(records) if a.get("title") != b.get("title")]
        assert sum(is_same(*pair) for pair in pairs) < len(pairs) / 100
