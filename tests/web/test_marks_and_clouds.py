from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill.web.choices import Choices
from phrasemill.web.clouds import Cloud, Tag
from phrasemill.web.highlight import SNIPPET_CHARACTERS, Highlighter
from phrasemill.web.svg import draw

AWKWARD = st.text("ab É-+#^]\\.\n(ßİ", max_size=12)


def marks(spans):
    return [span.text for span in spans if span.is_marked]


@pytest.mark.parametrize(
    ("key", "text", "marked"),
    [
        (
            "honey bee",
            "Honey-bees, honey\nbee, honey beer, honey. Bees",
            ["Honey-bees", "honey\nbee"],
        ),
        ("case study", "Case studies", ["Case studies"]),
        ("AIDS", "AIDS and hearing aids", ["AIDS"]),
        ("C++", "C, C++ and C#", ["C++"]),
        ("rat", "rates of rats, and a brat", ["rats"]),
    ],
)
def test_a_keyphrase_is_marked_in_its_variants(key, text, marked):
    assert marks(Highlighter((), [key]).spans(text)) == marked


def test_the_longest_phrase_wins_and_accents_do_not_count():
    marker = Highlighter(["cafe", "neural", "neural network"], ())
    assert marks(marker.spans("Café neural network")) == ["Café", "neural network"]


def test_a_snippet_goes_to_where_most_of_the_words_are():
    filler = "Nothing to see here. " * 40
    snippet = Highlighter(["wild", "bees"], ()).snippet(f"Bees. {filler}Wild bees. {filler}")
    assert marks(snippet) == ["Wild", "bees"]


@given(st.lists(AWKWARD, max_size=3), st.lists(AWKWARD, max_size=60).map("".join))
def test_marking_never_changes_the_text(wanted, text):
    marker = Highlighter(wanted[:1], wanted[1:])
    assert "".join(span.text for span in marker.spans(text)) == text
    snippet = "".join(span.text for span in marker.snippet(text))
    assert len(snippet) <= SNIPPET_CHARACTERS + 4 and snippet.strip("… ") in " ".join(text.split())


@given(st.lists(st.builds(Tag, st.text(min_size=1), st.just(1), st.floats(0, 1)), max_size=30))
def test_any_cloud_is_well_formed_with_every_tag_in_the_picture(tags):
    root = ElementTree.fromstring(draw(Cloud(1, "frequency", tags)).encode())
    drawn = root.findall(".//{*}text")
    assert len(drawn) == len(tags)
    for text in drawn:
        assert 0 < float(text.get("x")) < float(root.get("width"))
        assert 0 < float(text.get("y")) < float(root.get("height"))


def test_a_link_keeps_the_choices_and_nothing_empty():
    choices = Choices.of(" a&b ", ["x", "", "x"], ["y"], ["year=2020"], None)
    assert choices.url() == "/?q=a%26b&facet=x&exclude=y&filter=year=2020"
    assert choices.without("facet", "x").url("/cloud", q="") == "/cloud?exclude=y&filter=year=2020"
