"""Small thesauri, and catalogued records to go with them."""

import random
from pathlib import Path

from phrasemill import Extractor

BASE = "http://example.org/"
PREFIXES = f"""
@prefix : <{BASE}> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SUBJECTS = {
    "Apiculture": "hive queen swarm nectar wax drone comb pollen",
    "Navigation": "compass sextant chart harbour rudder anchor voyage latitude",
    "Viticulture": "grape vine barrel cellar harvest slope vintage cork",
    "Astronomy": "comet telescope orbit nebula eclipse galaxy planet meteor",
}


def concept(name, label, *more):
    return f':{name} a skos:Concept; skos:prefLabel "{label}"@en; {"; ".join(more)} .'


def turtle(*statements, path="thesaurus.ttl"):
    Path(path).write_text(PREFIXES + "\n".join(statements), "utf-8")
    return Path(path)


def of_labels(*labels):
    return turtle(*(concept(number, label) for number, label in enumerate(labels)))


def keys(vocabulary, text, title=None, **options):
    return [found.key for found in Extractor(vocabulary=vocabulary, **options).extract(text, title)]


def subject_concepts():
    return {name: concept(name, name) for name in SUBJECTS} | {"Weather": concept("W", "Weather")}


def catalogue(count=80):
    """No text names its subject, and all mention the weather, which is never a subject."""
    draw, records = random.Random(0), []
    for number in range(count):
        subject = draw.choice(list(SUBJECTS))
        words = draw.sample(SUBJECTS[subject].split(), 4)
        text = "The {} and the {} depend on the weather, as do the {} and the {}.".format(*words)
        records.append({"id": number, "text": text, "subjects": [subject]})
    return records
