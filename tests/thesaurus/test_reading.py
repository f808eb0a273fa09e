"""Thesaurus files as they come, and the cache of prepared ones."""

import csv
import gzip
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.core.errors import VocabularyError
from phrasemill.thesaurus import builder, formats, vocabulary
from phrasemill.thesaurus.concepts import Thesaurus
from phrasemill.thesaurus.subject_list import read_subject_list
from phrasemill.thesaurus.vocabulary import Vocabulary
from tests.thesaurus.thesauri import BASE, PREFIXES, concept, keys, of_labels, turtle

SKOS = "http://www.w3.org/2004/02/skos/core#"
GETTY = "http://vocab.getty.edu/ontology#"
MADS = "http://www.loc.gov/mads/rdf/v1#"
VALUE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#value>"
TURTLE = PREFIXES + concept("a", "Cafés & bars", "skos:broader :b") + concept("b", "Trade")
N_TRIPLES = f"""<{BASE}b> <{SKOS}narrower> <{BASE}a> .
<{BASE}b> <{SKOS}prefLabel> "Trade"@en .
<{BASE}a> <{SKOS}prefLabel> "Cafe\\u0301s & bars"@EN .
"""
SKOS_XL = f"""{PREFIXES}
:a a skos:Concept; xl:prefLabel :label; skos:broader :b . :label xl:literalForm "Cafés & bars"@en .
:b a skos:Concept; xl:prefLabel [xl:literalForm "Trade"@en]; skos:topConceptOf :scheme .
:scheme a skos:ConceptScheme; skos:prefLabel "A scheme"@en .
:group a skos:Collection; skos:inScheme :scheme; skos:prefLabel "A group"@en .
<{BASE}publisher> a dct:Agent; skos:prefLabel "A publisher"@en .
[] a skos:Concept; skos:prefLabel "Nameless"@en .
"""
GETTY_LINK = f"""{PREFIXES}
:a skos:prefLabel "Cafés & bars"@en; <{GETTY}broaderPreferred> :b . :b skos:prefLabel "Trade"@en .
"""
LIST = f"<{BASE}a>\tCafés\n<{BASE}b>\tLibraries, Academic\n"


def rdf_xml(entities=f'<!ENTITY x "{BASE}">', encoding="utf-8", label="Cafés &amp; bars"):
    return f"""<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE r:RDF [{entities}]>
    <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{SKOS}" xml:lang="en">
      <Concept r:about="&x;a"><prefLabel>{label}</prefLabel>
        <broader>
          <Concept r:about="&x;b"><prefLabel><![CDATA[Trade]]></prefLabel></Concept>
        </broader>
      </Concept>
    </r:RDF>""".encode(encoding)


WITH_MARKUP = rdf_xml(label="Cafés <i>&amp; <b>bars</b></i>").replace(
    b"<prefLabel>Caf", b'<note r:parseType="Literal"/><prefLabel r:parseType="Literal">Caf'
)
WITH_BASES = (
    rdf_xml('<!ENTITY x "">')
    .replace(b'xml:lang="en"', f'xml:lang="en" xml:base="{BASE}inner/"'.encode())
    .replace(b'r:about="&x;a"', b'xml:base="../" r:about="a"')
)


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Vocabulary.open(Path(name)).thesaurus


def labels(thesaurus):
    return [(thesaurus.uris[label.concept], label.text) for label in thesaurus.labels()]


def short(value):
    return str(value)[:20]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("windows.TTL", "\ufeff" + TURTLE.replace("\n", "\r\n")),
        ("a.ttl.gz", gzip.compress(TURTLE.encode(), mtime=0)),
        ("a.nt", N_TRIPLES),
        ("xl.ttl", SKOS_XL),
        ("a.rdf", rdf_xml()),
        ("markup.rdf", WITH_MARKUP),
        ("bases.rdf", WITH_BASES),
        ("getty.ttl", GETTY_LINK),
        ("latin.xml", rdf_xml(encoding="iso-8859-1")),
        ("wide.rdf.gz", gzip.compress(rdf_xml(encoding="utf-16"), mtime=0)),
    ],
    ids=short,
)
def test_every_form_of_skos_means_the_same(name, content):
    thesaurus = read(name, content)
    assert labels(thesaurus) == [(f"{BASE}a", "Cafés & bars"), (f"{BASE}b", "Trade")]
    assert thesaurus.digest == read("plain.ttl", TURTLE).digest


@pytest.mark.parametrize(
    "content",
    [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n"),
        LIST.replace("\n", "\r").replace("<", "").replace(">", ""),
        LIST.replace("\n", "\t027.7\n\t\t\n"),
        LIST.replace("\t", "    "),
        LIST.replace("\n", "\r\n").encode("utf-16"),
        "Our subjects\t\n\nURI\tTerm\n" + LIST,
        LIST.replace("\t", ";"),
        f'"{BASE}a","Cafés"\n"{BASE}b","Libraries,\nAcademic"',
        f'Notation,Label,URI\n1,Cafés,{BASE}a\n2,"Libraries, Academic",{BASE}b\n',
        f"{LIST}<{BASE}deprecated>\n",
    ],
)
def test_a_list_of_subjects_as_people_save_it(content):
    wanted = [(f"{BASE}a", "Cafés"), (f"{BASE}b", "Libraries, Academic")]
    assert labels(read("subjects.tsv", content)) == wanted


def test_a_note_in_a_node_means_the_same_as_its_text():
    english, german = '"Buying and selling"@en', '"Kauf und Verkauf"@de'
    as_text = read("a.ttl", f"{TURTLE}:b skos:scopeNote {english}, {german} .")
    as_node = read("b.ttl", f"{TURTLE}:b skos:scopeNote [{VALUE} {english}, {german}] .")
    assert as_text.digest == as_node.digest != read("c.ttl", TURTLE).digest


def test_texts_in_nodes_cannot_multiply_past_the_limit(monkeypatch):
    monkeypatch.setattr(builder, "MAX_STATEMENTS", 1000)
    shared = "".join(f':c{n} skos:definition :note . :note {VALUE} "{n}" .' for n in range(50))
    with pytest.raises(VocabularyError, match="more than the limit"):
        read("a.ttl", TURTLE + shared)


def test_a_top_concept_may_have_a_type_of_its_own():
    top = ':scheme skos:hasTopConcept :c . :c a :Topic; skos:prefLabel "Bees"@en .'
    assert (f"{BASE}c", "Bees") in labels(read("a.ttl", TURTLE + top))


def test_gettys_and_the_library_of_congresss_retired_concepts():
    retired = f"""
    :c a <{GETTY}ObsoleteSubject>; skos:inScheme :scheme; skos:prefLabel "Wasps"@en .
    :d a <{MADS}DeprecatedAuthority>; <{MADS}variantLabel> "Commerce"@en; <{MADS}useInstead> :b ."""
    Path("a.ttl").write_text(TURTLE + retired)
    assert keys(Path("a.ttl"), "Wasps are a danger to commerce.") == ["Trade"]


@pytest.mark.parametrize(("general", "key"), [(', "Lifts"@en', "Lifts"), ("", "Elevators")])
def test_a_regional_label_is_the_key_only_if_there_is_no_general_one(general, key):
    Path("a.ttl").write_text(f'{PREFIXES}:a skos:prefLabel "Elevators"@en-US{general} .')
    assert keys(Path("a.ttl"), "The tower has six elevators.") == [key]


def test_annifs_csv_has_a_column_for_each_language():
    thesaurus = read("a.csv", f"uri,notation,label_en,label_de\n{BASE}a,1,Bees,Bienen\n")
    assert [thesaurus.preferred_label(0, code) for code in ("de", "fr")] == ["Bienen", "Bees"]


@given(
    st.lists(st.text('ab é,;"<>#\t\n', max_size=12).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from("\t;,"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_labels_survive_a_spreadsheet(texts, separator, quoting):
    rows = [(f"{BASE}{number}", text) for number, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    file.seek(0)
    wanted = [(uri, " ".join(text.split())) for uri, text in rows]
    assert labels(Thesaurus(read_subject_list(file))) == wanted


_LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", TURTLE[:-12], "line 8"),
        ("a.ttl", TURTLE.encode("latin-1"), "save it as UTF-8"),
        ("a.ttl", PREFIXES, "no concept with a preferred label"),
        ("a.ttl", TURTLE.replace("@en", "@fi"), "its labels are in fi, and phrasemill reads en"),
        ("a.ttl", TURTLE.replace("Trade", "x" * 1001), "over 1,000 characters"),
        ("a.ttl.gz", gzip.compress(TURTLE.encode(), mtime=0)[:-9], "gzip data is damaged"),
        ("a.ttl.gz", TURTLE, "gzip data is damaged"),
        ("a.rdf", rdf_xml()[:-9], "not well-formed XML"),
        ("a.rdf", rdf_xml(_LAUGHS, label="&e9;"), "entity 'e2' is over the limit"),
        ("a.rdf", rdf_xml('<!ENTITY x SYSTEM "other.txt">'), "in another file, which is never"),
        ("a.rdf", rdf_xml("").replace(b"[]", b'SYSTEM "x.dtd"'), "names another file"),
        ("a.rdf", rdf_xml(encoding="shift_jis", label="Bars"), "save it as UTF-8"),
        ("a.rdf", WITH_BASES.replace(b"../", b"//["), "is not a URI"),
        ("a.rdf", WITH_BASES.replace(b"../", b"x" * 2001), "xml:base has over 2,000"),
        ("a.rdf", rdf_xml(label="<a>" * 300), "nested deeper"),
        ("a.tsv", LIST + "Bees\tBienen\n", "line 3 is not a subject"),
        ("a.tsv", "Bees\nWasps\n", "does not open with a subject"),
        ("a.tsv", LIST.encode("utf-16-le"), "save it as UTF-8"),
        ("a.tsv", f"{LIST}<{BASE}c>\tCafés\n".encode("cp1252"), "save it as UTF-8"),
        ("a.csv", LIST.replace("\t", ","), "put a label with ',' in quotes"),
        ("a.xlsx", "PK", "its name must end in"),
    ],
    ids=short,
)
def test_a_bad_file_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(VocabularyError, match=f"Cannot read the vocabulary {name}: .*{cause}"):
        read(name, content)


def test_unpacking_has_a_limit(monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 100_000)
    with pytest.raises(VocabularyError, match="over the limit"):
        read("a.ttl.gz", gzip.compress(TURTLE.encode() + b"\n" * 200_000))


def test_a_missing_file_is_named(cli):
    result = cli("extract", "-", "--vocabulary", "none.ttl", stdin="Bees.", status=1)
    assert "Cannot read the vocabulary none.ttl: No such file" in result.stderr


@pytest.fixture
def parses(monkeypatch):
    names, parse = [], formats.read_thesaurus
    monkeypatch.setattr(
        formats, "read_thesaurus", lambda path, file: names.append(path) or parse(path, file)
    )
    return names


@pytest.mark.parametrize("has_cache_folder", [True, False])
def test_a_thesaurus_is_parsed_once_for_each_content(parses, has_cache_folder):
    if not has_cache_folder:
        Path("cache").write_text("Not a folder, so nothing can be written under it.")
    for label in ("Bees", "Bees", "Ants", "Bees"):
        assert keys(of_labels(label), "We keep bees and ants.") == [label]
    assert len(parses) == 2


def test_workers_that_start_together_prepare_once():
    calls, together = [], threading.Barrier(4)

    def prepare():
        calls.append(None)
        time.sleep(0.2)
        return {"numbers": np.arange(3)}

    def work(_):
        together.wait()
        return vocabulary.cached("key", prepare)["numbers"].tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [[0, 1, 2]] * 4 and len(calls) == 1


def test_it_works_with_nowhere_to_write(parses, monkeypatch):
    Path("cache").touch()
    monkeypatch.setattr("tempfile.tempdir", "cache")
    assert keys(of_labels("Bees"), "We keep bees.") == ["Bees"]


@pytest.mark.parametrize("damage", [lambda b: b[:300], lambda b: b.replace(b"Bees", b"Beer")])
def test_a_damaged_cache_is_made_again(parses, damage):
    keys(of_labels("Bees"), "We keep bees.")
    for path in Path("cache").rglob("*.npz"):
        path.write_bytes(damage(path.read_bytes()))
    assert keys(of_labels("Bees"), "We keep bees.") == ["Bees"] and len(parses) == 2


def test_the_cache_does_not_grow_for_ever(monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_FILES", 2)
    for number in range(4):
        Vocabulary.open(turtle(concept(number, "Bees")))
    assert len(list(Path("cache").rglob("*.npz"))) == 2


def test_the_stw_thesaurus(shared):
    text = "Central banks raise interest rates when inflation is high, and joblessness may follow."
    found = keys(shared / "samples" / "stw-thesaurus.ttl", text, "Monetary policy in Japan")
    assert found[0] == "Monetary policy" and {"Central bank", "Inflation", "Japan"} <= set(found)
