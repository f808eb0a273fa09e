import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasemill import Document
from phrasemill.text.languages.detection import readable_parts
from tests.support.documents import BEES
from tests.text.test_languages import TEXTS

ABSTRACTS = {code: text for code, (text, _) in TEXTS.items()} | {
    "en": BEES["text"],
    "sv": "Biblioteket har öppet på kvällarna och lånar ut böcker till alla som bor i staden. "
    "Barnen får egna lånekort och kan lyssna på sagor varje lördag.",
    "id": "Perpustakaan kota tetap buka pada malam hari dan meminjamkan buku kepada semua warga.",
    "ru": "Библиотека открыта по вечерам и выдаёт книги всем жителям города. "
    "Дети получают свои читательские билеты и слушают сказки каждую субботу.",
    "zh": "图书馆晚上也开放，向全市居民出借图书。",
}
ROMANISED = "Tārīkh-i kishāvarzī va ābyārī dar sarzamīnʹhā-yi khushk: az āghāz tā rūzgār-i mā"


def analyse(extractor, title, *passages):
    return extractor.analyse([Document(title=title, passages=passages)])[0]


def keys(extraction):
    return [keyphrase.key for keyphrase in extraction.keyphrases]


@pytest.mark.parametrize("other", sorted(ABSTRACTS.keys() - {"en"}))
def test_a_second_abstract_changes_no_tag(any_method, other):
    own, foreign = ABSTRACTS["en"], ABSTRACTS[other]
    alone = analyse(any_method, BEES["title"], own)
    for passages in ([own, foreign], [foreign, own]):
        assert analyse(any_method, BEES["title"], *passages) == alone
        assert analyse(any_method, BEES["title"], "\n\n".join(passages)) == alone


@pytest.mark.parametrize("other", ["fr", "de", "es", "sv", "ru"])
def test_two_abstracts_may_share_a_paragraph(extractor, other):
    own, foreign = ABSTRACTS["en"], ABSTRACTS[other]
    alone = analyse(extractor, BEES["title"], own)
    for text in (f"{own} {foreign}", f"{foreign} {own}"):
        assert keys(analyse(extractor, BEES["title"], text)) == keys(alone)


@pytest.mark.parametrize(
    ("code", "title"),
    [
        ("fr", "Les voitures électriques en ville"),
        ("de", "Bibliotheken am Abend"),
        ("nl", "Dijken in droge zomers"),
    ],
)
def test_the_title_decides_between_two_abstracts(extractor, code, title):
    both = analyse(extractor, title, ABSTRACTS["en"], ABSTRACTS[code])
    assert both.language == code and both == analyse(extractor, title, ABSTRACTS[code])


@pytest.mark.parametrize("title", ["Honungsbin i staden", "Les abeilles en ville", "城市里的蜜蜂"])
def test_a_foreign_title_over_an_english_abstract_gives_no_tag(extractor, title):
    found = analyse(extractor, title, ABSTRACTS["en"])
    assert found.language == "en" and found == analyse(extractor, "", ABSTRACTS["en"])


def test_romanised_titles_neither_hide_an_english_summary_nor_give_tags(extractor):
    text = "Ābyārī dar sarzamīnʹhā-yi khushk\n\nOn the history of irrigation in dry lands."
    found = analyse(extractor, ROMANISED, text)
    assert found.language == "en" and "irrigation" in keys(found)
    assert all(map(str.isascii, keys(found)))


ENGLISH = "This is the story of a life and of the politics of its time."


@pytest.mark.parametrize(
    ("code", "title", "text"),
    [
        ("en", "De novo Xenopus transcriptome", f"{ENGLISH} It has the Xenopus transcriptome."),
        ("en", "Antonín Dvořák", ENGLISH),
        ("en", "El Niño", ENGLISH),
        ("en", "Sjögren syndrome", ENGLISH),
        ("en", "São Paulo favelas", ENGLISH),
        (
            "en",
            "Chemotherapy",
            f"{ENGLISH} Patients received oxaliplatin, irinotecan, leucovorin, fluorouracil, "
            f"bevacizumab, cetuximab, panitumumab, capecitabine or trifluridine. {ENGLISH}",
        ),
        ("pt", "Energia solar fotovoltaica", "Este trabalho avalia os custos das escolas do sul."),
        ("de", "Machine Learning im Supply Chain Management", ABSTRACTS["de"][:67]),
        (
            "de",
            "",
            f"{ABSTRACTS['de']}\n\nStichworte: Carsharing, Smart City, Mobility as a Service",
        ),
        (
            "gl",
            "Estudo da calidade da auga",
            "O obxectivo deste traballo é avaliar a calidade da auga dos ríos galegos e a súa "
            "relación coa gandaría.\n\nOs resultados indican que a presenza de nitratos depende do "
            "tipo de cultivo.",
        ),
    ],
)
def test_names_jargon_and_lists_are_not_foreign(code, title, text):
    assert readable_parts([title, text]) == (code, [title, text])


def test_one_quotation_does_not_make_a_text_english(extractor):
    text = "\n\n".join([ABSTRACTS["sv"]] * 5 + ["A library is a door to the world."])
    found = analyse(extractor, "", text)
    assert (found.language, found.keyphrases) == ("sv", [])


@given(
    st.lists(
        st.lists(st.sampled_from([*ABSTRACTS.values(), ROMANISED, "", "42"]), max_size=3).map(
            "\n\n".join
        ),
        min_size=1,
        max_size=3,
    )
)
def test_whole_lines_go_and_the_rest_stay_in_place(parts):
    for before, after in zip(parts, readable_parts(parts)[1], strict=True):
        lines = zip(before.split("\n"), after.split("\n"), strict=True)
        assert all(kept in (line, "") for line, kept in lines)
