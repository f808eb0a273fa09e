"""A thesaurus's labels in one language, indexed as whole phrases and as bags of words."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from phrasemill.core.arrays import Array, Flags, Hashes, Ints
from phrasemill.core.hashes import phrase_hash
from phrasemill.core.sparse import Table, Vector, places_in, ranges
from phrasemill.thesaurus.concepts import NONE, Label, Role, Thesaurus
from phrasemill.thesaurus.label_forms import (
    IDIOMS,
    MAX_TOKENS,
    Part,
    Trait,
    Words,
    unqualified,
    wordings,
)

# A word that is in more labels than this points to none of them.
_MOST_LABELS_FOR_A_WORD = 2_000

MAX_SENSES = 100


class LabelWords:
    """Labels as weighted bags of words.

    A word is a row of `stems`. A label's weights sum to one, and rarer words weigh more.
    """

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.stems: Hashes = arrays["label_stems"]
        self.words_by_label = Table.stored(arrays, "words_by_label")
        self.labels_by_concept = Table.stored(arrays, "labels_by_concept")
        """A preferred label weighs one, and any other nothing."""
        self._labels_by_word = Table.stored(arrays, "labels_by_word")
        self._concept: Array = arrays["label_concept"]

    def among(self, stems: Vector) -> Vector:
        """Keeps the stems that occur in some label, and numbers them as words."""
        found, words = places_in(self.stems, stems.keys)
        return Vector(words, stems.values[found])

    def overlap(self, words: Vector) -> Vector:
        """For each concept, the largest weighted share of one of its labels that `words` cover."""
        labels = self._labels_by_word.spread(words)
        return Vector.of(self._concept[labels.keys], labels.values, np.maximum)

    def of_preferred_labels(self, concepts: Vector) -> Vector:
        """For each word, the summed values of the concepts whose preferred label has it."""
        labels = self.labels_by_concept.spread(concepts)
        labels = labels.only(labels.values > 0)
        owner, words, _ = self.words_by_label.listed(labels.keys)
        return Vector.of(words, labels.values[owner])

    def stems_of(self, concepts: Ints) -> Hashes:
        return self.stems[self.of_preferred_labels(Vector(concepts, np.ones(len(concepts)))).keys]


def label_word_arrays(
    labels: Iterable[Label], concept_count: int, words: Words
) -> dict[str, Array]:
    stems, owners, concepts, is_preferred = array("Q"), array("i"), array("i"), array("b")
    for label in labels:
        if label.concept != NONE and (own := sorted(words.content_stems(label.text))):
            stems.extend(own)
            owners.extend([len(concepts)] * len(own))
            concepts.append(label.concept)
            is_preferred.append(label.role == Role.PREFERRED)
    owner, concept, count = np.array(owners), np.array(concepts), len(concepts)
    distinct, word, uses = np.unique(stems, return_inverse=True, return_counts=True)
    weights = np.log(1 + count / uses)[word]
    weights /= np.bincount(owner, weights)[owner]
    kept = uses[word] <= _MOST_LABELS_FOR_A_WORD
    by_concept = Table.of(concept_count, concept, np.arange(count), np.array(is_preferred))
    return {
        "label_stems": distinct,
        "label_concept": concept,
        **Table.of(count, owner, word, weights).arrays("words_by_label"),
        **Table.of(len(distinct), word[kept], owner[kept], weights[kept]).arrays("labels_by_word"),
        **by_concept.arrays("labels_by_concept"),
    }


def form_and_stem(parts: Sequence[Part]) -> tuple[int, int]:
    """The hashes of a run of words, by form and by stem."""
    return phrase_hash([part.form for part in parts]), phrase_hash([part.stem for part in parts])


def cue_of(stems: Hashes) -> Ints:
    """Shortens stem hashes so that they can serve as a table's column numbers."""
    return (stems >> np.uint64(33)).astype(np.int64)


class LabelIndex:
    """Looks up labels by stem hash. An entry is one wording of one label; they sort by stem."""

    def __init__(self, arrays: Mapping[str, Array], words: Words) -> None:
        self.words = words
        self.stem: Hashes = arrays["stem"]
        self.form: Hashes = arrays["form"]
        self.concept: Array = arrays["concept"]
        """NONE for an idiom or a deprecated label, which only hides what is inside it."""
        self.traits: Array = arrays["traits"]
        self.openings: Hashes = arrays["openings"]
        """The stem hashes of every proper prefix of a wording: one word, two words, and so on."""
        self.cues = Table.stored(arrays, "cues")
        """Each concept's words, for disambiguation: 1 from a label, 0 from a qualifier or note."""
        self.label_words = LabelWords(arrays)

    def entries(self, stems: Hashes) -> tuple[Ints, Ints]:
        """The matches of `stems`, as two arrays: the place in `stems`, and the entry."""
        return ranges(self.stem.searchsorted(stems), self.stem.searchsorted(stems, "right"))

    def concepts_called(self, phrase: str) -> list[int]:
        parts = [part for token in self.words.tokens(phrase) for part in self.words.parts(token)]
        form, stem = np.array(form_and_stem(parts), np.uint64).reshape(2, 1)
        entries = self.entries(stem)[1]
        if not (self.words.language.words_agree and len(parts) > 1):
            entries = entries[self.form[entries] == form]
        return sorted(set(self.concept[entries].tolist()))


def index_arrays(thesaurus: Thesaurus, words: Words) -> dict[str, Array]:
    forms, stems, openings = array("Q"), array("Q"), array("Q")
    concepts, traits = array("i"), array("B")
    for label in _labels(thesaurus, words.language.code):
        preferred = Trait.PREFERRED.value if label.role == Role.PREFERRED else 0
        for tokens, own_traits in wordings(label.text, words):
            parts = [part for token in tokens for part in words.parts(token)]
            if len(tokens) <= MAX_TOKENS and any(any(map(str.isalnum, t)) for t in tokens):
                form, stem = form_and_stem(parts)
                forms.append(form)
                stems.append(stem)
                concepts.append(label.concept)
                traits.append(own_traits | preferred | Trait.PLURAL.value * parts[-1].is_plural)
                openings.extend(form_and_stem(parts[:size])[1] for size in range(1, len(parts)))
    entries = {"stem": stems, "form": forms, "concept": concepts, "traits": traits}
    order = np.argsort(stems, kind="stable")
    order = order[~_are_crowded(np.array(forms), np.array(traits))[order]]
    return {
        **{name: np.array(values)[order] for name, values in entries.items()},
        "openings": np.unique(openings),
        **_cues(thesaurus, words).arrays("cues"),
        **label_word_arrays(_labels(thesaurus, words.language.code), len(thesaurus), words),
    }


def _are_crowded(forms: Hashes, traits: Array) -> Flags:
    """Marks the entries whose form has more than MAX_SENSES senses.

    No context picks one of so many, and each would cost memory at every mention.
    """
    _, form, counts = np.unique(forms, return_inverse=True, return_counts=True)
    is_qualified = traits & Trait.QUALIFIED.value > 0
    plain_counts = np.bincount(form, ~is_qualified)
    return np.where(is_qualified, counts[form], plain_counts[form]) > MAX_SENSES


def _cues(thesaurus: Thesaurus, words: Words) -> Table:
    concepts, stems, in_label = array("i"), array("Q"), array("b")
    own = thesaurus.labels_in(words.language.code)
    for concept, group in groupby(own, key=lambda label: label.concept):
        labels = list(group)
        text = " ; ".join(label.text for label in labels)
        bare = unqualified(" ; ".join(label.text for label in labels if label.role != Role.NOTE))
        cues = words.content_stems(text)
        names = cues if bare == text else words.content_stems(bare)
        concepts.extend([concept] * len(cues))
        stems.extend(sorted(cues))
        in_label.extend(stem in names for stem in sorted(cues))
    return Table.of(len(thesaurus), np.array(concepts), cue_of(np.array(stems)), np.array(in_label))


def _labels(thesaurus: Thesaurus, code: str) -> Iterator[Label]:
    """The labels and idioms to index. A deprecated concept's labels lead to its replacement."""

    def own() -> Iterator[Label]:
        return (label for label in thesaurus.labels_in(code) if label.role != Role.NOTE)

    # Some thesauri write every preferred label in capitals, which then mark no acronym.
    votes = [label.text.isupper() for label in own() if label.role == Role.PREFERRED]
    is_shouted = 2 * sum(votes) > len(votes) > 10
    current = thesaurus.current.tolist()
    for label in own():
        if current[label.concept] != label.concept:
            label = label._replace(concept=current[label.concept], role=Role.HIDDEN)
        yield label
        if is_shouted and label.text.isupper():
            yield label._replace(text=label.text.lower())
    for idiom in filter(None, IDIOMS.get(code, "").split(";")):
        yield Label(NONE, Role.HIDDEN, code, " ".join(idiom.split()))
