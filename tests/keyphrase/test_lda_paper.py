"""The first paper's steps, on its own worked example. docs/papers.md explains each difference."""

import numpy as np
import pytest
from scipy import sparse

from phrasemill import Extractor
from phrasemill.keyphrase.papers import lda
from phrasemill.keyphrase.papers import lda as clusters
from phrasemill.keyphrase.papers import lda as phrases
from phrasemill.text.languages.language import load_language, small_words
from phrasemill.text.zones import lay_out
from tests.keyphrase import worked_example as example
from tests.keyphrase.worked_example import SENTENCES, listed

STOP_WORDS = small_words("en")
# Algorithm 1 gives these, and the tables lack them: their stop list must have single letters.
WITH_A_SINGLE_LETTER = [
    {"nf-kappa b", "b activation"},
    {"t cell", "t cell activation"},
    set(),
    {"nf-kappa b", "b activation"},
    set(),
]
TABLE_4 = [
    listed(all_of_them) - listed(dropped)
    for all_of_them, dropped in zip(example.TABLE_2, example.DROPPED_IN_TABLE_4, strict=True)
]


def texts(sentence, spans):
    return {phrases.text_of(sentence, span).lower() for span in spans}


def table_5():
    known = sorted(set().union(*TABLE_4))
    return clusters.phrase_counts([[known.index(p) for p in row] for row in TABLE_4], len(known))


def test_table_2_candidates():
    found = [texts(each, phrases.candidate_spans(each, STOP_WORDS)) for each in SENTENCES]
    printed = map(listed, example.TABLE_2)
    assert found == [row | more for row, more in zip(printed, WITH_A_SINGLE_LETTER, strict=True)]


def test_table_3_subjects_and_objects():
    found = [
        [phrases.text_of(each, span) for span in phrases.subjects_and_objects(each)]
        for each in SENTENCES
    ]
    assert found == example.TABLE_3


def test_table_4_retained_phrases():
    for each, printed, more in zip(SENTENCES, TABLE_4, WITH_A_SINGLE_LETTER, strict=True):
        retained = phrases.retained_spans(each, phrases.candidate_spans(each, STOP_WORDS))
        assert texts(each, retained) - more == printed


def test_table_5_has_a_row_for_each_phrase_and_columns_of_length_one():
    matrix = clusters.tf_idf(table_5()).toarray()
    assert matrix.shape == (example.TABLE_5_SIZE, 5)
    assert np.linalg.norm(matrix, axis=0) == pytest.approx(1)


def test_equations_1_and_2():
    matrix = clusters.tf_idf(clusters.phrase_counts([[0, 0, 1], [1]], 2)).toarray()
    assert matrix[0, 0] / matrix[1, 0] == pytest.approx(2 * (np.log(2) + 1))


def test_at_full_rank_no_sentence_is_like_another():
    _, _, v_transposed = np.linalg.svd(clusters.tf_idf(table_5()).toarray())
    assert len(set(clusters.markov_clusters(clusters.similarities(v_transposed.T), 2))) == 5


def test_figure_3_has_two_clusters_but_not_the_ones_that_table_5_gives():
    vectors = clusters.sentence_vectors(clusters.tf_idf(table_5()))
    found = clusters.markov_clusters(clusters.similarities(vectors), 2).tolist()
    assert found == [0, 1, 1, 0, 1] != example.FIGURE_3


def test_higher_inflation_makes_smaller_clusters():
    two_pairs = sparse.csr_array(np.kron([[1, 0.6], [0.6, 1]], np.ones((2, 2))))
    assert [len(set(clusters.markov_clusters(two_pairs, r))) for r in (1.5, 7)] == [1, 2]


def test_equations_3_and_4():
    theta, phi = np.array([[1, 0], [0.5, 0.5]]), np.array([[0.9, 0.1], [0.2, 0.8]])
    assert lda.phrase_scores(theta, phi, np.array([2, 4])) == pytest.approx([3.6, 1.6])


def test_table_6_has_the_same_winner():
    scores = lda.score_sentences(SENTENCES, STOP_WORDS, 2)
    best = sorted(scores, key=lambda phrase: -scores[phrase])[:16]
    assert best[0] == "CD28"
    assert len({phrase.lower() for phrase in best} & listed(example.TABLE_6)) >= 6


def test_cleaning_drops_authors_and_references():
    text = (
        "Author One\n\nUniversity of Somewhere\n\nAbstract\n\nBees find flowers in every city "
        "garden, and they find them all summer long.\n\nReferences\n\nWasps of the world"
    )
    layout = lay_out("Bees", [text], load_language("en").is_word)
    kept = " ".join(phrases.clean_document(layout))
    assert "Bees find flowers" in kept
    assert not any(word in kept for word in ("Author", "University", "Wasps"))


def test_the_worked_example_through_a_real_parser(spacy_parser):
    text = " ".join(row[0] for row in example.TABLE_1).replace("[", "").replace("]", "")
    found = Extractor("lda", preset="paper", parser=spacy_parser).extract(text, top=16)
    assert "CD28" in [keyphrase.phrase for keyphrase in found]
