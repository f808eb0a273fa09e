"""Runs the manual's examples, with files and servers standing in for the reader's own."""

import re
import shlex
import subprocess
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

import pytest
import urllib3

from tests.ingest.reading import marc_record, pdf
from tests.support.commands import events, free_port, wait_until
from tests.support.documents import BEES, TIDES, labelled_examples, write_jsonl
from tests.thesaurus.thesauri import catalogue, subject_concepts, turtle

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# Installing and building, and other people's programs.
NOT_OURS = ("make ", "pip ", "python scripts/", "./import-marc.sh", "bin/rails")


def blocks(page, *languages):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", PAGES[page].read_text("utf-8"), re.M | re.S)
    return [(kind, textwrap.dedent(text)) for kind, text in found if kind in languages]


def make_files():
    for name in ("records", "labelled", "unseen"):
        write_jsonl(f"{name}.jsonl", labelled_examples()[:30])
    for name in ("stw.ttl", "thesaurus.ttl"):
        turtle(*subject_concepts().values(), path=name)
    records = (
        marc_record(str(r["id"]), r["text"], f"650 _0 $a{r['subjects'][0]}") for r in catalogue(30)
    )
    marc = b"".join(record.as_marc() for record in records)
    for name in ("catalogue", "catalogued", "unseen"):
        Path(f"{name}.mrc").write_bytes(marc)
    for folder in ("papers", "pdfs", "harvest"):
        Path(folder).mkdir()
        Path(folder, "tides.pdf").write_bytes(pdf([[(700, 11, TIDES["text"][:68])]]))
    Path("paper.txt").write_text(BEES["text"])


class Reader:
    """Types one page's examples in order."""

    def __init__(self, request, cli, monkeypatch):
        self._request, self._cli, self._monkeypatch = request, cli, monkeypatch
        self._engine, self._port = None, None

    def follow(self, language, text):
        if self._engine:  # each example starts from an index that has no tags
            self._cli("remove", "--index", self._engine.address, "--broker", "")
        for written, stand_in in self._stand_ins().items():
            if written in text:
                text = text.replace(written, stand_in())
        if language == "python":
            subprocess.run([sys.executable, "-c", text], check=True)
            return
        for line in text.splitlines():
            if not line.startswith(NOT_OURS):
                self._type(line.replace(":8000", f":{self._port}"))

    def _stand_ins(self):
        fixture = self._request.getfixturevalue
        return {
            "http://localhost:9200/books": lambda: self._index(lambda: fixture("opensearch")),
            "http://localhost:9200": lambda: self._engine.url,
            "http://localhost:8983/solr/books": lambda: self._index(
                lambda: fixture("new_solr")().create(stock=True)
            ),
            "redis://localhost:6379/0": lambda: fixture("redis_url"),
            "phrasemill.books": lambda: f"phrasemill.{self._engine.name}",
            "spacy:en_core_web_sm": lambda: fixture("spacy_parser"),
        }

    def _index(self, make):
        if self._engine is None:
            self._engine = make()
            self._engine.load({"book-17": BEES | {"abstract": BEES["text"], "year": 2024}})
        return self._engine.address

    def _type(self, line):
        program, *words = shlex.split(line, comments=True)
        if program == "export":
            for word in words:
                self._monkeypatch.setenv(*word.split("=", 1))
        elif program == "curl":
            subprocess.run([program, "--fail", *words], check=True)
        elif words[0] in ("serve", "watch", "worker"):
            self._start([word for word in words if word != "&"])
        elif ">" in words:
            Path(words[-1]).write_text(self._cli(*words[:-2]).stdout)
        else:
            assert program == "phrasemill", line
            self._cli(*words)

    def _start(self, words):
        self._port = free_port()
        process = self._cli.start(*words, PHRASEMILL_PORT=str(self._port))

        def is_ready():
            assert process.poll() is None, process.log.read_text()
            with suppress(urllib3.exceptions.HTTPError):
                return urllib3.request(
                    "GET", f"http://127.0.0.1:{self._port}/health", retries=False
                )
            return events(process, "started")

        wait_until(is_ready)
        if words[0] == "watch":
            process.terminate()
            assert process.wait(60) == 0


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")])
def test_examples_work(request, cli, monkeypatch, page):
    make_files()
    cli("ingest", "records.jsonl")
    reader = Reader(request, cli, monkeypatch)
    for block in blocks(page, "sh", "python"):
        reader.follow(*block)


def test_the_settings_and_rules_examples_are_read(cli):
    Path("phrasemill.toml").write_text(blocks("commands", "toml")[0][1])
    Path("rules.txt").write_text(blocks("extraction", "ini")[0][1])
    (found,) = cli.json("extract", "-", "--rules", "rules.txt", stdin=BEES["text"])
    assert "Bees, domestic" in [keyphrase["key"] for keyphrase in found["keyphrases"]]


def test_the_reference_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "scripts/reference.py"], text=True)
    assert PAGES["reference"].read_text("utf-8") == made, "run `make reference`"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", PAGES[page].read_text("utf-8")):
        name, _, anchor = target.partition("#")
        path = PAGES[page].parent / (name or PAGES[page].name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], target


def test_the_readme_lists_every_page():
    readme = PAGES["README"].read_text("utf-8")
    assert [page for page in PAGES if page != "README" and f"docs/{page}.md" not in readme] == []
