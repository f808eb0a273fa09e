"""Runs an extractor over a labelled corpus, and scores it.

With a vocabulary, concepts match by URI, and a subject that the vocabulary lacks counts against
recall.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from phrasemill.core.document import Keyphrase, LabelledDocument
from phrasemill.core.reporter import Reporter
from phrasemill.keyphrase.extractor import Extractor
from phrasemill.keyphrase.metrics import ConceptScores, Scores, Tally
from phrasemill.thesaurus.headings import Headings


def evaluate(
    extractor: Extractor,
    corpus: Iterable[LabelledDocument],
    cutoffs: Sequence[int],
    reporter: Reporter,
) -> Scores:
    tally = Tally(cutoffs)
    if extractor.vocabulary is None:
        for gold, keyphrases in _extracted(extractor, corpus, max(cutoffs)):
            tally.count([keyphrase.phrase for keyphrase in keyphrases], gold)
        return tally.scores()
    headings, uris = Headings(extractor.vocabulary), extractor.vocabulary.thesaurus.uris
    for gold, keyphrases in _extracted(extractor, corpus, max(cutoffs)):
        concepts, missing = headings.resolve(gold)
        tally.count_equal([k.uri for k in keyphrases], {*(uris[c] for c in concepts), *missing})
    headings.report(reporter)
    return ConceptScores(**vars(tally.scores()), unknown_subjects=headings.missing.total())


def _extracted(
    extractor: Extractor, corpus: Iterable[LabelledDocument], top: int
) -> Iterator[tuple[tuple[str, ...], list[Keyphrase]]]:
    for_gold, for_text = tee(corpus)
    found = extractor.extract_many((item.document for item in for_text), top)
    return zip((item.gold for item in for_gold), found, strict=True)
