"""`--method lda --preset paper`: Abulaish, Jahiruddin and Dey, "Deep Text Mining for Automatic
Keyphrase Extraction from Text Documents" (2011), step by step. Section numbers are the paper's.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from phrasemill.core.arrays import Floats, Ints
from phrasemill.core.model_file import ModelFile
from phrasemill.keyphrase.base import Proposal, Setup, ranked
from phrasemill.text.languages.language import Language, small_words
from phrasemill.text.parsers.base import Sentence, SyntacticParser, parse_documents
from phrasemill.text.zones import Layout, Zone

_SPECIAL_SYMBOL = re.compile(r"[^\w-]|_|^-|-$")
_ABSTRACT = re.compile(r"(?:abstract|summary)\s*(?:[.:—–-]|$)", re.I)
_AFFILIATION = re.compile(r"\S@\S|\b(?:Universit|Department|Dept\b|Institut|Laborator|College)")
_FRONT_MATTER_BLOCKS = 40

Sparse = Any
MAX_DIMENSIONS = 100
# Each sentence keeps only its nearest neighbours, so memory grows with the text and no faster.
_NEIGHBOURS = 50
# Sentences are compared within segments of this many, so time does not grow faster either.
_SEGMENT_SENTENCES = 5000
_ROWS_AT_ONCE = 500
_MAX_ROUNDS = 60

TOPICS = 100
ALPHA = 0.1
BETA = 0.5
_PASSES = 10


def clean_document(layout: Layout) -> list[str]:
    """3.1: the blocks without authors, affiliations and references. Markup has gone already."""
    title, *blocks = (
        b for b, z in zip(layout.blocks, layout.zones, strict=True) if z != Zone.REFERENCES
    )
    front = blocks[:_FRONT_MATTER_BLOCKS]
    abstract = next((place for place, block in enumerate(front) if _ABSTRACT.match(block)), None)
    if abstract is not None:
        # With no title field, the first line is the title and not an author.
        return [title or (front[0] if abstract else ""), *blocks[abstract:]]
    kept = [b for b in front if not (len(b) < 150 and b[-1:] != "." and _AFFILIATION.search(b))]
    return [title, *kept, *blocks[_FRONT_MATTER_BLOCKS:]]


def candidate_spans(sentence: Sentence, stop_words: frozenset[str]) -> list[range]:
    """3.2, Algorithm 1: the 1- to 3-grams of each leaf noun phrase, cleaned at both ends."""
    words = [word.text for word in sentence.words]
    spans: dict[range, None] = {}
    for noun_phrase in sentence.noun_phrases:
        whole = _trim(noun_phrase, words, stop_words)
        for size in (1, 2, 3):
            for start in range(whole.start, whole.stop - size + 1):
                gram = _trim(range(start, start + size), words, stop_words)
                if _is_valid(words[gram.start : gram.stop]):
                    spans[gram] = None
    return list(spans)


def _trim(span: range, words: Sequence[str], stop_words: frozenset[str]) -> range:
    kept = [
        p
        for p in span
        if words[p].lower() not in stop_words and not _SPECIAL_SYMBOL.search(words[p])
    ]
    return range(kept[0], kept[-1] + 1) if kept else range(0)


def _is_valid(words: Sequence[str]) -> bool:
    phrase = " ".join(words)
    has_symbol = any(map(_SPECIAL_SYMBOL.search, words))
    return len(phrase) >= 3 and any(map(str.isalpha, phrase)) and not has_symbol


def subjects_and_objects(sentence: Sentence) -> Iterator[range]:
    """3.3: each subject and object, from its first dependent to its last."""
    dependents = defaultdict(list)
    for place, word in enumerate(sentence.words):
        if word.relation != "punct":
            dependents[word.head].append(place)
    for place, word in enumerate(sentence.words):
        if "subj" in word.relation or word.relation in ("obj", "dobj", "iobj", "dative"):
            reach = [place, *dependents[place]]
            # The paper's dependencies are collapsed: they lead past a preposition to its noun.
            for dependent in dependents[place]:
                if sentence.words[dependent].relation == "prep":
                    reach += dependents[dependent]
            yield range(min(reach), max(reach) + 1)


def retained_spans(sentence: Sentence, spans: Sequence[range]) -> list[range]:
    """3.3: the candidates that lie within a subject or an object."""
    constituents = list(subjects_and_objects(sentence))
    return [span for span in spans if any(span[0] in c and span[-1] in c for c in constituents)]


def text_of(sentence: Sentence, span: range) -> str:
    words = sentence.words[span.start : span.stop]
    gaps = ["", *(" " * (a.end < b.start) for a, b in pairwise(words))]
    return "".join(gap + word.text for gap, word in zip(gaps, words, strict=True))


def phrase_counts(sentences: Sequence[Sequence[int]], phrase_count: int) -> Sparse:
    """How often each phrase (a row) occurs in each sentence (a column)."""
    rows = [phrase for phrases in sentences for phrase in phrases]
    columns = np.repeat(np.arange(len(sentences)), [len(phrases) for phrases in sentences])
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (phrase_count, len(sentences)))


def tf_idf(counts: Sparse) -> Sparse:
    """3.3, equations 1 and 2, with each sentence's column scaled to length 1."""
    idf = np.log(counts.shape[1] / (counts > 0).sum(axis=1)) + 1
    return normalize(sparse.diags_array(idf) @ counts, axis=0)


def sentence_vectors(matrix: Sparse) -> Floats:
    """3.3: the rows of V, from the SVD.

    At full rank they are orthogonal, and no sentence is like any other. So we keep the first
    √n columns, for n sentences.
    """
    dimensions = min(math.isqrt(matrix.shape[1]), MAX_DIMENSIONS, matrix.shape[0])
    _, strengths, v_transposed = randomized_svd(matrix, dimensions, n_iter=10, random_state=0)
    vectors: Floats = v_transposed[strengths > 1e-8].T
    return vectors


def similarities(vectors: Floats) -> Sparse:
    """3.4: the graph for MCL, whose edges are positive cosines. Each sentence has a loop."""
    unit = normalize(vectors.round(9))
    segments = []
    for segment in np.array_split(unit, math.ceil(len(unit) / _SEGMENT_SENTENCES)):
        parts = np.array_split(segment, math.ceil(len(segment) / _ROWS_AT_ONCE))
        segments.append(sparse.vstack([_strongest(part @ segment.T) for part in parts]))
    return sparse.block_diag(segments, format="csr").maximum(sparse.eye_array(len(unit)))


def markov_clusters(graph: Sparse, inflation: float) -> Ints:
    """3.4: expands and inflates until nothing changes. Returns each sentence's cluster."""
    flow = normalize(graph, norm="l1")
    for _ in range(_MAX_ROUNDS):
        parts = [
            flow[row : row + _ROWS_AT_ONCE] @ flow for row in range(0, flow.shape[0], _ROWS_AT_ONCE)
        ]
        following = sparse.vstack([_inflated(part, inflation) for part in parts], format="csr")
        has_settled = abs(following - flow).max() < 1e-6
        flow = following
        if has_settled:
            break
    clusters: Ints = connected_components(flow, directed=False)[1]
    return clusters


def _inflated(flow: Sparse, inflation: float) -> Sparse:
    flow = normalize(flow, norm="max").power(inflation)
    flow = normalize(flow, norm="l1")
    flow.data[flow.data < 1 / (20 * _NEIGHBOURS)] = 0
    flow.eliminate_zeros()
    return normalize(flow, norm="l1")


def _strongest(cosines: Floats) -> Sparse:
    cosines = cosines.round(6)
    columns = np.argsort(-cosines, axis=1, kind="stable")[:, :_NEIGHBOURS]
    rows = np.broadcast_to(np.arange(len(cosines))[:, None], columns.shape)
    values = cosines[rows, columns]
    edges = values > 0
    return sparse.csr_array((values[edges], (rows[edges], columns[edges])), cosines.shape)


def topic_matrices(counts: Sparse) -> tuple[Floats, Floats]:
    """3.5: Θ (cluster by topic) and Φ (topic by phrase), with each cluster as a document."""
    corpus = list(Sparse2Corpus(counts))
    model = LdaModel(
        corpus,
        num_topics=TOPICS,
        id2word={phrase: str(phrase) for phrase in range(counts.shape[0])},
        alpha=ALPHA,
        eta=BETA,
        passes=_PASSES,
        update_every=0,
        eval_every=None,
        random_state=0,
        dtype=np.float64,
    )
    gamma, _ = model.inference(corpus)
    return gamma / gamma.sum(axis=1, keepdims=True), model.get_topics()


def phrase_scores(theta: Floats, phi: Floats, cluster_sizes: Floats) -> Floats:
    """3.5, equations 3 and 4."""
    topic_weights = cluster_sizes @ theta
    scores: Floats = (phi * topic_weights[:, None]).max(axis=0)
    return scores


def cluster_counts(counts: Sparse, cluster_of: Ints) -> Sparse:
    """3.5: how often each phrase (a row) occurs in each cluster (a column)."""
    sentences = np.arange(len(cluster_of))
    return counts @ sparse.csr_array((np.ones(len(sentences)), (sentences, cluster_of)))


def score_sentences(
    sentences: Sequence[Sentence], stop_words: frozenset[str], inflation: float
) -> dict[str, float]:
    """Each retained phrase, in order of appearance, with its score over the best score."""
    numbers: dict[str, int] = {}
    spellings: dict[int, str] = {}
    bags = []
    for sentence in sentences:
        bag = []
        for span in retained_spans(sentence, candidate_spans(sentence, stop_words)):
            text = text_of(sentence, span)
            bag.append(number := numbers.setdefault(text.lower(), len(numbers)))
            if number not in spellings or text.islower():
                spellings[number] = text
        bags += [bag] if bag else []
    if not bags:
        return {}
    counts = phrase_counts(bags, len(numbers))
    graph = similarities(sentence_vectors(tf_idf(counts)))
    by_cluster = cluster_counts(counts, markov_clusters(graph, inflation))
    scores = phrase_scores(*topic_matrices(by_cluster), by_cluster.sum(axis=0))
    return dict(zip(spellings.values(), (scores / scores.max()).tolist(), strict=True))


class PaperLda:
    def __init__(self, parser: SyntacticParser, inflation: float) -> None:
        self._parser = parser
        self._inflation = inflation

    def rank(self, language: Language, layouts: Sequence[Layout]) -> Sequence[Iterable[Proposal]]:
        if language.code != self._parser.language:
            return [[] for _ in layouts]
        parsed = parse_documents(self._parser, [clean_document(each) for each in layouts])
        return [self._propose(blocks, small_words(language.code)) for blocks in parsed]

    def _propose(
        self, blocks: list[list[Sentence]], stop_words: frozenset[str]
    ) -> Iterable[Proposal]:
        sentences = [sentence for block in blocks for sentence in block]
        scores = score_sentences(sentences, stop_words, self._inflation)
        return ranked(scores, lambda phrase: {"equation 3": scores[phrase]})


def load(setup: Setup, model_file: ModelFile | None) -> PaperLda:
    assert setup.parser is not None
    return PaperLda(setup.parser, setup.inflation)
