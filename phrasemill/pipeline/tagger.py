"""The one tagging service: a record goes in, and the values of our three fields come out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from phrasemill.core.batches import with_results
from phrasemill.core.document import Document, Extraction, Keyphrase
from phrasemill.core.errors import DocumentError
from phrasemill.core.exact_json import JsonObject, as_json
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.settings import Settings, text_digest_in
from phrasemill.core.version import __version__
from phrasemill.index.protocol import StoredDocument
from phrasemill.mappings.our_fields import Provenance, Tags, split_source, why_occupied
from phrasemill.pipeline.extractors import BatchExtractor, LocalExtractor, Result


class Tagged(NamedTuple):
    """A document's tags, and the keyphrases that they were made from."""

    tags: Tags
    keyphrases: list[Keyphrase]


class Tagger:
    """Gives a record the fields that `reindex` would give it, stamp included.

    It takes `Extractor`'s options and the names of the fields. Making one loads the model.
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        title_field: str | None = None,
        text_field: str | Sequence[str] = (),
        keyphrases_field: str | None = None,
        detail_field: str | None = None,
        stamp_field: str | None = None,
        **options: Any,
    ) -> None:
        from phrasemill.keyphrase.extractor import Extractor

        text = (text_field,) if isinstance(text_field, str) else tuple(text_field)
        choice = FieldChoice(title_field, text, keyphrases_field, detail_field, stamp_field)
        self._fields = choice.over(Fields())
        self._extractor: BatchExtractor = LocalExtractor(Extractor(method, **options))

    @classmethod
    def using(cls, fields: Fields, extractor: BatchExtractor) -> Self:
        """Makes a tagger around an existing extractor, such as a command's `ExtractorPool`."""
        tagger = cls.__new__(cls)
        tagger._fields, tagger._extractor = fields, extractor
        return tagger

    @cached_property
    def settings(self) -> Settings:
        return Settings(self._fields, self._extractor.signature)

    def fields(self, record: JsonObject) -> JsonObject:
        """Our three fields for one record. If extraction fails, they hold the cause."""
        return next(self.fields_many([record]))

    def fields_many(self, records: Iterable[JsonObject]) -> Iterator[JsonObject]:
        """Our fields for each record, in order. Reads one batch ahead, and beats a loop by far."""
        for tagged in self.tag(self.untagged(as_json(record)) for record in records):
            yield tagged.tags.to_source(self._fields)

    def untagged(self, record: JsonObject, document_id: str = "") -> StoredDocument:
        """The record without earlier tags. Fails if a field of the user's has one of our names."""
        own, _ = split_source(record, self._fields)
        if cause := why_occupied(own, self._fields):
            raise DocumentError(cause)
        return StoredDocument(document_id, own)

    def tag(self, documents: Iterable[StoredDocument]) -> Iterator[Tagged]:
        """Streams each document's new tags, in order."""

        def extract(read: Iterator[tuple[StoredDocument, Document | DocumentError]]) -> Any:
            return self._extractor.map(
                text if isinstance(text, Document) else Document() for _, text in read
            )

        read = ((stored, self._text_of(stored)) for stored in documents)
        for (stored, text), result in with_results(read, extract):
            yield self._tagged(stored, result if isinstance(text, Document) else text)

    def _text_of(self, stored: StoredDocument) -> Document | DocumentError:
        try:
            return self._fields.document(stored.id, stored.source)
        except DocumentError as error:
            return error

    def _tagged(self, stored: StoredDocument, result: Result) -> Tagged:
        failed = isinstance(result, DocumentError)
        stamp, old = self.settings.stamp(stored.source, failed=failed), stored.tags
        if failed and old and text_digest_in(old.stamp) == text_digest_in(stamp):
            # Only the settings are new, so the old tags are better than none.
            return Tagged(Tags(old.keys, old.detail | {"error": str(result)}, stamp), [])
        extraction = result if isinstance(result, Extraction) else Extraction("und", [])
        # Every name is always there, because an update merges objects and would keep old values.
        detail = {
            "tool": "phrasemill",
            "version": __version__,
            "language": extraction.language,
            "keyphrases": [keyphrase.to_json() for keyphrase in extraction.keyphrases],
            "error": str(result) if failed else None,
        }
        keys = [keyphrase.key for keyphrase in extraction.keyphrases]
        return Tagged(Provenance.of(old).added_to(Tags(keys, detail, stamp)), extraction.keyphrases)
