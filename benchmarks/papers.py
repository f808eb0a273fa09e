"""Reruns both papers' experiments, and prints our figures beside theirs.

usage: python benchmarks/papers.py CORPORA_FOLDER PARSER      (such as spacy:en_core_web_sm)
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from common import Record, document_of, f1_at, header, read_corpus, row
from kea import Kea, stems_of

from phrasemill.core.document import LabelledDocument
from phrasemill.keyphrase.papers.lda import PaperLda
from phrasemill.keyphrase.papers.svm import PaperSvm, VectorMaker
from phrasemill.keyphrase.papers.svm_trainer import Example, fit, make_examples, score_positives
from phrasemill.text.languages.language import load_language
from phrasemill.text.parsers.base import SyntacticParser, load_syntactic_parser
from phrasemill.text.preprocess import all_groups
from phrasemill.text.zones import Layout, Zone

# Precision / recall / F, as printed in the papers.
TABLE_7 = {
    2: "27.5 / 27.0 / 26.9, MRR 0.11",
    3: "26.7 / 26.6 / 26.3, MRR 0.10",
    5: "27.1 / 27.6 / 26.9, MRR 0.12",
    7: "27.6 / 26.9 / 26.9, MRR 0.10",
}
TABLE_8 = {  # the method, KEA, KEA++
    3: ("66.7 / 24.4 / 34.5", "33.3 / 10.4 / 15.9", "46.7 / 14.9 / 22.6"),
    5: ("60.0 / 35.9 / 42.7", "24.0 / 12.5 / 16.4", "32.0 / 17.0 / 22.2"),
    7: ("51.4 / 40.5 / 43.0", "17.1 / 12.5 / 14.5", "28.6 / 21.3 / 24.4"),
    9: ("42.2 / 41.6 / 39.7", "13.3 / 12.5 / 12.9", "26.7 / 25.5 / 26.1"),
}
TABLE_4_F = {2: "11.2, 14.5", 3: "15.3, 15.3", 5: "12.0, 14.7"}
ENGLISH = load_language("en")


class Remembering:
    """Parses each block once, however many experiments ask."""

    def __init__(self, parser: SyntacticParser) -> None:
        self._parser = parser
        self._parsed: dict[str, Any] = {}
        self.name, self.version = parser.name, parser.version
        self.language, self.gives = parser.language, parser.gives

    def parse(self, blocks: Sequence[str]) -> list[Any]:
        new = [block for block in dict.fromkeys(blocks) if block not in self._parsed]
        self._parsed.update(zip(new, self._parser.parse(new), strict=True))
        return [self._parsed[block] for block in blocks]


def shown(figures: Sequence[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def scored(rankings: list[list[str]], golds: list[set[str]], cutoffs: Sequence[int]) -> str:
    """The first paper's equations 5 to 7, from summed counts."""
    found = [set(map(stems_of, ranking[:k])) for ranking, k in zip(rankings, cutoffs, strict=True)]
    right = sum(len(phrases & gold) for phrases, gold in zip(found, golds, strict=True))
    offered, wanted = sum(map(len, found)), sum(map(len, golds))
    return shown([100 * right / offered, 100 * right / wanted, 200 * right / (offered + wanted)])


def mrr(rankings: list[list[str]], golds: list[set[str]]) -> float:
    """The first paper's equation 8: a mean over every known keyphrase, not only the first found."""

    def of_one(ranking: list[str], gold: set[str]) -> float:
        stems = list(dict.fromkeys(map(stems_of, ranking)))
        return sum(1 / rank for rank, phrase in enumerate(stems, 1) if phrase in gold) / len(gold)

    return float(np.mean([of_one(*pair) for pair in zip(rankings, golds, strict=True) if pair[1]]))


def golds_of(records: list[Record]) -> list[set[str]]:
    return [set(map(stems_of, record["keyphrases"])) for record in records]


def lda_rankings(
    records: list[Record], parser: SyntacticParser, inflation: float
) -> list[list[str]]:
    return [
        list({stems_of(proposal.phrase): proposal.phrase for proposal in proposals}.values())
        for group in all_groups(map(document_of, records), "en")
        for proposals in PaperLda(parser, inflation).rank(ENGLISH, group.layouts)
    ]


def genia(corpora: Path, parser: SyntacticParser, kea: Kea) -> None:
    records = read_corpus(corpora, "genia.dev")
    golds = golds_of(records)
    cutoffs = [round(0.13 * len(f"{r['title']} {r['text']}".split())) for r in records]
    header("GENIA, the top 13% (Table 7)", "method", "ours", "the paper's", "our F1@10")
    runs = {
        f"inflation {r}": (lda_rankings(records, parser, r), theirs)
        for r, theirs in TABLE_7.items()
    }
    runs["KEA"] = ([kea.extract(record, 100) for record in records], "")
    for name, (rankings, theirs) in runs.items():
        ours = f"{scored(rankings, golds, cutoffs)}, MRR {mrr(rankings, golds):.2f}"
        row(name, ours, theirs, f"{f1_at(10, rankings, records):.1f}")


def agriculture(corpora: Path, parser: SyntacticParser) -> None:
    records = read_corpus(corpora, "agriculture.dev")
    golds, kea = golds_of(records), Kea(read_corpus(corpora, "agriculture.train"))
    ours, baseline = (
        lda_rankings(records, parser, 2),
        [kea.extract(record, 9) for record in records],
    )
    header("Agriculture (Table 8)", "top", "ours", "the paper's", "our KEA", "its KEA", "its KEA++")
    for k, (theirs, *their_baselines) in TABLE_8.items():
        cutoffs = [k] * len(records)
        row(
            k,
            scored(ours, golds, cutoffs),
            theirs,
            scored(baseline, golds, cutoffs),
            *their_baselines,
        )


def without_single_words(example: Example) -> Example:
    vectors = example.vectors
    rows = [number for number, phrase in enumerate(vectors.phrases) if " " in phrase]
    phrases, stems = ([column[n] for n in rows] for column in (vectors.phrases, vectors.stems))
    longer = replace(vectors, phrases=phrases, stems=stems, values=vectors.values[rows])
    return Example(longer, frozenset(stems for stems in example.gold if " " in stems))


def without_linguistics(example: Example) -> Example:
    """A feature that is the same everywhere has no effect on an RBF kernel."""
    values = example.vectors.values.copy()
    values[:, 4:] = 0
    return replace(example, vectors=replace(example.vectors, values=values))


class FullTextVectorMaker(VectorMaker):
    """Takes candidates from the body too, as one of the paper's experiments did."""

    def searched_blocks(self, layout: Layout) -> list[tuple[str, Zone]]:
        return list(zip(layout.blocks, layout.zones, strict=True))


def acm(taught: list[Record], unseen: list[Record], parser: SyntacticParser, kea: Kea) -> None:
    def ranked(rankings: list[list[str]]) -> str:
        return f"{f1_at(3, rankings, unseen):.1f}, {f1_at(10, rankings, unseen):.1f}"

    def examples(maker: VectorMaker) -> list[list[Example]]:
        corpora = (
            [LabelledDocument(document_of(r), r["keyphrases"]) for r in rs]
            for rs in (taught, unseen)
        )
        return [make_examples(corpus, maker, "en") for corpus in corpora]

    def run(name: str, theirs: str, sets: list[list[Example]]) -> None:
        model = fit(sets[0])
        method = PaperSvm(parser, model)
        rankings = [[p.phrase for p in method.propose(example.vectors)] for example in sets[1]]
        row(
            name,
            shown(score_positives(model, sets[1])),
            theirs,
            ranked(rankings),
        )

    header(
        "ACM, 100 training papers (Tables 3 and 4)", "run", "ours", "the paper's", "our F1@3, F1@10"
    )
    usual = examples(VectorMaker(parser, ENGLISH))
    present = [
        {stems_of(phrase) for phrase in r["keyphrases"]} & set(e.vectors.in_full_text)
        for r, e in zip(unseen, usual[1], strict=True)
    ]
    baseline = [kea.extract(record, 10) for record in unseen]
    for q, theirs in TABLE_4_F.items():
        ours = scored(baseline, present, [q] * len(unseen))
        row(f"KEA, top {q}", ours, f"F {theirs}", ranked(baseline) * (q == 3))
    run("all ten features", "19.9 / 19.8 / 19.8, 20.2 / 18.8 / 19.5", usual)
    run("no linguistic features", "10.8 / 7.4", [[*map(without_linguistics, s)] for s in usual])
    run("2- and 3-word phrases", "F 26.3, 26.8", [[*map(without_single_words, s)] for s in usual])
    run("full-text candidates", "F about 5 lower", examples(FullTextVectorMaker(parser, ENGLISH)))


def main(corpora: Path, parser_spec: str) -> None:
    parser = load_syntactic_parser(parser_spec, "en")
    taught = read_corpus(corpora, "acm.train")[:100]
    kea = Kea(taught)
    print(f"Precision / recall / F, with {parser.name} {parser.version}")
    genia(corpora, Remembering(parser), kea)
    agriculture(corpora, parser)
    acm(taught, read_corpus(corpora, "acm.dev"), parser, kea)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
