"""Scores a document's concepts by an untrained formula, and lists a trained model's features."""

from dataclasses import dataclass

import numpy as np

from phrasemill.core.arrays import Array, Floats, Ints, look_up, run_starts, sigmoid
from phrasemill.core.sparse import Vector, places_in
from phrasemill.keyphrase.concepts.record_index import TrainingRecordIndex
from phrasemill.thesaurus.concepts import Thesaurus
from phrasemill.thesaurus.matcher import Evidence, Matches, presence

# Log odds, by the name under which an explanation shows them.
_WEIGHTS = {
    "frequency": {"mentions": 0.5, "whole mentions": 0.3, "agreeing mentions": 0.4},
    "place": {"in title": 0.7, "earliness": 0.8},
    "specificity": {"several words": 0.9, "rarity": 2.0, "stock word": -1.0},
    "label": {"preferred label": 0.3, "plain label": 1.0},
}
_BIAS = -5.2
_LINK_WEIGHTS = {"broader": 0.6, "narrower": 1.0, "related": 0.8}
_LENGTH_WEIGHT = -0.5

# How many candidates each kind of evidence puts forward.
_NAMED, _OVERLAPPING, _SIMILAR, _VOTED, _LINKED = 60, 25, 40, 20, 10
_LEADERS = 15


def linked(thesaurus: Thesaurus, scores: Vector) -> dict[str, Vector]:
    """For each concept, the sum of the scores of its broader, narrower and related concepts."""
    inverse = {"broader": "narrower", "narrower": "broader", "related": "related"}
    return {name: thesaurus.links[other].spread(scores) for name, other in inverse.items()}


class Formula:
    """Scores the concepts that a document names, by a logistic model with fixed weights."""

    def __init__(self, thesaurus: Thesaurus, matches: Matches, words: int) -> None:
        is_named = matches.facts["mentions"] > 0
        concepts = matches.concepts[is_named]
        self._terms = {
            reason: sum(weight * matches.facts[name][is_named] for name, weight in weights.items())
            for reason, weights in _WEIGHTS.items()
        }
        bias = _BIAS + _LENGTH_WEIGHT * np.log1p(words / 500)
        alone = Vector(concepts, sigmoid(bias + sum(self._terms.values())))
        self._terms["linked concepts"] = np.log1p(
            sum(
                _LINK_WEIGHTS[name] * support.at(concepts)
                for name, support in linked(thesaurus, alone).items()
            )
        )
        self.scores = Vector(concepts, sigmoid(bias + sum(self._terms.values())))

    def reasons(self, concept: int) -> dict[str, float]:
        row = self.scores.keys.searchsorted(concept)
        return {reason: float(np.asarray(term)[row]) for reason, term in self._terms.items()}


@dataclass(frozen=True)
class ConceptCandidates:
    concepts: Ints
    groups: dict[str, dict[str, Floats]]
    """Features, under the names by which an explanation shows them."""

    @property
    def features(self) -> dict[str, Floats]:
        return {name: values for group in self.groups.values() for name, values in group.items()}


def candidates_of(
    evidence: Evidence, formula: Formula, record_index: TrainingRecordIndex, thesaurus: Thesaurus
) -> ConceptCandidates:
    neighbours = record_index.neighbours(evidence.terms)
    squares = np.square(neighbours.values)
    vote = record_index.subjects.spread(Vector(neighbours.keys, squares / squares.sum()))
    total = record_index.subjects.spread(neighbours)
    centroid = Vector(
        total.keys, total.values / np.sqrt(1 + record_index.tally("used", total.keys))
    )
    named = formula.scores.best(_NAMED)
    trusted = named.values * _rate(record_index, "named", named.keys, 0.3) * 2
    leaders = Vector.of(np.append(named.keys, vote.keys), np.append(trusted, vote.values))
    leaders = leaders.best(_LEADERS)
    links = linked(thesaurus, leaders)
    matches = evidence.matches
    hinted = Vector(matches.concepts, matches.facts["derived mentions"]).best(_NAMED)
    put_forward = [
        named,
        hinted,
        evidence.overlap.best(_OVERLAPPING),
        centroid.best(_SIMILAR),
        vote.best(_VOTED),
        *(support.best(_LINKED) for support in links.values()),
    ]
    concepts = np.unique(np.concatenate([vector.keys for vector in put_forward]))
    concepts = concepts[thesaurus.is_live[concepts]]

    used, same = record_index.tally("used", concepts), np.ones(len(concepts))
    is_matched, rows = places_in(matches.concepts, concepts)
    facts = np.zeros((len(concepts), len(matches.facts)))
    facts[is_matched] = np.column_stack([*matches.facts.values()])[rows]
    groups = {
        "mentions": {
            **dict(zip(matches.facts, facts.T, strict=True)),
            "formula": formula.scores.at(concepts),
        },
        "words of its labels": _word_features(evidence, concepts, vote, record_index),
        "similar records": {
            "vote": vote.at(concepts),
            "centroid": centroid.at(concepts),
            "relative centroid": centroid.at(concepts) / centroid.values.max(initial=1e-9),
            "mean cosine": total.at(concepts) / (1 + used),
            "best cosine": record_index.subjects.spread(neighbours, np.maximum).at(concepts),
        },
        "past use": {
            "used": np.log1p(used),
            "named": np.log1p(record_index.tally("named", concepts)),
            "used when named": _rate(record_index, "named", concepts, 0.3),
            "named when used": (record_index.tally("named and used", concepts) + 0.25) / (1 + used),
            "used by overlap": _rate(record_index, "overlap", concepts, 0.05),
        },
        "linked concepts": {name: support.at(concepts) for name, support in links.items()},
        "document": {
            "length": same * np.log1p(evidence.words),
            "nearest record": same * neighbours.values.max(initial=0),
        },
    }
    return ConceptCandidates(concepts, groups)


def _word_features(
    evidence: Evidence, concepts: Ints, vote: Vector, record_index: TrainingRecordIndex
) -> dict[str, Floats]:
    """Word-overlap features of each concept's label that has most in common with the text."""
    table, present = evidence.labels, presence(evidence.label_words, evidence.words)
    concept, labels, is_preferred = table.labels_by_concept.listed(concepts)
    label, words, weights = table.words_by_label.listed(labels)
    overlaps = np.bincount(label, weights * present.at(words), len(labels))
    order = np.lexsort((-is_preferred, -overlaps, concept))
    best = order[run_starts(concept[order])]
    label, words, weights = table.words_by_label.listed(labels[best])

    owner = concept[best][label]

    def total(values: Array) -> Floats:
        return np.bincount(owner, values, len(concepts)).astype(np.float64)

    def tallies(own: Array) -> Array:
        return (
            look_up(record_index.stems, record_index.stem_tallies, table.stems[own])
            .astype(np.float64)
            .T
        )

    def rarity(uses: Array) -> Array:
        ratios: Floats = (2 + len(record_index)) / (1 + uses)
        return np.log(ratios)

    in_texts, in_subjects, in_both = tallies(words)
    # A word in the text may promise little (`system`), and its absence may say little (`aspects`).
    promise, need = (in_both + 0.4) / (in_texts + 2), (in_both + 1.2) / (in_subjects + 2)
    is_present, count = present.at(words), np.log1p(evidence.label_words.at(words))
    voted = np.minimum(1, table.of_preferred_labels(vote).at(words))
    text = np.log1p(evidence.label_words.values) * rarity(tallies(evidence.label_words.keys)[0])
    squares = np.square(rarity(in_texts))
    lengths = np.sqrt(total(squares) * np.square(text).sum())
    has_label = total(weights) > 0
    return {
        "label words": total(np.ones(len(words))),
        "words present": total(is_present),
        "overlap": total(weights * is_present),
        "title overlap": total(weights * evidence.title_words.at(words)),
        "word frequency": total(weights * count),
        "promise": total(is_present * promise),
        "frequent promise": total(weights * count * promise),
        "words missed": total(-np.log1p(-0.95 * need * (1 - is_present))),
        "cosine": total(count * squares) / np.maximum(lengths, 1e-9),
        "words voted": total(weights * voted),
        "all words voted": has_label * np.exp(total(weights * np.log(voted + 0.01))),
        "voted or present": has_label
        * np.exp(total(weights * np.log(np.maximum(voted, is_present / 2) + 0.02))),
    }


def _rate(record_index: TrainingRecordIndex, name: str, concepts: Ints, prior: float) -> Floats:
    return (record_index.tally(f"{name} and used", concepts) + prior) / (
        record_index.tally(name, concepts) + 1
    )
