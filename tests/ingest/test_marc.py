import unicodedata

import pymarc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.ingest.formats.marc import binary
from tests.ingest.reading import as_saved, marc_record, marcxml, read_bytes, sources

BOOK = marc_record(
    " 42 ",
    "Größe :$ba study /$cby C. Darwin.",
    "100 1_ $aDarwin, Charles R.,$d1809-1882.",
    "264 _1 $aLondon :$c[c1859]",
    "500 __ $aIncludes index.",
    "505 0_ $aWax -- Honey.",
    "520 __ $aBees fly.",
    "650 _7 $aBees$xHistory.$0(uri) http://example.org/bees$0(DE-588)1$2local",
    "653 __ $ahives;$amead",
    "773 0_ $tNature.",
)
SOURCE = {
    "title": "Größe: a study",
    "text": "Bees fly.\n\nWax\n\nHoney",
    "authors": ["Darwin, Charles R."],
    "year": 1859,
    "journal": "Nature",
    "subjects": ["Bees", "hives", "mead"],
    "subject_uris": ["http://example.org/bees"],
}
RAW = BOOK.as_marc()
XML = marcxml(BOOK)
PREFIXED = XML.replace("<", "<m:").replace("<m:/", "</m:").replace("<m:?", "<?")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mrc", RAW),
        ("export.dat", RAW),
        ("lines.mrc", b"\xef\xbb\xbf" + RAW + b"\r\n" + RAW + b"\r\n\x1a"),
        ("wrong-leader.mrc", b"00001" + RAW[5:9] + b" " + RAW[10:]),
        ("xml.mrc", XML),
        ("prefixed.xml", PREFIXED.replace("xmlns", "xmlns:m")),
        ("single.xml", pymarc.record_to_xml(BOOK, namespace=True)),
        ("commented.xml", XML.replace("<record>", "<!-- <record>old</record> --><record>")),
        *(("saved.xml", content) for content in as_saved(XML)),
    ],
    ids=range(14),
)
def test_a_record_however_it_is_exported(name, content):
    assert sources(name, content) == {"42": SOURCE}


def test_holdings_are_skipped_and_a_title_is_enough():
    content = marc_record("h1", "", kind="y").as_marc() + marc_record("1", "Ants.").as_marc()
    records, reporter = read_bytes("a.mrc", content)
    assert [record.source for record in records] == [{"title": "Ants"}] and not reporter.problems
    assert "holdings and authority records skipped: 1" in reporter.notices[0]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (RAW[:150], "cut short"),
        (RAW.replace(b"Bees fly", b"Bees"), "directory does not match"),
        (RAW.replace(b"fly", b"fl\xff"), "not in UTF-8"),
        (b"rubbish\x1d", "damaged"),
    ],
    ids=range(4),
)
def test_a_damaged_record_costs_no_other(bad, cause):
    records, reporter = read_bytes("a.mrc", RAW + bad + RAW)
    assert [record.where for record in records] == ["a.mrc, record 1", "a.mrc, record 3"]
    (problem,) = reporter.problems
    assert problem.startswith("a.mrc, record 2: ") and cause in problem


@pytest.mark.parametrize("damage", ["\x1b", " & ", "<record>"])
def test_damaged_marcxml_costs_no_other_record(damage):
    text = marcxml(BOOK, marc_record("2", "HERE"), BOOK).replace("HERE", damage)
    records, reporter = read_bytes("a.xml", text)
    assert [record.source for record in records] == [SOURCE, SOURCE]
    assert reporter.problems[0].startswith("a.xml, record 2: ")


@pytest.mark.parametrize("cut", [14, 100])
def test_marcxml_that_ends_early_says_so(cut):
    records, reporter = read_bytes("a.xml", marcxml(BOOK, BOOK)[:-cut])
    (problem,) = reporter.problems
    assert records and "cut short" in problem


@given(st.text("abc ßøŁéçệőλ蜂&", max_size=20))
def test_marc8_comes_back(text):
    decoded = binary.resolve_references(pymarc.marc8_to_unicode(binary.encode(text)))
    assert decoded == unicodedata.normalize("NFC", text)


def test_each_title_of_a_contents_note_stands_alone():
    record = marc_record("1", "Pets", "505 00 $tCats /$rAuthor One --$tDogs --$tFish.")
    assert sources("in.mrc", record.as_marc())["1"]["text"].split("\n\n") == [
        "Cats",
        "Dogs",
        "Fish",
    ]
