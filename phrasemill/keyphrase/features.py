"""Computes candidates' features from the document alone: frequency, place, word class, spelling.

A model names the features that it uses, so a feature may be added here but never redefined.
"""

import numpy as np

from phrasemill.core.arrays import Array, Floats, place_in_run, run_starts
from phrasemill.keyphrase.shortlist import Shortlist
from phrasemill.text.lexicon import Case, Kind
from phrasemill.text.tokens import WordClass
from phrasemill.text.zones import Zone

Features = dict[str, Array]


def feature_groups(shortlist: Shortlist) -> dict[str, Features]:
    """The features, grouped under the names that an explanation shows."""
    frequency, boundaries = _frequency(shortlist), _boundaries(shortlist)
    spelling, words = _spelling(shortlist), _words(shortlist)
    return {
        "frequency": frequency,
        "place": _place(shortlist),
        "boundaries": boundaries | _nesting(shortlist),
        "form": _word_classes(shortlist) | spelling,
        "weighty words": words
        | _short_text_rule(frequency | boundaries | spelling | words, shortlist),
    }


def text_features(shortlist: Shortlist) -> Features:
    groups = feature_groups(shortlist).values()
    return {name: values for group in groups for name, values in group.items()}


def _short_text_rule(features: Features, shortlist: Shortlist) -> Features:
    """An untrained score that favours whole noun phrases made of the text's weightiest words.

    It generalises across subjects better than training on papers, and fades out by 3,000 words.
    """
    shortness = (4 - features["text_length"] / 2).clip(0, 1)
    # English piles nouns up. Elsewhere a term is more often one word, or one solid compound.
    one_word_bonus = 0.4 if shortlist.candidates.tokens.lexicon.language.words_agree else -0.7
    rule = (
        2 * features["word_weight"]
        + 1.5 * (features["whole_count"] > 0)
        + 0.5 * features["whole_count"]
        + 0.4 * features["count"]
        + one_word_bonus * features["one_word"]
        - 0.3 * features["mean_commonness"]
    )
    return {"shortness": shortness, "short_text_rule": shortness * (rule - 2)}


def _share(shortlist: Shortlist, of_mentions: Array) -> Floats:
    return shortlist.total(of_mentions) / shortlist.count


def _frequency(shortlist: Shortlist) -> Features:
    length = shortlist.candidates.tokens.word_counts[shortlist.document]
    rank = place_in_run(shortlist.document)
    best = np.arange(len(shortlist)) - rank
    return {
        "text_length": np.log(length.clip(30, 15_000)),
        # A book is counted as if it were a long paper.
        "count": np.log1p((shortlist.count - 1) * np.minimum(1, 15_000 / length)),
        "density": np.log(shortlist.count / (length + 30)).clip(-10),
        "promise_rank": np.log1p(rank),
        "promise_gap": shortlist.promise[best] - shortlist.promise,
    }


def _place(shortlist: Shortlist) -> Features:
    tokens, mentions = shortlist.candidates.tokens, shortlist.mentions
    length = tokens.word_counts[shortlist.document]
    position, zone = tokens.position[mentions.start], tokens.zone[mentions.start]
    first = tokens.position[shortlist.first]
    last = np.zeros(len(shortlist), np.int64)
    np.maximum.at(last, mentions.candidate, np.where(zone == Zone.REFERENCES, 0, position))
    sixteenth = 16 * position // length[mentions.candidate]
    visited = np.zeros((len(shortlist), 16), bool)
    visited[mentions.candidate, sixteenth] = True
    return {
        "first_position": np.log(first.clip(0, 15_000) + 10),
        "first_share": first / length,
        "last_share": last / length,
        "spread": np.log(visited.sum(axis=1)),
        "in_title": shortlist.total(zone == Zone.TITLE) > 0,
        "whole_in_title": shortlist.total((zone == Zone.TITLE) & mentions.is_whole) > 0,
        "in_keywords": shortlist.total((zone == Zone.KEYWORDS) & mentions.is_whole) > 0,
        "in_opening": np.log1p(shortlist.total(position < 200)),
        "whole_in_opening": np.log1p(shortlist.total((position < 200) & mentions.is_whole)),
        "in_introduction": np.log1p(shortlist.total(position < 1000)),
        "in_headings": np.log1p(shortlist.total(zone == Zone.HEADING).clip(0, 10)),
        "in_references": np.log1p(shortlist.total(zone == Zone.REFERENCES).clip(0, 20)),
    }


def _boundaries(shortlist: Shortlist) -> Features:
    tokens, mentions = shortlist.candidates.tokens, shortlist.mentions
    before, after = tokens.kind[mentions.start - 1], tokens.kind[mentions.last + 1]
    opens = np.flatnonzero(after == Kind.OPENING_BRACKET)
    inside, initial = tokens.word[mentions.last[opens] + 2], tokens.lexicon.columns["initial"]
    defines = np.zeros(len(before), bool)
    defines[opens] = (tokens.lexicon.columns["case"][inside] >= Case.ACRONYM) & (
        initial[inside] == initial[tokens.word[mentions.start[opens]]]
    )
    # "wireless sensor network (WSN)": each later WSN is a mention of the long form too.
    abbreviation = shortlist.candidates.starting_at[mentions.last[defines] + 2, 0]
    abbreviated = np.zeros(len(shortlist))
    np.maximum.at(
        abbreviated, mentions.candidate[defines], shortlist.candidates.count[abbreviation]
    )
    bracketed = (before == Kind.OPENING_BRACKET) & (after == Kind.CLOSING_BRACKET)
    return {
        "noun_phrase_share": _share(shortlist, mentions.is_noun_phrase),
        "whole_share": _share(shortlist, mentions.is_whole),
        "whole_count": np.log1p(shortlist.total(mentions.is_whole).clip(0, 100)),
        "whole_left_share": _share(shortlist, mentions.whole_left),
        "whole_right_share": _share(shortlist, mentions.whole_right),
        "after_word_share": _share(shortlist, before >= Kind.LETTER),
        "before_word_share": _share(shortlist, after >= Kind.LETTER),
        "after_article_share": _share(shortlist, before == Kind.ARTICLE),
        "after_linker_share": _share(shortlist, before == Kind.LINKER),
        "before_linker_share": _share(shortlist, after == Kind.LINKER),
        "before_mark_share": _share(shortlist, after <= Kind.CLOSING_BRACKET),
        "has_abbreviation": shortlist.total(defines) > 0,
        "abbreviation_count": np.log1p(abbreviated.clip(0, 50)),
        "is_bracketed": shortlist.total(bracketed) > 0,
    }


def _nesting(shortlist: Shortlist) -> Features:
    """How the phrase's count compares with those of phrases a word longer or shorter."""
    candidates = shortlist.candidates
    count = candidates.count
    longer = np.flatnonzero(candidates.size > 1)
    first, size = candidates.first[longer], candidates.size[longer]
    features = {}
    for side, skipped in (("start", 0), ("end", 1)):
        part = candidates.starting_at[first + skipped, size - 2]
        whole, part = longer[part >= 0], part[part >= 0]
        as_part, of_part = np.zeros(len(count)), np.ones(len(count))
        np.maximum.at(as_part, part, count[whole])
        of_part[whole] = count[whole] / count[part]
        features[f"{side}_of_longer"] = (as_part[shortlist.chosen] / shortlist.count).clip(0, 1)
        features[f"share_of_{side}"] = np.sqrt(of_part[shortlist.chosen].clip(0, 1))
    return features


def _word_classes(shortlist: Shortlist) -> Features:
    tokens, mentions = shortlist.candidates.tokens, shortlist.mentions
    first, last = tokens.word_class[mentions.start], tokens.word_class[mentions.last]
    kinds, words = tokens.kind[shortlist.places], tokens.word[shortlist.places]
    facts = tokens.lexicon.columns
    # A plural before another word, as in "sensors drift", is the mark of a verb taken for a noun.
    has_inner_plural = (facts["plural"][words[:, :-1]] & shortlist.is_word[:, 1:]).any(axis=1)
    return {
        "has_inner_plural": has_inner_plural & (not tokens.lexicon.language.words_agree),
        "first_verb_forms": facts["verb_forms"][words[:, 0]] / 2,
        "last_verb_forms": facts["verb_forms"][words[:, -1]] / 2,
        "starts_with_adjective": _share(shortlist, first == WordClass.ADJECTIVE),
        "starts_with_gerund": _share(shortlist, first == WordClass.GERUND),
        "starts_with_participle": _share(shortlist, first == WordClass.PARTICIPLE),
        "ends_with_gerund": _share(shortlist, last == WordClass.GERUND),
        "plural_share": _share(
            shortlist, tokens.lexicon.columns["plural"][tokens.word[mentions.last]]
        ),
        "has_linker": (kinds == Kind.LINKER).any(axis=1),
        "has_symbol": ((kinds == Kind.LETTER) | (kinds == Kind.NUMBER)).any(axis=1),
    }


def _spelling(shortlist: Shortlist) -> Features:
    tokens, mentions = shortlist.candidates.tokens, shortlist.mentions
    facts, words = tokens.lexicon.columns, tokens.word[shortlist.places]
    # Capitals mean nothing in a heading or at the start of a sentence.
    telling = (tokens.zone[mentions.start] == Zone.BODY) & (
        tokens.kind[mentions.start - 1] != Kind.SENTENCE_END
    )
    chances = shortlist.total(telling) + 0.5
    first_case = facts["case"][tokens.word[mentions.start]]
    last_case = facts["case"][tokens.word[mentions.last]]
    parts = (facts["parts"][words] * shortlist.is_word).sum(axis=1)
    letters = (facts["length"][words] * shortlist.is_word).sum(axis=1)
    return {
        "starts_with_capital": shortlist.total(telling & (first_case == Case.CAPITALISED))
        / chances,
        "ends_with_capital": shortlist.total(telling & (last_case == Case.CAPITALISED)) / chances,
        "starts_with_acronym": _share(shortlist, first_case == Case.ACRONYM),
        "ends_with_acronym": _share(shortlist, last_case == Case.ACRONYM),
        "one_word": parts == 1,
        "parts": parts.clip(0, 6),
        "hyphens": (parts - shortlist.is_word.sum(axis=1)).clip(0, 2),
        "word_length": (letters / parts).clip(0, 14),
        "starts_with_filler": facts["filler"][words[:, 0]],
        "ends_with_filler": facts["filler"][words[:, -1]],
    }


def _words(shortlist: Shortlist) -> Features:
    """How much the phrase's words matter in this document, and how rare they are elsewhere."""
    candidates = shortlist.candidates
    tokens, mentions = candidates.tokens, candidates.mentions
    single = candidates.starting_at[shortlist.places, 0]
    is_word = shortlist.is_word
    size = is_word.sum(axis=1)

    def mean(values: Array) -> Floats:
        result: Floats = (values * is_word).sum(axis=1) / size
        return result

    def least(values: Array) -> Array:
        result: Array = np.where(is_word, values, values[:, :1]).min(axis=1)
        return result

    commonness = tokens.lexicon.columns["frequency"][tokens.word[shortlist.places]].clip(15) / 10
    length = tokens.word_counts[shortlist.document]
    density = np.log(candidates.count[single] / (length[:, None] + 30)).clip(-10)
    zone = tokens.zone[mentions.start]
    in_title = candidates.total(zone == Zone.TITLE)[single] > 0
    in_references = np.log1p(candidates.total(zone == Zone.REFERENCES).clip(0, 30))[single]
    earliness = candidates.total(1 / (tokens.position[mentions.start] + 20))[single]
    weight = (earliness * (7 - commonness).clip(0.5) * is_word).sum(axis=1)
    starts = np.flatnonzero(run_starts(shortlist.document))
    heaviest = np.repeat(np.maximum.reduceat(weight, starts), np.diff(starts, append=len(weight)))
    return {
        "mean_word_density": mean(density),
        "least_word_density": least(density),
        "most_word_density": -least(-density),
        "words_in_title": mean(in_title),
        "words_in_references": mean(in_references),
        "word_weight": np.sqrt(weight / heaviest),
        "mean_commonness": mean(commonness),
        "least_commonness": least(commonness),
        "first_commonness": commonness[:, 0],
        "last_commonness": commonness[:, -1],
    }
