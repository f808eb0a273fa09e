"""OAI-PMH responses whose records are in Dublin Core, MARCXML or JATS."""

from collections.abc import Iterator
from dataclasses import replace

from phrasemill.core.errors import DocumentError
from phrasemill.ingest.entries import (
    AnyEntry,
    BadEntry,
    BibliographicRecord,
    Header,
    Names,
    datestamp_in,
)
from phrasemill.ingest.formats import dublin_core, jats
from phrasemill.ingest.formats.marc import fields, xml
from phrasemill.ingest.formats.xml_tree import Element, local_name, records_in, text_of
from phrasemill.ingest.input_file import InputFile


def read(file: InputFile, names: Names) -> Iterator[AnyEntry]:
    for element in records_in(file, _is_record_or_error):
        place = f"line {element.sourceline}"
        if local_name(element) == "error":
            if (code := element.get("code")) != "noRecordsMatch":
                raise DocumentError(f"the repository answered {code}: {text_of(element)}")
            continue
        identifier = text_of(element.find("{*}header/{*}identifier"))
        place = f"record {identifier}" if identifier else place  # a response is often one line
        is_deleted = element.find("{*}header").get("status") == "deleted"
        try:
            record = (
                BibliographicRecord() if is_deleted else _record(element.find("{*}metadata"), file)
            )
        except DocumentError as error:
            yield BadEntry(place, str(error))
            continue
        if record:
            header = Header(
                datestamp=datestamp_in(text_of(element.find("{*}header/{*}datestamp"))),
                is_deleted=is_deleted or record.header.is_deleted,
                has_unique_id=bool(identifier),
            )
            yield replace(record, id=identifier or record.id, place=place, header=header)


def _is_record_or_error(element: Element) -> bool:
    if (name := local_name(element)) == "error":
        return local_name(element.getparent()) == "OAI-PMH"
    return name == "record" and element.find("{*}header") is not None


def _record(metadata: Element | None, file: InputFile) -> BibliographicRecord | None:
    if metadata is None or not len(metadata):
        raise DocumentError("the record has no metadata")
    for element in metadata.iter():
        if local_name(element) == "article":
            return jats.bibliographic_record(element)
        if element.find("{*}datafield") is not None:
            return fields.bibliographic_record(xml.record_of(element), "", file)
        if dublin_core.is_record(element):
            return dublin_core.bibliographic_record(element)
    raise DocumentError(
        f"its metadata is <{local_name(metadata[0])}>; harvest oai_dc, MARCXML or JATS instead"
    )
