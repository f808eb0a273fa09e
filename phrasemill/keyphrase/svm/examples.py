"""Labelled documents as rows of numbers, a row for each shortlisted candidate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phrasemill.core.document import LabelledDocument
from phrasemill.core.errors import ModelError
from phrasemill.keyphrase.arrays import Flags, Hashes, Ints
from phrasemill.keyphrase.cleaning import clean
from phrasemill.keyphrase.features import Features, text_features
from phrasemill.keyphrase.lexicon import Kind, Lexicon
from phrasemill.keyphrase.preparation import all_groups
from phrasemill.keyphrase.shortlist import Shortlister
from phrasemill.keyphrase.svm.memory import Memory, memory_keys

_MEMORY_FOLDS = 10


@dataclass(frozen=True)
class Examples:
    features: Features
    memory_keys: Hashes
    is_gold: Flags
    document: Ints
    """A document's rows are adjacent, most promising first."""

    @classmethod
    def of(
        cls,
        corpus: Sequence[LabelledDocument],
        shortlister: Shortlister,
        language: str | None,
        left_out: Counter[str] | None = None,
    ) -> "Examples":
        parts = []
        for group in all_groups((labelled.document for labelled in corpus), language, left_out):
            shortlist = shortlister.shortlist(group.language, group.layouts)
            if not len(shortlist):
                continue
            document = np.array(group.members)[shortlist.document]
            lexicon = shortlist.candidates.tokens.lexicon
            gold = {
                (n, _hash_of(phrase, lexicon)) for n in group.members for phrase in corpus[n].gold
            }
            rows = zip(document.tolist(), shortlist.hash.tolist(), strict=True)
            features = {n: v.astype(np.float32) for n, v in text_features(shortlist).items()}
            is_gold = np.array([row in gold for row in rows])
            parts.append(cls(features, memory_keys(shortlist), is_gold, document))
        if not any(part.is_gold.any() for part in parts):
            raise ModelError("None of the known keyphrases occurs in its document's text.")
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            {n: np.concatenate([part.features[n] for part in parts]) for n in parts[0].features},
            np.concatenate([part.memory_keys for part in parts]),
            np.concatenate([part.is_gold for part in parts]),
            np.concatenate([part.document for part in parts]),
        )

    def __getitem__(self, rows: Flags) -> "Examples":
        features = {name: values[rows] for name, values in self.features.items()}
        return Examples(features, self.memory_keys[rows], self.is_gold[rows], self.document[rows])

    def memory(self) -> Memory:
        return Memory.of(self.memory_keys, self.is_gold)

    def recalled_from_others(self, source: "Examples", known: Memory | None = None) -> Features:
        """Memory features as a new document gets them: without its own keyphrases counted.

        Documents of `source` with the same number count as the same document.
        """
        features: Features = {}
        for fold in range(_MEMORY_FOLDS):
            memory = source[source.document % _MEMORY_FOLDS != fold].memory()
            rows = self.document % _MEMORY_FOLDS == fold
            recalled = (memory + known if known else memory).features(self.memory_keys[rows])
            for name, values in recalled.items():
                features.setdefault(name, np.zeros(len(rows), np.float32))[rows] = values
        return features


def _hash_of(phrase: str, lexicon: Lexicon) -> int | None:
    phrase_hash = 0
    for word in lexicon.rows_of(lexicon.language.tokeniser.findall(clean(phrase).strip())):
        facts = lexicon.columns
        if facts["kind"][word] < Kind.ARTICLE:
            return None
        phrase_hash = (
            phrase_hash * int(facts["hash_shift"][word]) + int(facts["hash"][word])
        ) % 2**64
    return phrase_hash
