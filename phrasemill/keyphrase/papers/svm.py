"""`--method svm --preset paper`: Krapivin, Marchese, Yadrantsau and Liang, "Unsupervised
Key-Phrases Extraction from Scientific Papers Using Domain and Linguistic Knowledge" (2008).

Section numbers are the paper's.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from phrasemill.core.arrays import Array, Floats, Hashes, look_up
from phrasemill.core.errors import OptionError
from phrasemill.core.hashes import hash_of
from phrasemill.core.model_file import Contents, ModelFile
from phrasemill.keyphrase.base import Proposal, Reasons, Setup, ranked
from phrasemill.keyphrase.svm.model import Kernel
from phrasemill.text.languages.language import Language, load_language, small_words
from phrasemill.text.parsers.base import Sentence, SyntacticParser, parse_documents
from phrasemill.text.zones import Layout, Zone

FEATURES = (
    "tf", "idf", "length", "part of text",
    "tag 1", "depth 1", "tag 2", "depth 2", "tag 3", "depth 3",
)  # fmt: skip
# The paper does not say how a tag becomes a number. Here it is the tag's place in this list,
# which keeps related tags side by side; 0 is for a word that the phrase does not have.
PENN_TAGS = (
    "NN", "NNS", "NNP", "NNPS", "FW", "JJ", "JJR", "JJS", "VBG", "VBN", "VBD", "VB", "VBP", "VBZ",
    "MD", "RB", "RBR", "RBS", "RP", "CD", "DT", "PDT", "PRP", "PRP$", "WDT", "WP", "WP$", "WRB",
    "IN", "TO", "CC", "EX", "POS", "UH", "LS", "SYM",
)  # fmt: skip
_TAG_NUMBERS = {tag: number for number, tag in enumerate(PENN_TAGS, 1)}
_PART_OF_TEXT = {Zone.TITLE: 0, Zone.HEADING: 1, Zone.KEYWORDS: 1, Zone.REFERENCES: 2, Zone.BODY: 3}
_LATIN_WORD = re.compile(r"[A-Za-z]+(?:['-][A-Za-z]+)*")
_FEWEST_HEADINGS = 3
MOST_WORDS = 3


@dataclass(frozen=True)
class Vectors:
    """A document's feature vectors: one for each distinct zone, tags and depths of a candidate."""

    phrases: list[str]
    stems: list[str]
    values: Floats
    """The feature matrix. IDF is still 0, since it needs a collection."""
    in_full_text: Counter[str]


class VectorMaker:
    def __init__(self, parser: SyntacticParser, language: Language) -> None:
        self._parser = parser
        self._language = language
        self._stop_words = small_words(language.code) | language.vague_words
        self._stem = lru_cache(maxsize=100_000)(self._stem_word)

    def vectors(self, layouts: Sequence[Layout]) -> list[Vectors]:
        searched = [self.searched_blocks(layout) for layout in layouts]
        parsed = parse_documents(
            self._parser, [[block for block, _ in blocks] for blocks in searched]
        )
        return [
            self._vectors(layout, [zone for _, zone in blocks], sentences)
            for layout, blocks, sentences in zip(layouts, searched, parsed, strict=True)
        ]

    def stems_of(self, phrase: str) -> str:
        return " ".join(
            self._language.stem(part) for part in re.split(r"[\s-]+", phrase.lower().strip())
        )

    def phrase_counts(self, layout: Layout) -> Counter[str]:
        """Counts stemmed n-grams in the full text, for TF and IDF. This needs no parse."""
        counts = Counter[str]()
        for block in layout.blocks:
            words = self._language.tokeniser.findall(block)
            counts.update(stems for _, stems in self._grams(words))
        return counts

    def searched_blocks(self, layout: Layout) -> list[tuple[str, Zone]]:
        """4.2: the title, section headers and references; all of a text that has none of those."""
        is_paper = (
            Zone.REFERENCES in layout.zones or layout.zones.count(Zone.HEADING) >= _FEWEST_HEADINGS
        )
        blocks = zip(layout.blocks, layout.zones, strict=True)
        return [(b, z) for b, z in blocks if z != Zone.BODY or not is_paper]

    def _vectors(self, layout: Layout, zones: list[Zone], blocks: list[list[Sentence]]) -> Vectors:
        counts = self.phrase_counts(layout)
        length = max(1, sum(block.count(" ") + 1 for block in layout.blocks if block))
        rows: dict[tuple[str, tuple[float, ...]], str] = {}
        seen_in_body = set()  # every mention there would be too many for an exact SVM
        for zone, sentences in zip(zones, blocks, strict=True):
            for sentence in sentences:
                for span, stems in self._grams([word.text for word in sentence.words]):
                    if zone == Zone.BODY:
                        if stems in seen_in_body:
                            continue
                        seen_in_body.add(stems)
                    phrase = " ".join(sentence.words[place].text for place in span)
                    # The logarithm spreads the counts out; without it nearly all would scale to 0.
                    tf = math.log(max(1, counts[stems]) / length)
                    row = (tf, 0, len(phrase), _PART_OF_TEXT[zone], *_syntax(sentence, span))
                    rows.setdefault((stems, row), phrase)
        values = np.array([row for _, row in rows], np.float64).reshape(-1, len(FEATURES))
        return Vectors(list(rows.values()), [stems for stems, _ in rows], values, counts)

    def _grams(self, words: Sequence[str]) -> Iterator[tuple[range, str]]:
        """4.1: up to three words in a row, with no stop word or symbol among them."""
        stems = list(map(self._stem, words))
        for is_content, group in groupby(range(len(words)), key=lambda place: bool(stems[place])):
            run = list(group)
            for start in run if is_content else ():
                for end in range(start + 1, min(start + MOST_WORDS, run[-1] + 1) + 1):
                    yield range(start, end), " ".join(stems[start:end])

    def _stem_word(self, word: str) -> str:
        is_content = len(word) > 1 and word.lower() not in self._stop_words
        return self.stems_of(word) if is_content and _LATIN_WORD.fullmatch(word) else ""


def _syntax(sentence: Sentence, span: range) -> list[int]:
    values = []
    for place in span:
        values += [
            _TAG_NUMBERS.get(sentence.words[place].tag, len(PENN_TAGS)),
            sentence.depths[place],
        ]
    return values + [0] * (2 * MOST_WORDS - len(values))


def hashes_of(stems: Iterable[str]) -> Hashes:
    return np.fromiter((hash_of(text, "little") for text in stems), np.uint64)


@dataclass(frozen=True)
class DocumentFrequencies:
    """How many training documents have each phrase, for IDF."""

    phrases: Hashes
    frequency: Array
    documents: int

    def values(self, vectors: Vectors, *, is_member: bool = False) -> Floats:
        """The feature matrix with IDF filled in.

        A training document (`is_member`) does not count itself, since a new one is not counted.
        """
        frequency = look_up(self.phrases, self.frequency, hashes_of(vectors.stems)) - is_member
        values = vectors.values.copy()
        values[:, 1] = np.log((self.documents + 1) / (frequency.clip(0) + 1))
        return values


@dataclass(frozen=True)
class PaperModel:
    """An exact SVM. The kernel's landmarks are its support vectors."""

    kernel: Kernel
    weights: Floats
    bias: float
    frequencies: DocumentFrequencies

    def points(self, values: Floats) -> Floats:
        """Scales feature values to 0..1 by the training set's range."""
        return self.kernel.points(dict(zip(FEATURES, values.T, strict=True))).clip(0, 1)

    def decide(self, points: Floats) -> Floats:
        return self.kernel.weighted_sum(points, self.weights) + self.bias

    def contents(self) -> Contents:
        header, arrays = self.kernel.contents()
        frequencies = self.frequencies
        return {**header, "bias": self.bias, "documents": frequencies.documents}, {
            **arrays,
            "weights": self.weights,
            "phrases": frequencies.phrases,
            "frequency": frequencies.frequency,
        }

    @classmethod
    def from_model_file(cls, model_file: ModelFile) -> "PaperModel":
        with model_file.checking():
            kernel, known = Kernel.from_model_file(model_file), len(model_file.arrays["phrases"])
            frequencies = DocumentFrequencies(
                model_file.array("phrases", known),
                model_file.array("frequency", known),
                int(model_file.header["documents"]),
            )
            weights = model_file.array("weights", len(kernel.landmarks))
            return cls(kernel, weights, float(model_file.header["bias"]), frequencies)


class PaperSvm:
    def __init__(self, parser: SyntacticParser, model: PaperModel) -> None:
        self._vector_maker = VectorMaker(parser, load_language("en"))
        self._model = model

    def rank(self, language: Language, layouts: Sequence[Layout]) -> Sequence[Iterable[Proposal]]:
        if language.code != "en":
            return [[] for _ in layouts]
        return [self.propose(vectors) for vectors in self._vector_maker.vectors(layouts)]

    def propose(self, vectors: Vectors) -> Iterable[Proposal]:
        """Ranks phrases by their best decision value. The classifier's positives score over 0.5."""
        points = self._model.points(self._model.frequencies.values(vectors))
        decisions = self._model.decide(points)
        best: dict[str, int] = {}
        for row, stems in enumerate(vectors.stems):
            if decisions[row] > decisions[best.setdefault(stems, row)] + 1e-9:
                best[stems] = row
        rows = {vectors.phrases[row]: row for row in best.values()}

        def reasons(phrase: str) -> Reasons:
            return dict(zip(FEATURES, points[rows[phrase]].tolist(), strict=True))

        # This curve has long tails, so that rounding does not make the low scores all equal.
        scores = 0.5 + np.arctan(decisions) / np.pi
        return ranked({phrase: float(scores[row]) for phrase, row in rows.items()}, reasons)


def load(setup: Setup, model_file: ModelFile | None) -> PaperSvm:
    if model_file is None:
        raise OptionError(
            "--method svm --preset paper has no shipped model. Make one with "
            "`phrasemill train --preset paper`, and name it with --model."
        )
    assert setup.parser is not None
    return PaperSvm(setup.parser, PaperModel.from_model_file(model_file))
