"""A good output outlasts a bad night, and an enriched file loads into the engines."""

import csv
import io
import json
import signal
from pathlib import Path

import pytest

from tests.ingest.reading import marc_record, marcxml
from tests.support.commands import wait_until
from tests.support.documents import BEES, examples, labelled_examples, many, write_jsonl

RECORDS = [record | {"id": number} for number, record in enumerate(examples(), 1)]


def as_csv(records):
    writer = csv.DictWriter(text := io.StringIO(), ["id", "title", "text"], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def as_marc(records):
    return [marc_record(str(r["id"]), r["title"], f"520 __ $a{r['text']}") for r in records]


WRITERS = {
    "mrc": lambda records: b"".join(record.as_marc() for record in as_marc(records)),
    "xml": lambda records: marcxml(*as_marc(records)).encode(),
    "jsonl": lambda records: "".join(json.dumps(record) + "\n" for record in records).encode(),
    "csv": as_csv,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_only_a_whole_export_of_the_same_records_replaces_last_nights_output(cli, suffix):
    export, output, written = Path(f"in.{suffix}"), Path(f"out.{suffix}"), WRITERS[suffix]

    def enrich(content, *options, status=0):
        export.write_bytes(content)
        return cli("enrich", export, "--output", output, *options, status=status).stderr

    enrich(whole := written(RECORDS[:40]))
    before = output.read_bytes()
    unrelated = [record | {"id": number} for number, record in enumerate(RECORDS[40:] * 2, 1)]
    for content in (b"", written([]), whole[:-200], written(RECORDS[:37]), written(unrelated)):
        assert "Nothing was written" in enrich(content, status=1)
        assert output.read_bytes() == before
    assert not list(Path().glob(".*.tmp"))

    edited = [record | {"text": "Revised. " + record["text"]} for record in RECORDS[3:45]]
    enrich(written(edited))
    assert output.read_bytes().count(b"Revised. ") == 42
    enrich(written(RECORDS[:1]), "--overwrite")
    assert b"Revised. " not in output.read_bytes()


def test_what_records_have_in_common_does_not_stand_for_them(cli):
    def enrich(records, status=0):
        cli("enrich", write_jsonl("in.jsonl", records), "--output", "out.jsonl", status=status)

    records = [record | {"text": BEES["text"]} for record in RECORDS]
    enrich([*records[:38], *records[:2]])
    enrich(records[:37], status=1)
    enrich([record | {"title": f"Letter {record['id']}"} for record in records], status=1)


def test_a_record_that_is_marked_as_deleted_is_not_missing(cli):
    records = as_marc(RECORDS[:3])
    for status in "nd":
        records[0].leader.record_status = status
        Path("in.mrc").write_bytes(b"".join(record.as_marc() for record in records))
        cli("enrich", "in.mrc", "--output", "out.mrc")
    assert Path("out.mrc").read_bytes().startswith(records[0].as_marc())


@pytest.mark.parametrize("method", ["svm", "lda"])
def test_a_model_outlasts_an_unrelated_corpus(cli, method):
    command = ("train", "in.jsonl", "--output", "own.model", "--method", method)
    for first, last, status in [(0, 20, 0), (20, 44, 1), (1, 44, 0)]:
        write_jsonl("in.jsonl", labelled_examples()[first:last])
        assert ("most of what" in cli(*command, status=status).stderr) == status


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_stopped_run_leaves_the_old_output_and_no_temporary_file(cli, stop):
    cli("enrich", write_jsonl("in.jsonl", RECORDS), "--output", "out.jsonl")
    before = Path("out.jsonl").read_bytes()
    run = cli.start(
        "enrich", write_jsonl("in.jsonl", many(20_000).values()), "--output", "out.jsonl"
    )
    wait_until(lambda: any(path.stat().st_size for path in Path().glob(".*.tmp")))
    run.send_signal(stop)
    assert run.wait(60) != 0 and "Traceback" not in run.log.read_text()
    assert not list(Path().glob(".*.tmp")) and Path("out.jsonl").read_bytes() == before


def test_a_model_outlasts_an_empty_or_cut_corpus_and_another_method(cli):
    def train(content, *options, status=0):
        Path("in.jsonl").write_bytes(content)
        return cli("train", "in.jsonl", "--output", "own.model", *options, status=status)

    whole, half = (WRITERS["jsonl"](labelled_examples()[:n]) for n in (40, 20))
    train(whole)
    before = Path("own.model").read_bytes()
    for content, *options in [[b""], [half], [whole[:-4000]], [whole, "--method", "lda"]]:
        train(content, *options, status=1)
        assert Path("own.model").read_bytes() == before
    train(whole)
    train(half, "--model", "own.model")
    train(whole, "--method", "lda", "--overwrite")


def test_a_cloud_replaces_only_a_cloud(cli):
    cli("ingest", write_jsonl("in.jsonl", [BEES]))
    (logo := Path("logo.svg")).write_text(drawing := "<svg><title>Our logo</title></svg>")
    assert "--overwrite" in cli("cloud", "--output", logo, status=2).stderr
    assert logo.read_text() == drawing
    cli("cloud", "--output", logo, "--overwrite")
    cli("cloud", "--output", logo, "--size", 1)
    cli("cloud", "absent", "--output", logo, status=1)
    assert logo.read_text().count("<text") == 1


@pytest.fixture(params=["jsonl", "csv"])
def enriched(request, cli):
    """An enriched file, and the keys that each of its records should be found by."""
    export, output = Path(f"in.{request.param}"), Path(f"out.{request.param}")
    export.write_bytes(WRITERS[request.param](RECORDS[:5]))
    cli("enrich", export, "--output", output)
    found = cli.json("extract", export)
    return output, {str(each["id"]): [k["key"] for k in each["keyphrases"]] for each in found}


def assert_faceted_and_up_to_date(cli, engine, keys):
    on_index = ("--index", engine.address)
    facets = cli.json("search", *on_index, "--facet-limit", 100)["facets"]
    assert {facet["key"] for facet in facets} == {key for each in keys.values() for key in each}
    assert cli.json("reindex", *on_index) == {"tagged": 0, "up_to_date": 5, "failed": 0}


def test_an_enriched_file_loads_into_solr(cli, new_solr, enriched):
    output, keys = enriched
    (solr := new_solr().create()).call("schema", cli("init", "--print", "solr").stdout)
    if output.suffix == ".csv":
        split = {"split": "true", "separator": ";", "trim": "true"}
        how = {f"f.auto_keyphrases.{name}": value for name, value in split.items()}
        solr.call("update/csv", output.read_text(), "text/csv", commit="true", **how)
    else:
        solr.call("update/json/docs", output.read_text(), commit="true")
    assert {name: source["auto_keyphrases"] for name, source in solr.sources().items()} == keys
    assert_faceted_and_up_to_date(cli, solr, keys)


def test_an_enriched_file_loads_into_opensearch(cli, opensearch, enriched):
    (output, keys), server = enriched, opensearch
    server.create(json.loads(cli("init", "--print", "opensearch").stdout))
    if output.suffix == ".csv":
        split = {"split": {"field": "auto_keyphrases", "separator": "; "}}
        server.call("PUT", f"_ingest/pipeline/{server.name}", {"processors": [split]})
        rows = csv.DictReader(io.StringIO(output.read_text()))
        server.load({row["id"]: row for row in rows}, pipeline=server.name)
    else:
        server.load(dict(zip(keys, output.read_text().splitlines(), strict=True)))
    assert {name: source["auto_keyphrases"] for name, source in server.sources().items()} == keys
    assert_faceted_and_up_to_date(cli, server, keys)
