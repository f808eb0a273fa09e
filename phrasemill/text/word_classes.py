"""The builtin part-of-speech taggers: a trained one for English, and rules for the others.

The trained one is linear, over a window of five tokens, and runs on a whole batch at once. Each
spelling's features are summed once, so tagging a token takes nine row look-ups. Weights are
integers, so the result does not depend on the batch.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from phrasemill.core.arrays import Array, Ints
from phrasemill.core.model_file import DATA, read_model_file, write_model_file
from phrasemill.text.languages.language import Language
from phrasemill.text.lexicon import Case, GrowingRows, Kind, Lexicon
from phrasemill.text.tokens import WordClass

OFFSETS = (-2, -1, 0, 1, 2)
PAIRS = ((-1, 0), (0, 1), (-1, 1))
FEATURES_PER_WORD = 9
OPEN_ROLES = 2 * len(WordClass) ** 2
CLAUSE_STATES = 8
_CLOSE = 150
_DIGIT = re.compile(r"\d")

_CLASS_OF_TAG = {
    "N": WordClass.NOUN,
    "A": WordClass.ADJECTIVE,
    "P": WordClass.PARTICIPLE,
    "V": WordClass.VERB,
    "I": WordClass.VERB,  # an infinitive
}


def word_features(spelling: str, language: Language) -> list[str]:
    lower = spelling.lower()
    last = lower.rpartition("-")[2] or lower
    entry = language.words[last]
    case = "a" if spelling == lower else "A" if spelling.isupper() else "Aa"
    shape = case + "-" * (last != lower) + "9" * bool(_DIGIT.search(lower))
    usual = "?" if not entry.spelling else "a" if entry.spelling == last else "A"
    ending = next((end for end in ("ing", "ed", "ly", "s") if last.endswith(end)), "")
    return [
        f"w {lower}",
        f"l {last}",
        f"2 {last[-2:]}",
        f"3 {last[-3:]}",
        f"4 {last[-4:]}",
        f"c {shape} {usual}",
        f"e {shape} {ending}",
        f"h {entry.pos_tags[:3]} {ending}",
        f"i {entry.pos_tags[3:]} {ending}",
    ]


@dataclass(frozen=True)
class TaggerWeights:
    features: dict[str, int]
    """Feature names to rows. Row 0 is all zeros, for unknown features."""
    window: Array
    """[feature, offset, class]"""
    guess: Array
    """[feature, class]: the class of a word out of context."""
    roles: Array
    """[feature]: a role of its own for each frequent function word or mark, else 0."""
    pairs: Array
    """[pair of offsets, role, role, class]"""
    clauses: Array
    """[state of the clause, role, class]"""
    verb_roles: Array
    """[role]: whether its words are nearly always verbs."""

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in vars(self) if name != "features"}
        write_model_file(path, {"features": list(self.features)}, arrays)


def tagger_path(code: str) -> Path:
    return DATA / f"{code}.tagger"


@cache
def load_weights(code: str) -> TaggerWeights:
    model_file = read_model_file(tagger_path(code))
    features = {name: row for row, name in enumerate(model_file.header["features"])}
    return TaggerWeights(features, **model_file.arrays)


def roles_of(spellings: Sequence[str], feature_rows: Ints, guess: Array, own_roles: Array) -> Array:
    """Groups words into roles by likeliest class, a close runner-up, and whether they end in s."""
    scores = guess[feature_rows].sum(axis=1)
    second, best = np.argsort(scores, axis=1, kind="stable")[:, -2:].T
    rows = np.arange(len(scores))
    is_close = scores[rows, best] - scores[rows, second] < _CLOSE
    ends_in_s = np.array(
        [word.endswith("s") and not word.endswith("ss") for word in spellings], bool
    )
    roles = 2 * (best * len(WordClass) + np.where(is_close, second, best)) + ends_in_s
    own = own_roles[feature_rows[:, 0]]
    return np.where(own > 0, own, roles)


def clause_states(kinds: Array, is_verb: Array) -> Ints:
    """Encodes whether a token has a sure verb before it and after it, and follows a word.

    In a sentence with no sure verb, the token is more likely to be the verb.
    """
    place = np.arange(len(kinds))
    is_end = kinds == Kind.SENTENCE_END

    def has_verb_before(is_verb: Array, is_end: Array) -> Array:
        last_verb = np.maximum.accumulate(np.where(np.roll(is_verb, 1), place, 0))
        return last_verb > np.maximum.accumulate(np.where(is_end, place, 0))

    before, after = has_verb_before(is_verb, is_end), has_verb_before(is_verb[::-1], is_end[::-1])
    follows_word = np.roll(kinds == Kind.WORD, 1)
    return np.asarray(4 * before + 2 * after[::-1] + follows_word, np.int64)


class PosTagger:
    def __init__(self, lexicon: Lexicon, weights: TaggerWeights) -> None:
        self._lexicon = lexicon
        self._weights = weights
        self._votes = [GrowingRows(np.empty((0, len(WordClass)), np.int16)) for _ in OFFSETS]
        self._roles = GrowingRows(np.empty(0, np.int64))

    def tag(self, words: Ints) -> Array:
        self._learn_new_words()
        padded = np.pad(words, 2)
        roles = self._roles.rows[padded]

        def shifted(values: Array, offset: int) -> Array:
            return values[2 + offset : len(values) - 2 + offset]

        scores = np.zeros((len(words), len(WordClass)), np.int16)
        for offset, votes in zip(OFFSETS, self._votes, strict=True):
            scores += votes.rows.take(shifted(padded, offset), axis=0)
        for (left, right), table in zip(PAIRS, self._weights.pairs, strict=True):
            pair = shifted(roles, left) * len(table) + shifted(roles, right)
            scores += table.reshape(-1, len(WordClass)).take(pair, axis=0)
        own_roles = shifted(roles, 0)
        states = clause_states(
            self._lexicon.columns["kind"][words], self._weights.verb_roles[own_roles]
        )
        scores += self._weights.clauses[states, own_roles]
        return np.asarray(scores.argmax(axis=1), np.uint8)

    def _learn_new_words(self) -> None:
        weights, language = self._weights, self._lexicon.language
        new = self._lexicon.spellings[len(self._roles.rows) :]
        row_of = weights.features.get
        rows = np.array(
            [
                row_of(feature, 0)
                for spelling in new
                for feature in word_features(spelling, language)
            ],
            dtype=np.int64,
        ).reshape(-1, FEATURES_PER_WORD)
        sums = np.zeros((len(rows), *weights.window.shape[1:]), np.int16)
        for column in rows.T:
            sums += weights.window[column]
        for number, votes in enumerate(self._votes):
            votes.extend(sums[:, number])
        self._roles.extend(roles_of(new, rows, weights.guess, weights.roles))


class RuleTagger:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._usual = GrowingRows(np.empty((0, 2), np.uint8))

    def tag(self, words: Ints) -> Array:
        lexicon = self._lexicon
        new = lexicon.spellings[len(self._usual.rows) :]
        self._usual.extend(np.array([*map(self._describe, new)], np.uint8).reshape(-1, 2))
        classes, is_infinitive = self._usual.rows[words].T
        kind, case = lexicon.columns["kind"][words], lexicon.columns["case"][words]
        before, is_word = np.roll(kind, 1), kind >= Kind.LETTER
        has_capital = (case != Case.LOWER) & (before != Kind.SENTENCE_END)
        if lexicon.language.capitalises_nouns:
            classes[has_capital | (case == Case.ACRONYM)] = WordClass.NOUN
            is_lower = case == Case.LOWER
            leads_to_noun = np.roll(is_word & ~is_lower, -1)
            is_inflected = (classes == WordClass.ADJECTIVE) & leads_to_noun
            classes[is_lower & ~is_inflected] = WordClass.VERB
        else:
            # "la marche", "de la mesure": after an article, a verb's form is a noun.
            is_led = (before == Kind.ARTICLE) | ((before == Kind.LINKER) & (is_infinitive == 0))
            stands_alone = ~np.roll(is_word & (classes == WordClass.NOUN), -1)
            can_be_noun = (classes == WordClass.VERB) | (
                (classes != WordClass.ADVERB) & stands_alone
            )
            classes[is_led & can_be_noun] = WordClass.NOUN
            classes[has_capital] = WordClass.PROPER_NOUN
        return np.where(is_word, classes, WordClass.OTHER).astype(np.uint8)

    def _describe(self, spelling: str) -> tuple[WordClass, bool]:
        language = self._lexicon.language
        lower = spelling.lower().rpartition("-")[2]
        pos_tag = language.words[lower].pos_tags
        if pos_tag in ("", "N"):
            for ending, word_class in language.class_endings:
                if lower.endswith(ending) and len(lower) > len(ending) + 2:
                    return WordClass[word_class], False
        return _CLASS_OF_TAG.get(pos_tag, WordClass.NOUN), pos_tag == "I"


def join_following_adjectives(classes: Array, kind: Array) -> Array:
    """Retags adjectives that follow a noun as nouns, and participles as verbs.

    In "réseau neuronal" the adjective ends the noun phrase, as only a noun does in English.
    """
    classes = classes.copy()
    is_word = kind >= Kind.LETTER
    for _ in range(2):
        follows_noun = np.roll(is_word & (classes <= WordClass.PROPER_NOUN), 1)
        classes[is_word & follows_noun & (classes == WordClass.ADJECTIVE)] = WordClass.NOUN
    # What is left of participles is verbal: "le gouvernement a annoncé", "annoncé hier".
    classes[classes == WordClass.PARTICIPLE] = WordClass.VERB
    return classes
