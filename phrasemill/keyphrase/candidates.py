"""Finds every run of words that could be a keyphrase, and groups the variants of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phrasemill.core.arrays import (
    Array,
    Flags,
    Floats,
    Hashes,
    Ints,
    group_by_first_sight,
    pair_keys,
)
from phrasemill.core.hashes import joined
from phrasemill.text.lexicon import Case, Kind
from phrasemill.text.tokens import Tokens, WordClass, term_numerals
from phrasemill.text.zones import Zone

MAX_TOKENS = 5


@dataclass(frozen=True)
class Mentions:
    """The occurrences of candidates in a batch, in reading order."""

    candidate: Ints
    start: Ints
    size: Ints
    is_noun_phrase: Flags
    whole_left: Flags
    """No adjective or noun of the same noun phrase stands before it."""
    whole_right: Flags

    @cached_property
    def last(self) -> Ints:
        return self.start + self.size - 1

    @cached_property
    def is_whole(self) -> Flags:
        return self.is_noun_phrase & self.whole_left & self.whole_right

    def of(self, chosen: Ints, total: int) -> "Mentions":
        """Keeps the mentions of the `chosen` candidates, and renumbers those in that order."""
        numbers = np.full(total, -1)
        numbers[chosen] = np.arange(len(chosen))
        candidate = numbers[self.candidate]
        kept = np.flatnonzero(candidate >= 0)
        return Mentions(
            candidate[kept],
            self.start[kept],
            self.size[kept],
            self.is_noun_phrase[kept],
            self.whole_left[kept],
            self.whole_right[kept],
        )


@dataclass(frozen=True)
class Candidates:
    """A batch's candidates, in order of first mention. Each is one phrase in one document."""

    tokens: Tokens
    mentions: Mentions
    hash: Hashes
    first: Ints
    """The token at which each is first mentioned."""
    size: Ints
    starting_at: Array
    """[token, size - 1]: the candidate there, or -1."""

    def __len__(self) -> int:
        return len(self.hash)

    @cached_property
    def document(self) -> Ints:
        return self.tokens.document[self.first]

    @cached_property
    def count(self) -> Floats:
        return np.bincount(self.mentions.candidate, minlength=len(self)).astype(np.float64)

    def total(self, of_mentions: Array) -> Floats:
        totals = np.bincount(self.mentions.candidate, of_mentions, len(self))
        return totals.astype(np.float64, copy=False)


def find_candidates(tokens: Tokens) -> Candidates:
    kind, word_class = tokens.kind, tokens.word_class
    is_word = (kind >= Kind.LETTER) & ~_cited_names(tokens)
    is_noun = is_word & (word_class <= WordClass.PROPER_NOUN)
    is_numeral = term_numerals(tokens, is_noun)
    is_noun &= ~is_numeral
    is_term_number = _term_numbers(tokens, is_noun) | is_numeral
    # "a kind of" and "the number of" lead up to a term, and are no part of it.
    is_link = (kind == Kind.LINKER) & np.roll(is_word & ~tokens.column("filler"), 1)
    # "droits de l'homme" is a term, but "rights of the people" seldom is.
    is_link_article = np.roll(is_link, 1) & (kind == Kind.ARTICLE)
    is_link_article &= tokens.lexicon.language.adjectives_follow
    can_end = is_word | is_term_number
    is_head = (is_word & (word_class == WordClass.GERUND)) | is_noun | is_term_number
    is_adjective = is_word & (word_class == WordClass.ADJECTIVE)
    is_nominal = (
        (is_word & (word_class <= WordClass.PARTICIPLE))
        | is_term_number
        | (is_link & np.roll(is_head, 1))
        | is_link_article
    )
    word_hash, hash_shift = tokens.column("hash"), tokens.column("hash_shift")

    # Grow all phrases by a token at a time. Line feeds end every block, so none runs off the end.
    starts = np.flatnonzero(is_word)
    row = np.arange(len(starts))
    shape = (len(starts), MAX_TOKENS)
    hashes = np.zeros(shape, np.uint64)
    found, noun_phrase = np.zeros(shape, bool), np.zeros(shape, bool)
    phrase_hash = np.zeros(len(starts), np.uint64)
    nominal, linked = ~is_numeral[starts], np.zeros(len(starts), bool)
    for offset in range(MAX_TOKENS):
        place = starts[row] + offset
        goes_on = np.flatnonzero(
            can_end[place] | (is_link[place] & ~linked) | is_link_article[place]
        )
        row, place = row[goes_on], place[goes_on]
        phrase_hash = joined(phrase_hash[goes_on], word_hash[place], hash_shift[place])
        nominal = nominal[goes_on] & is_nominal[place]
        linked = linked[goes_on] | is_link[place]
        hashes[row, offset] = phrase_hash
        found[row, offset] = can_end[place]
        noun_phrase[row, offset] = nominal & is_head[place]

    row, extra = np.nonzero(found)
    start, mention_hash = starts[row], hashes[found]
    candidate, first = group_by_first_sight(pair_keys(mention_hash, tokens.document[start]))
    starting_at = np.full((len(kind), MAX_TOKENS), -1, np.int32)
    starting_at[start, extra] = candidate
    continues = is_noun | is_term_number | (is_adjective & np.roll(is_noun, -1))
    mentions = Mentions(
        candidate=candidate,
        start=start,
        size=extra + 1,
        is_noun_phrase=noun_phrase[found],
        whole_left=~(is_noun | is_adjective | is_term_number)[start - 1],
        whole_right=~continues[start + extra + 1],
    )
    return Candidates(
        tokens, mentions, mention_hash[first], start[first], extra[first] + 1, starting_at
    )


def _term_numbers(tokens: Tokens, is_noun: Flags) -> Flags:
    """Marks numbers in terms: "Apollo 11", "type 2 diabetes", not "Table 3" or "took 2 days"."""
    marks = np.zeros(len(is_noun), bool)
    place = np.flatnonzero((tokens.kind == Kind.NUMBER) & (tokens.zone != Zone.REFERENCES))
    before, number, after = (tokens.word[place + offset] for offset in (-1, 0, 1))
    facts = tokens.lexicon.columns
    follows_name = (facts["case"][before] != Case.LOWER) & ~facts["filler"][before]
    is_subtype = (facts["length"][number] == 1) & is_noun[place + 1] & ~facts["plural"][after]
    is_subtype &= facts["case"][before] == Case.LOWER
    follows_noun = is_noun[place - 1] & (facts["kind"][before] == Kind.WORD)
    marks[place] = follows_noun & ~facts["plural"][before] & (follows_name | is_subtype)
    return marks


def _cited_names(tokens: Tokens) -> Flags:
    """Marks cited authors: "Smith et al.", "Smith (2003)" and "(Smith and Jones, 2003)"."""
    is_name = tokens.column("case") == Case.CAPITALISED
    is_year = (tokens.kind == Kind.NUMBER) & (tokens.column("length") == 4)

    def ahead(flags: Flags, steps: int) -> Flags:
        return np.roll(flags, -steps)

    def spelled(*spellings: str) -> Flags:
        return tokens.lexicon.among(tokens.word, spellings)

    et_al = ahead(spelled("et"), 1) & ahead(spelled("al"), 2)
    dated = ahead(spelled("(", ","), 1) & ahead(is_year, 2) & ahead(spelled(")", ";"), 3)
    # A name of several words before a year is a place or an event.
    is_cited = is_name & (et_al | (dated & ~ahead(is_name & (tokens.kind == Kind.WORD), -1)))
    cited: Flags = is_cited | (is_name & ahead(spelled("and", "&"), 1) & ahead(is_cited, 2))
    return cited
