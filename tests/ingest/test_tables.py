import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.core.fields import Fields
from phrasemill.ingest.formats import table
from phrasemill.ingest.formats import table as rows_module
from phrasemill.ingest.formats.table import rows
from tests.ingest.reading import as_saved, read_bytes, sources

TABLE = 'id,title,text,year\n1,Größe,"One, ""two"";\nthree",1859\n2,Bees,,\n'
RECORDS = {
    "1": {"id": "1", "title": "Größe", "text": 'One, "two";\nthree', "year": 1859},
    "2": {"id": "2", "title": "Bees"},
}


def with_delimiter(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        csv.reader(io.StringIO(TABLE))
    )
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.csv", TABLE),
        ("semicolons.csv", with_delimiter(";")),
        ("announced.csv", "sep=;\n" + with_delimiter(";")),
        ("tabs.tsv", with_delimiter("\t")),
        ("unicode text.txt", with_delimiter("\t")),
        ("titled.csv", "Our books; a list,,,\nTitle,Spring list,,\n,,,\n" + TABLE),
        ("gaps.csv", TABLE.replace("\n2", "\n,,,\n\n  \n2") + ",,,\n"),
        ("case.CSV", TABLE.replace("id,title,text,year", "ID, Title ,TEXT,Year")),
        ("abstract.csv", TABLE.replace("text", "Abstract")),
        ("typed.csv", TABLE.replace(',"One', ', "One').replace("Bees,,", "Bees")),
        ("joined.csv", TABLE + TABLE),
    ],
)
def test_a_table_as_people_save_it(name, text):
    for content in as_saved(text):
        assert sources(name, content) == RECORDS


def test_zotero():
    text = (
        '\ufeff"Key","Item Type","Publication Year","Author","Title","Publication Title",'
        '"Abstract Note","Date","Manual Tags"\n'
        '"AB12","journalArticle","1858","Darwin, Charles; Wallace, Alfred","Varieties","Zoology",'
        '"Species vary.","1858-08","Evolution; Species"\n'
    )
    source = sources("My Library.csv", text)["AB12"]
    assert source["authors"] == ["Darwin, Charles", "Wallace, Alfred"]
    assert (source["year"], source["journal"], source["text"]) == (1858, "Zoology", "Species vary.")
    assert source["subjects"] == ["Evolution", "Species"]


def test_web_of_science_quotes_nothing():
    titles = ['"Survival" of the fittest', '"Never closed', "Plain", 'Disks of 5"']
    lines = [f"J\tDarwin, C\t{title}\tWords.\t1859\tWOS:{n}\t\n" for n, title in enumerate(titles)]
    text = "PT\tAU\tTI\tAB\tPY\tUT\n" + "".join(lines)
    found = sources("savedrecs.txt", text.encode("utf-16"))
    assert [found[f"WOS:{n}"]["title"] for n in range(4)] == titles


def test_dspace_spreads_a_field_over_columns():
    text = "id,dc.title[en],dc.title[],dc.subject[en]\n1,Bees,,Wax||Honey\n2,,Ants,\n"
    found = sources("export.csv", text)
    assert [source["title"] for source in found.values()] == ["Bees", "Ants"]
    assert found["1"]["subjects"] == ["Wax", "Honey"]


def test_one_column_needs_no_quotes_around_commas():
    found = sources("titles.csv", "Title\nBees, wasps and ants\nMoths\n")
    assert [source["title"] for source in found.values()] == ["Bees, wasps and ants", "Moths"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,Bees, wasps,words", "has 4 cells and the header 3"),
        ('2,"Bees,words', "quotation mark is never closed"),
        ("Total,,", "no title or text"),
    ],
)
def test_a_bad_row_costs_no_other(row, cause):
    text = f'id,title,text\n1,A,a\n{row}\n3,C,c\n4,D,"d\nd"\n5,E,e\n'
    records, reporter = read_bytes("in.csv", text)
    assert [(r.id, r.where[-1]) for r in records] == [
        ("1", "2"),
        ("3", "4"),
        ("4", "5"),
        ("5", "7"),
    ]
    (problem,) = reporter.problems
    assert problem.startswith("in.csv, line 3: ") and cause in problem


@pytest.mark.parametrize("rows_above", [0, 40])
@pytest.mark.parametrize(
    "cell", ["x" * 450, f'"{"x" * 450}"', '"' + 'a ""b"", c\n' * 60 + '"'], ids=range(3)
)
def test_a_row_over_the_limit_is_named_and_costs_no_other(monkeypatch, cell, rows_above):
    for module in (rows_module, table):
        monkeypatch.setattr(module, "MAX_RECORD_CHARACTERS", 200)
    above = "".join(f"a{n},Bees,Wax\n" for n in range(rows_above))
    text = f"id,title,text\n{above}long,Bees,{cell}\nnext,Bees,Wax\nlast,Bees,Wax,Stray\n"
    records, reporter = read_bytes("a.csv", text)
    assert [record.id for record in records][rows_above:] == ["next"]
    too_long, stray = reporter.problems
    assert too_long.startswith(f"a.csv, line {rows_above + 2}: the record is longer than the limit")
    assert stray.startswith(f"a.csv, line {text.count(chr(10))}: ")


def test_a_quotation_mark_left_open_in_a_large_file_costs_one_row(monkeypatch):
    monkeypatch.setattr(rows_module, "MAX_RECORD_CHARACTERS", 200)
    below = "".join(f"{n},Bees,Wax\n" for n in range(60))
    records, reporter = read_bytes("a.csv", f'id,title,text\nopen,Bees,"Wax\n{below}')
    assert len(records) == 60 and len(reporter.problems) == 1


def test_unknown_columns_are_listed_and_can_be_named():
    text = "Export\nNr;Name;Inhalt\n1;Bienen;Honig\n"
    assert "among 'Nr', 'Name', 'Inhalt'" in read_bytes("in.csv", text)[1].problems[0]
    found = sources("in.csv", text, fields=Fields("name", ("Inhalt",)), id_field="nr")
    assert found == {"1": {"nr": "1", "name": "Bienen", "Inhalt": "Honig"}}


@given(st.text('a ",;\t\n\r', max_size=40), st.sampled_from(",\t"))
def test_rows_lose_nothing_and_a_new_cell_changes_no_other(text, delimiter):
    found = list(rows(io.StringIO(text, newline=""), delimiter))
    assert "".join(row.text for row in found) == text
    for row in found:
        if row.cells:
            content = row.text.rstrip("\r\n")
            expected = f"{content}{delimiter}new{row.text[len(content) :]}"
            assert row.with_cells({len(row.cells): "new"}) == expected


def test_a_text_with_tabs_in_it_is_no_table():
    for text in ("Abstract\t1\nMethods\t2\n", "Bees.\n\tAbstract\n\tThey fly.\n"):
        assert sources("paper.txt", text) == {"paper.txt": {"text": text.strip()}}
    assert len(sources("list.txt", "Title\tText\nBees\tThey fly.\nAnts\tThey walk.\n")) == 2
