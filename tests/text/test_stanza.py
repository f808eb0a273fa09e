"""The Stanza adapter, on the real library with tiny models. No test reaches the real hub."""

import contextlib
import functools
import http.server
import json
import logging
import os
import random
import shutil
import socket
import subprocess
import sys
import threading

import pytest

from phrasemill.core.errors import ParserError
from phrasemill.text.parsers import stanza_parser
from phrasemill.text.parsers.base import (
    HOW_TO_GET_SPACY,
    HOW_TO_GET_STANZA,
    MAX_PIECE_CHARACTERS,
    ROOT,
    Annotation,
    Sentence,
    Word,
    load_syntactic_parser,
)
from phrasemill.text.parsers.stanza_parser import MAX_SENTENCE_TOKENS, load, sentences_of
from tests.support.commands import dead_port
from tests.support.needs import needs_module
from tests.support.stanza_models import TREEBANK

SHORT, NESTED, _, CANNOT, *_ = TREEBANK


@pytest.fixture(scope="module")
def models(request):
    return request.getfixturevalue("stanza_folder")


@pytest.fixture(scope="module")
def parser(models):
    return load_syntactic_parser(f"stanza:{models}", None)


@pytest.fixture
def copy(models, tmp_path):
    return shutil.copytree(models, tmp_path / "copy")


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Gives Stanza an empty cache and a dead hub; call it to name another loopback port."""
    needs_module("stanza")
    from stanza.resources import common

    def point_at(port):
        url = f"http://127.0.0.1:{port}"
        monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", url)
        monkeypatch.setattr(common, "expand_model_url", lambda *_: url + "/{lang}/{filename}")

    point_at.cache = tmp_path / "cache"
    monkeypatch.setattr(common, "DEFAULT_MODEL_DIR", str(point_at.cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with dead_port() as port:
        point_at(port)
        yield point_at


@pytest.fixture
def requested(hub, copy):
    """Serves the copy as the hub, and lists the paths that were asked for."""
    from stanza.resources.common import DEFAULT_RESOURCES_VERSION

    shutil.copy(copy / "resources.json", copy / f"resources_{DEFAULT_RESOURCES_VERSION}.json")
    paths = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            paths.append(self.path)

    handler = functools.partial(Handler, directory=copy)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        hub(server.server_port)
        yield paths
        server.shutdown()


@contextlib.contextmanager
def editing_resources(folder):
    resources = json.loads((folder / "resources.json").read_text())
    yield resources["en"]
    (folder / "resources.json").write_text(json.dumps(resources))


@contextlib.contextmanager
def editing_model(folder, processor):
    import torch

    path = folder / "en" / processor / "tiny.pt"
    model = torch.load(path, weights_only=True)
    yield model
    torch.save(model, path)


def failure(folder, language=None):
    with pytest.raises(ParserError) as caught:
        load(str(folder), language)
    message = str(caught.value)
    assert HOW_TO_GET_STANZA in message and HOW_TO_GET_SPACY in message
    assert "\n" not in message
    return message


def texts(sentence):
    return [word.text for word in sentence.words]


def phrases(sentence):
    return [" ".join(texts(sentence)[place] for place in span) for span in sentence.noun_phrases]


def assert_covers(block, sentences):
    words = [word for sentence in sentences for word in sentence.words]
    assert all(word.text and block[word.start : word.end] == word.text for word in words)
    assert "".join("".join(word.text for word in words).split()) == "".join(block.split())
    for sentence in sentences:
        assert len(sentence.depths) == len(sentence.words)
        assert all(ROOT <= word.head < len(sentence.words) for word in sentence.words)
        assert all(0 <= s.start < s.stop <= len(sentence.words) for s in sentence.noun_phrases)


def convert(text, tokens, tree=None, offset=0):
    """Makes a real Document. A token is (start, end, then each word's text/tag/head/relation)."""
    from stanza import Document
    from stanza.models.constituency.tree_reader import read_trees

    entries, number = [], 1
    for start, end, *words in tokens:
        span = {"start_char": start, "end_char": end}
        if len(words) > 1:
            entries.append(
                {"id": (number, number + len(words) - 1), "text": text[start:end]} | span
            )
            span = {}
        for word in words:
            form, tag, head, relation = word.split("/")
            entry = {"id": number, "text": form, "upos": tag, "head": int(head), "deprel": relation}
            entries.append(entry | span)
            number += 1
    document = Document([entries], text=text)
    if tree:
        (document.sentences[0].constituency,) = read_trees(tree)
    (sentence,) = sentences_of(document, offset, has_penn_tags=False)
    return sentence


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(NP (NML (NN a) (NN b)) (NN c))", ["a b c"]),
        ("(NP (NML (NML (NN a) (NN b)) (NN c)))", ["a b c"]),
        ("(NP (NML (NN a) (NN b)) (ADJP (JJ c)))", ["a b"]),
    ],
)
def test_a_compound_inside_a_noun_phrase_is_part_of_it(tree, expected):
    tokens = [(0, 1, "a/NOUN/2/compound"), (2, 3, "b/NOUN/3/compound"), (4, 5, "c/NOUN/0/root")]
    assert phrases(convert("a b c", tokens, f"(ROOT {tree})")) == expected


def test_describes_itself(parser):
    import stanza

    assert (parser.name, parser.language, parser.gives) == ("stanza", "en", set(Annotation))
    assert parser.version.startswith(f"{stanza.__version__}+")


def test_gives_tags_dependencies_and_the_trees_phrases(parser):
    [[short, nested]] = parser.parse([f"{SHORT} {NESTED}"])
    assert short.words == [
        Word("The", 0, "DET", "DT", 1, "det"),
        Word("parser", 4, "NOUN", "NN", 2, "nsubj"),
        Word("reads", 11, "VERB", "VBZ", ROOT, "root"),
        Word("a", 17, "DET", "DT", 5, "det"),
        Word("short", 19, "ADJ", "JJ", 5, "amod"),
        Word("sentence", 25, "NOUN", "NN", 2, "obj"),
        Word(".", 33, "PUNCT", ".", 2, "punct"),
    ]
    assert nested.words[0].start == len(SHORT) + 1
    assert phrases(nested) == ["Neural networks", "the structure", "proteins"]
    assert nested.depths == [3, 3, 3, 5, 5, 5, 6, 2]


def test_the_words_of_a_multi_word_token_have_their_own_offsets(parser):
    _, [sentence] = parser.parse([SHORT, CANNOT])
    assert [(word.text, word.start) for word in sentence.words[2:4]] == [("can", 13), ("not", 16)]


def test_empty_blocks_keep_their_places(parser):
    assert parser.parse([]) == []
    assert parser.parse(["", " \t", "\x97"]) == [[], [], []]
    assert [len(block) for block in parser.parse(["", SHORT, " ", NESTED, ""])] == [0, 1, 0, 1, 0]


def test_odd_text_keeps_its_offsets_and_parses_the_same_in_any_batch(parser):
    generator = random.Random(1)
    odd = ["  ", "\t", "\r", "\xa0", "\u2028", "\x00", "İ", "😀", "中文", "<PAD>", "(", ")", "_"]
    bits = [*" ".join(TREEBANK).split(), *odd, *[" "] * 30]
    blocks = ["".join(generator.choices(bits, k=k)) for k in [1, 2, 5, 20, 400] * 6] + ["x" * 1500]
    together = parser.parse(blocks)
    assert together == [parser.parse([block])[0] for block in blocks]
    for block, sentences in zip(blocks, together, strict=True):
        assert_covers(block, sentences)


def test_long_input_reaches_stanza_in_bounded_batches(parser, monkeypatch):
    batches = []
    bulk_process = parser._pipeline.bulk_process

    def recording(documents, **options):
        batches.append([len(document.text) for document in documents])
        return bulk_process(documents, **options)

    monkeypatch.setattr(parser._pipeline, "bulk_process", recording)
    long = " ".join([SHORT] * 200)
    first, *others = parser.parse([long, *[NESTED] * 40])
    assert_covers(long, first)
    assert [texts(sentence) for sentence in first] == [texts(first[0])] * 200
    assert others == parser.parse([NESTED]) * 40
    assert [len(batch) for batch in batches[:2]] == [32, 10]
    assert max(batches[0]) <= MAX_PIECE_CHARACTERS


def test_an_endless_sentence_is_cut(parser):
    block = "the index of " * 150
    [sentences] = parser.parse([block])
    assert max(len(sentence.words) for sentence in sentences) == MAX_SENTENCE_TOKENS
    assert_covers(block, sentences)


def test_a_sentence_that_gets_no_tree_does_not_spoil_its_batch(parser, monkeypatch, caplog):
    expected = parser.parse([SHORT, NESTED, CANNOT])
    model = parser._pipeline.processors["constituency"]._model
    bulk_apply = model.bulk_apply

    def stuck_on_proteins(states, transitions):
        stuck = ["proteins" in state.to_string(model) for state in states]
        return bulk_apply(
            states, [None if s else t for s, t in zip(stuck, transitions, strict=True)]
        )

    monkeypatch.setattr(model, "bulk_apply", stuck_on_proteins)
    fallback = [Sentence.from_dependencies(expected[1][0].words)]
    assert fallback != expected[1]
    assert parser.parse([SHORT, NESTED, CANNOT]) == [expected[0], fallback, expected[2]]
    assert not caplog.records


def test_a_base_noun_phrase_has_only_words_as_children():
    text = "very big dogs in old parks bark"
    tokens = [(text.index(w), text.index(w) + len(w), f"{w}/X/0/root") for w in text.split()]
    tree = """(ROOT (S (NP (NP (ADJP (RB very) (JJ big)) (NNS dogs))
        (PP (IN in) (NP (NP (JJ old) (NNS parks))))) (VP (VBP bark))))"""
    sentence = convert(text, tokens, tree)
    assert phrases(sentence) == ["old parks"]
    assert sentence.depths == [5, 5, 4, 4, 6, 6, 3]


def test_a_contraction_that_is_not_its_words_stays_one_word():
    tokens = [
        (0, 2, "Le/DET/2/det"),
        (3, 7, "prix/NOUN/0/root"),
        (8, 10, "de/ADP/5/case", "le/DET/5/det"),
        (11, 15, "pain/NOUN/2/nmod"),
    ]
    tree = "(ROOT (NP (NP (D Le) (N prix)) (PP (P de) (NP (D le) (N pain)))))"
    for given, depths in [(tree, [3, 3, 3, 4]), (None, [2, 1, 3, 2])]:
        sentence = convert("Le prix du pain", tokens, given, offset=100)
        assert sentence.words[2:] == [
            Word("du", 108, "ADP", "", 3, "case"),
            Word("pain", 111, "NOUN", "", 1, "nmod"),
        ]
        assert phrases(sentence) == ["Le prix", "pain"]
        assert sentence.depths == depths


def test_a_contraction_takes_the_place_of_its_highest_word():
    tokens = [(0, 5, "will/AUX/3/aux", "not/PART/0/root"), (6, 8, "go/VERB/2/dep")]
    sentence = convert("won't go", tokens)
    assert [(word.text, word.head) for word in sentence.words] == [("won't", ROOT), ("go", 0)]


def test_a_token_that_stanza_rewrote_has_the_blocks_text():
    sentence = convert("10\xa0000 xxxx", [(0, 6, "10 000/NUM/2/nummod"), (7, 11, "<UNK>/X/0/root")])
    assert texts(sentence) == ["10\xa0000", "xxxx"]


@pytest.mark.parametrize("lack", ["file", "listing", "English"])
def test_without_a_constituency_model_the_dependencies_serve(copy, lack):
    if lack == "file":
        shutil.rmtree(copy / "en" / "constituency")
    elif lack == "listing":
        with editing_resources(copy) as english:
            del english["constituency"], english["packages"]["default"]["constituency"]
    else:
        (copy / "en").rename(copy / "de")
        listing = json.loads((copy / "resources.json").read_text())
        (copy / "resources.json").write_text(json.dumps({"de": listing["en"]}))
    parser = load(str(copy), "de" if lack == "English" else None)
    assert parser.gives == set(Annotation) - {Annotation.CONSTITUENCY}
    [[sentence]] = parser.parse([NESTED])
    assert phrases(sentence) == ["Neural networks", "the structure", "proteins"]
    assert sentence.depths == [3, 2, 1, 3, 2, 4, 3, 2]


def test_a_tokenizer_and_a_tagger_are_enough_to_load(copy):
    for processor in ("depparse", "constituency"):
        shutil.rmtree(copy / "en" / processor)
    parser = load(str(copy), None)
    assert parser.gives == {Annotation.WORD_CLASSES, Annotation.PENN_TAGS}
    assert parser.parse([SHORT])[0][0].words[1] == Word("parser", 4, "NOUN", "NN")


def test_tags_of_another_set_are_not_passed_off_as_penn(copy):
    with editing_model(copy, "pos") as model:
        tags = model["vocab"]["xpos"]
        tags["_id2unit"] = [{"VBZ": "VVFIN", "DT": "ART"}.get(t, t) for t in tags["_id2unit"]]
        tags["_unit2id"] = {tag: number for number, tag in enumerate(tags["_id2unit"])}
    parser = load(str(copy), None)
    assert parser.gives == set(Annotation) - {Annotation.PENN_TAGS}
    assert {word.tag for word in parser.parse([SHORT])[0][0].words} == {""}


@pytest.mark.parametrize(("tags", "is_penn"), [("DT JJ NN NNP NNS VBZ", True), ("Nc Vm", False)])
def test_tags_that_stanza_stores_letter_by_letter(copy, tags, is_penn):
    from stanza.models.pos.vocab import XPOSVocab

    pipeline = load(str(copy), None)._pipeline
    pipeline.processors["pos"].vocab["xpos"] = XPOSVocab([[[t] for t in tags.split()]], sep="")
    assert (Annotation.PENN_TAGS in stanza_parser.StanzaParser(pipeline, "en", "").gives) == is_penn


def test_the_version_follows_the_models_and_the_library_but_not_the_folder(
    parser, copy, monkeypatch
):
    versions = [load(str(copy), None).version]
    assert versions == [parser.version]
    with editing_model(copy, "pretrain") as vectors:
        vectors["emb"] += 1
    versions.append(load(str(copy), None).version)
    monkeypatch.setattr("stanza.__version__", "99.0")
    versions.append(load(str(copy), None).version)
    assert len(set(versions)) == 3


def test_runs_on_the_device_that_stanza_finds(copy, monkeypatch):
    monkeypatch.setattr("stanza.pipeline.core.default_device", lambda: "cpu:0")
    assert load(str(copy), None)._pipeline.device == "cpu:0"


def test_a_folder_under_home_and_a_language_by_its_alias(copy, monkeypatch):
    monkeypatch.setenv("HOME", str(copy.parent))
    assert load("~/copy", "english").language == "en"


def test_loading_and_parsing_log_nothing_and_restore_the_level(copy, caplog):
    with caplog.at_level(logging.INFO, "stanza"):
        load(str(copy), None).parse([SHORT])
        assert logging.getLogger("stanza").level == logging.INFO
    assert not caplog.records


def test_stanza_is_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)
    assert failure("").startswith("Stanza is not installed.")


def test_a_bad_folder_is_an_error_and_never_a_download(copy, requested, tmp_path):
    assert "no resources.json" in failure(tmp_path / "nowhere")
    assert "for 'de'" in failure(copy, "de")
    tagger = copy / "en" / "pos" / "tiny.pt"
    tagger.write_text("not a model")
    assert str(copy) in failure(copy)
    tagger.unlink()
    assert str(tagger) in failure(copy)
    (copy / "resources.json").write_text("<html>")
    assert str(copy) in failure(copy)
    assert requested == []


def test_the_hub_is_asked_only_for_what_is_missing(parser, hub, requested):
    assert load("", None).parse([SHORT]) == parser.parse([SHORT])
    assert "/en/pretrain/tiny.pt" in requested
    requested.clear()
    assert load("", None).version == parser.version
    assert "for 'xx'" in failure("", "xx")
    assert requested == []
    (hub.cache / "en" / "constituency" / "tiny.pt").unlink()
    assert Annotation.CONSTITUENCY in load("", None).gives
    assert [path for path in requested if path.endswith(".pt")] == ["/en/constituency/tiny.pt"]


def test_a_listing_that_is_older_than_the_hubs_models_is_renewed(parser, hub, requested, copy):
    hub.cache.mkdir()
    shutil.copy(copy / "resources.json", hub.cache)
    with editing_resources(hub.cache) as english:
        english["pos"]["tiny"]["md5"] = "0" * 32
    assert load("", None).version == parser.version


def test_what_a_failed_download_left_is_replaced(parser, hub, requested, copy):
    hub.cache.mkdir()
    (hub.cache / "resources.json").write_text("<html>Sign in to this network</html>")
    tagger = copy / "en" / "pos" / "tiny.pt"
    aside = tagger.rename(copy / "aside")
    assert "from its hub" in failure("")
    assert b"404" in (hub.cache / "en" / "pos" / "tiny.pt").read_bytes()
    aside.rename(tagger)
    assert load("", None).version == parser.version


def test_a_hub_that_never_answers(hub, monkeypatch):
    monkeypatch.setattr(stanza_parser, "_HUB_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub(silent.getsockname()[1])
        assert "did not answer" in failure("")


def test_a_dead_hub_gives_one_line_and_no_noise(tmp_path):
    program = """if True:
        import sys
        from phrasemill.text.parsers import stanza_parser
        assert "stanza" not in sys.modules and "torch" not in sys.modules
        try:
            stanza_parser.load("", None)
        except stanza_parser.ParserError as error:
            print(error)"""
    with dead_port() as port:
        url = f"http://127.0.0.1:{port}"
        settings = {
            "STANZA_RESOURCES_DIR": str(tmp_path / "cache"),
            "STANZA_RESOURCES_URL": url,
            "STANZA_MODEL_URL": url,
        }
        result = subprocess.run(
            [sys.executable, "-c", program],
            env=os.environ | settings,
            capture_output=True,
            text=True,
        )
    assert result.stderr == ""
    [line] = result.stdout.splitlines()
    assert str(port) in line and HOW_TO_GET_STANZA in line and HOW_TO_GET_SPACY in line
