"""The papers' baseline, KEA (Witten et al. 1999): naive Bayes on tf-idf and first position.

KEA cuts each feature into bins by Fayyad and Irani's method. An entropy tree stands in for that.
"""

import math
import re
from collections import Counter
from functools import cache
from typing import Any

import numpy as np
from common import Record
from sklearn.naive_bayes import CategoricalNB
from sklearn.tree import DecisionTreeClassifier

from phrasemill.text.languages.language import load_language, small_words

ENGLISH = load_language("en")
stem = cache(ENGLISH.stem)


def stems_of(phrase: str) -> str:
    return " ".join(map(stem, re.findall(r"\w+", phrase.lower())))


class Candidates:
    """Up to three words, with no stop word at either end."""

    def __init__(self, record: Record) -> None:
        self.count = Counter[str]()
        self.first: dict[str, tuple[int, str]] = {}
        self.length = 0
        stop_words = small_words("en")
        for clause in re.split(r"[^\w\s-]|\b\d+\b", f"{record['title']}. {record['text']}"):
            words = clause.lower().split()
            stems = [stems_of(word) for word in words]
            can_end = [
                len(word) > 1 and word not in stop_words and word[0].isalpha() for word in words
            ]
            for start in range(len(words)):
                for end in range(start + 1, min(start + 3, len(words)) + 1):
                    if can_end[start] and can_end[end - 1]:
                        self.count[key := " ".join(stems[start:end])] += 1
                        self.first.setdefault(
                            key, (self.length + start, " ".join(words[start:end]))
                        )
            self.length += len(words)
        # KEA drops what occurs once, which would leave an abstract with next to nothing.
        self.kept = [key for key, count in self.count.items() if count > 1 or self.length < 1000]


class Kea:
    def __init__(self, records: list[Record]) -> None:
        documents = [Candidates(record) for record in records]
        self._documents = len(documents)
        self._frequency = Counter(key for document in documents for key in document.count)
        values = np.vstack([self._features(document, is_member=True) for document in documents])
        golds = [set(map(stems_of, record["keyphrases"])) for record in records]
        is_gold = [key in gold for d, gold in zip(documents, golds, strict=True) for key in d.kept]
        self._bins = [
            DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=5, random_state=0).fit(
                column[:, None], is_gold
            )
            for column in values.T
        ]
        self._bayes = CategoricalNB().fit(self._binned(values), is_gold)

    def extract(self, record: Record, top: int) -> list[str]:
        document = Candidates(record)
        values = self._features(document, is_member=False)
        chance = self._bayes.predict_proba(self._binned(values))[:, 1]
        chosen: list[str] = []
        for row in np.lexsort((-values[:, 0], -chance)):
            if not any(f" {document.kept[row]} " in f" {better} " for better in chosen):
                chosen.append(document.kept[row])
            if len(chosen) == top:
                break
        return [document.first[key][1] for key in chosen]

    def _features(self, document: Candidates, *, is_member: bool) -> Any:
        def idf(key: str) -> float:
            return math.log2((self._documents + 1) / (self._frequency[key] - is_member + 1))

        rows = [(document.count[key] * idf(key), document.first[key][0]) for key in document.kept]
        return np.array(rows).reshape(-1, 2) / max(1, document.length)

    def _binned(self, values: Any) -> Any:
        return np.column_stack([tree.apply(values[:, [n]]) for n, tree in enumerate(self._bins)])
