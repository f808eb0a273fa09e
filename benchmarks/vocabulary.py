"""Tagging with a thesaurus: quality and speed beside Annif in the same run, and size."""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from common import PHRASEMILL, read_corpus, write_jsonl

RUNS = 3
CUTOFF = 5
# Enough work to stand out from the time that a command takes to start.
COPIES = 4
MADE_UP_CONCEPTS = 500_000
ANNIF_PROJECTS = {"mllm": "", "tfidf": "", "ensemble": "sources=mllm,tfidf"}
Record = dict[str, Any]


class Run(NamedTuple):
    seconds: float
    """Of CPU time."""
    megabytes: float
    output: str


def run(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{errors.read()}")
        return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def best(*command: object) -> Run:
    return min(run(*command) for _ in range(RUNS))


def text_of(record: Record) -> str:
    return f"{record['title']}. {record['text']}"


def f1(records: list[Record], suggested: list[list[str]]) -> float:
    pairs = zip(records, suggested[: len(records)], strict=True)
    hits = sum(len(set(record["subjects"]) & set(labels[:CUTOFF])) for record, labels in pairs)
    return 200 * hits / sum(CUTOFF + len(set(record["subjects"])) for record in records)


def extract(records: list[Record], *options: object) -> list[object]:
    numbered = [record | {"id": number} for number, record in enumerate(records)]
    path = write_jsonl(Path("in.jsonl"), numbered)
    return [*PHRASEMILL, "extract", path, "--format", "jsonl", "--jobs", 1, *options]


def ours(records: list[Record], *options: object) -> tuple[float, list[list[str]]]:
    done = best(*extract(records, *options))
    lines = map(json.loads, done.output.splitlines())
    return done.seconds, [[found["key"] for found in line["keyphrases"]] for line in lines]


def train_annif(annif: Path, vocabulary: Path, records: list[Record]) -> None:
    # Annif would download NLTK's sentence splitter. Empty tables make an untrained one.
    tables = Path("nltk/tokenizers/punkt_tab/english").resolve()
    tables.mkdir(parents=True)
    for name in ("collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"):
        (tables / name).touch()
    os.environ["NLTK_DATA"] = str(tables.parents[2])
    Path("projects.cfg").write_text(
        "".join(
            f"[{name}]\nname={name}\nlanguage=en\nbackend={name}\nvocab=inspec\n"
            f"analyzer=snowball(english)\n{more}\n"
            for name, more in ANNIF_PROJECTS.items()
        )
    )
    uris = dict(line.split("\t")[::-1] for line in vocabulary.read_text("utf-8").splitlines())
    lines = (
        f"{' '.join(text_of(record).split())}\t{' '.join(uris[s] for s in record['subjects'])}\n"
        for record in records
    )
    Path("train.tsv").write_text("".join(lines), "utf-8")
    run(annif, "load-vocab", "--language", "en", "inspec", vocabulary)
    for name in ("mllm", "tfidf"):
        run(annif, "train", "--jobs", 1, name, "train.tsv")


def annifs(records: list[Record], annif: Path) -> tuple[float, list[list[str]]]:
    folder = Path(tempfile.mkdtemp(dir="."))
    for number, record in enumerate(records):
        (folder / f"{number}.txt").write_text(text_of(record), "utf-8")
    seconds = best(annif, "index", "--force", "ensemble", folder).seconds
    files = ((folder / f"{number}.annif").read_text("utf-8") for number in range(len(records)))
    return seconds, [[line.split("\t")[1] for line in file.splitlines()] for file in files]


def compare(corpora: Path, annif: Path) -> None:
    vocabulary, unseen = corpora / "inspec.vocabulary.tsv", read_corpus(corpora, "inspec.dev")
    train_annif(annif, vocabulary, read_corpus(corpora, "inspec.train"))
    training = run(
        *(*PHRASEMILL, "train", corpora / "inspec.train.jsonl.gz", "--gold-field", "subjects"),
        *("--vocabulary", vocabulary, "--output", "inspec.model"),
    )
    print(f"Training: {training.seconds:.0f} s\n")
    print(f"| | F1@{CUTOFF} | start-up, s | words/s | ratio |\n|---|---|---|---|---|")
    words = COPIES * sum(len(text_of(record).split()) for record in unseen)
    speeds = []
    for name, suggest, arguments in [
        ("Annif, MLLM and TF-IDF ensemble", annifs, [annif]),
        ("phrasemill, trained", ours, ["--vocabulary", vocabulary, "--model", "inspec.model"]),
        ("phrasemill, untrained", ours, ["--vocabulary", vocabulary]),
    ]:
        start_up = suggest(unseen[:1], *arguments)[0]
        seconds, suggested = suggest(unseen * COPIES, *arguments)
        speeds.append(words / (seconds - start_up))
        print(
            f"| {name} | {f1(unseen, suggested):.1f} | {start_up:.1f} | {speeds[-1]:,.0f} "
            f"| {speeds[-1] / speeds[0]:.1f} |"
        )


def make_up(path: Path, records: list[Record]) -> Path:
    """Each concept has two labels, a broader and a related concept. Real words make it match."""
    draw = random.Random(0)
    real = sorted({word for record in records for word in record["text"].split() if word.isalpha()})
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = real * 10 + draw.sample(
        list(map("".join, itertools.product(syllables, repeat=3))), 10**5
    )
    with path.open("w", encoding="utf-8") as file:
        file.write("@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n")
        file.write("@prefix : <http://example.org/concepts/> .\n")
        for n in range(MADE_UP_CONCEPTS):
            first, second = (" ".join(draw.choices(words, k=draw.randint(1, 4))) for _ in range(2))
            file.write(
                f':{n} a s:Concept; s:prefLabel "{first}"@en; s:altLabel "{second}"@en; '
                f"s:broader :{n // 10}; s:related :{draw.randrange(MADE_UP_CONCEPTS)} .\n"
            )
    return path


def sizes(shared: Path) -> None:
    records = read_corpus(shared / "corpora", "inspec.dev")
    print(f"\n| | first run, s | its MB | later runs, s | their MB | {len(records)} abstracts, s |")
    print("|---|---|---|---|---|---|")
    for name, path in [
        ("STW", shared / "samples" / "stw-thesaurus.ttl"),
        (f"{MADE_UP_CONCEPTS:,} concepts", make_up(Path("made-up.ttl"), records)),
    ]:
        command = extract(records[:1], "--vocabulary", path)
        first, later = run(*command), best(*command)
        whole = run(*extract(records, "--vocabulary", path))
        print(
            f"| {name} | {first.seconds:.1f} | {first.megabytes:,.0f} | {later.seconds:.1f} "
            f"| {whole.megabytes:,.0f} | {whole.seconds:.1f} |"
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(f"usage: python {sys.argv[0]} DATA_FOLDER VIRTUAL_ENVIRONMENT_WITH_ANNIF")
    shared_folder, environment = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ |= {"XDG_CACHE_HOME": scratch, "OMP_NUM_THREADS": "1"}
        compare(shared_folder / "corpora", environment / "bin" / "annif")
        sizes(shared_folder)
