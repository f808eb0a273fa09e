import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from phrasemill import Extractor
from phrasemill.core.errors import ModelError
from phrasemill.core.model_file import DATA, read_model_file, write_model_file
from phrasemill.keyphrase.lda.model import TopicModel
from phrasemill.keyphrase.svm.model import SvmModel

SHIPPED_MODEL = DATA / "svm.model"
PATH = Path("test.model")


def altered(header=None, **arrays):
    shipped = read_model_file(SHIPPED_MODEL)
    write_model_file(PATH, {**shipped.header, **(header or {})}, {**shipped.arrays, **arrays})


def error():
    with pytest.raises(ModelError) as raised:
        Extractor(model=PATH).extract("Honey bees make honey.")
    return str(raised.value)


def test_all_shipped_data_is_under_15_megabytes():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 15_000_000


@pytest.mark.parametrize(("name", "kind"), [("svm.model", SvmModel), ("lda.model", TopicModel)])
def test_a_saved_model_is_the_same_model(name, kind):
    shipped = read_model_file(DATA / name)
    write_model_file(PATH, *kind.from_model_file(shipped).contents())
    saved = read_model_file(PATH)
    assert saved.header.items() <= shipped.header.items()
    assert all(np.array_equal(saved.arrays[name], array) for name, array in shipped.arrays.items())


def test_a_model_implies_its_method_and_another_is_an_error():
    assert Extractor(model=DATA / "lda.model").signature["method"] == "lda"
    with pytest.raises(ModelError, match="made with --method lda, and cannot be used with svm"):
        Extractor("svm", model=DATA / "lda.model")
    with pytest.raises(ModelError, match="made with --preset default"):
        Extractor(preset="paper", model=SHIPPED_MODEL)


def test_a_missing_file():
    assert error() == "Cannot read the model test.model: No such file or directory."


@pytest.mark.parametrize("content", [b"", b"plain text", pickle.dumps({"a": 1})])
def test_another_kind_of_file(content):
    PATH.write_bytes(content)
    assert error() == "test.model is not a phrasemill model."


def test_another_programs_zip():
    with zipfile.ZipFile(PATH, "w") as archive:
        archive.writestr("header.json", json.dumps({"format": "other"}))
    assert error() == "test.model is not a phrasemill model."


def test_a_cut_or_corrupted_file():
    whole = SHIPPED_MODEL.read_bytes()
    middle = len(whole) // 2
    for content in (whole[:middle], whole[:middle] + b"oops" + whole[middle + 4 :]):
        PATH.write_bytes(content)
        assert "is damaged" in error()


def test_arrays_that_do_not_fit():
    altered(landmark_weights=np.zeros(3))
    assert "is damaged" in error()
    altered(calibration=np.array([1, np.nan, 0]))
    assert "is damaged" in error()


def test_a_pickled_array_is_not_loaded():
    altered()
    with zipfile.ZipFile(PATH, "a") as archive, archive.open("extra.npy", "w") as member:
        np.save(member, np.array([{"a": 1}], dtype=object))
    assert "is damaged" in error()


def test_a_newer_model():
    altered({"format_version": 2})
    assert "Upgrade phrasemill" in error()
    features = read_model_file(SHIPPED_MODEL).header["features"]
    altered({"features": ["from_the_future", *features[1:]]})
    assert "needs a newer phrasemill" in error()


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    PATH.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(ModelError, match="No space left"):
        altered()
    assert [(path, path.read_bytes()) for path in Path().iterdir()] == [(PATH, b"old")]
