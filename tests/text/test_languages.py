import pytest

from phrasemill import Document, Extractor
from phrasemill.text.languages.language import small_words
from tests.support.documents import BEES
from tests.text.test_keys import key

# A text, and the keys that must be among its tags.
TEXTS = {
    "fr": (
        "Les voitures électriques se vendent mieux dans les villes que dans les campagnes. Une "
        "voiture électrique a besoin de bornes de recharge, et l'autonomie reste la première "
        "inquiétude des acheteurs. Avec l'autonomie, le prix des voitures électriques augmente. "
        "Les communes qui installent des bornes de recharge attirent aussi les touristes.",
        {"voiture électrique", "autonomie"},
    ),
    "de": (
        "Die öffentlichen Bibliotheken verleihen heute mehr als nur Bücher. In einer öffentlichen "
        "Bibliothek finden Kinder auch Spiele und Werkzeuge. Die Lesesäle sind im Winter voll, "
        "denn ein Lesesaal ist warm und kostet nichts. Viele Gemeinden wollen ihre öffentlichen "
        "Bibliotheken deshalb auch am Abend öffnen.",
        {"öffentliche Bibliothek", "Lesesaal"},
    ),
    "es": (
        "Los incendios forestales son cada vez más frecuentes en las montañas del sur. Un "
        "incendio forestal avanza más rápido cuando hay sequía y viento. Las brigadas abren "
        "cortafuegos, pero la sequía deja los bosques sin humedad. Para prevenir los incendios "
        "forestales conviene limpiar el monte en invierno.",
        {"incendio forestal", "sequía"},
    ),
    "pt": (
        "Os painéis solares já cobrem muitos telhados das cidades do interior. Um painel solar "
        "produz mais energia no verão, e as baterias guardam o que sobra. O preço das baterias "
        "ainda é alto, mas as famílias que instalam painéis solares pagam menos pela "
        "eletricidade.",
        {"painel solar", "bateria"},
    ),
    "it": (
        "Le piste ciclabili rendono le città più sicure per chi non guida. Una pista ciclabile "
        "costa poco e riduce l'inquinamento nelle strade del centro. Quando l'inquinamento cala, "
        "anche i negozi ne guadagnano. Molti comuni collegano ora le piste ciclabili alle "
        "stazioni.",
        {"pista ciclabile", "inquinamento"},
    ),
    "nl": (
        "De dijken beschermen het land tegen het water van de rivieren. Een dijk moet elk jaar "
        "worden gekeurd, omdat droge zomers scheuren in de klei maken. Met elektrische pompen "
        "houdt men de polders droog. Als een elektrische pomp uitvalt, stijgt het water achter de "
        "dijken snel.",
        {"dijk", "elektrische pomp"},
    ),
}
# A key, and a phrase that must get it.
FORMS = {
    "fr": {
        "réseau neuronal": "Réseaux neuronaux",
        "source d'énergie": "sources d’énergie",
        "cheval": "chevaux",
        "pays": "pays",
        "paris": "Paris",
        "base de données": "bases de données",
        "états-unis": "États-Unis",
    },
    "de": {
        "Haus": "Häuser",
        "Luftwärmepumpe": "Luftwärmepumpen",
        "künstliche Intelligenz": "künstlicher Intelligenz",
        "Maßnahme": "Maßnahmen",
        "Daten": "Daten",
        "Lehrer": "Lehrer",
        "Bibliothekarin": "Bibliothekarinnen",
        "Dachrinne": "Dachrinnen",
        "Blütenpollen": "Blütenpollen",
        "Klimawandel": "Klimawandels",
    },
    "es": {
        "red neuronal": "redes neuronales",
        "biblioteca pública": "bibliotecas públicas",
        "luz": "luces",
        "canción": "canciones",
        "país": "países",
        "crisis": "crisis",
        "base de datos": "bases de datos",
    },
    "pt": {
        "rede neural": "redes neurais",
        "eleição": "eleições",
        "homem": "homens",
        "energia renovável": "energias renováveis",
        "país": "países",
    },
    "it": {
        "rete neurale": "reti neurali",
        "biblioteca pubblica": "biblioteche pubbliche",
        "sistema operativo": "sistemi operativi",
        "città": "città",
        "analisi": "analisi",
        "qualità dell'aria": "Qualità dell’aria",
    },
    "nl": {
        "warmtepomp": "warmtepompen",
        "kind": "kinderen",
        "stad": "steden",
        "auto": "auto's",
        "zonnepaneel": "zonnepanelen",
        "keuken": "keuken",
        "gegevens": "gegevens",
    },
}


def analyse(extractor, text):
    return extractor.analyse([Document(passages=(text,))])[0]


@pytest.mark.parametrize("code", TEXTS)
def test_a_language_is_detected_and_tagged_without_its_function_words(any_method, code):
    text, expected = TEXTS[code]
    found = analyse(any_method, text)
    assert found.language == code
    assert expected <= {keyphrase.key for keyphrase in found.keyphrases}
    for keyphrase in found.keyphrases:
        words = keyphrase.phrase.lower().replace("'", "' ").split()
        assert keyphrase.phrase in text
        assert not {words[0], words[-1]} & small_words(code)


@pytest.mark.parametrize("code", FORMS)
def test_plurals_and_elisions_in_keys(code):
    assert [key(phrase, code) for phrase in FORMS[code].values()] == list(FORMS[code])
    assert [key(phrase, code) for phrase in FORMS[code]] == list(FORMS[code])


def test_a_batch_may_mix_languages(any_method):
    texts = [BEES["text"], *(text for text, _ in TEXTS.values()), "", BEES["text"]]
    together = any_method.analyse([Document(passages=(text,)) for text in texts])
    assert [found.language for found in together] == ["en", *TEXTS, "und", "en"]
    assert together == [analyse(any_method, text) for text in texts]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        (
            "sv",
            "Biblioteket har öppet på kvällarna och lånar ut böcker till alla som bor i staden.",
        ),
        (
            "pl",
            "Biblioteka jest otwarta wieczorem i wypożycza książki wszystkim mieszkańcom miasta.",
        ),
        ("ru", "Библиотека открыта по вечерам и выдаёт книги всем жителям города."),
        ("ja", "図書館は夜も開いていて、町の人なら誰でも本を借りられます。"),
        ("fi", "Kirjasto on auki iltaisin ja lainaa kirjoja kaikille kaupungin asukkaille."),
    ],
)
def test_another_language_is_named_and_gets_no_tags(any_method, code, text):
    found = analyse(any_method, text)
    assert (found.language, found.keyphrases) == (code, [])


@pytest.mark.parametrize(
    ("code", "title"),
    [
        ("en", "Honey bees"),
        ("en", "Arabidopsis thaliana phosphoproteomics"),
        ("de", "Die Wärmepumpe"),
        ("fr", "Histoire de la pêche"),
    ],
)
def test_a_title_alone_is_enough(extractor, code, title):
    found = analyse(extractor, title)
    assert found.language == code and found.keyphrases


def test_a_language_can_be_set():
    found = analyse(Extractor(language="de"), "Kinder")
    assert (found.language, found.keyphrases[0].key) == ("de", "Kind")
