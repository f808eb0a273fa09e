"""What the benchmarks share."""

import gzip
import json
import re
import sys
from pathlib import Path
from typing import Any

from phrasemill import Document
from phrasemill.keyphrase.metrics import Tally

Record = dict[str, Any]
PHRASEMILL = [sys.executable, "-m", "phrasemill"]


def read_corpus(folder: Path, name: str) -> list[Record]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_jsonl(path: Path, records: list[Record]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


def corpora_folder() -> Path:
    if len(sys.argv) != 2:
        sys.exit(f"usage: python {sys.argv[0]} CORPORA_FOLDER")
    return Path(sys.argv[1])


def text_of(record: Record) -> str:
    return f"{record['title']}\n{record['text']}"


def document_of(record: Record) -> Document:
    return Document(record["id"], record["title"], (record["text"],))


def f1_at(k: int, rankings: list[list[str]], records: list[Record]) -> float:
    tally = Tally([k])
    for ranking, record in zip(rankings, records, strict=True):
        tally.count(ranking, record["keyphrases"])
    return tally.scores().at[0].f1


def peak_megabytes(pid: int) -> float:
    """The most memory that a process has held so far, or 0 once it has ended."""
    try:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return int(found[1]) * 1024 / 1e6 if found else 0


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title: str, *cells: str) -> None:
    print(f"\n{title}\n")
    row(*cells)
    print("|" + "---|" * len(cells))
