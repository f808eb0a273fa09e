"""Tagging with a thesaurus and no training."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phrasemill import Document, Extractor, PhrasemillError
from phrasemill.core.errors import RulesError
from tests.support.documents import write_jsonl
from tests.thesaurus.thesauri import BASE, concept, keys, of_labels, turtle


@pytest.mark.parametrize(
    ("label", "phrase"),
    [
        ("Honey bees", "honey bee"),
        ("Mouse", "mice"),
        ("Libraries, Academic", "academic library"),
        ("Leukemia, Myeloid, Acute", "acute myeloid leukaemia"),
        ("Mercury (Planet)", "Mercury"),
        ("Water quality", "quality of water"),
        ("Division of labour", "labor division"),
        ("Real time systems", "real-time system"),
        ("Co-operation", "cooperation"),
        ("Optimisation", "optimization"),
        ("Cafés", "cafe"),
        ("Workers' compensation", "worker's compensation"),
        ("Research & development", "research and development"),
        ("Input/output analysis", "input/output analysis"),
        ("St. Louis", "St. Louis"),
        ("C++", "C++"),
        ("NGO", "NGOs"),
        ("Vitamin A", "vitamin A"),
    ],
)
def test_a_label_is_found_as_running_text_writes_it(label, phrase):
    extractor = Extractor(vocabulary=of_labels(label, "Volcanoes"))
    (found,) = extractor.extract(f"We wrote a long book about the {phrase}, and it sold well.")
    assert (found.phrase, found.key, found.uri) == (phrase, label, f"{BASE}0")
    assert 0 < found.score < 1


def test_alternative_and_hidden_labels_lead_to_the_preferred_one():
    vocabulary = turtle(
        concept("a", "Automobiles", 'skos:altLabel "Motor cars"@en'),
        concept("b", "Bicycles", 'skos:hiddenLabel "Bycicles"@en'),
        concept("c", "Canals", 'skos:definition "Motor cars"@en'),
    )
    assert keys(vocabulary, "A motor car hit a bycicle.") == ["Automobiles", "Bicycles"]


@pytest.mark.parametrize(
    ("labels", "text", "wanted"),
    [
        (["Art", "State", "Thumb"], "A state-of-the-art model and a rule-of-thumb guess.", []),
        (["Art", "State", "Thumb"], "The state of the art is only a rule of thumb.", []),
        (["Banks", "Central banks"], "The central bank raised its rate.", ["Central banks"]),
        (["Banks", "York"], "She left the World Bank for a job in New York.", []),
        (["Banks"], "The blood bank is empty, so the town needs another blood bank.", []),
        (["Malaria"], "A malaria vaccine exists, but the malaria vaccine is dear.", ["Malaria"]),
        (["India"], "Rural India has too few schools.", ["India"]),
        (["Art", "Ear"], "The artist searched the heart of the party.", []),
        (["Universities"], "The universe is expanding at a growing rate.", []),
        (["States"], "The treaty states that fishing must end.", []),
        (["BASIC", "AIDS", "WHO"], "Hearing aids are basic for those who need them.", []),
        (["China"], "The cups are made of china, as Wedgwood knew.", []),
        (["Water quality"], "Bring some water. Quality matters less.", []),
        (["Power control"], "We study the control of power plants.", []),
    ],
)
def test_a_label_is_not_found_in_another_term(labels, text, wanted):
    assert keys(of_labels(*labels), text) == wanted


def test_a_title_in_title_case_is_no_name():
    assert keys(of_labels("Inflation"), "", "Rising Inflation Expectations") == ["Inflation"]


def test_capitals_mark_no_acronym_where_every_label_has_them():
    labels = ["HOUSING", "ART", *(f"TOPIC {number}" for number in range(10))]
    assert sorted(keys(of_labels(*labels), "We care for housing and for art.")) == [
        "ART",
        "HOUSING",
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Mercury is the smallest planet.", ["Mercury (Planet)"]),
        ("The probe passed Venus and then Mercury.", ["Mercury (Planet)", "Venus"]),
        ("Old thermometers are full of mercury.", ["Mercury (Element)"]),
        ("The fish had much cadmium and some mercury.", ["Cadmium", "Mercury (Element)"]),
        ("We know little about Mercury.", []),
    ],
    ids=["qualifier", "related", "note", "sibling", "no context"],
)
def test_context_settles_an_ambiguous_label(text, wanted):
    note = 'skos:scopeNote "As in a thermometer"@en'
    vocabulary = turtle(
        concept("planet", "Mercury (Planet)", "skos:related :venus"),
        concept("element", "Mercury (Element)", "skos:broader :metals", note),
        concept("metals", "Heavy metals", "skos:narrower :cadmium"),
        concept("cadmium", "Cadmium"),
        concept("venus", "Venus"),
    )
    assert sorted(keys(vocabulary, text)) == wanted


def test_a_label_with_hundreds_of_senses_keeps_only_the_plain_one():
    vocabulary = of_labels("Springfield", *(f"Springfield (Ward {n})" for n in range(200)))
    assert keys(vocabulary, "They moved to a ward of Springfield.") == ["Springfield"]


def test_number_tells_a_country_from_a_bird():
    vocabulary = of_labels("Turkey", "Turkeys")
    assert keys(vocabulary, "Prices have risen in Turkey.") == ["Turkey"]
    assert keys(vocabulary, "The farm keeps turkeys.") == ["Turkeys"]


@pytest.mark.parametrize("link", ["broader", "narrower", "related"])
def test_a_link_to_another_concept_of_the_text_is_evidence(link):
    def scores(*links):
        others = concept("s", "Sextants"), concept("n", "Navigation")
        extractor = Extractor(vocabulary=turtle(concept("c", "Compasses", *links), *others))
        found = extractor.extract("It is about navigation, with a sextant or with a compass.")
        return {keyphrase.key: keyphrase.score for keyphrase in found}

    alone, linked = scores(), scores(f"skos:{link} :n")
    assert linked["Compasses"] > alone["Compasses"] and linked["Sextants"] == alone["Sextants"]


def test_a_deprecated_concept_is_never_suggested():
    vocabulary = turtle(
        concept("old", "Steam engines", "owl:deprecated true"),
        concept("older", "Wireless telegraphy", "owl:deprecated true", "dct:isReplacedBy :radio"),
        concept("radio", "Radio"),
        concept("steam", "Steam"),
        concept("kept", "Canals", "owl:deprecated false"),
    )
    text = "Steam engines, canals and wireless telegraphy changed the country."
    assert sorted(keys(vocabulary, text)) == ["Canals", "Radio"]


def test_labels_are_in_the_language_of_the_text_unless_one_is_chosen():
    vocabulary = turtle(
        ':a a skos:Concept; skos:prefLabel "Public goods"@en-GB, "Öffentliche Güter"@de .',
        ':b a skos:Concept; skos:prefLabel "Poison"@en, "Gift"@de .',
    )
    german = "Der Staat sorgt für die Bereitstellung öffentlicher Güter, weil es sich nicht lohnt."
    assert keys(vocabulary, german) == ["Öffentliche Güter"]
    assert keys(vocabulary, german, label_language="en") == ["Public goods"]
    assert keys(vocabulary, "A public good is a gift to all of us.") == ["Public goods"]
    assert keys(vocabulary, "Le poison est dans les champignons de la forêt voisine.") == []
    with pytest.raises(PhrasemillError, match="has labels in de, en, not in 'fr'"):
        Extractor(vocabulary=vocabulary, label_language="fr")


def test_rules_can_block_a_concept_but_not_add_other_tags():
    vocabulary, rules = of_labels("Canals", "Bridges"), Path("rules.txt")
    rules.write_text("[block]\ncanal")
    assert keys(vocabulary, "Bridges cross the canals.", rules=rules) == ["Bridges"]
    rules.write_text("[force]\nlock")
    with pytest.raises(PhrasemillError, match=r"line 2: \[force\] would make a tag that is no"):
        Extractor(vocabulary=vocabulary, rules=rules)


@pytest.mark.parametrize("method", ["svm", "lda"])
def test_extract_prints_concepts_and_explains_them(cli, method):
    path = write_jsonl("in.jsonl", [{"title": "Canals", "text": "A canal is slow."}, {"text": ""}])
    arguments = "extract", path, "--vocabulary", of_labels("Canals"), "--method", method
    assert f"{BASE}0" in cli(*arguments).stdout
    first, second = cli.json(*arguments, "--explain")
    (found,) = first["keyphrases"]
    assert (found["key"], found["uri"], second["keyphrases"]) == ("Canals", f"{BASE}0", [])
    assert found["explanation"]["count"] == 2 and found["explanation"]["reasons"]["place"] > 0


def test_only_an_edit_of_meaning_makes_documents_pending(cli):
    canals, bridges = concept("c", "Canals"), concept("b", "Bridges")
    path = write_jsonl("in.jsonl", [{"id": 1, "text": "Bridges cross the canals."}])
    cli("ingest", path, "--vocabulary", turtle(canals, bridges))
    same = turtle("# A comment", bridges, canals, ':c skos:editorialNote "x" .', path="copy.ttl")
    assert cli.json("reindex", "--vocabulary", same)["up_to_date"] == 1
    edited = turtle(concept("c", "Waterways", 'skos:altLabel "Canals"@en'))
    assert cli.json("reindex", "--vocabulary", edited)["tagged"] == 1
    assert cli.json("search")["facets"] == [{"key": "Waterways", "count": 1}]


def test_gaps_lists_what_the_thesaurus_lacks(cli):
    texts = ["Tidal turbines", "Tidal turbines", "Honey bees", "Honey bees", "Glaciers"]
    path = write_jsonl("in.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)])
    vocabulary = turtle(
        concept("a", "Apis", 'skos:altLabel "Bees, Honey"'), concept("t", "Turbines")
    )
    report = cli.json("gaps", path, "--vocabulary", vocabulary)
    gap = {"key": "tidal turbine", "language": "en", "documents": 2, "near": ["Turbines"]}
    assert report == {"documents": 5, "gaps": [gap | {"example": 0}]}
    cli("ingest", path, "--index", "own.db", "--vocabulary", vocabulary)
    table = cli("gaps", "--index", "own.db", "--vocabulary", vocabulary, "--min-documents", 1)
    assert "glacier" in table.stdout and "honey" not in table.stdout
    assert "--vocabulary" in cli("gaps", path, status=2).stderr


_PIECES = ["bank", "Bank", "banks", "central", "of", "the", "C++", "'s", *",.-()'é&\n", *" " * 8]
_TEXTS = st.lists(st.sampled_from(_PIECES), max_size=30).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(_TEXTS | st.text(max_size=12), min_size=1, max_size=6), st.lists(_TEXTS, max_size=4)
)
def test_any_labels_and_texts_give_the_same_alone_and_in_a_batch(labels, texts):
    quoted = [json.dumps(label, ensure_ascii=False)[1:-1] for label in ["Banks", *labels]]
    extractor = Extractor(vocabulary=of_labels(*quoted), language="en")
    documents = [Document(title=text[:9], passages=(text,)) for text in [*texts, *labels]]
    together = extractor.analyse(documents)
    assert together == [extractor.analyse([document])[0] for document in documents]


def test_a_block_follows_a_renamed_concept_and_must_name_one():
    thesaurus = turtle(concept("f", "Flora", 'skos:altLabel "Plants"@en'), concept("b", "Bees"))
    (rules := Path("rules.txt")).write_text("[block]\nplant")
    assert keys(thesaurus, "The bees visit the plants.", rules=rules) == ["Bees"]
    rules.write_text("[block]\nPlantz")
    with pytest.raises(RulesError, match="line 2: 'Plantz' is no label"):
        keys(thesaurus, "", rules=rules)
