import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.core.errors import OptionError
from phrasemill.core.fields import Fields
from phrasemill.ingest import input_file
from phrasemill.ingest.formats import jsonl, text
from phrasemill.ingest.formats.registry import FORMATS
from phrasemill.ingest.gold import labelled
from tests.ingest.reading import as_saved, read, read_bytes, sources

LINES = '{"id": "a", "title": "Größe", "text": "One\u2028two"}\n{"id": 2, "text": ["x", "y"]}\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.jsonl", LINES.encode()),
        ("WINDOWS.JSONL", LINES.replace("\n", "\r\n").encode("utf-8-sig")),
        ("old-mac.ndjson", LINES.replace("\n", "\r").encode()),
        ("gaps.jsonl", ("\n" + LINES.replace("\n", " \n\n").rstrip()).encode()),
        ("joined.jsonl", LINES.replace("\n", "\n\ufeff").encode("utf-8-sig")),
        ("powershell.jsonl", LINES.encode("utf-16")),
        ("array.jsonl", "[" + LINES.strip().replace("\n", ",") + "]"),
        ("misnamed.json", LINES.encode()),
        ("array.json", json.dumps([*map(json.loads, LINES.split("\n")[:2])], indent=2).encode()),
        ("reply.json", '{"response": {"docs": [' + LINES.strip().replace("\n", ",") + "]}}"),
        ("packed.jsonl.gz", gzip.compress(LINES.encode())),
    ],
)
def test_json_lines_as_people_save_them(name, content):
    records, reporter = read_bytes(name, content)
    found = [(record.id, record.document.title, record.document.passages) for record in records]
    assert found == [("a", "Größe", ("One\u2028two",)), (2, "", ("x", "y"))]
    assert not reporter.problems


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON at column 10: Unterminated string"),
        (b'{"text": "a", "n": -Infinity}', "not valid JSON: JSON has no -Infinity"),
        (b'["text"]', "a record is a JSON object"),
        (b'{"text": "caf\xe9"}', "do not fit the file's encoding"),
        (b'{"body": "words", "n": 1}', "no 'title' or 'text' field among 'body', 'n'"),
        (b'{"Title": "A", "text": "words"}', "pass --title-field 'Title'"),
        (b'{"ID": 5, "text": "words"}', "pass --id-field 'ID'"),
        (b'{"text": {"en": "words"}}', "holds an object"),
        (b'{"text": true}', "holds true, not text"),
        (b'{"id": [1, 2], "text": "words"}', "'id' must be one number"),
        (b'{"id": "%s", "text": "words"}' % (b"x" * 513), "at most 512 bytes"),
        (b'{"text": %s}' % (b"[" * 150 + b"]" * 150), "limit of 100 levels"),
        (b'{"text": %s' % (b"[" * 100_000), "limit of 100 levels"),
        (b'{"text": "a", "n": %s}' % (b"1" * 5000), "more digits"),
    ],
    ids=range(14),
)
def test_a_bad_line_is_reported_and_the_rest_are_read(line, cause):
    records, reporter = read_bytes(
        "in.jsonl", '{"text": "ä"}\n'.encode() + line + b'\n{"text": "b"}\n'
    )
    assert [record.document.passages for record in records] == [("ä",), ("b",)]
    (problem,) = reporter.problems
    assert problem.startswith("in.jsonl, line 2: ") and cause in problem


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("wide.txt", "Plain words".encode("utf-16-le"), "save the file as UTF-8"),
        ("fake.jsonl.gz", LINES.encode(), "damaged gzip data"),
        ("cut.jsonl.gz", gzip.compress(LINES.encode())[:30], "damaged gzip data"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0", "cannot read .png files"),
        ("books.xlsx", b"PK\x03\x04", "save the sheet as CSV"),
        ("endnote.txt", b"%0 Book\n%T Bees\n", "export the records as RIS"),
        ("letters.xml", b"<TEI><title>Bees</title></TEI>", "root element, <TEI>,"),
        ("empty.xml", b"", "damaged or cut short"),
        ("prose.ris", b"Bees fly.", "no RIS or Web of Science records"),
        ("prose.bib", b"Bees fly.", "no BibTeX entries"),
        ("prose.mrc", b"Bees fly.", "not binary MARC"),
        ("prose.pdf", b"Bees fly.", "not a PDF"),
        ("prose.docx", b"Bees fly.", "not a Word document"),
        ("locked.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "encrypted"),
        ("terms.ttl", b"<x> a skos:Concept .", "a thesaurus, not a document"),
        ("terms.tsv", b"<http://example.org/1>\tBees\n", "a thesaurus, not a document"),
    ],
)
def test_a_bad_file_is_reported_once(name, content, cause):
    records, reporter = read_bytes(name, content)
    (problem,) = reporter.problems
    assert not records and problem.startswith(f"{name}: ") and cause in problem


def test_size_limits_are_named(monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_RECORD_CHARACTERS", 50)
    monkeypatch.setattr(text, "MAX_DOCUMENT_CHARACTERS", 50)
    records, reporter = read_bytes("in.jsonl", b'{"text": "%s"}\n{"text": "b"}' % (b"a" * 200))
    assert [record.where for record in records] == ["in.jsonl, line 2"]
    assert reporter.problems == [
        "in.jsonl, line 1: the line is longer than the limit of 50 characters"
    ]
    assert "limit of 50 characters" in read_bytes("in.txt", b"a" * 51)[1].problems[0]


def test_missing_values_and_half_an_emoji_are_no_failure():
    records, reporter = read_bytes("in.jsonl", b'{"title": NaN, "text": "cut \\ud83d", "id": null}')
    assert (records[0].document.title, records[0].document.passages) == ("", ("cut ?",))
    assert not reporter.problems


def test_titles_with_no_text_anywhere_get_a_notice():
    records, reporter = read_bytes("in.jsonl", b'{"title": "Bees", "body": "Honey"}')
    assert len(records) == 1 and "--text-field" in reporter.notices[0]


def test_a_text_files_first_line_is_its_title_if_it_looks_like_one():
    (titled,), _ = read_bytes("a.md", b"\xef\xbb\xbf# Honey bees\r\n\r\nThey fly.\r\n")
    (untitled,), _ = read_bytes("b.txt", b"Bees fly.\n\nWasps too.")
    assert titled.source == {"title": "Honey bees", "text": "They fly."}
    assert untitled.source == {"text": "Bees fly.\n\nWasps too."}


def test_a_folder_is_read_in_order_without_clutter_or_loops():
    for name in ("b.txt", "a.txt", "sub/a.txt", ".hidden.txt", ".git/config", "phrasemill.db"):
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text("words")
    Path("in/sub/loop").symlink_to("..")
    os.mkfifo("in/pipe.txt")
    Path("empty").mkdir()
    records, reporter = read("in", "empty")
    assert [record.id for record in records] == ["in/a.txt", "in/b.txt", "in/sub/a.txt"]
    assert reporter.problems == ["empty: the folder has no files"]


def test_a_file_has_one_id_however_it_is_named(monkeypatch):
    for folder in ("one", "two"):
        Path(folder).mkdir()
        Path(folder, "a.txt").write_text("words")
    first, second = (record.document.id for record in read("one", "two")[0])
    monkeypatch.chdir("one")
    assert read("a.txt")[0][0].document.id == first != second


def test_a_text_is_the_same_however_notepad_saves_it():
    for content in as_saved("Größe\n\nIt’s a naïve idea.\n"):
        assert sources("a.txt", content) == {
            "a.txt": {"title": "Größe", "text": "It’s a naïve idea."}
        }


def test_a_guessed_encoding_is_announced_and_another_can_be_named():
    content = "Żółte pszczoły".encode("cp1250")
    assert "read as Windows-1252" in read_bytes("a.txt", content)[1].notices[0]
    Path("b.txt").write_text("Żółte pszczoły", "utf-8")
    records, reporter = read("a.txt", "b.txt", encoding="windows-1250")
    assert [record.source["text"] for record in records] == ["Żółte pszczoły"] * 2
    assert not reporter.notices
    with pytest.raises(OptionError, match="no encoding 'hex'"):
        read("a.txt", encoding="hex")


@pytest.mark.parametrize(
    ("fields", "source"),
    [
        (Fields("name", ("body.en", "notes")), {"name": "Bees", "body.en": "They fly."}),
        (Fields("all", ("all",)), {"all": ["Bees", "They fly."]}),
        (Fields("title", ("subjects", "body")), {"title": "Bees", "body": "They fly."}),
    ],
)
def test_a_document_goes_into_the_configured_fields(fields, source):
    (record,), _ = read_bytes("a.txt", "Bees\n\nThey fly.", fields=fields)
    assert record.source == source
    assert (record.document.title, record.document.passages) == ("Bees", ("They fly.",))


def test_json_keeps_the_records_before_its_damage_and_says_so():
    records, reporter = read_bytes("in.json", '[{"text": "a"},\n7,\n{"text": "b"},\n{"text": "cu')
    assert [record.source["text"] for record in records] == ["a", "b"]
    assert "record 2: a record is a JSON object" in reporter.problems[0]
    assert "line 4" in reporter.problems[1] and "nothing after" in reporter.problems[1]
    assert "cut short" in read_bytes("in.json", '[{"text": "a"},')[1].problems[0]


def test_gzip_is_read_up_to_its_damage_or_its_limit(monkeypatch):
    packed = gzip.compress(b'{"text": "a"}\n' * 500)
    records, reporter = read_bytes("cut.jsonl.gz", packed[:-8])
    assert len(records) == 500 and "damaged gzip" in reporter.problems[0]
    monkeypatch.setattr(input_file, "_BYTES_BEFORE_EXPANSION_COUNTS", 1000)
    _, reporter = read_bytes("bomb.jsonl.gz", gzip.compress(b"\n" * 100_000))
    assert "limit of 200 times" in reporter.problems[0]


def test_gold_may_be_a_cell_and_uncatalogued_records_are_no_failure():
    table = 'Title,Topics,Subjects\nBees,"wax; honey, raw",Bees\nAnts,"a, b",\n'
    records, reporter = read_bytes("in.csv", table)
    assert [each.gold for each in labelled(records, "Topics", reporter)] == [("wax", "honey, raw")]
    assert [each.gold for each in labelled(records, "subjects", reporter)] == [("Bees",)]
    assert len(reporter.problems) == 1 and "semicolons" in reporter.problems[0]
    assert "no 'subjects': 1" in reporter.notices[-1]


def test_importing_the_reader_loads_no_formats_library():
    code = "import sys, phrasemill.ingest.reader; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lxml", "pymarc", "chardet", "docx", "pypdfium2", "yaml"} & set(loaded)


def test_the_samples_are_all_read(shared):
    records, reporter = read(shared / "samples")
    assert not reporter.problems
    *deletions, notice = reporter.notices
    assert [each.partition(": ")[2] for each in deletions] == ["deleted records skipped: 1"] * 2
    assert "stw-thesaurus.ttl: this is a thesaurus" in notice
    # The two catalogue files hold the same thirty records, of which one is deleted.
    distinct = {(record.document.id, json.dumps(record.source)) for record in records}
    assert len(records) == 78 and len(distinct) == len(dict(distinct)) == 49
    assert all(record.document.title for record in records)


@given(
    st.lists(st.dictionaries(st.text('xyzü\u2028"\\'), st.text() | st.integers()), max_size=4),
    st.booleans(),
)
def test_any_objects_come_back(objects, escaped):
    objects = [item | {"id": n, "text": "a"} for n, item in enumerate(objects)]
    lines = "".join(json.dumps(item, ensure_ascii=escaped) + "\n" for item in objects)
    assert list(sources("in.jsonl", lines).values()) == objects
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("phrasemill.ingest.formats.json.BLOCK_BYTES", 3)
        array = json.dumps(objects, ensure_ascii=escaped, indent=1)
        assert list(sources("in.json", array).values()) == objects


@given(st.text(alphabet='{}[]":,\\u01a.e- \t', min_size=1).filter(str.strip))
def test_any_line_is_a_record_or_a_reported_problem(line):
    records, reporter = read_bytes("in.jsonl", '{"text": "a"}\n' + line)
    places = [record.where for record in records] + [p.partition(":")[0] for p in reporter.problems]
    assert places == ["in.jsonl, line 1", "in.jsonl, line 2"]


@pytest.mark.parametrize("name", FORMATS)
@given(content=st.binary(max_size=60) | st.text('<>/"{}@,;\t\n title', max_size=60))
def test_no_format_trips_over_junk(name, content):
    _, reporter = read_bytes("junk", content, input_format=name)
    assert not [problem for problem in reporter.problems if "reading failed" in problem]
