"""Keeps the candidates that are worth scoring, and turns the scored ones into proposals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from phrasemill.core.arrays import (
    Array,
    Floats,
    Hashes,
    Ints,
    group_by_first_sight,
    pair_keys,
    place_in_run,
    run_starts,
)
from phrasemill.core.hashes import joined
from phrasemill.keyphrase.base import SCORE_DECIMALS, Proposal, Reasons
from phrasemill.keyphrase.candidates import MAX_TOKENS, Candidates, Mentions, find_candidates
from phrasemill.text.annotator import Annotator
from phrasemill.text.languages.language import Language
from phrasemill.text.lexicon import Kind
from phrasemill.text.parsers.base import SyntacticParser
from phrasemill.text.tokeniser import join_tokens
from phrasemill.text.zones import Layout, Zone

SHORTLIST_SIZE = 200
_WEIGHT_OF_ZONE = np.array([4.0, 1.0, 1.5, 4.0, 1.0])
_BONUS_FOR_PARTS = np.array([0.0, 0.0, 1.2, 1.3, 1.0, 0.5, 0.0])


@dataclass(frozen=True)
class Shortlist:
    """Each document's most promising candidates, best first; documents in order."""

    candidates: Candidates
    chosen: Ints
    promise: Floats
    """A cheap heuristic score, from frequency, zone, length and first position."""

    def __len__(self) -> int:
        return len(self.chosen)

    @cached_property
    def mentions(self) -> Mentions:
        return self.candidates.mentions.of(self.chosen, len(self.candidates))

    @cached_property
    def document(self) -> Ints:
        return self.candidates.document[self.chosen]

    @cached_property
    def hash(self) -> Hashes:
        return self.candidates.hash[self.chosen]

    @cached_property
    def count(self) -> Floats:
        return self.candidates.count[self.chosen]

    @cached_property
    def first(self) -> Ints:
        return self.candidates.first[self.chosen]

    @cached_property
    def size(self) -> Ints:
        return self.candidates.size[self.chosen]

    @cached_property
    def places(self) -> Ints:
        """[candidate, slot]: the tokens of its first mention, padded by repeating the last."""
        return self.first[:, None] + np.minimum(np.arange(MAX_TOKENS), self.size[:, None] - 1)

    @cached_property
    def is_word(self) -> Array:
        """[candidate, slot]: the slots that hold a word, not a linker, number or padding."""
        is_word: Array = self.candidates.tokens.kind[self.places] >= Kind.LETTER
        return is_word & (np.arange(MAX_TOKENS) < self.size[:, None])

    def total(self, of_mentions: Array) -> Floats:
        totals = np.bincount(self.mentions.candidate, of_mentions, len(self))
        return totals.astype(np.float64, copy=False)


class Shortlister:
    """Finds and shortlists a batch's candidates. Keeps an `Annotator` for each language."""

    def __init__(self, parser: SyntacticParser | None) -> None:
        self._annotator_for = cache(partial(Annotator, parser=parser))

    def shortlist(self, language: Language, layouts: Sequence[Layout]) -> Shortlist:
        return _most_promising(find_candidates(self._annotator_for(language).read(layouts)))


def _most_promising(candidates: Candidates) -> Shortlist:
    tokens, mentions = candidates.tokens, candidates.mentions
    zone = tokens.zone[mentions.start]
    evidence = candidates.total(
        _WEIGHT_OF_ZONE[zone] * (0.4 * mentions.is_noun_phrase + 0.6 * mentions.is_whole)
    )
    # What stands only in the references is an author, a journal or another paper's subject.
    in_own_text = candidates.total(zone != Zone.REFERENCES) > 0
    first, end = candidates.first, candidates.first + candidates.size

    def sum_over_words(name: str) -> Ints:
        running = np.concatenate([[0], np.cumsum(tokens.column(name), dtype=np.int64)])
        return np.asarray(running[end] - running[first])

    says_something = (sum_over_words("filler") < candidates.size) & (sum_over_words("length") > 1)
    eligible = np.flatnonzero((evidence > 0) & in_own_text & says_something)
    parts = np.minimum(sum_over_words("parts")[eligible], len(_BONUS_FOR_PARTS) - 1)
    promise = (
        np.log(evidence[eligible])
        + _BONUS_FOR_PARTS[parts]
        - 0.55 * np.log(tokens.position[first[eligible]] + 100.0)
    )
    document = candidates.document[eligible]
    order = np.argsort(document * 10**6 - np.round(promise * 1000).astype(np.int64), kind="stable")
    order = order[place_in_run(document[order]) < SHORTLIST_SIZE]
    return Shortlist(candidates, eligible[order], promise[order])


def propose(
    shortlist: Shortlist, scores: Floats, reasons: Callable[[int], Reasons]
) -> list[Iterator[Proposal]]:
    tokens, mentions = shortlist.candidates.tokens, shortlist.mentions
    scores = scores.round(SCORE_DECIMALS)
    order = np.lexsort((shortlist.chosen, -scores, shortlist.document))
    usual = _usual_mentions(shortlist)
    starts, ends = mentions.start[usual].tolist(), (mentions.last[usual] + 1).tolist()
    counts, plain_scores = shortlist.count.tolist(), scores.tolist()
    spellings, hashes = tokens.lexicon.spellings, tokens.lexicon.columns["hash"]

    def proposals(rows: Ints) -> Iterator[Proposal]:
        letters: dict[int, str] = {}
        for row in rows.tolist():
            words = tokens.word[starts[row] : ends[row]]
            stems = [letters.setdefault(stem, chr(len(letters))) for stem in hashes[words].tolist()]
            phrase = join_tokens([spellings[word] for word in words.tolist()])
            why = partial(reasons, row)
            yield Proposal(phrase, plain_scores[row], why, "".join(stems), counts[row])

    bounds = np.searchsorted(shortlist.document, np.arange(1, tokens.document_count))
    return [proposals(rows) for rows in np.split(order, bounds)]


def _usual_mentions(shortlist: Shortlist) -> Ints:
    """For each candidate, a mention that is spelled as the running text most often spells it."""
    tokens, mentions = shortlist.candidates.tokens, shortlist.mentions
    spelling = np.zeros(len(mentions.start), np.uint64)
    for offset in range(MAX_TOKENS):
        word = tokens.word[np.minimum(mentions.start + offset, mentions.last)]
        spelling = joined(spelling, word.astype(np.uint64))
    variant, first = group_by_first_sight(pair_keys(spelling, mentions.candidate))
    in_running_text = (tokens.zone[mentions.start] == Zone.BODY) & (
        tokens.kind[mentions.start - 1] != Kind.SENTENCE_END
    )
    votes = np.bincount(variant, (mentions.is_noun_phrase + 1e-6) * (1 + 99 * in_running_text))
    candidate = mentions.candidate[first]
    best = np.lexsort((-votes, candidate))
    return first[best[run_starts(candidate[best])]]
