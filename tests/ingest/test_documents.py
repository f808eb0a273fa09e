import io
import signal
import threading
from pathlib import Path

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.formats import docx as docx_format
from phrasemill.ingest.formats import pdfium
from phrasemill.ingest.formats.registry import FORMATS
from phrasemill.ingest.input_file import open_file
from tests.ingest.reading import as_saved, pdf, read, read_bytes, sources

BODY = "<p>Honey bees <b>fly</b> far, to the café’s garden.</p><h2>Wax</h2><p>They make it.</p>"
TEXT = "Honey bees fly far, to the café’s garden.\n\nWax\n\nThey make it."
LINKS = '<a href="/">Home</a> | <a href="/hours">Opening hours</a>'


def only(name, content):
    (source,) = sources(name, content).values()
    return source


@pytest.mark.parametrize(
    "body",
    [
        f"<header><h1>Library</h1></header><nav>{LINKS}</nav><main><h1>Bees</h1>{BODY}</main>",
        f"<p>Sign in</p><article><header><h1>Bees</h1></header>{BODY}</article><p>Legal</p>",
        f'<div class="with-sidebar"><div id="menu">Home</div><h1>Bees</h1>{BODY}</div>'
        '<div class="cookie-notice">We use cookies</div><footer>Legal</footer>',
        f"<table><tr><td>{LINKS}</td><td>{BODY}<script>track()</script></td></tr></table>",
        f'<form><div id="header"><h1><a href="/">Library</a></h1></div>{BODY}</form>',
    ],
)
def test_a_page_without_its_site(body):
    page = f"<!DOCTYPE html>\n<html><head><title>Bees | Library</title></head><body>{body}"
    for content in as_saved(page):
        assert only("page.html", content) == {"title": "Bees", "text": TEXT}


def test_a_pages_citation_tags_references_and_declared_encoding():
    page = """<meta charset="windows-1251"><meta name="citation_title" content="Пчёлы">
    <meta name="citation_author" content="Darwin, Charles"><meta name="DC.date" content="1859-11">
    <meta name="citation_journal_title" content="Nature"><meta name="keywords" content="wax, mead">
    <h2>References</h2><ol><li><a href=a>Geology, 1830</a><li><a href=b>Population, 1798</a></ol>"""
    assert only("page.htm", page.encode("cp1251")) == {
        "title": "Пчёлы",
        "text": "References\n\nGeology, 1830\n\nPopulation, 1798",
        "authors": ["Darwin, Charles"],
        "year": 1859,
        "journal": "Nature",
        "subjects": ["wax", "mead"],
    }


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="color: red; DISPLAY : None !important"><p>Cheap pills</p></div>',
        "<span style='visibility:hidden'>Cheap pills</span>",
        "<p hidden>Cheap pills</p>",
        "<style>.a .b { display: none }</style><div class=a><p class=b>Cheap pills</p></div>",
        f"<main hidden>{'Cheap pills ' * 50}</main>",
        '<style>/* a */ .x, b#y { display: none }</style><p class="a x">Cheap</p><b id=y>pills</b>',
    ],
)
def test_what_a_page_hides_is_not_its_text(hidden):
    assert only("page.html", f"<title>Bees</title><body>{hidden}{BODY}")["text"] == TEXT


@pytest.mark.parametrize(
    "page",
    [
        '<body style="display:none">BODY',
        '<div hidden="until-found">BODY</div>',
        '<div id=app style="display:none">BODY</div><script>start()</script>',
        "<style media=print>.x { display: none }</style><nav>Home</nav><div class=x>BODY</div>",
        "<noscript><style>.x { display: none }</style></noscript><nav>Up</nav><div class=x>BODY",
        r"<style>.hidden { display: none } @media (min-width: 9em) { .md\:block { display: block }"
        '}</style><nav>Home</nav><div class="hidden md:block">BODY</div>',
        '<div style="--x-display: none">BODY</div>',
        "<style>@media print { .x { display: none } }</style><div class=x>BODY</div>",
        '<style>.tab { display: none } .tab.on { display: block }</style><div class="tab on">BODY',
    ],
)
def test_what_a_reader_gets_to_see_stays(page):
    assert only("page.html", "<title>Bees</title>" + page.replace("BODY", BODY))["text"] == TEXT


@pytest.mark.parametrize("heading", ["Informed consent", "2. Market share"])
def test_a_section_is_not_taken_for_the_site_because_of_its_heading(heading):
    name = "-".join(heading.lower().split()[-2:])
    section = f"<section id={name}><h2>{heading}</h2><p>All signed.</p></section>"
    page = f"<title>Bees</title><main>{BODY}{section}<p id=share>Tweet this</p></main>"
    assert only("page.html", page)["text"] == f"{TEXT}\n\n{heading}\n\nAll signed."


def test_a_page_nested_too_deeply_is_not_read_in_part():
    _, reporter = read_bytes("page.html", "<p>Start</p>" + "<div>" * 400 + "The rest")
    assert "limit of 256 levels" in reporter.problems[0]


def test_markdown_loses_its_marks_and_code():
    body = (
        "Honey bees **fly** far, to the [café’s garden](http://x).\n\n## Wax\n\n```\nrun()\n```\n"
    )
    matter = "---\nTitle: Bees\nauthor: [Darwin]\ndate: 1859-11-24\ntags: wax, mead\n---\n"
    facets = {"authors": ["Darwin"], "year": 1859, "subjects": ["wax", "mead"]}
    for opening, more in [("# Bees\n", {}), ("Bees\n====\n\n", {}), (matter, facets)]:
        for content in as_saved(f"{opening}{body}- They make it.\n"):
            assert only("notes.md", content) == {"title": "Bees", "text": TEXT, **more}
    assert "not valid YAML" in read_bytes("a.md", "---\ntitle: A: B\n---\nText")[1].problems[0]


def word_document():
    document = docx.Document()
    document.core_properties.title = "Letterhead template"
    document.core_properties.author = "Charles Darwin, Alfred Wallace"
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.add_heading("Bees", 1)
    document.add_paragraph("Wax\t2", document.styles.add_style("toc 1", 1))
    document.add_paragraph("Honey bees f").add_run("ly far, to the café’s garden.").bold = True
    document.add_heading("Wax", 2)
    document.add_table(1, 1).cell(0, 0).text = "They make it."
    document.save(content := io.BytesIO())
    return content.getvalue()


def test_a_word_document():
    authors = ["Charles Darwin", "Alfred Wallace"]
    assert only("a.docx", word_document()) == {"title": "Bees", "text": TEXT, "authors": authors}


def test_what_word_hides_is_not_its_text():
    document = docx.Document()
    note = document.styles.add_style("Note", WD_STYLE_TYPE.PARAGRAPH)
    note.font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).base_style = note
    document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = document.add_paragraph("Bees fly.")
    paragraph.add_run(" Ask legal.").font.hidden = True
    paragraph.add_run(" Salary list.", "Secret")
    document.add_paragraph("Draft only. ", "Aside").add_run("They sting.").font.hidden = False
    document.save("a.docx")
    assert read("a.docx")[0][0].source["text"] == "Bees fly.\n\nThey sting."


def test_a_word_document_that_is_cut_short_or_unpacks_too_far(monkeypatch):
    assert "cut short" in read_bytes("a.docx", word_document()[:5000])[1].problems[0]
    monkeypatch.setattr(docx_format, "MAX_XML_BYTES", 1000)
    assert "limit of 1,000 bytes" in read_bytes("a.docx", word_document())[1].problems[0]


SENTENCES = ["Bees fly far.", "They make wax.", "Wasps do not."]


def paper(info="", trailer=""):
    pages = [
        [(760, 9, f"Journal of Insects 4, {n}"), (600, 11, sentence), (40, 9, f"- {n} -")]
        for n, sentence in enumerate(SENTENCES, 1)
    ]
    pages[0][1:1] = [(680, 20, "The life of"), (655, 20, "honey bees")]
    return pdf(pages, info, trailer)


@pytest.mark.parametrize("stated", ["", "Microsoft Word - draft3.doc", "Letterhead template"])
def test_a_pdf_without_its_running_heads_and_page_numbers(stated):
    source = only("a.pdf", paper(f"/Title({stated})/Author(User)/CreationDate(D:20200101)"))
    assert source == {"title": "The life of honey bees", "text": "\n".join(SENTENCES)}


def test_a_pdfs_citation():
    info = "/Author(Darwin, Charles)/Subject(Nature, 12 \\(1859\\) 1-9. doi:10.1000/x)"
    source = only("a.pdf", paper(info))
    facets = (source["authors"], source["year"], source["journal"])
    assert facets == (["Darwin, Charles"], 1859, "Nature")


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pdf([[], []]), "needs OCR"),
        (pdf([[(20, 8, "Downloaded from a library")]] * 3), "needs OCR"),
        (paper(trailer=LOCK), "encrypted"),
        (paper()[:-300], "cut short"),
        (b"%PDF-1.4\nrubbish\n%%EOF", "damaged"),
    ],
    ids=range(5),
)
def test_a_pdf_that_cannot_be_read_says_why(content, cause):
    records, reporter = read_bytes("a.pdf", content)
    assert not records and cause in reporter.problems[0]


def test_a_scan_behind_a_cover_page_gets_a_notice():
    _, reporter = read_bytes("a.pdf", pdf([[(600, 11, "A cover.")], [], []]))
    assert "2 of its 3 pages have no text" in reporter.notices[0]


def test_a_crash_costs_one_pdf():
    assert only("a.pdf", paper())
    process = pdfium._pool()._processes[0]._process
    process.send_signal(signal.SIGSTOP)  # so that it dies with the next file in its hands
    threading.Timer(2, process.kill).start()
    records, reporter = read("a.pdf", "a.pdf")
    assert len(records) == 1 and "crashed its reader" in reporter.problems[0]


def test_a_pdf_that_hangs_its_reader_is_given_up_on(monkeypatch):
    assert only("a.pdf", paper())
    pdfium._pool()._processes[0]._process.send_signal(signal.SIGSTOP)
    monkeypatch.setattr(pdfium, "MAX_SECONDS", 1)
    assert "or 1 seconds" in read("a.pdf")[1].problems[0]


def test_a_pdf_over_the_limit_is_refused_unread():
    with Path("a.pdf").open("wb") as file:
        file.write(paper())
        file.truncate(1_100_000_000)
    with open_file(Path("a.pdf")) as file:
        with pytest.raises(DocumentError, match="limit of 1,000,000,000 bytes"):
            next(FORMATS["pdf"].read(file, None))
        assert file.bytes_read == 0


def test_the_sample_article(shared):
    (record,), _ = read(shared / "samples/article.pdf")
    assert record.document.title.startswith("Complications related to deep venous thrombosis")
    assert "traumamanagement.org" not in record.source["text"]
    assert " of 11" not in record.source["text"] and "\nReferences\n" in record.source["text"]
