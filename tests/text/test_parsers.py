import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill import Extractor
from phrasemill.core.errors import OptionError, ParserError
from phrasemill.text.parsers import base
from phrasemill.text.parsers import spacy_parser as spacy_adapter
from phrasemill.text.parsers.base import ROOT, Annotation, Sentence, Word, load_syntactic_parser
from tests.support.documents import BEES
from tests.support.needs import needs_module


def test_spacy_gives_tags_dependencies_and_noun_phrases(spacy_parser):
    parser = load_syntactic_parser(spacy_parser, None)
    assert parser.gives == set(Annotation) - {Annotation.CONSTITUENCY}
    block = "It rains.  The old keeper of the hives sells honey."
    empty, (_, sentence) = parser.parse(["", block])
    assert empty == []
    assert [block[word.start : word.end] for word in sentence.words[:3]] == ["The", "old", "keeper"]
    assert [word.tag for word in sentence.words[:3]] == ["DT", "JJ", "NN"]
    assert sentence.noun_phrases == [range(3), range(4, 6), range(7, 8)]
    assert sentence.depths[:7] == [3, 3, 2, 3, 5, 4, 1]


@pytest.mark.parametrize("method", ["svm", "lda"])
def test_the_default_presets_run_on_spacy(spacy_parser, method):
    extractor = Extractor(method, parser=spacy_parser)
    assert extractor.extract(BEES["text"], BEES["title"])[0].key == "honey bee"
    assert extractor.signature != Extractor(method).signature


@pytest.mark.parametrize("method", ["svm", "lda"])
def test_a_paper_preset_refuses_the_builtin_parser_and_says_what_to_install(method):
    with pytest.raises(ParserError, match=r"needs .*dependency trees.*\[stanza\].*spacy:"):
        Extractor(method, preset="paper", parser="builtin")


def test_a_pipeline_that_gives_too_little_is_refused():
    needs_module("spacy")
    with pytest.raises(ParserError, match="needs word classes"):
        Extractor(parser="spacy:blank:en")


def test_a_missing_pipeline_or_library_is_named(monkeypatch):
    needs_module("spacy")
    with pytest.raises(ParserError, match="Cannot load the spaCy pipeline 'absent'"):
        spacy_adapter.load("absent", None)
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(ParserError, match="spaCy is not installed"):
        spacy_adapter.load("en_core_web_sm", None)


def test_a_parser_for_another_language_is_refused(spacy_parser):
    with pytest.raises(OptionError, match="reads 'en', not 'fr'"):
        Extractor(parser=spacy_parser, language="fr")


@given(st.lists(st.tuples(st.integers(ROOT, 9), st.sampled_from(["NOUN", "ADJ"])), max_size=10))
def test_even_a_tree_with_cycles_has_depths_and_separate_noun_phrases(links):
    words = [
        Word("w", 2 * place, tag, head=min(head, len(links) - 1), relation="amod")
        for place, (head, tag) in enumerate(links)
    ]
    sentence = Sentence.from_dependencies(words)
    assert len(sentence.depths) == len(words) and all(depth >= 1 for depth in sentence.depths)
    covered = [place for span in sentence.noun_phrases for place in span]
    assert covered == sorted(set(covered))


@given(st.text("a. ", max_size=9), st.integers(0, 2000))
def test_a_long_block_is_cut_without_loss(unit, times):
    pieces = list(base.pieces(block := unit * times))
    assert "".join(text for _, text in pieces) == block
    assert all(block.startswith(text, start) for start, text in pieces)
    assert all(len(text) <= base.MAX_PIECE_CHARACTERS for _, text in pieces)
