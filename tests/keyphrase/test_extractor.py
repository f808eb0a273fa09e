import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill import Document, Extractor, PhrasemillError
from phrasemill.cli.demo import EXAMPLES
from phrasemill.core.document import MAX_DOCUMENT_CHARACTERS
from phrasemill.text import annotator
from tests.support.documents import BEES, examples

DOCUMENTS = [Document(r["id"], r["title"], (r["text"],)) for r in examples()]


@pytest.fixture(scope="module")
def together(extractor):
    return list(extractor.extract_many(DOCUMENTS))


def test_the_subject_comes_first(extractor):
    found = extractor.extract(BEES["text"], title=BEES["title"], top=3)
    assert len(found) == 3
    assert (found[0].phrase, found[0].key) == ("honey bees", "honey bee")
    assert 1 >= found[0].score >= found[1].score >= found[2].score >= 0


def test_the_result_is_the_same_alone_and_in_any_order(together):
    fresh = Extractor(method="svm")
    order = random.Random(0).sample(range(len(DOCUMENTS)), len(DOCUMENTS))
    assert list(fresh.extract_many(DOCUMENTS[n] for n in order)) == [together[n] for n in order]
    assert [fresh.extract(d.passages[0], d.title) for d in DOCUMENTS] == together


def test_the_result_is_the_same_in_another_process(cli, together):
    process = cli.start("extract", EXAMPLES, "--format", "jsonl", PYTHONHASHSEED="7")
    assert process.wait() == 0
    lines = [line for line in process.log.read_text().splitlines() if line.startswith("{")]
    expected = [[keyphrase.to_json() for keyphrase in found] for found in together]
    assert [json.loads(line)["keyphrases"] for line in lines] == expected


def test_the_result_is_the_same_after_the_word_cache_is_emptied(together, monkeypatch):
    monkeypatch.setattr(annotator, "_MAX_SPELLINGS", 100)
    fresh = Extractor()
    assert [fresh.extract(d.passages[0], d.title) for d in DOCUMENTS[:5]] == together[:5]


def test_threads_may_share_an_extractor(together):
    fresh = Extractor()
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda d: fresh.extract(d.passages[0], d.title), DOCUMENTS)) == together
        )


def test_a_larger_top_only_adds_to_the_end(extractor, together):
    assert [found[:10] for found in extractor.extract_many(DOCUMENTS, top=30)] == together


def test_extract_many_streams(extractor):
    assert next(extractor.extract_many(itertools.repeat(BEES["text"])))[0].key == "honey bee"


@pytest.mark.parametrize("text", ["", " \n\t", "the of and", "1 2 3 4.5", "?!", "x"])
def test_a_text_with_no_content_has_no_keyphrases(extractor, text):
    assert list(extractor.extract_many([text, BEES["text"], text]))[::2] == [[], []]
    assert extractor.extract(text) == []


@pytest.mark.parametrize(
    "options", [{"method": "magic"}, {"top": 0}, {"parser": "nltk"}, {"language": "xx"}]
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(PhrasemillError, match=str(*options.values())):
        Extractor(**options)


def test_the_size_limit_is_named(extractor):
    with pytest.raises(PhrasemillError, match="limit is 20,000,000"):
        extractor.extract("a" * (MAX_DOCUMENT_CHARACTERS + 1))


@given(st.text(), st.text(max_size=20))
def test_any_text_gives_valid_keyphrases(extractor, text, title):
    found = extractor.extract(text, title)
    assert len({keyphrase.key for keyphrase in found}) == len(found)
    assert all(k.phrase.strip() and k.key.strip() and 0 <= k.score <= 1 for k in found)


PIECES = ["solar", "panels", "Roof", "of", "the", "grid's", "IL-6", "2", ",", ".", "(", "\n\n", "/"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join), max_size=4))
def test_a_phrase_stands_in_one_passage_as_it_is_spelled(extractor, passages):
    (found,) = extractor.extract_many([Document(passages=tuple(passages))])
    assert all(any(k.phrase in passage for passage in passages) for k in found)
