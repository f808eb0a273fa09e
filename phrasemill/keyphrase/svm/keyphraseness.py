"""How often a phrase, and each of its words, was a keyphrase in the training documents."""

from dataclasses import dataclass

import numpy as np

from phrasemill.core.arrays import Array, Flags, Hashes, look_up
from phrasemill.keyphrase.features import Features
from phrasemill.keyphrase.shortlist import Shortlist

_FIRST, _LAST, _ANY = (np.uint64(n * 0x2545F4914F6CDD1D % 2**64) for n in (1, 2, 3))
_USUAL_RATE = 0.025


def keyphraseness_keys(shortlist: Shortlist) -> Hashes:
    """[candidate, key]: the phrase, its first word, its last word, then each word; 0 for none."""
    tokens = shortlist.candidates.tokens
    words = tokens.lexicon.columns["hash"][tokens.word[shortlist.places]]
    several = shortlist.size > 1
    return np.column_stack(
        [
            shortlist.hash,
            (words[:, 0] + _FIRST) * several,
            (words[:, -1] + _LAST) * several,
            (words + _ANY) * shortlist.is_word,
        ]
    )


@dataclass(frozen=True)
class KeyphrasenessCounts:
    keys: Hashes
    counts: Array
    """[key]: times shortlisted, and times gold."""

    @classmethod
    def of(cls, keys: Hashes, is_gold: Flags) -> "KeyphrasenessCounts":
        row, slot = np.nonzero(keys)
        return cls._summed(keys[row, slot], np.column_stack([np.ones(len(row)), is_gold[row]]))

    @classmethod
    def _summed(cls, keys: Hashes, counts: Array) -> "KeyphrasenessCounts":
        distinct, group = np.unique(keys, return_inverse=True)
        sums = np.column_stack([np.bincount(group, column, len(distinct)) for column in counts.T])
        worth_keeping = sums.sum(axis=1) > 1
        return cls(distinct[worth_keeping], sums[worth_keeping].astype(np.int32))

    def __add__(self, other: "KeyphrasenessCounts") -> "KeyphrasenessCounts":
        keys = np.concatenate([self.keys, other.keys])
        return self._summed(keys, np.concatenate([self.counts, other.counts]))

    def features(self, keys: Hashes) -> Features:
        present = keys != 0
        counts = np.zeros((*keys.shape, 2))
        counts[present] = look_up(self.keys, self.counts, keys[present])
        seen, gold = counts[..., 0], counts[..., 1]
        lift = np.log((gold + 0.3) / (seen * _USUAL_RATE + 0.3))
        words = present[:, 3:].sum(axis=1)
        return {
            "phrase_seen": np.log1p(seen[:, 0]),
            "phrase_gold": np.log1p(gold[:, 0]),
            "phrase_lift": lift[:, 0],
            "first_word_lift": lift[:, 1],
            "last_word_lift": lift[:, 2],
            "mean_word_lift": lift[:, 3:].sum(axis=1) / words,
            "mean_word_seen": np.log1p(seen[:, 3:]).sum(axis=1) / words,
        }
