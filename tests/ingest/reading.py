"""Reads files as the commands do, and makes the binary ones that tests need."""

import zlib
from pathlib import Path

import pymarc

from phrasemill.core.fields import Fields
from phrasemill.ingest.reader import RecordReader
from tests.support.reporter import Recorder


def read(*paths, fields=None, **options):
    reporter = Recorder()
    reader = RecordReader(fields or Fields(), reporter, **options)
    return list(reader.records([*map(Path, paths)])), reporter


def read_bytes(name, content, **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read(name, **options)


def sources(name, content, **options):
    """Each record by its id, from a file that has no problems."""
    records, reporter = read_bytes(name, content, **options)
    assert not reporter.problems
    return {record.id: record.source for record in records}


def as_saved(text):
    """The ways in which Windows, old Macs and Notepad's Save As write a text."""
    windows = text.replace("\n", "\r\n")
    return [
        text.encode(),
        text.rstrip("\n").encode(),
        text.replace("\n", "\r").encode(),
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        windows.encode("cp1252"),
    ]


def marc_record(number, title, *fields, kind="a"):
    """A field is written as `650 _0 $aBees$xHistory`."""
    record = pymarc.Record(leader=f"00000n{kind}m a2200000 a 4500")
    record.add_field(pymarc.Field("001", data=number))
    for field in (f"245 10 $a{title}", *fields):
        subfields = [pymarc.Subfield(part[0], part[1:]) for part in field[8:].split("$")]
        indicators = pymarc.Indicators(*field[4:6].replace("_", " "))
        record.add_field(pymarc.Field(field[:3], indicators, subfields))
    return record


def marcxml(*records):
    elements = [pymarc.record_to_xml(record).decode() for record in records]
    return "\n".join(
        [
            '<?xml version="1.0"?>',
            '<collection xmlns="http://www.loc.gov/MARC21/slim">',
            *elements,
            "</collection>\n",
        ]
    )


def pdf(pages, info="", trailer=""):
    """A page is a list of (height, type size, text), or a deflated content stream."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<<{info}>>".encode(),
    ]
    for page in pages:
        if not isinstance(page, bytes):
            lines = (f"BT /F {size} Tf 72 {y} Td ({text}) Tj ET" for y, size, text in page)
            page = zlib.compress("\n".join(lines).encode())
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(page), page),
        ]
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R/Info 4 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return body + b"xref\n0 %d\n" % size + table + end.encode()
