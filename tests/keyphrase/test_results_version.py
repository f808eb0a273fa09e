"""Stamps are only true while a change of results raises `RESULTS_VERSION`."""

from pathlib import Path

import pytest

from phrasemill import Document, Extractor
from phrasemill.core.settings import RESULTS_VERSION, digest_of
from tests.support.documents import examples

STORED = Path(__file__).parents[1] / "stored/1"
EXTRACTORS = {
    "svm": {},
    "lda": {"method": "lda"},
    "trained": {"model": STORED / "svm.model"},
    "concepts": {"vocabulary": STORED / "thesaurus.ttl", "model": STORED / "concepts.model"},
}
# A digest of all phrases and keys, and the sum of their scores. Never edit the figures alone.
VERSION = 2
RESULTS = {
    "svm": ("15e95efed32be3d4", 95.675),
    "lda": ("2e6f67ad7954170a", 194.928),
    "trained": ("680424e8e3ab4a0f", 29.823),
    "concepts": ("790241a959ba5c9d", 14.761),
}


@pytest.mark.parametrize("name", EXTRACTORS)
def test_the_examples_get_the_results_of_this_version(name):
    documents = [Document(title=each["title"], passages=(each["text"],)) for each in examples()]
    found = list(Extractor(**EXTRACTORS[name]).extract_many(documents))
    digest = digest_of([[(k.phrase, k.key) for k in each] for each in found])
    total = sum(keyphrase.score for each in found for keyphrase in each)
    assert (RESULTS_VERSION, digest, pytest.approx(total, abs=0.01)) == (VERSION, *RESULTS[name]), (
        "Results have changed. Raise RESULTS_VERSION, and put the new version and figures here."
    )
