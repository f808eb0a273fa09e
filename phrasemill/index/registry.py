"""Opens an index with the adapter for its engine. A new engine is a package and a line here."""

import importlib
from pathlib import Path

from phrasemill.index.location import Location
from phrasemill.index.protocol import Index

# Each has `connect(endpoint, location)`, which gives None if the server is of another kind.
_ADAPTERS = ("elastic.adapter", "solr.adapter")


def open_index(location: Location) -> Index:
    if not location.is_server:
        from phrasemill.index.embedded.adapter import EmbeddedIndex

        return EmbeddedIndex(Path(location.address).expanduser())
    from phrasemill.index.endpoint import Endpoint

    endpoint = Endpoint(location.address, location.api_key, location.ca_file, location.patience)
    for name in _ADAPTERS:
        adapter = importlib.import_module(f"{__package__}.{name}")
        index: Index | None = adapter.connect(endpoint, location)
        if index:
            return index
    raise endpoint.why_unknown()
