"""Rebuilds the word tables, the tagger and the shipped models.

usage: python scripts/build_model.py CORPORA_FOLDER      (needs: pip install ".[model]")
"""

import gzip
import json
import sys
from pathlib import Path

from shipped_data.dictionaries import dictionary_table
from shipped_data.svm import train_svm
from shipped_data.tagger import accuracy, train_tagger
from shipped_data.treebank import read_treebank
from shipped_data.words import english_table
from threadpoolctl import threadpool_limits

from phrasemill.cli.terminal import TerminalReporter
from phrasemill.core.document import Document, LabelledDocument
from phrasemill.core.languages import LANGUAGES
from phrasemill.core.model_file import DATA, Contents, write_model_file
from phrasemill.keyphrase.base import Setup
from phrasemill.keyphrase.lda.trainer import fit_topics
from phrasemill.keyphrase.registry import METHOD_SPECS
from phrasemill.keyphrase.shortlist import Shortlister
from phrasemill.text.languages.language import load_language, word_table_path
from phrasemill.text.word_classes import tagger_path


def read_corpus(folder: Path, name: str) -> list[LabelledDocument]:
    with gzip.open(folder / f"{name}.train.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [
            LabelledDocument(Document(r["id"], r["title"], (r["text"],)), tuple(r["keyphrases"]))
            for r in map(json.loads, lines)
        ]


def ship(method: str, contents: Contents) -> None:
    path = DATA / str(METHOD_SPECS[method, "default"].shipped_model)
    header = Setup(method, "default", "builtin", None, 0).model_header()
    write_model_file(path, {**header, **contents[0]}, contents[1])
    print(f"Wrote {path.name}, {path.stat().st_size / 1e6:.1f} MB")


def main(folder: Path) -> None:
    # Inspec is for research only, and must never be named here.
    papers = read_corpus(folder, "acm") + read_corpus(folder, "semeval2010")
    books, news = read_corpus(folder, "agriculture"), read_corpus(folder, "crowdnews")
    sentences = read_treebank(folder / "english-ewt.conllu.gz")

    texts = [labelled.document.passages[0] for labelled in papers + books + news]
    for start in range(0, len(sentences), 20):
        texts.append(" ".join(t.spelling for part in sentences[start : start + 20] for t in part))
    english_table(texts).save(word_table_path("en"))
    english = load_language("en")
    for code in LANGUAGES[1:]:
        dictionary_table(code).save(word_table_path(code))

    held_out = [sentence for n, sentence in enumerate(sentences) if n // 100 % 10 == 0]
    rest = [sentence for n, sentence in enumerate(sentences) if n // 100 % 10 != 0]
    share = accuracy(train_tagger(rest, english), held_out, english)
    print(f"Tagger: {share:.1%} of word classes right on a held-out tenth of the treebank")
    train_tagger(sentences, english).save(tagger_path("en"))

    ship("svm", train_svm(papers, books).contents())
    unlabelled = [labelled.document for labelled in papers + books + news]
    ship("lda", fit_topics(unlabelled, Shortlister(None), "en", TerminalReporter()).contents())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with threadpool_limits(1):  # sums in a fixed order, for the same bytes every time
        main(Path(sys.argv[1]))
