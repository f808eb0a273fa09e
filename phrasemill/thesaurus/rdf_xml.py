"""Simplifies RDF/XML for the parser: UTF-8, with no entities, relative bases or XML literals."""

import io
import re
from typing import IO, Any
from urllib.parse import urljoin
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from phrasemill.core.errors import VocabularyError
from phrasemill.thesaurus.builder import MAX_URI_CHARACTERS

MAX_ENTITY_CHARACTERS = 500
MAX_DEPTH = 200
MAX_ELEMENT_CHARACTERS = 2_000_000
_CHUNK_BYTES = 65_536
_REFERENCE = re.compile(r"&(?!#|(?:amp|lt|gt|quot|apos);)([^;]*);")


class PlainXml(io.RawIOBase):
    """A stream of the simplified XML, with limits on depth and on entity and element size."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self._pieces: list[str] = []
        self._ready = io.BytesIO()
        self._entity_sizes: dict[str, int] = {}
        self._bases = [""]  # one more for each open element
        self._literal_depth: int | None = None
        self._since_tag = 0
        self._has_ended = False
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text
        self._parser.StartDoctypeDeclHandler = self._check_document_type
        self._parser.EntityDeclHandler = self._check_entity
        self._parser.SkippedEntityHandler = self._refuse_entity

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._ready.readinto(buffer)) and not self._has_ended:
            chunk = self._source.read(_CHUNK_BYTES)
            self._has_ended = not chunk
            self._grow(len(chunk))
            try:
                self._parser.Parse(chunk, self._has_ended)
            except expat.ExpatError as error:
                raise VocabularyError(f"it is not well-formed XML ({error})") from error
            except (LookupError, ValueError) as error:
                raise VocabularyError(f"{error}; save it as UTF-8") from error
            self._ready = io.BytesIO("".join(self._pieces).encode())
            self._pieces.clear()
        return count

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._bases) > MAX_DEPTH:
            raise VocabularyError(f"its elements are nested deeper than the limit of {MAX_DEPTH}")
        if "xml:base" in attributes:
            attributes["xml:base"] = self._resolved(attributes["xml:base"])
        self._bases.append(attributes.get("xml:base", self._bases[-1]))
        if self._literal_depth:
            return
        self._since_tag = 0
        for key, value in list(attributes.items()):
            if value == "Literal" and key.endswith(":parseType"):
                del attributes[key]
                self._literal_depth = len(self._bases)
        listed = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
        self._pieces.append(f"<{name}{listed}>")

    def _end(self, name: str) -> None:
        if self._literal_depth in (None, len(self._bases)):
            self._literal_depth = None
            self._pieces.append(f"</{name}>")
        self._bases.pop()

    def _resolved(self, base: str) -> str:
        try:
            base = urljoin(self._bases[-1], base)
        except ValueError:
            raise VocabularyError(f"the xml:base {base[:40]!r} is not a URI") from None
        if len(base) > MAX_URI_CHARACTERS:
            raise VocabularyError(f"an xml:base has over {MAX_URI_CHARACTERS:,} characters")
        return base

    def _text(self, text: str) -> None:
        self._grow(len(text))
        self._pieces.append(escape(text))

    def _grow(self, size: int) -> None:
        self._since_tag += size
        if self._since_tag > MAX_ELEMENT_CHARACTERS:
            raise VocabularyError("an XML element is far too long, or never ends")

    def _check_document_type(self, _name: str, system_id: str | None, *_: Any) -> None:
        """Refuses an external DTD. Expat would silently drop its entities from attributes."""
        if system_id:
            raise VocabularyError("its DOCTYPE names another file, which is never read")

    def _check_entity(self, name: str, _is_parameter: bool, value: str | None, *_: Any) -> None:
        """Refuses external and long entities. Editors use short ones to abbreviate namespaces."""
        if value is None:
            self._refuse_entity(name)
            return
        inner = _REFERENCE.findall(value)
        size = len(value) + sum(self._entity_sizes.get(n, MAX_ENTITY_CHARACTERS) for n in inner)
        if size > MAX_ENTITY_CHARACTERS:
            raise VocabularyError(
                f"the XML entity {name!r} is over the limit of {MAX_ENTITY_CHARACTERS} characters"
            )
        self._entity_sizes[name] = size

    def _refuse_entity(self, name: str, *_: Any) -> None:
        raise VocabularyError(f"the XML entity {name!r} is in another file, which is never read")
