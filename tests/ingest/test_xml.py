from pathlib import Path

import pymarc
import pytest

from phrasemill.text.zones import Zone, lay_out
from tests.ingest.reading import marc_record, read_bytes, sources

JATS = """<!DOCTYPE article SYSTEM "JATS-journalpublishing1.dtd">
<article><front><journal-meta><journal-title>Nature</journal-title></journal-meta><article-meta>
<article-id pub-id-type="doi">10.1000/Bees</article-id>
<title-group><article-title>Life of <italic>Apis</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Darwin</surname>
<given-names>Charles</given-names></name></contrib>
<contrib contrib-type="editor"><name><surname>Lyell</surname></name></contrib></contrib-group>
<pub-date><year>1959</year></pub-date><abstract><p>Bees make &beta;-wax.</p></abstract>
<kwd-group><kwd>wax</kwd></kwd-group></article-meta></front>
<body><sec><label>1</label><title>Honey</title><p>It is sweet<xref>1</xref>and thick.</p>
<table-wrap><table><tr><td>17</td></tr></table></table-wrap></sec></body>
<back><ack><p>Thanks.</p></ack><ref-list><ref><element-citation><surname>Frisch</surname>
<article-title>Dancing bees</article-title><year>1927</year></element-citation></ref></ref-list>
</back></article>"""
NAMESPACES = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:t="http://purl.org/dc/terms/"'
TERMS = """<dc:title>Größe</dc:title><t:abstract>Bees fly.</t:abstract><dc:date>2011-01-05</dc:date>
<dc:date>1859</dc:date><dc:creator>Darwin, Charles</dc:creator><dc:subject>Wax; Mead</dc:subject>
<dc:identifier>ISSN 0028-0836</dc:identifier><dc:identifier>http://example.org/1</dc:identifier>"""
DC = f"<dc {NAMESPACES}>{TERMS}</dc>"
DC_SOURCE = {
    "title": "Größe",
    "text": "Bees fly.",
    "authors": ["Darwin, Charles"],
    "year": 1859,
    "subjects": ["Wax", "Mead"],
}


def response(*records):
    body = "".join(
        f"<record><header{'' if metadata else ' status=' + repr('deleted')}>"
        f"<identifier>oai:{n}</identifier></header><metadata>{metadata}</metadata></record>"
        for n, metadata in enumerate(records)
    )
    namespace = "http://www.openarchives.org/OAI/2.0/"
    return f'<OAI-PMH xmlns="{namespace}"><ListRecords>{body}</ListRecords></OAI-PMH>'


def test_jats_gives_text_in_which_headings_and_references_are_found():
    source = sources("a.xml", JATS)["10.1000/bees"]
    layout = lay_out(source.pop("title"), [source.pop("text")], lambda word: True)
    assert [pair for pair in zip(layout.blocks, layout.zones, strict=True) if pair[0]] == [
        ("Life of Apis", Zone.TITLE),
        ("Bees make β-wax.", Zone.BODY),
        ("Honey", Zone.HEADING),
        ("It is sweet and thick.", Zone.BODY),
        ("Dancing bees. 1927", Zone.REFERENCES),
    ]
    facets = {"authors": ["Darwin, Charles"], "year": 1959, "journal": "Nature"}
    assert source == facets | {"subjects": ["wax"]}


@pytest.mark.parametrize(
    "content",
    [
        DC,
        f'\n\n<?xml version="1.0" encoding="ISO-8859-1"?>{DC}'.encode("latin-1"),
        f'<?xml version="1.0" encoding="UTF-8"?>{DC}'.encode("utf-16"),
        f"<records>{DC}</records>".encode("utf-8-sig"),
        f"<RDF {NAMESPACES}><Description><t:isPartOf><Journal><dc:title>Nature</dc:title>"
        f"</Journal></t:isPartOf>{TERMS}</Description></RDF>",
    ],
    ids=range(5),
)
def test_dublin_core(content):
    assert sources("a.xml", content) == {"http://example.org/1": DC_SOURCE}


def test_an_oai_response_may_hold_anything():
    marc = pymarc.record_to_xml(marc_record("1", "Ants"), namespace=True).decode()
    text = response(DC, "", marc, JATS.partition("\n")[2].replace("&beta;", ""), "<mods/>", DC)
    records, reporter = read_bytes("harvest.xml", text)
    titles = {record.id: record.document.title for record in records}
    assert titles == {"oai:0": "Größe", "oai:2": "Ants", "oai:3": "Life of Apis", "oai:5": "Größe"}
    assert reporter.notices == ["harvest.xml: deleted records skipped: 1"]
    (problem,) = reporter.problems
    assert "record oai:4: its metadata is <mods>" in problem


def test_an_oai_error_is_a_failure_unless_it_says_that_nothing_is_new():
    assert sources("a.xml", '<OAI-PMH><error code="noRecordsMatch"/></OAI-PMH>') == {}
    _, reporter = read_bytes("a.xml", '<OAI-PMH><error code="badVerb">No</error></OAI-PMH>')
    assert reporter.problems == ["a.xml: the repository answered badVerb: No"]


@pytest.mark.parametrize("damage", ["", "<a></b>" + "x" * 100, "&nbsp;" + "x" * 100, "\x1b" * 100])
def test_the_records_before_the_damage_are_read(damage):
    records, reporter = read_bytes("a.xml", response(DC, DC, DC)[:-150] + damage)
    assert len(records) == 2 and "nothing after that was read" in reporter.problems[0]


def test_entities_are_never_fetched():
    Path("secret.txt").write_text("swordfish")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{Path("secret.txt").resolve().as_uri()}">]>'
    marc = '<record><datafield tag="245"><subfield code="a">A &e;</subfield></datafield></record>'
    for text in (DC.replace("fly", "&e;"), marc):
        (source,) = sources("a.xml", doctype + text).values()
        assert "swordfish" not in str(source)


def test_entity_bombs_and_deep_nesting_are_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    bomb = f'<!DOCTYPE dc [<!ENTITY e0 "ha">{entities}]>' + DC.replace("fly", "&e9;")
    assert "amplification" in read_bytes("a.xml", bomb)[1].problems[0]
    deep = DC.replace("fly", "<i>" * 300 + "</i>" * 300)
    assert "depth in document: 256" in read_bytes("a.xml", deep)[1].problems[0]
