"""An Extractor in other processes: after a fork, and from a pickle."""

import multiprocessing
import pickle
import threading
from pathlib import Path

import joblib
import pytest

from phrasemill import Extractor, PhrasemillError
from tests.support.documents import BEES, examples
from tests.thesaurus.thesauri import of_labels

TEXTS = [record["text"] for record in examples()]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_a_thread_extracts_can_extract(extractor):
    expected, stop = extractor.extract(BEES["text"]), threading.Event()

    def keep_busy():
        while not stop.is_set():
            list(extractor.extract_many(TEXTS))

    def check():
        assert extractor.extract(BEES["text"]) == expected

    (thread := threading.Thread(target=keep_busy)).start()
    try:
        for _ in range(5):
            (child := multiprocessing.get_context("fork").Process(target=check)).start()
            child.join(60)
            child.kill()
            assert child.exitcode == 0
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_pool_maps_an_extractor(any_method, start):
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.map(any_method.extract, TEXTS) == list(any_method.extract_many(TEXTS))


def test_joblib_runs_an_extractor(extractor):
    found = joblib.Parallel(2)(joblib.delayed(extractor.extract)(text) for text in TEXTS[:8])
    assert found == list(extractor.extract_many(TEXTS[:8]))


def test_a_pickle_finds_its_files_from_any_folder(monkeypatch):
    extractor = Extractor(vocabulary=of_labels("Nectar"), top=1)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert pickle.loads(pickle.dumps(extractor)).extract(BEES["text"])[0].key == "Nectar"


def test_a_pickle_whose_files_have_changed_gives_no_other_tags():
    (rules := Path("rules.txt")).write_text("[block]\nnectar")
    pickled = pickle.dumps(Extractor(rules=rules))
    rules.write_text("[block]\nhoney bee")
    copy = pickle.loads(pickled)
    with pytest.raises(PhrasemillError, match="changed: rules"):
        copy.extract(BEES["text"])
