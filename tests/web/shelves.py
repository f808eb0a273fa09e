"""Indexes with known tags, for fixtures that outlast a test."""

from contextlib import closing

from phrasemill.core.settings import Settings
from phrasemill.index.location import Location
from phrasemill.index.registry import open_index
from phrasemill.mappings.our_fields import Tags
from tests.conftest import make_server
from tests.support.engines import FIELDS, Embedded

SETTINGS = Settings(FIELDS, {"method": "svm"})


def lasting_engine(request, kind):
    if kind == "embedded":
        return Embedded(request.getfixturevalue("tmp_path_factory").mktemp("shelf") / "shelf.db")
    if not kind.startswith("solr"):
        return make_server(request, kind)
    solr = request.getfixturevalue("stock_solr")(kind)
    solr.empty()
    return solr


def fill(engine, documents):
    """Each document is a source with its keys, or with None if it is not tagged."""
    engine.load({name: source for name, (source, _) in documents.items()})
    with closing(open_index(Location(engine.address, commit=True))) as index:
        index.prepare(SETTINGS)
        pages = [page for part in index.sweep().slices for page in index.read(part, FIELDS)]
        updates = [
            (stored, _tags(keys, SETTINGS.stamp(stored.source)))
            for page in pages
            for stored in page
            if (keys := documents[stored.id][1]) is not None
        ]
        index.write_tags(updates, SETTINGS)
        index.publish()


def _tags(keys, stamp):
    scored = [{"phrase": key, "key": key, "score": (9 - n) / 10} for n, key in enumerate(keys)]
    return Tags(keys, {"language": "en", "keyphrases": scored, "error": None}, stamp)
