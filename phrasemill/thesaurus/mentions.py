"""Finds the labels in a batch of documents, and settles which concept an ambiguous one means."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phrasemill.core.arrays import (
    Array,
    Flags,
    Floats,
    Hashes,
    Ints,
    pair_keys,
    place_in_run,
    run_starts,
)
from phrasemill.core.hashes import joined, shift_of
from phrasemill.core.sparse import Vector, places_in, ranges
from phrasemill.text.lexicon import Case, Kind
from phrasemill.text.tokens import Tokens, WordClass
from phrasemill.text.zones import Zone
from phrasemill.thesaurus.concepts import NONE, Thesaurus
from phrasemill.thesaurus.label_forms import Trait, Words
from phrasemill.thesaurus.label_index import LabelIndex, cue_of, form_and_stem

# Words this common have many senses, and a compound picks one: `blood bank`, `power law`.
_COMMON_WORD = 45

_MOST_NEIGHBOURS = 50
# Weights of the evidence for a sense.
_OWN_WORD = 1.0
_NEIGHBOURS_WORD = 0.5
_LINKED_CONCEPT = 2.0
_SIBLING = 1.0
_SAME_NUMBER = 0.3
_PLAIN_LABEL = 0.15
_PREFERRED_LABEL = 0.1


class LabelMentions(NamedTuple):
    """Label occurrences, in reading order. A span that fits several labels has a row for each."""

    start: Ints
    size: Ints
    concept: Ints
    traits: Ints
    names: Flags
    """The words are the label, and no part of another term. Otherwise they only hint at it."""
    is_exact: Flags
    is_whole: Flags
    """No noun or adjective of the same noun phrase stands beside it."""
    agrees: Flags
    """It has the label's grammatical number, which tells `Turkey` from `Turkeys`."""

    def only(self, kept: Array | slice) -> "LabelMentions":
        return LabelMentions._make(column[kept] for column in self)


@dataclass(frozen=True)
class TextWords:
    """A batch's tokens in the normal forms that labels have."""

    tokens: Tokens
    form: Hashes
    stem: Hashes
    shift: Hashes
    content: Hashes
    """The stems of the content words, with compounds taken apart."""
    content_token: Ints

    @classmethod
    def of(cls, tokens: Tokens, words: Words) -> "TextWords":
        rows, word = np.unique(tokens.word, return_inverse=True)
        parts = [words.parts(tokens.lexicon.spellings[row]) for row in rows.tolist()]
        hashes = [(*form_and_stem(own), shift_of(len(own))) for own in parts]
        form, stem, shift = np.array(hashes, np.uint64)[word].T
        content = [[part.stem for part in own if part.is_content] for own in parts]
        bounds = np.cumsum([0, *map(len, content)])
        token, place = ranges(bounds[word], bounds[word + 1])
        flat = np.array([stem for own in content for stem in own], np.uint64)
        return cls(tokens, form, stem, shift, flat[place], token)

    @cached_property
    def is_noun(self) -> Flags:
        is_noun: Flags = self.tokens.word_class <= WordClass.PROPER_NOUN
        return is_noun & (self.tokens.kind >= Kind.LETTER)

    @cached_property
    def capitals_tell(self) -> Flags:
        """Marks tokens whose capitals can signal a name: not where Every Word Has One."""
        tokens = self.tokens
        part = tokens.document * len(Zone) + tokens.zone
        is_lower = (tokens.kind == Kind.WORD) & (tokens.column("case") == Case.LOWER)
        has_lower: Flags = np.bincount(part, is_lower)[part] > 0
        return has_lower & (not tokens.lexicon.language.capitalises_nouns)


def find_mentions(text: TextWords, index: LabelIndex) -> LabelMentions:
    tokens = text.tokens
    start, size, form, entry = _matches(text, index)
    last, traits = start + size - 1, index.traits[entry].astype(np.int64)
    is_exact = form == index.form[entry]
    # Where adjectives are inflected, only their stems are sure to be equal.
    fits = is_exact | ((size > 1) & tokens.lexicon.language.words_agree)
    fits &= _fits_its_place(text, start, size, traits)
    ends_phrase = text.is_noun[last] & ~text.is_noun[last + 1]
    # `control of power` is `power control`, unless it goes on, or is another label as it stands.
    is_turned, places = traits & Trait.TURNED > 0, start * len(text.form) + size
    fits &= ~is_turned | (ends_phrase & ~np.isin(places, places[fits & ~is_turned]))
    is_nested = _nested(start, last, fits)
    is_modifier = (tokens.word_class <= WordClass.ADJECTIVE) & (tokens.kind >= Kind.LETTER)
    mentions = LabelMentions(
        start,
        size,
        index.concept[entry].astype(np.int64),
        traits,
        names=fits & ~is_nested & ~_in_other_term(text, start, last),
        is_exact=is_exact,
        is_whole=~is_modifier[start - 1] & ends_phrase,
        agrees=tokens.column("plural")[last] == (traits & Trait.PLURAL > 0),
    )
    order = np.lexsort((traits, mentions.concept, size, start))
    return mentions.only(order[mentions.concept[order] != NONE])


def _matches(text: TextWords, index: LabelIndex) -> list[Array]:
    """Finds all label matches, extending runs of tokens while they are a label's prefix.

    A line feed ends every run.
    """
    start = np.flatnonzero(text.tokens.word)
    form = stem = np.zeros(len(start), np.uint64)
    found: list[tuple[Array, ...]] = []
    while len(start) or not found:
        place = start + len(found)
        form = form * text.shift[place] + text.form[place]
        stem = stem * text.shift[place] + text.stem[place]
        run, entry = index.entries(stem)
        found.append((start[run], np.full(len(run), len(found) + 1), form[run], entry))
        goes_on = places_in(index.openings, stem)[0]
        start, form, stem = start[goes_on], form[goes_on], stem[goes_on]
    return [np.concatenate(column) for column in zip(*found, strict=True)]


def _fits_its_place(text: TextWords, start: Ints, size: Ints, traits: Ints) -> Flags:
    """Rejects one-word matches of the wrong word class or case: `states that`, `basic`, `china`."""
    tokens = text.tokens
    case = tokens.column("case")[start]
    is_nominal = (tokens.word_class[start] <= WordClass.GERUND) | (case != Case.LOWER)
    is_nominal &= (tokens.kind[start] > Kind.LINKER) | (case >= Case.ACRONYM)
    if not tokens.lexicon.language.words_agree:  # `a relative price`, `Serbian troops`
        is_adjective = (tokens.word_class[start] == WordClass.ADJECTIVE) & (case < Case.ACRONYM)
        is_nominal &= ~(is_adjective & text.is_noun[start + 1])
    lacks_capitals = (traits & Trait.ACRONYM > 0) & (case < Case.ACRONYM)
    lacks_capital = (traits & Trait.NAME > 0) & (case == Case.LOWER)
    has_any_capital = np.bincount(tokens.document, tokens.column("case")) > 0
    lacks_capital &= has_any_capital[tokens.document[start]]
    fits: Flags = (size > 1) | (is_nominal & ~lacks_capitals & ~lacks_capital)
    return fits


def _nested(start: Ints, last: Ints, is_term: Flags) -> Flags:
    """Which matches lie inside a longer one that is a term."""
    reach = np.full(start.max(initial=0) + 1, -1)
    np.maximum.at(reach, start[is_term], last[is_term])
    is_nested: Flags = (reach[start] > last) | (np.maximum.accumulate(reach)[start - 1] >= last)
    return is_nested


def _in_other_term(text: TextWords, start: Ints, last: Ints) -> Flags:
    """Marks matches inside a term that the thesaurus lacks.

    That is a name (`World Bank`), or a compound that the text repeats.
    """
    tokens = text.tokens
    has_capital = (tokens.column("case") == Case.CAPITALISED) & (tokens.kind == Kind.WORD)
    # Each of these says whether a token and the next belong together.
    in_name = has_capital & np.roll(has_capital, -1) & text.capitals_tell
    # `Rural India` may have its first capital only because it opens a sentence.
    opens = np.roll(tokens.kind, 1) == Kind.SENTENCE_END
    in_name &= ~opens | (tokens.word_class == WordClass.PROPER_NOUN)
    in_compound = text.is_noun & np.roll(text.is_noun, -1)
    in_compound &= not tokens.lexicon.language.words_agree
    pairs = pair_keys(joined(text.form, np.roll(text.form, -1)), tokens.document)
    in_name |= has_capital & np.roll(has_capital, -1) & np.isin(pairs, pairs[in_name])
    compounds, counts = np.unique(pairs[in_compound], return_counts=True)
    is_repeated = np.isin(pairs, compounds[counts > 1])
    is_common = (start == last) & (tokens.column("frequency")[start] >= _COMMON_WORD)
    is_common &= tokens.column("case")[start] != Case.ACRONYM
    is_inside: Flags = in_name[start - 1] | in_name[last]
    is_inside |= is_common & (is_repeated[start - 1] | is_repeated[last])
    return is_inside


def settle(
    mentions: LabelMentions, stems: Hashes, thesaurus: Thesaurus, index: LabelIndex
) -> LabelMentions:
    """Disambiguates one document's mentions by context. On a tie, the label names no concept."""
    rows = np.flatnonzero(mentions.names)
    named = mentions.only(rows)
    place = np.cumsum(run_starts(named.start) | run_starts(named.size)) - 1
    senses = np.bincount(place, run_starts(place) | run_starts(named.concept))
    is_contested, is_qualified = senses[place] > 1, named.traits & Trait.QUALIFIED > 0
    doubtful = np.unique(named.concept[is_contested | is_qualified])
    if not len(doubtful):
        return mentions
    certain = np.unique(named.concept[~is_contested])
    by_labels, by_context = _word_support(doubtful, stems, thesaurus, index)
    by_context += _link_support(doubtful, certain, thesaurus)
    scores = (
        Vector(doubtful, by_labels + by_context).at(named.concept)
        + _SAME_NUMBER * named.agrees
        + _PLAIN_LABEL * ~is_qualified
        + _PREFERRED_LABEL * (named.traits & Trait.PREFERRED > 0)
    )
    names, traits = mentions.names.copy(), mentions.traits.copy()
    names[rows] = _wins(place, named.concept, scores.round(6))
    # A qualifier that the context bears out is as good as written.
    traits[np.isin(mentions.concept, doubtful[by_context >= _OWN_WORD])] &= ~Trait.QUALIFIED.value
    return mentions._replace(names=names, traits=traits)


def _wins(place: Ints, concept: Ints, scores: Floats) -> Flags:
    is_best = scores == Vector.of(place, scores, np.maximum).values[place]
    lowest, highest = (
        Vector.of(place[is_best], concept[is_best], extreme).values[place]
        for extreme in (np.minimum, np.maximum)
    )
    wins: Flags = (concept == lowest) & (concept == highest)
    return wins


def _word_support(
    concepts: Ints, stems: Hashes, thesaurus: Thesaurus, index: LabelIndex
) -> tuple[Floats, Floats]:
    """Two word-overlap scores for each concept: from its labels, and from its context.

    The context is its qualifiers and notes, and the words of linked concepts.
    """
    owners, sources = [np.arange(len(concepts))], [concepts]
    for links in thesaurus.links.values():
        owner, neighbours, _ = links.listed(concepts)
        kept = place_in_run(owner) < _MOST_NEIGHBOURS
        owners.append(owner[kept])
        sources.append(neighbours[kept])
    source, cues, in_label = index.cues.listed(np.concatenate(sources))
    present = places_in(np.unique(cue_of(stems)), cues)[0]
    source, cues, in_label = source[present], cues[present], in_label[present]
    owner, is_own = np.concatenate(owners)[source], source < len(concepts)
    # Each word counts once for a concept. Its own come first.
    first = np.unique(owner << 32 | cues, return_index=True)[1]
    owner, is_own, in_own_label = owner[first], is_own[first], (is_own * in_label)[first]
    weights = np.where(is_own, _OWN_WORD, _NEIGHBOURS_WORD)
    by_labels, by_context = (
        np.bincount(owner, weights * share, len(concepts)).astype(np.float64)
        for share in (in_own_label, 1 - in_own_label)
    )
    return by_labels, by_context


def _link_support(concepts: Ints, certain: Ints, thesaurus: Thesaurus) -> Floats:
    support, ones = np.zeros(len(concepts)), Vector(certain, np.ones(len(certain)))
    for links in thesaurus.links.values():
        support += _LINKED_CONCEPT * links.spread(ones).at(concepts)
    broader = thesaurus.links["broader"]
    owner, parents, _ = broader.listed(concepts)
    siblings = broader.spread(ones).at(parents) - ones.at(concepts)[owner]
    np.add.at(support, owner, _SIBLING * siblings)
    return support
