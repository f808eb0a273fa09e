"""Turns documents into the values of our three fields."""

from collections.abc import Callable, Sequence

import phrasemill
from phrasemill.core.document import Document, Extraction
from phrasemill.core.errors import DocumentError
from phrasemill.core.settings import Settings, text_digest_in
from phrasemill.index.protocol import StoredDocument
from phrasemill.mappings.declared import Provenance, Tags

Extract = Callable[[Sequence[Document]], Sequence[Extraction | DocumentError]]


def tags_for(
    documents: Sequence[StoredDocument], settings: Settings, extract: Extract
) -> list[Tags]:
    found: dict[int, Extraction | DocumentError] = {}
    readable: dict[int, Document] = {}
    for number, stored in enumerate(documents):
        try:
            readable[number] = settings.fields.document(stored.id, stored.source)
        except DocumentError as error:
            found[number] = error
    found |= zip(readable, extract([*readable.values()]) if readable else [], strict=True)
    return [tags_of(stored, found[number], settings) for number, stored in enumerate(documents)]


def tags_of(stored: StoredDocument, found: Extraction | DocumentError, settings: Settings) -> Tags:
    failed = isinstance(found, DocumentError)
    stamp, old = settings.stamp(stored.source, failed=failed), stored.tags
    if failed and old and text_digest_in(old.stamp) == text_digest_in(stamp):
        # Only the settings are new, so the old tags are better than none.
        return Tags(old.keys, old.detail | {"error": str(found)}, stamp)
    extraction = found if isinstance(found, Extraction) else Extraction("und", [])
    # Every name is always there, because an update merges objects and would keep old values.
    detail = {
        "tool": "phrasemill",
        "version": phrasemill.__version__,
        "language": extraction.language,
        "keyphrases": [keyphrase.to_json() for keyphrase in extraction.keyphrases],
        "error": str(found) if failed else None,
    }
    keys = [keyphrase.key for keyphrase in extraction.keyphrases]
    return Provenance.of(old).added_to(Tags(keys, detail, stamp))
