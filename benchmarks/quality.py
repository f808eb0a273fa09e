"""F1@10 of both modes beside yake-rust, what the topic step adds, and what training adds."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from common import (
    PHRASEMILL,
    Record,
    corpora_folder,
    document_of,
    f1_at,
    header,
    read_corpus,
    row,
    text_of,
    write_jsonl,
)
from peers import PEERS

from phrasemill import Document, Extraction, Extractor
from phrasemill.core.model_file import DATA, read_model_file
from phrasemill.core.options import ExtractionOptions
from phrasemill.keyphrase.lda.method import DefaultLda
from phrasemill.keyphrase.lda.model import TopicModel
from phrasemill.keyphrase.selection import Selector
from phrasemill.keyphrase.shortlist import Shortlister

CORPORA = ("acm", "semeval2010", "inspec", "news", "genia", "french")


class LdaWithoutTopics(DefaultLda):
    def topic_evidence(self, *_: object) -> dict:
        return {}


def f1(analyse: Callable[[list[Document]], list[Extraction]], records: list[Record]) -> float:
    found = analyse([*map(document_of, records)])
    return f1_at(10, [[k.phrase for k in each.keyphrases] for each in found], records)


def show(name: str, figures: Iterable[float]) -> None:
    row(name, *(f"{figure:.2f}" for figure in figures))


def main(folder: Path, scratch: Path) -> None:
    corpora = {name: read_corpus(folder, f"{name}.dev") for name in CORPORA}
    topics = TopicModel.from_model_file(read_model_file(DATA / "lda.model"))
    ablated = LdaWithoutTopics(Shortlister(None), topics)
    extractors = {
        "svm": Extractor("svm").analyse,
        "lda": Extractor("lda").analyse,
        "lda without its topic step": partial(Selector.of(ExtractionOptions()).extract, ablated),
    }
    header("F1@10", "", *CORPORA)
    for name, extractor in extractors.items():
        show(name, (f1(extractor, records) for records in corpora.values()))
    peers = {name: PEERS["yake-rust"]("fr" if name == "french" else "en") for name in CORPORA}
    show("yake-rust", (f1_at(10, [peers[n](text_of(r)) for r in c], c) for n, c in corpora.items()))

    header("F1@10 on inspec.dev after `train`", "documents of inspec.train", "svm", "lda")
    for count in (50, 1000):
        taught = write_jsonl(scratch / "in.jsonl", read_corpus(folder, "inspec.train")[:count])
        models = {method: scratch / f"{method}.model" for method in ("svm", "lda")}
        for method, model in models.items():
            train = [*PHRASEMILL, "train", taught, "--method", method, "--output", model]
            subprocess.run(train, check=True, capture_output=True)
        show(
            f"{count:,}",
            (f1(Extractor(model=m).analyse, corpora["inspec"]) for m in models.values()),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(corpora_folder(), Path(folder))
