"""A concept ranker trained on catalogued records.

It identifies concepts by URI, so it stays valid when the thesaurus is edited.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phrasemill.core.arrays import Array, Flags, Floats, sigmoid
from phrasemill.core.errors import ModelError
from phrasemill.core.model_file import Contents, ModelFile
from phrasemill.core.sparse import places_in
from phrasemill.keyphrase.base import Reasons
from phrasemill.keyphrase.concepts.features import ConceptCandidates, Formula, candidates_of
from phrasemill.keyphrase.concepts.record_index import TrainingRecordIndex
from phrasemill.thesaurus.concepts import NONE, Thesaurus
from phrasemill.thesaurus.matcher import Evidence
from phrasemill.thesaurus.vocabulary import Vocabulary

_HIDDEN_UNITS = 32
_PENALTY = 0.1
_BATCH_ROWS = 512
_STEPS = 2_000
_LEAST_SPREAD = 0.05

# With this many records, the ranker and the untrained formula count alike.
_RECORDS_FOR_HALF_TRUST = 30


@dataclass(frozen=True)
class Ranker:
    """An ensemble of neural networks, each with one hidden layer, whose log odds are averaged."""

    names: tuple[str, ...]
    hidden: Array
    """[network, feature or bias, unit]"""
    output: Array
    """[network, unit or bias]"""

    @classmethod
    def fit(cls, features: Mapping[str, Floats], is_right: Flags, seed: int) -> Self:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        points = _points(features, list(features))
        mean, spread = points.mean(axis=0), points.std(axis=0).clip(_LEAST_SPREAD)
        network = MLPClassifier(
            (_HIDDEN_UNITS,),
            alpha=_PENALTY,
            batch_size=min(_BATCH_ROWS, len(points)),
            learning_rate_init=0.003,
            max_iter=min(200, max(10, _STEPS * _BATCH_ROWS // len(points))),
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(((points - mean) / spread).astype(np.float32), is_right)
        weights = network.coefs_[0] / spread[:, None]
        hidden = np.vstack([weights, network.intercepts_[0] - mean @ weights])
        output = np.append(network.coefs_[1], network.intercepts_[1])
        return cls(tuple(features), hidden[None], output[None])

    def joined(self, other: "Ranker") -> "Ranker":
        return replace(
            self,
            hidden=np.concatenate([self.hidden, other.hidden]),
            output=np.concatenate([self.output, other.output]),
        )

    def log_odds(self, features: Mapping[str, Floats]) -> Floats:
        units = np.maximum(
            0, _points(features, self.names) @ self.hidden[:, :-1] + self.hidden[:, -1:]
        )
        each: Floats = (units * self.output[:, None, :-1]).sum(axis=2) + self.output[:, -1:]
        mean: Floats = each.mean(axis=0)
        return mean

    def probability(self, features: Mapping[str, Floats]) -> Floats:
        return sigmoid(self.log_odds(features))


def _points(features: Mapping[str, Floats], names: Sequence[str]) -> Floats:
    """The feature matrix, as square roots: no feature is negative, and most have a long tail."""
    points: Floats = np.sqrt(np.column_stack([features[name] for name in names]))
    return points


@dataclass(frozen=True)
class ConceptModel:
    thesaurus: Thesaurus
    record_index: TrainingRecordIndex
    ranker: Ranker
    is_new: Flags
    """Marks concepts added since training. No record could use them, so disuse is no evidence."""

    def candidates(self, evidence: Evidence, formula: Formula) -> ConceptCandidates:
        return candidates_of(evidence, formula, self.record_index, self.thesaurus)

    def scores(self, candidates: ConceptCandidates) -> Floats:
        features = candidates.features
        trust = len(self.record_index) / (len(self.record_index) + _RECORDS_FOR_HALF_TRUST)
        untrained = features["formula"]
        learnt = trust * self.ranker.probability(features) + (1 - trust) * untrained
        return np.where(self.is_new[candidates.concepts], np.maximum(learnt, untrained), learnt)

    def reasons(self, candidates: ConceptCandidates, concept: int) -> Reasons:
        """For each feature group, the drop in log odds when it is set to the document's median."""
        row = candidates.concepts.searchsorted(concept)
        trials = {}
        for column, features in enumerate(candidates.groups.values(), 1):
            for name, values in features.items():
                trials[name] = np.full(1 + len(candidates.groups), values[row])
                trials[name][column] = np.median(values)
        own, *others = self.ranker.log_odds(trials).tolist()
        losses = zip(candidates.groups, others, strict=True)
        return {group: own - other for group, other in losses if group != "document"}

    def contents(self) -> Contents:
        arrays = {
            "concepts": self.thesaurus.uri_hashes,
            "hidden": self.ranker.hidden,
            "output": self.ranker.output,
        }
        return {"features": self.ranker.names}, arrays | self.record_index.arrays()

    @classmethod
    def from_model_file(cls, model_file: ModelFile, vocabulary: Vocabulary) -> Self:
        thesaurus = vocabulary.thesaurus
        with model_file.checking():
            names, hashes = tuple(model_file.header["features"]), model_file.arrays["concepts"]
            networks, _, units = model_file.arrays["hidden"].shape
            hidden = model_file.array("hidden", networks, len(names) + 1, units)
            ranker = Ranker(names, hidden, model_file.array("output", networks, units + 1))
            record_index = TrainingRecordIndex.stored(model_file.arrays, len(hashes))
        order, numbers = np.argsort(thesaurus.uri_hashes), np.full(len(hashes), NONE)
        is_kept, places = places_in(thesaurus.uri_hashes[order], hashes)
        numbers[is_kept] = thesaurus.current[order[places]]
        record_index = record_index.renumbered(numbers, len(thesaurus))
        if not len(record_index.subjects.columns):
            raise ModelError(
                f"The model {model_file.path} was trained with another vocabulary: "
                f"{vocabulary.path} has none of the URIs that it learnt."
            )
        return cls(thesaurus, record_index, ranker, ~np.isin(thesaurus.uri_hashes, hashes))
