import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from phrasemill.cli import main, terminal
from tests.support.documents import BEES, TIDES, examples, labelled_examples, many, write_jsonl
from tests.thesaurus.thesauri import catalogue, subject_concepts, turtle


def extracted(cli, *arguments, **options):
    result = cli("extract", *arguments, "--format", "jsonl", **options)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_extract_prints_a_line_for_each_document(cli):
    (line,) = extracted(cli, write_jsonl("in.jsonl", [BEES | {"id": 7}]), "--top", 1)
    assert 0 < line["keyphrases"][0].pop("score") <= 1
    assert line == {
        "id": 7,
        "language": "en",
        "keyphrases": [{"phrase": "honey bees", "key": "honey bee"}],
    }


def test_standard_input_is_one_text_unless_told_otherwise(cli):
    assert len(extracted(cli, "-", stdin=f"{BEES['text']}\n{TIDES['text']}\n")) == 1
    lines = f"{json.dumps(BEES)}\n{json.dumps(TIDES)}\n"
    assert len(extracted(cli, "-", "--input-format", "jsonl", stdin=lines)) == 2


def test_several_jobs_keep_the_order(cli):
    path = write_jsonl("in.jsonl", many(1500).values())
    assert extracted(cli, path, "--jobs", 2) == extracted(cli, path, "--jobs", 1)


def test_a_bad_line_fails_the_run_but_not_the_others(cli):
    Path("in.jsonl").write_text(f"{json.dumps(BEES)}\noops\n{json.dumps(TIDES)}\n")
    result = cli("extract", "in.jsonl", "--format", "json", status=1)
    assert len(json.loads(result.stdout)) == 2
    assert result.stderr == "in.jsonl, line 2: not valid JSON at column 1: Expecting value\n"


def test_a_title_cannot_control_the_terminal(cli):
    path = write_jsonl("in.jsonl", [BEES | {"id": "[bold]x", "title": "[/red] \x1b]0;owned\x07"}])
    cli("ingest", path)
    for output in (cli("extract", path).stdout, cli("search").stdout):
        assert "[bold]x" in output and "[/red]" in output and "\x1b" not in output


def test_progress_shows_rate_and_time_left(cli, monkeypatch):
    monkeypatch.setattr(terminal, "_SECONDS_BEFORE_PROGRESS", 0)
    result = cli("ingest", write_jsonl("in.jsonl", examples()))
    assert result.stdout == "60 stored, 60 tagged, 0 up to date, 0 failed\n"
    tagging = next(line for line in result.stderr.splitlines() if line.startswith("Tagging"))
    assert tagging.startswith("Tagging: 50 documents, ") and "/s, 83%, 0:0" in tagging


def test_the_demo_shows_a_cloud_and_a_faceted_search_every_time(cli, monkeypatch):
    monkeypatch.setenv("PHRASEMILL_INDEX", "precious.db")
    Path("phrasemill.toml").write_text('index = "precious.db"\ntext_field = "body"')
    first = cli("demo").stdout
    assert "Tag cloud of the 60 documents" in first and "CLIMATE CHANGE (" in first
    assert "--facet '" in first and " found, of which" in first
    assert " serve --index phrasemill-demo.db" in first.splitlines()[-1]
    assert cli("demo").stdout == first
    assert not Path("precious.db").exists()


def test_a_facet_that_is_no_key_is_answered_with_the_nearest(cli):
    cli("ingest", write_jsonl("in.jsonl", [BEES, TIDES]))
    mistyped = cli("search", "--facet", "Honey-Bees")
    assert mistyped.stdout.startswith("0 found")
    assert "Did you mean 'honey bee'?" in mistyped.stderr
    assert not cli("search", "--facet", "honey bee", "--facet", "tidal turbine").stderr
    assert not cli("search", "--facet", "honesty").stderr


def test_the_demo_takes_a_folder(cli):
    Path("mine").mkdir()
    Path("mine/bees.txt").write_text(BEES["text"])
    assert "HONEY BEE (1)" in cli("demo", "mine").stdout


def test_options_beat_variables_which_beat_the_file(cli, monkeypatch):
    write_jsonl("in.jsonl", [{"a": BEES["text"], "b c": TIDES["text"]}])
    Path("phrasemill.toml").write_text('top = 1\ntext-field = "a"\n', "utf-8-sig")

    def keys(*options):
        return [k["key"] for k in extracted(cli, "in.jsonl", *options)[0]["keyphrases"]]

    assert keys() == ["honey bee"]
    monkeypatch.setenv("PHRASEMILL_TEXT_FIELD", "b c")
    assert keys() == ["tidal turbine"]
    assert keys("--text-field", "a") == ["honey bee"]


@pytest.mark.parametrize(
    ("content", "words"),
    [("tpo = 3", "tpo"), ("top = 0", "--top"), ("top = [1]", "single value"), ("top =", "line 1")],
)
def test_a_wrong_setting_is_named(cli, content, words):
    Path("phrasemill.toml").write_text(content + "\n")
    assert words in cli("extract", "-", status=2).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["extract"],
        ["extract", "-", "--method", "magic"],
        ["extract", "-", "--language", "xx"],
        ["extract", "-", "--inflation", "3"],
        ["search", "--index", "localhost:9200/books"],
        ["search", "--index", "http://localhost:9200"],
        ["search", "word " * 101],
        ["reindex", "--broker", "amqp://localhost"],
        ["worker"],
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    assert "Error: " in cli(*arguments, status=2).stderr


def test_train_writes_a_model_that_the_other_commands_use(cli):
    records = [r | {"topics": [r["title"].split()[-1]]} for r in examples()]
    corpus = write_jsonl("corpus.jsonl", records[:45])
    assert (
        "before" in cli("train", corpus, "--gold-field", "topics", "--output", "own.model").stdout
    )
    unseen = (write_jsonl("unseen.jsonl", records[45:]), "--gold-field", "topics")
    trained = cli.json("evaluate", *unseen, "--model", "own.model")
    assert trained["mrr"] > cli.json("evaluate", *unseen)["mrr"] + 0.2
    cli("ingest", corpus)
    assert cli.json("reindex", "--model", "own.model")["tagged"] == 45


def test_train_says_what_it_lacks_and_replaces_only_models(cli):
    corpus = write_jsonl("corpus.jsonl", [BEES | {"keyphrases": ["apiculture"]}])
    before = corpus.read_bytes()
    assert "not a model" in cli("train", corpus, "--output", corpus, status=1).stderr
    assert corpus.read_bytes() == before
    assert "occurs in" in cli("train", corpus, "--output", "m", status=1).stderr
    assert (
        "line 1: no 'x' field"
        in cli("train", corpus, "--output", "m", "--gold-field", "x", status=1).stderr
    )
    assert not Path("m").exists()


FINNISH = "Mehiläiset löytävät kaupunkien puutarhoista enemmän kukkia kuin maaseudun pelloilta. "


@pytest.mark.parametrize("method", ["svm", "lda", "vocabulary"])
def test_train_says_what_it_left_out_and_why(cli, method):
    options, records = ("--method", method), labelled_examples()
    if method == "vocabulary":
        options = ("--vocabulary", turtle(*subject_concepts().values()))
        records = [record | {"keyphrases": record["subjects"]} for record in catalogue(60)]
    foreign = [{"text": FINNISH * 2, "keyphrases": records[0]["keyphrases"]}] * 9
    corpus = write_jsonl("corpus.jsonl", records + foreign)
    result = cli("train", corpus, *options, "--output", "m", "--format", "json")
    assert "Left out 9: the text is in 'fi', which phrasemill does not read." in result.stderr
    figures = json.loads(result.stdout)
    assert figures["documents"] + figures["left_out"] == 69


@pytest.mark.parametrize("tag", ["EN", "en-US", "en_GB", "eng"])
def test_a_language_may_be_written_as_people_write_it(cli, tag):
    cli("ingest", write_jsonl("in.jsonl", [BEES]), "--language", "en")
    Path("phrasemill.toml").write_text(f'language = "{tag}"')
    assert cli.json("reindex")["up_to_date"] == 1


def test_an_empty_token_opens_no_server(cli, monkeypatch):
    assert "token is empty" in cli("serve", "--token", "", status=2).stderr
    monkeypatch.setenv("PHRASEMILL_TOKEN", "")
    assert "token is empty" in cli("serve", status=2).stderr


def test_without_gensim_only_fitting_topics_is_refused(cli):
    write_jsonl("in.jsonl", examples())
    script = "import sys; sys.modules['gensim'] = None; from phrasemill.cli import main; main()"

    def run(*arguments):
        command = [sys.executable, "-c", script, *arguments, "in.jsonl", "--method", "lda"]
        return subprocess.run(command, capture_output=True, text=True)

    assert "climate change" in run("extract").stdout
    assert run("train", "--output", "m").stderr.startswith("Error: Fitting topics needs gensim")


def test_help_loads_no_heavy_library():
    script = "import sys, phrasemill.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    heavy = {"numpy", "celery", "rich", "opensearchpy", "elasticsearch", "sklearn"}
    assert not heavy & set(loaded.stdout.split())


def test_the_shell_completes_commands_and_choices():
    def completions(words):
        variables = {
            "_PHRASEMILL_COMPLETE": "bash_complete",
            "COMP_WORDS": words,
            "COMP_CWORD": str(words.count(" ")),
        }
        return CliRunner().invoke(main, prog_name="phrasemill", env=variables).stdout.split()

    assert completions("phrasemill rei") == ["plain,reindex"]
    assert completions("phrasemill extract --method l") == ["plain,lda"]
