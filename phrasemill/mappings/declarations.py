"""Our field declarations as text, for an index that does not exist yet or that we may not alter."""

import json
from collections.abc import Callable

from phrasemill.core.fields import Fields
from phrasemill.mappings.elastic import our_properties
from phrasemill.mappings.solr import classic_lines, our_fields


def _mapping(fields: Fields) -> str:
    return json.dumps({"properties": our_properties(fields)}, indent=2)


def _template(fields: Fields) -> str:
    return json.dumps({"template": {"mappings": {"properties": our_properties(fields)}}}, indent=2)


PRINTERS: dict[str, Callable[[Fields], str]] = {
    "elasticsearch": _mapping,
    "opensearch": _mapping,
    "template": _template,
    "solr": lambda fields: json.dumps({"add-field": our_fields(fields)}, indent=2),
    "solr-classic": lambda fields: "\n".join(classic_lines(our_fields(fields))),
}
