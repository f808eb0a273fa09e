"""What exports wrap around an abstract: notices, section labels and LaTeX."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.text.boilerplate import without_boilerplate
from phrasemill.text.cleaning import clean
from tests.text.test_awkward_text import PLAIN

NOTICES = [
    "© 2019 Harbour Press B.V. All rights reserved.",
    "(C) 2004 Published by Harbour Press Ltd.",
    "Copyright © 2012 J. Harbour & Sons, Ltd.",
    "Crown Copyright (c) 2015. Published by Harbour Press.",
    "Copyright 2001 by the Marine Society.",
    "© 2020, The Author(s), under exclusive licence to Harbour Nature AG.",
    "© 2021 by the authors. Licensee HARB, Basel, Switzerland.",
    "This is an open access article under the CC BY 4.0 licence (https://example.org/by/4.0/).",
    "(ABSTRACT TRUNCATED AT 250 WORDS)",
    "Includes bibliographical references and index.",
    "© 2018 Éditions du Port. Tous droits réservés.",
    "© 2017, Harbour Media, LLC, part of Harbour Nature.",
    "© 2016 Harbour Ltd and Marine Society.",
    "Copyright of Reef World is the property of Harbour Ltd and its content may not be copied.",
    "95% confidence interval (CI): 1.2-3.4",
    "(PsycInfo Database Record (c) 2021 APA, all rights reserved)",
    "NCT01234567",
]


def keys(extractor, text):
    return {keyphrase.key for keyphrase in extractor.extract(text, top=50)}


@pytest.mark.parametrize("notice", NOTICES)
def test_a_notice_gives_no_tag_and_takes_none(any_method, notice):
    plain = keys(any_method, PLAIN)
    assert keys(any_method, f"{PLAIN} {notice}") == plain
    assert keys(any_method, f"{notice} {PLAIN}") == plain


@pytest.mark.parametrize("notice", ["© 2020 Harbour Ltd", "© 2020 The Authors", "© 2020"])
def test_a_notice_with_no_full_stop_leaves_the_next_sentence(notice):
    assert without_boilerplate(f"{notice} Perovskite cells age.").strip() == "Perovskite cells age."


def test_a_notice_is_found_at_either_end_of_a_long_text():
    long = "\n\n".join([PLAIN] * 100)
    assert without_boilerplate(f"{NOTICES[0]}\n{long} {NOTICES[1]}").strip() == long


@pytest.mark.parametrize(
    "text",
    [
        "BACKGROUND: Reefs decline. MATERIALS AND METHODS: Divers count. RESULTS: Fish return.",
        "Purpose – Reefs decline. Design/methodology/approach – Divers count. Value – Fish return.",
        "BackgroundReefs decline.MethodsDivers count.ResultsFish return.",
        "AbstractReefs decline. Divers count. Fish return.",
        "Reefs decline. Divers count. Fish return. -- Provided by publisher",
    ],
)
def test_the_labels_of_a_structured_abstract_go(text):
    assert without_boilerplate(text).split() == [
        "Reefs",
        "decline.",
        "Divers",
        "count.",
        "Fish",
        "return.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Copyright law changed in 1976. The Copyright Act protects open access journals.",
        "We compare (a) reefs, (b) wrecks and (c) 2000 concrete blocks.",
        "Published by a small press, the novel is licensed under protest.",
        "BackgroundWorker runs a task. DataFrame holds its results: a table.",
        "A 95% confidence interval is easily misread.",
        "Copyright of a machine's output is the property of nobody.",
        "See (a) the Charter and (c) 1968 Fair Housing Act.",
        "This is distributed under a Poisson model.",
    ],
)
def test_the_same_words_as_a_subject_stay(text):
    assert without_boilerplate(text) == text


def test_the_medium_in_a_catalogues_title_is_no_tag(any_method):
    found = any_method.extract("", title="Artificial reefs [electronic resource] : a handbook")
    assert [keyphrase.key for keyphrase in found] == ["artificial reef", "handbook"]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"$k$-means, $\alpha$-synuclein and CO$_{2}$", "k-means, α-synuclein and CO2"),
        (r"Erd\H{o}s, R\'enyi and G{\"o}del", "Erdős, Rényi and Gödel"),
        (r"in $\mathcal{O}(n \log n)$ time~\cite{a,b}", "in * time *"),
        (r"\textbf{sparse} and {\it dense}, 50% each", "sparse and dense, 50% each"),
        (r"$5 and $10, or US$3-US$4", r"$5 and $10, or US$3-US$4"),
        ("in US$/year for adults > 65 (US$/year)", "in US$/year for adults > 65 (US$/year)"),
        (
            r"Parkinson\'s, l\'eau and \"open\" Schr\"odinger",
            """Parkinson's, l'eau and "open" Schrödinger""",
        ),
        ("pub/sub and/or “IRMÃ”", "pub/sub and/or “IRMÃ”"),
        ("US$50 (<5%) para R$ 300", "US$50 (<5%) para R$ 300"),
        (r"in C:\users\new or $HOME/$USER", r"in C:\users\new or $HOME/$USER"),
    ],
)
def test_latex_becomes_text_and_what_only_looks_like_it_stays(text, plain):
    assert clean(text).split() == plain.split()


PIECES = [*NOTICES, "Results:", "frac", *"$\\{}_'Ã© \n.A"]


@given(st.lists(st.sampled_from(PIECES) | st.characters()).map("".join))
def test_whatever_stands_before_it_a_paragraph_survives(text):
    assert without_boilerplate(clean(f"{text}\n\n{PLAIN}")).endswith(PLAIN[-100:])
