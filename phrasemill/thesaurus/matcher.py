"""Matches labels in documents, and gathers the evidence from which concepts are scored."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise, starmap

import numpy as np

from phrasemill.core.arrays import Floats, Hashes, Ints, run_starts
from phrasemill.core.hashes import joined
from phrasemill.core.sparse import Vector
from phrasemill.text.annotator import Annotator
from phrasemill.text.languages.language import Language
from phrasemill.text.lexicon import Kind
from phrasemill.text.parsers.base import SyntacticParser
from phrasemill.text.tokens import Tokens
from phrasemill.text.zones import Layout, Zone
from phrasemill.thesaurus.label_forms import Trait
from phrasemill.thesaurus.label_index import LabelIndex, LabelWords
from phrasemill.thesaurus.mentions import LabelMentions, TextWords, find_mentions, settle
from phrasemill.thesaurus.vocabulary import Vocabulary

_ZONE_WEIGHTS = np.array([0.3 if zone == Zone.REFERENCES else 1 for zone in Zone])
_MOST_TERMS = 500
_MOST_OVERLAPS = 200
# In a longer text, a word must recur to count in full towards a label.
_WORDS_OF_AN_ABSTRACT = 400


@dataclass(frozen=True, slots=True)
class Matches:
    """The concepts that a document names or hints at, in the order of their numbers."""

    concepts: Ints
    facts: dict[str, Floats]


@dataclass(frozen=True, slots=True)
class Evidence:
    """A document's label matches and word counts: all that a concept model sees of it."""

    words: int
    matches: Matches
    terms: Vector
    """How often stems, and pairs of adjacent stems, occur."""
    labels: LabelWords
    label_words: Vector
    """How often the words of labels occur."""
    title_words: Vector
    overlap: Vector
    """For each concept, the largest share of one of its labels that occurs in the document."""


@dataclass(frozen=True)
class MatchedDocument:
    """One document of a batch, with its label mentions and the stems of its content words."""

    tokens: Tokens
    index: LabelIndex
    words: int
    mentions: LabelMentions
    stems: Hashes
    stem_token: Ints

    def matches(self) -> Matches:
        tokens, mentions = self.tokens, self.mentions
        # Two labels of one concept may fit the same words.
        worse = (mentions.traits & Trait.PREFERRED == 0, ~mentions.is_exact, ~mentions.names)
        mentions = mentions.only(np.lexsort((*worse, mentions.start, mentions.concept)))
        mentions = mentions.only(run_starts(mentions.concept) | run_starts(mentions.start))
        first = np.flatnonzero(run_starts(mentions.concept))
        zone, names, traits = tokens.zone[mentions.start], mentions.names, mentions.traits
        weight, in_title = _ZONE_WEIGHTS[zone], np.isin(zone, (Zone.TITLE, Zone.KEYWORDS))
        lexicon, word = tokens.lexicon.columns, tokens.word[mentions.start]
        rarity = (60 - lexicon["frequency"][word].astype(float)).clip(0, 30) / 30
        is_best = names | ~np.isin(mentions.concept, mentions.concept[names])
        totals = {
            "mentions": names * weight,
            "whole mentions": (names & mentions.is_whole) * weight,
            "agreeing mentions": (names & mentions.agrees) * weight,
            "nested mentions": (~names & mentions.is_exact) * weight,
            "derived mentions": (~names & ~mentions.is_exact) * weight,
        }
        peaks = {
            "in title": names & in_title,
            "hinted in title": in_title,
            "earliness": names / (1 + tokens.position[mentions.start] / 50),
            "several words": (mentions.size > 1) & is_best,
            "rarity": np.where(mentions.size > 1, 1, rarity) * is_best,
            "stock word": (mentions.size == 1) & lexicon["filler"][word],
            "preferred label": names & (traits & Trait.PREFERRED > 0),
            "plain label": names & (traits & (Trait.QUALIFIED | Trait.TURNED) == 0),
        }
        facts = {name: np.log1p(np.add.reduceat(values, first)) for name, values in totals.items()}
        facts |= {name: np.maximum.reduceat(1.0 * values, first) for name, values in peaks.items()}
        return Matches(mentions.concept[first], facts)

    def evidence(self) -> Evidence:
        zone = self.tokens.zone[self.stem_token]
        weight = _ZONE_WEIGHTS[zone] + (zone == Zone.TITLE)
        stems = Vector.of(self.stems, weight)
        is_pair = np.diff(self.stem_token) <= 1
        pairs = joined(self.stems[:-1], self.stems[1:])[is_pair]
        terms = Vector.of(np.append(self.stems, pairs), np.append(weight, weight[1:][is_pair]))
        labels, in_title = self.index.label_words, np.unique(self.stems[zone == Zone.TITLE])
        words = labels.among(stems).best(_MOST_TERMS)
        return Evidence(
            self.words,
            self.matches(),
            terms.best(_MOST_TERMS),
            labels,
            words,
            labels.among(Vector(in_title, np.ones(len(in_title)))),
            labels.overlap(presence(words, self.words)).best(_MOST_OVERLAPS),
        )

    def spelling(self, concept: int, layout: Layout) -> str | None:
        """The running text's commonest wording of the concept, or None if it is not named."""
        tokens = self.tokens
        mentions = self.mentions.only(self.mentions.names & (self.mentions.concept == concept))
        votes: Counter[tuple[int, ...]] = Counter()
        for start, size in zip(mentions.start.tolist(), mentions.size.tolist(), strict=True):
            is_running = tokens.zone[start] == Zone.BODY
            is_running &= tokens.kind[start - 1] != Kind.SENTENCE_END
            votes[tuple(tokens.word[start : start + size].tolist())] += 1 + 99 * int(is_running)
        if not votes:
            return None
        spellings = [tokens.lexicon.spellings[word] for word in votes.most_common(1)[0][0]]
        if all(spelling[0].isalnum() and spelling[-1] != "'" for spelling in spellings):
            return " ".join(spellings)
        # Only the text knows where there are spaces around a mark.
        pattern = re.compile(r"\s*".join(map(re.escape, spellings)))
        return next(found[0] for block in layout.blocks if (found := pattern.search(block)))


def presence(counts: Vector, length: int) -> Vector:
    return Vector(
        counts.keys, np.minimum(1, counts.values / max(1, length / _WORDS_OF_AN_ABSTRACT))
    )


class LabelMatcher:
    def __init__(self, vocabulary: Vocabulary, parser: SyntacticParser | None) -> None:
        self._vocabulary = vocabulary
        self._annotator_for = cache(partial(Annotator, parser=parser))

    def read(self, language: Language, layouts: Sequence[Layout]) -> Iterator[MatchedDocument]:
        index = self._vocabulary.index(language)
        tokens = self._annotator_for(language).read(layouts)
        text = TextWords.of(tokens, index.words)
        mentions = find_mentions(text, index)
        for words, own, content in zip(
            tokens.word_counts.tolist(),
            _by_document(tokens, mentions.start),
            _by_document(tokens, text.content_token),
            strict=True,
        ):
            stems = text.content[content]
            settled = settle(mentions.only(own), stems, self._vocabulary.thesaurus, index)
            yield MatchedDocument(tokens, index, words, settled, stems, text.content_token[content])


def _by_document(tokens: Tokens, places: Ints) -> Iterator[slice]:
    bounds = np.searchsorted(tokens.document[places], np.arange(tokens.document_count + 1))
    return starmap(slice, pairwise(bounds.tolist()))
