import csv
import gzip
import io
import json
import re
from pathlib import Path

import pymarc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.core.document import Keyphrase, TermType
from phrasemill.core.errors import DocumentError
from phrasemill.core.fields import Fields
from phrasemill.ingest.entries import Names, Tagging
from phrasemill.ingest.formats.registry import format_of
from phrasemill.ingest.input_file import open_file
from tests.ingest.reading import marc_record, marcxml, read, sources
from tests.support.documents import BEES
from tests.thesaurus.thesauri import of_labels

TEXT = "Honey bees make royal jelly. Honey bees feed royal jelly to the queen larva."
BOOK = marc_record("1", "Honey bees", f"520 __ $a{TEXT}", "650 _0 $aInsects.", "999 __ $aShelf 4")
LINE = f'{{"id" : 1, "price": 1.10, "x": NaN, "text": "{TEXT}", "note": "caf\\u00e9 é"}}'
FILES = {
    "in.jsonl": f"{LINE}\r\n\r\n".encode("utf-8-sig"),
    "in.csv": f'Café list\r\nID;Text;Sum\r\n"007";{TEXT};=1+1\r\n;;\r\n'.encode("cp1252"),
    "in.tsv": f'id\ttext\tnote\n1\t"Bees" and {TEXT}'.encode("utf-16"),
    "in.mrc": BOOK.as_marc() + b"\n",
    "in.xml": marcxml(BOOK).encode(),
}
CONCEPT = Keyphrase("bees", "Bienen & Körbe", 0.9, "http://zbw.eu/stw/descriptor/1")
PHRASE = Keyphrase("λ wax", "λ wax", 0.456)


def enrich(cli, name, content, *options, status=0):
    Path(name).write_bytes(content)
    output = Path("out" + "".join(Path(name).suffixes))
    result = cli("enrich", name, "--output", output, *options, status=status)
    return output.read_bytes(), result


def with_tags(name, content, *keyphrases, values=None, source=None, has_vocabulary=False):
    def heading_of(uri, label):
        return [(label, TermType.TOPIC)]

    has_vocabulary = has_vocabulary or any(keyphrase.uri for keyphrase in keyphrases)
    Path(name).write_bytes(content)
    with open_file(Path(name)) as file:
        tagging = Tagging(
            keyphrases, values or {}, "1.0", source, heading_of if has_vocabulary else None
        )
        chunks = format_of(file).chunks(file, Names(Fields(), "id"))
        parts = [p.tagged(tagging) if p.found and p.tagged else p.untagged for p in chunks]
    return b"".join(part.encode() if isinstance(part, str) else part for part in parts)


def marc_fields(content):
    file = io.BytesIO(content)
    records = pymarc.parse_xml_to_array(file) if content[:1] == b"<" else pymarc.MARCReader(file)
    return [[str(field) for field in record] for record in records]


@pytest.mark.parametrize("name", FILES)
def test_tags_are_only_added_and_a_second_run_replaces_them(cli, name):
    once, _ = enrich(cli, name, FILES[name])
    assert "queen larva" in once.decode("utf-16" if name == "in.tsv" else "latin-1").split(TEXT)[1]
    assert Path(name).read_bytes() == FILES[name]
    if name != "in.mrc":  # whose directory changes
        remaining = iter(once)
        assert all(byte in remaining for byte in FILES[name])
    fewer, _ = enrich(cli, name, FILES[name], "--top", 1)
    assert len(fewer) < len(once)
    assert enrich(cli, name, once, "--top", 1)[0] == fewer
    assert enrich(cli, name, fewer)[0] == once


def test_json_lines_get_the_fields_of_an_index_and_keep_their_ids(cli):
    output, result = enrich(
        cli, "in.jsonl", json.dumps({"text": TEXT}).encode(), "--format", "json"
    )
    assert json.loads(result.stdout) == {"tagged": 1, "failed": 0}
    (found,) = cli.json("extract", "in.jsonl")
    assert json.loads(output)["auto_keyphrases"] == [k["key"] for k in found["keyphrases"]]
    assert [record.id for record in read("out.jsonl")[0]] == [found["id"]]
    assert cli.json("ingest", "out.jsonl")["failed"] == 0


@pytest.mark.parametrize(
    ("name", "opening", "good", "bad"),
    [
        ("in.jsonl", b"", LINE.encode() + b"\n", b'{"text": "cut\n'),
        ("in.jsonl", b"", LINE.encode() + b"\n", b'{"text": "\xff"}\n'),
        ("in.jsonl", b"", LINE.encode() + b"\n", b'{"text": "a", "auto_keyphrases": ["own"]}\n'),
        ("in.csv", b"id,text\n", f"1,{TEXT}\n".encode(), b'2,"never closed\n'),
        ("in.csv", b"auto_keyphrases,text\n", f",{TEXT}\n".encode(), b"own,words\n"),
        ("in.mrc", b"", BOOK.as_marc(), BOOK.as_marc()[:100]),
        ("in.xml", b"", pymarc.record_to_xml(BOOK), b"<record><leader>\x1b</leader></record>"),
    ],
    ids=range(7),
)
def test_a_bad_record_is_reported_and_copied(cli, name, opening, good, bad):
    output, result = enrich(cli, name, opening + good + bad + good, status=1)
    assert "2 tagged, 1 failed" in result.stdout
    assert all(b"phrasemill" in side for side in output.split(bad)) and output.count(bad) == 1


def test_a_record_that_cannot_be_tagged_is_copied(cli, faulty):
    content = marc_record("raises", "Honey bees").as_marc()
    output, result = enrich(cli, "in.mrc", content, status=1)
    assert output == content and "record 1: extraction failed" in result.stderr


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv", "in.mrc", "in.xml"])
@given(data=st.data())
def test_damage_anywhere_loses_nothing(name, data):
    content = bytearray(FILES[name] * 2)
    start = data.draw(st.integers(0, len(content)))
    content[start : start + data.draw(st.integers(0, 50))] = data.draw(st.binary(max_size=3))
    Path(name).write_bytes(content)
    with open_file(Path(name)) as file:
        try:
            parts = [p.untagged for p in format_of(file).chunks(file, Names(Fields(), "id"))]
        except DocumentError:
            return  # the whole file is refused, and nothing is written
        if name != "in.mrc":
            parts = ["".join(parts).encode(file.encoding, "surrogateescape")]
    remaining = iter(b"".join(parts))
    assert all(byte in remaining for byte in content)


def test_nothing_is_overwritten_by_accident(cli):
    for name in ("in.mrc", "other.mrc"):
        Path(name).write_bytes(FILES["in.mrc"])
    Path("link.mrc").symlink_to("in.mrc")
    for output, cause in [
        ("./in.mrc", "is the input"),
        ("link.mrc", "is the input"),
        ("other.mrc", "has no tags of ours"),
        ("new.csv", "writes the format that it reads"),
        ("missing/new.mrc", "no folder"),
    ]:
        assert cause in cli("enrich", "in.mrc", "--output", output, status=2).stderr
    assert Path("in.mrc").read_bytes() == Path("other.mrc").read_bytes() == FILES["in.mrc"]
    Path("in.mrc").chmod(0o600)
    cli("enrich", "in.mrc", "--output", "link.mrc", "--overwrite")
    assert b"queen larva\x1e" in Path("in.mrc").read_bytes() and Path("link.mrc").is_symlink()
    assert Path("in.mrc").stat().st_mode & 0o777 == 0o600


def test_gzip_and_pipes_and_a_file_that_breaks_off(cli):
    packed = gzip.compress(FILES["in.jsonl"])
    whole, _ = enrich(cli, "in.jsonl.gz", packed)
    piped = cli("enrich", "-", "--input-format", "jsonl", "--output", "-", stdin=FILES["in.jsonl"])
    assert piped.stdout_bytes == gzip.decompress(whole)
    kept, result = enrich(cli, "in.jsonl.gz", packed[:-8], status=1)
    assert kept == whole and "Nothing was written" in result.stderr


@pytest.mark.parametrize("key", ["=cmd()", "+1", "-2", "@sum", "\t=1"])
def test_a_cell_cannot_become_a_formula(key):
    output = with_tags("in.csv", b"text\nwords\n", values={"auto_keyphrases": [key, 'a "b"']})
    (row,) = csv.DictReader(io.StringIO(output.decode()))
    assert row["auto_keyphrases"] == f'\'{key.strip()}; a "b"'


@pytest.mark.parametrize("name", ["in.mrc", "in.xml"])
def test_concepts_go_in_650_and_phrases_in_653(name):
    content = FILES[name].strip()
    output = with_tags(name, content, CONCEPT, PHRASE)
    (before,), (after,) = marc_fields(content), marc_fields(output)
    assert after[:4] + after[-1:] == before
    assert after[4:6] == [
        r"=650  \7$81\p$aBienen & Körbe$2stw$0http://zbw.eu/stw/descriptor/1",
        r"=653  \\$82\p$aλ wax",
    ]
    assert after[7].startswith(r"=883  0\$82\p$aphrasemill ") and "$c0.46$d20" in after[7]
    assert sources(name, output) == sources(name, content)
    assert "$2own$0" in marc_fields(with_tags(name, content, CONCEPT, source="own"))[0][4]
    assert with_tags(name, with_tags(name, output), has_vocabulary=True) == content


def test_other_peoples_headings_links_and_provenance_stay():
    theirs = [
        f"650 _7 $81\\p$aBienen$0{CONCEPT.uri}",
        "653 __ $82.1\\a$ahives",
        "883 0_ $81\\p$aanother tool",
    ]
    content = marc_record("1", "Bees", *theirs).as_marc()
    output = with_tags("in.mrc", content, CONCEPT, PHRASE)
    added = [field for field in marc_fields(output)[0] if field not in marc_fields(content)[0]]
    assert [field[:13] for field in added] == [r"=653  \\$83\p", r"=883  0\$83\p"]
    assert with_tags("in.mrc", output) == content


def test_marc8_stays_marc8():
    raw = marc_record("1", "Caf?e").as_marc().replace(b"?", b"\xe2")
    content = raw[:9] + b" " + raw[10:]
    output = with_tags("in.mrc", content, CONCEPT, PHRASE)
    assert output[9:10] == b" " and b"Caf\xe2e" in output and b"&#x03BB; wax" in output
    assert "Körbe" in marc_fields(output)[0][2]


def test_a_record_with_no_room_for_tags_is_copied(cli):
    notes = [f"500 __ $a{'x' * 9960}"] * 10
    content = marc_record("1", "Honey bees", f"520 __ $a{TEXT}", *notes).as_marc()
    output, result = enrich(cli, "in.mrc", content, status=1)
    assert output == content and "limit of 99,999 bytes" in result.stderr


@pytest.mark.parametrize("name", ["catalogue.mrc", "catalogue.marc.xml", "marc8.mrc"])
def test_the_samples_read_back_with_every_original_field_equal(cli, shared, name):
    content = (shared / "samples" / name).read_bytes()
    output, _ = enrich(cli, name, content)
    theirs = [[f for f in fields if "\\p$a" not in f] for fields in marc_fields(output)]
    assert theirs == marc_fields(content) != marc_fields(output)


def test_concepts_and_free_phrases_are_replaced_apart_and_none_is_a_mere_guess(cli):
    Path("in.mrc").write_bytes(
        marc_record("1", BEES["title"], f"520 __ $a{BEES['text']}").as_marc()
    )
    cli("enrich", "in.mrc", "--output", "a.mrc", "--vocabulary", of_labels("Honey bees"))
    cli("enrich", "a.mrc", "--output", "b.mrc", "--top", 50)
    cli("enrich", "b.mrc", "--output", "c.mrc", "--top", 50)
    (record,) = pymarc.MARCReader(Path("c.mrc").read_bytes())
    concepts, phrases, notes = (record.get_fields(tag) for tag in ("650", "653", "883"))
    assert [field["a"] for field in concepts] == ["Honey bees"] and len(notes) == len(phrases) + 1
    assert min(float(note["c"]) for note in notes) >= 0.05
    assert 0 < len(phrases) < len(cli.json("extract", "in.mrc", "--top", 50)[0]["keyphrases"])


LCSH = "http://id.loc.gov/authorities/subjects/"
MADS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix mads: <http://www.loc.gov/mads/rdf/v1#> .
@prefix lcsh: <http://id.loc.gov/authorities/subjects/> .
@prefix mesh: <http://id.nlm.nih.gov/mesh/> .
lcsh:1 a skos:Concept, mads:Topic ; skos:prefLabel "Bee culture"@en .
lcsh:2 a skos:Concept, mads:Geographic ; skos:prefLabel "Ohio River"@en .
lcsh:3 a skos:Concept ; skos:altLabel "Hive diaries"@en ;
  skos:prefLabel "Bee culture--Ohio--History--20th century--Diaries"@en ;
  mads:componentList (lcsh:1 [a mads:Geographic ; mads:authoritativeLabel "Ohio"@en]
    [a mads:GenreForm ; mads:authoritativeLabel "Diaries"@en]) .
lcsh:4 a skos:Concept ; skos:prefLabel "Ohio River--Navigation"@en ; skos:altLabel "Barges"@en .
mesh:D1 a skos:Concept ; skos:prefLabel "Royal jelly"@en .
mesh:D1Q2 a skos:Concept ; skos:prefLabel "Venoms/toxicity"@en ; skos:altLabel "Stings"@en .
"""


def headings(cli, title, vocabulary, *options):
    content = marc_record("1", title).as_marc()
    options = ("--vocabulary", vocabulary, "--language", "en", "--overwrite", *options)
    output, _ = enrich(cli, "in.mrc", content, *options)
    assert enrich(cli, "in.mrc", output, *options)[0] == output
    return [re.sub(r"\$8\d\\p", "", f) for f in marc_fields(output)[0] if f.startswith("=65")]


@pytest.mark.parametrize(
    ("title", "heading"),
    [
        ("Bee culture", rf"=650  \0$aBee culture$0{LCSH}1"),
        ("Ohio River", rf"=651  \0$aOhio River$0{LCSH}2"),
        ("Hive diaries", rf"=650  \0$aBee culture$zOhio$xHistory$y20th century$vDiaries$0{LCSH}3"),
        ("Barges", rf"=651  \0$aOhio River$xNavigation$0{LCSH}4"),
        ("Royal jelly", r"=650  \2$aRoyal jelly$0http://id.nlm.nih.gov/mesh/D1"),
        ("Stings", r"=650  \2$aVenoms$xtoxicity$0http://id.nlm.nih.gov/mesh/D1Q2"),
    ],
)
def test_a_heading_is_coded_as_marc_has_it(cli, title, heading):
    Path("terms.ttl").write_text(MADS)
    assert headings(cli, title, "terms.ttl") == [heading]


def test_a_named_source_and_stws_places(cli, shared):
    assert headings(cli, "Bees", of_labels("Bees"), "--subject-source", "lcsh")[0][7] == "0"
    found = headings(cli, "Inflation in Germany", shared / "samples/stw-thesaurus.ttl")
    assert {heading.partition("$0")[0] for heading in found} == {
        r"=650  \7$aInflation$2stw",
        r"=651  \7$aGermany$2stw",
    }
