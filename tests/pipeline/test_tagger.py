"""Every way in gives the same fields, and names a document that crashes extraction."""

import gzip
import json
import os
from datetime import date
from pathlib import Path

import pytest

from phrasemill import PhrasemillError, Tagger
from tests.support.documents import BEES, TIDES, examples, many, write_jsonl


def test_a_tagger_gives_the_fields_that_reindex_writes(cli, embedded):
    records = {str(n): record for n, record in enumerate(examples())}
    embedded.load(records)
    cli("reindex", "--index", embedded.address, "--top", 3)
    tagger, written = Tagger(top=3), embedded.sources()
    found = tagger.fields_many(records.values())
    assert {n: records[n] | ours for n, ours in zip(records, found, strict=True)} == written
    assert written["0"] | tagger.fields(written["0"]) == written["0"]


def test_a_tagger_takes_field_names_and_keeps_a_users_field_of_such_a_name():
    tagger = Tagger("lda", title_field="name", text_field="body", keyphrases_field="tags")
    record = {"name": BEES["title"], "body": BEES["text"]}
    assert tagger.fields(record)["tags"] == Tagger("lda").fields(BEES)["auto_keyphrases"] != []
    with pytest.raises(PhrasemillError, match="'tags' is not ours"):
        tagger.fields(record | {"tags": ["mine"]})


def test_python_values_count_as_they_would_in_json_and_a_dict_may_be_reused():
    tagger, reused = Tagger(), {"added": date(2026, 1, 1), "text": float("nan")}
    titles = ["Tidal power", "Wind farms", 1.5]
    found = tagger.fields_many(reused.update(title=title) or reused for title in titles)
    expected = [tagger.fields({"title": title}) for title in titles]
    assert list(found) == expected
    assert all(each["auto_keyphrases_stamp"].startswith("done") for each in expected)


def test_rules_may_come_from_a_pipe(cli):
    read_end, write_end = os.pipe()
    os.write(write_end, b"[block]\nhoney bee\n")
    os.close(write_end)
    records = write_jsonl("in.jsonl", [BEES])
    assert "honey bee" in cli("extract", records).stdout.lower()
    (found,) = cli.json("extract", records, "--rules", f"/dev/fd/{read_end}")
    os.close(read_end)
    assert "honey bee" not in [keyphrase["key"] for keyphrase in found["keyphrases"]]


def test_records_before_damage_are_printed_before_the_error(cli):
    packed = gzip.compress(Path(write_jsonl("in.jsonl", many(600).values())).read_bytes())
    Path("cut.jsonl.gz").write_bytes(packed[:-20])
    result = cli("enrich", "cut.jsonl.gz", "--output", "-", "--jobs", 2, status=1)
    assert len(result.stdout.splitlines()) >= 512 and "damaged gzip" in result.stderr


def test_an_unreadable_record_fails_alone():
    bad, good = Tagger().fields_many([{"text": {"an": "object"}}, TIDES])
    assert bad["auto_keyphrases_stamp"].startswith("failed")
    assert bad["auto_keyphrases_detail"]["error"]
    assert good == Tagger().fields(TIDES)


@pytest.mark.usefixtures("faulty")
@pytest.mark.parametrize("count", [2, 1200])
def test_extract_and_enrich_name_a_document_that_crashes_and_go_on(cli, count):
    records = [record | {"id": name} for name, record in many(count).items()]
    records.insert(1, TIDES | {"id": "crashes"})
    arguments = (write_jsonl("in.jsonl", records), "--jobs", 2, "--format", "jsonl")
    extracted = cli("extract", *arguments, status=1)
    enriched = cli("enrich", *arguments, "--output", "out.jsonl", status=1)
    for result in (extracted, enriched):
        assert "in.jsonl, line 2: extraction crashed (SIGKILL)" in result.stderr
    assert [json.loads(line)["id"] for line in extracted.stdout.splitlines()] == [*many(count)]
    copied = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert copied.pop(1) == records[1]
    assert len(copied) == count and all(record["auto_keyphrases"] for record in copied)
