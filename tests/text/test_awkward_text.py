"""Kinds of text that break extractors. Every test runs in both modes."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill import Document, Extractor
from phrasemill.text.cleaning import clean, mend_hyphens, mend_ligatures
from phrasemill.text.languages.language import load_language
from phrasemill.text.zones import Zone, lay_out

ENGLISH = load_language("en")
PLAIN = (
    "Artificial reefs offer shelter to young fish where trawling has flattened the sea floor. "
    "Divers from a café near the harbour counted fish on artificial reefs for five summers, and "
    "the oldest of the artificial reefs had the richest life."
)


def phrases(extractor, *passages, title="", top=10):
    (found,) = extractor.extract_many([Document(title=title, passages=passages)], top)
    return [keyphrase.phrase for keyphrase in found]


@pytest.mark.parametrize(
    "term",
    [
        "F#",
        "C++",
        "Node.js",
        "ASP.NET",
        "TCP/IP",
        "IL-6",
        "CD4+",
        "COVID-19",
        "R&D",
        "Apollo 11",
        "H5N1",
        "5-HT",
        "β-carotene",
        "peer-to-peer lending",
        "type 2 diabetes",
        "Hodgkin's lymphoma",
        "vitamin D",
        "World War I",
        "World War II",
        "type I collagen",
        "angiotensin II",
    ],
)
def test_symbols_digits_and_hyphens_stay_inside_a_term(any_method, term):
    text = f"This is a report on {term}. We wrote about {term}, and they asked for more on {term}."
    assert phrases(any_method, text)[0] == term


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("fi", "ﬁ").replace("ff", "ﬀ").replace("fl", "ﬂ"),
        PLAIN.replace("rtificial", "rti\u00adfi\u200bcial").replace(" reefs", "\u00a0reefs"),
        PLAIN.replace("artificial", "arti-\nficial").replace("trawling", "trawl-\r\n  ing"),
        PLAIN.replace("artificial", "arti\u00ad\nficial"),
        PLAIN.replace(" where", "\nwhere").replace(" reefs for", "\r\nreefs for"),
        unicodedata.normalize("NFD", PLAIN),
        PLAIN.replace("fi", "ﬁ ").replace("fl", "ﬂ "),
        PLAIN.encode().decode("cp1252"),
        PLAIN.replace("é", r"\'{e}").replace("trawling", r"\emph{trawling}"),
        "\ufeff" + PLAIN.replace("reefs", "ｒｅｅｆｓ"),
        PLAIN.replace("é", "&eacute;").replace(" reefs", "&nbsp;reefs"),
        f"<p>{PLAIN.replace('reefs', '<em>reef</em>s')}</p>",
        f"<nav>Site map</nav><!-- key --><jats:p>{PLAIN}</jats:p><script>if (a<b) go()</script>",
    ],
    ids=lambda text: ascii(text[:40]),
)
def test_the_same_words_give_the_same_tags(any_method, text):
    assert any_method.extract(text) == any_method.extract(PLAIN)


def test_line_end_hyphens():
    text = "a long-\nterm evalua- tion of pre- and post-\nWar rain-\nfall"
    assert (
        mend_hyphens(text, ENGLISH.is_word) == "a longterm evaluation of pre- and post-War rainfall"
    )
    assert mend_hyphens("long-term or long-\nterm", ENGLISH.is_word) == "long-term or long-term"
    assert mend_hyphens("a solar-\npowered pump", ENGLISH.is_word) == "a solar-powered pump"


def test_only_a_broken_word_is_joined_after_a_ligature():
    text = "effi ciency aff ects the fi nancial staff room, sci fi fans and off set costs"
    mended = "efficiency affects the financial staff room, sci fi fans and off set costs"
    assert mend_ligatures(text, ENGLISH.is_word) == mended


def test_subscripts_as_engineering_databases_write_them():
    assert clean("CO/sub 2/ in H/sub infinity / control") == "CO2 in H *  control"


def test_angle_brackets_that_are_no_markup_stay():
    assert clean("if a < b and List<T> is > c, AT&T") == "if a < b and List<T> is > c, AT&T"


@pytest.mark.parametrize(
    "passages",
    [
        ("river", "bank"),
        ("River\nBank",),
        ("river\nbank",),
        ("river\n\nbank",),
        ("<td>river</td><td>bank</td>",),
        ("river, bank",),
        (r"river\r\nBank",),
        ("river (cid:12) bank",),
        ("river 550e8400-e29b-41d4-a716-446655440000 bank",),
        ("river<br>bank",),
    ],
)
def test_no_phrase_crosses_a_boundary(any_method, passages):
    assert sorted(map(str.lower, phrases(any_method, *passages))) == ["bank", "river"]


def test_no_phrase_runs_from_the_title_into_the_text(any_method):
    assert sorted(phrases(any_method, "bank", title="river")) == ["bank", "river"]


@pytest.mark.parametrize("heading", ["References\n", ""])
def test_no_filler_authors_links_or_numbers(any_method, heading):
    text = (
        f"In this paper we present results. {PLAIN} Figure 2 and Table 1 show the results of 1,250 "
        "dives in 2019, or 37%, as Okafor et al. and Lindqvist (2011) had foreseen "
        "(Marsh and Oduya, 2004). See https://example.org/reef-data or reefs@example.org.\n\n"
        f"{heading}Okafor, B., Lindqvist, T. (2011). Fish. Marine Letters 4.\n"
        "Marsh, P., Oduya, K. (2004). Sunken ships. Marine Letters 2."
    )
    found = " | ".join(phrases(any_method, text, top=50)).lower()
    assert "artificial reefs" in found
    unwanted = [
        "paper",
        "result",
        "figure",
        "table",
        "et al",
        "okafor",
        "lindqvist",
        "marsh",
        "oduya",
    ]
    assert [
        word for word in [*unwanted, "example", "letters", *"0123456789"] if word in found
    ] == []


def test_a_text_with_nothing_to_say_gets_no_tags(any_method):
    assert phrases(any_method, "Thanks for this. The results are in Table 2; see page 14.") == []


def test_a_span_of_ordinals_is_no_term(any_method):
    found = phrases(any_method, "This is the pottery of the 7th-9th centuries, with more pottery.")
    assert "pottery" in found and not any("7th" in phrase for phrase in found)


def test_a_pronoun_or_a_tables_number_is_no_numeral_of_a_term(any_method):
    text = "In London I met bakers. After the war I baked bread, as Table II shows."
    assert sorted(phrases(any_method, text)) == ["London", "bakers", "bread", "war"]


def test_a_numeral_scores_the_same_in_any_batch(any_method):
    texts = ["Veterans of World War II had pensions.", "Type II diabetes is common in the old."]
    assert list(any_method.extract_many(texts)) == list(map(any_method.extract, texts))


def test_min_score_cuts_the_weak(extractor):
    everything = extractor.extract(PLAIN)
    assert Extractor(min_score=everything[2].score).extract(PLAIN) == everything[:3]


def test_a_part_of_a_better_phrase_is_not_repeated(any_method):
    found = phrases(any_method, PLAIN, top=50)
    assert found[0] == "artificial reefs" and "reefs" not in found


def test_the_parts_of_a_paper():
    text = "Keywords: reefs, fish\n1. Introduction\n" + PLAIN + "\nREFERENCES\nSunken ships"
    layout = lay_out("Reefs", [text], ENGLISH.is_word)
    parts = [Zone.TITLE, Zone.KEYWORDS, Zone.HEADING, Zone.BODY, Zone.REFERENCES, Zone.REFERENCES]
    assert layout.zones == parts


def test_references_in_a_table_of_contents_do_not_swallow_the_text():
    layout = lay_out("", ["Contents\nReferences\n\n" + PLAIN], ENGLISH.is_word)
    assert layout.zones[-1] == Zone.BODY


MARKUP = st.lists(
    st.sampled_from(
        [
            "<p>",
            "</p>",
            "<nav>",
            "</nav>",
            "<!--",
            "-->",
            "<",
            ">",
            "&#",
            "&amp;",
            "&#xD800;",
            "9;",
            "a",
            "-",
            "\n",
            "\r",
        ]
    )
)


@given(st.text(st.characters()) | MARKUP.map("".join))
def test_any_text_is_laid_out_in_single_encodable_lines(text):
    layout = lay_out(clean(text), [clean(text)], ENGLISH.is_word)
    assert len(layout.blocks) == len(layout.zones)
    assert not any(b"\n" in block.encode() or "\r" in block for block in layout.blocks)


@given(st.text())
def test_tokens_lose_nothing_but_spaces(text):
    assert "".join(ENGLISH.tokeniser.findall(text)) == text.replace(" ", "").replace("\t", "")


@pytest.mark.parametrize("hiding", ["hidden", 'style="display: none"', "class=a HIDDEN=''"])
def test_hidden_markup_in_a_field_gives_no_tags(extractor, hiding):
    hidden = f"<div {hiding}><div>Cheap pills.</div> Online casinos.</div>"
    shown = f'<div title="none hidden">{PLAIN}</div>'
    assert extractor.extract(hidden + shown) == extractor.extract(PLAIN)
    unclosed = f"<p {hiding}>Cheap pills.<p>{PLAIN}"
    assert extractor.extract(unclosed + "</p>") == extractor.extract(PLAIN)
