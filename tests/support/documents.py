import gzip
import json
from pathlib import Path

from phrasemill.cli.demo import EXAMPLES

BEES = {
    "title": "Honey bees in city gardens",
    "text": "Honey bees find more flowers in city gardens than on farmland. Keepers of honey bees "
    "should leave room for wild bees, which need the same nectar.",
}
TIDES = {
    "title": "Tidal turbines",
    "text": "Tidal turbines turn the current of a narrow strait into power. Salt water wears the "
    "blades, so tidal turbines are lifted out for repair every few years.",
}


def examples():
    lines = (EXAMPLES / "documents.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def labelled_examples():
    """With a rule that is easy to learn: the keyphrase is the title's last word."""
    return [record | {"keyphrases": [record["title"].split()[-1]]} for record in examples()]


def many(count):
    records = examples()
    return {f"d{n}": records[n % len(records)] | {"id": f"d{n}"} for n in range(count)}


def keys_of(extractor, source):
    return [keyphrase.key for keyphrase in extractor.extract(source["text"], source["title"])]


def corpus(shared, name):
    with gzip.open(shared / "corpora" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_jsonl(name, records):
    path = Path(name)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path
