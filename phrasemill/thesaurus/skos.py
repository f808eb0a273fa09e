"""Reads SKOS, with or without SKOS-XL labels, a statement at a time."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import IO, Any

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from phrasemill.core.arrays import Array
from phrasemill.core.document import TermType
from phrasemill.core.errors import VocabularyError
from phrasemill.thesaurus.builder import MAX_LABEL_CHARACTERS, ThesaurusBuilder
from phrasemill.thesaurus.concepts import NO_LANGUAGE, Role

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_MADS = "http://www.loc.gov/mads/rdf/v1#"
_GETTY = "http://vocab.getty.edu/ontology#"
_TYPE = _RDF + "type"
_PLAIN_LABELS = ("http://www.w3.org/2000/01/rdf-schema#label", _MADS + "variantLabel")
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_REPLACED_BY = ("http://purl.org/dc/terms/isReplacedBy", _MADS + "useInstead")
_STATUS = "http://publications.europa.eu/ontology/euvoc#status"
_DEPRECATED_TYPES = (
    "DeprecatedConcept",
    "DeprecatedAuthority",
    "DeprecatedClass",
    "ObsoleteSubject",
)
_GROUPS = tuple(_SKOS + name for name in ("ConceptScheme", "Collection", "OrderedCollection"))
_MEMBERSHIP = (_SKOS + "inScheme", _SKOS + "topConceptOf")
_LABELS = {"prefLabel": Role.PREFERRED, "altLabel": Role.ALTERNATIVE, "hiddenLabel": Role.HIDDEN}
_NOTES = {_SKOS + "definition": Role.NOTE, _SKOS + "scopeNote": Role.NOTE}
_ROLES = {_SKOS + name: role for name, role in _LABELS.items()} | _NOTES
# A label or a note may also be a node that holds the text.
_NODE_ROLES = {_XL + name: role for name, role in _LABELS.items()} | _NOTES
_NODE_TEXTS = (_XL + "literalForm", _RDF + "value")
_LINKS = {_SKOS + name: name for name in ("broader", "narrower", "related")}
_TYPING = (_TYPE, _SKOS + "inScheme", _MADS + "isMemberOfMADSCollection")
_LATITUDE = "http://www.w3.org/2003/01/geo/wgs84_pos#lat"
# The ends of the names of classes, schemes and collections in MADS, FAST, GND, MeSH, Getty's TGN,
# YSO and schema.org.
_TYPE_NAMES = {
    TermType.PLACE: r"Geographic(?:Names?|Subdivisions|alDescriptor|Unit)?|PlaceConcept"
    r"|AdministrativeUnit|[/#](?:Place|City|Country|Region|State)|/yso/places",
    TermType.PERIOD: r"Temporal(?:Subdivisions)?|Chronological",
    TermType.FORM: r"GenreForm(?:Subdivisions)?|FormGenre",
    TermType.TOPIC: r"#Topic",
}
_LINKS |= {_GETTY + name: "broader" for name in ("broaderPreferred", "broaderNonPreferred")}


def read_skos(file: IO[Any], media_type: str) -> dict[str, Array]:
    statements = _Statements()
    # Published thesauri have spaces in URIs and the like, which do no harm here.
    quads = parse(file, RdfFormat.from_media_type(media_type), lenient=True)
    try:
        for quad in quads:
            subject, value = quad.subject, quad.object
            if not isinstance(subject, NamedNode | BlankNode):
                continue
            if isinstance(value, Literal):
                statements.add_text(_name(subject), quad.predicate.value, value)
            elif isinstance(value, NamedNode | BlankNode):
                statements.add_link(_name(subject), quad.predicate.value, _name(value))
    except SyntaxError as error:
        raise VocabularyError(f"it is not valid SKOS ({error.msg})") from error
    except MemoryError as error:  # how the parser says that one token has filled its buffer
        raise VocabularyError("a string or a comment is far too long, or never ends") from error
    return statements.finish()


@lru_cache(maxsize=1000)
def _type_named(uri: str) -> TermType | None:
    named = (kind for kind, name in _TYPE_NAMES.items() if re.search(f"(?:{name})$", uri))
    return next(named, None)


def _name(node: NamedNode | BlankNode) -> str:
    return node.value if isinstance(node, NamedNode) else f"_:{node.value}"


class _Statements:
    def __init__(self) -> None:
        self._builder = ThesaurusBuilder()
        self._concepts: set[int] = set()
        self._of_other_types: set[int] = set()
        self._others: set[int] = set()
        self._text_owners: defaultdict[int, list[tuple[int, Role]]] = defaultdict(list)
        self._node_texts: list[tuple[int, str, str]] = []
        self._plain_labels: list[tuple[int, str, str]] = []

    def add_text(self, subject: str, predicate: str, literal: Literal) -> None:
        language = literal.language or NO_LANGUAGE
        if predicate in _ROLES:
            self._builder.label(self._node(subject), _ROLES[predicate], language, literal.value)
        elif predicate in _NODE_TEXTS:
            self._node_texts.append((self._node(subject), language, literal.value))
        elif predicate in _PLAIN_LABELS:
            if not subject.startswith("_:") and len(literal.value) <= MAX_LABEL_CHARACTERS:
                self._plain_labels.append((self._node(subject), language, literal.value))
        elif predicate == _MADS + "authoritativeLabel" and "--" not in literal.value:
            self._builder.terms.append((self._node(subject), literal.value.strip()))
        elif predicate == _LATITUDE:
            self._builder.types[self._node(subject)] = TermType.PLACE
        elif predicate == _DEPRECATED and literal.value.strip().lower() in ("true", "1"):
            self._deprecate(subject)

    def add_link(self, subject: str, predicate: str, value: str) -> None:
        if predicate in _TYPING and (kind := _type_named(value)) is not None:
            node = self._node(subject)
            self._builder.types[node] = kind or self._builder.types.get(node, kind)
        if predicate in _LINKS:
            link, ends = _LINKS[predicate], [self._node(subject), self._node(value)]
            self._concepts.update(ends)
            if link == "narrower":
                link, ends = "broader", ends[::-1]
            self._builder.link(link, *ends)
        elif predicate in _MEMBERSHIP or (predicate, value) == (_TYPE, _SKOS + "Concept"):
            self._concepts.add(self._node(subject))
        elif predicate == _SKOS + "hasTopConcept":
            self._concepts.add(self._node(value))
        elif predicate in _NODE_ROLES:
            owner = (self._node(subject), _NODE_ROLES[predicate])
            self._text_owners[self._node(value)].append(owner)
        elif predicate in _REPLACED_BY:
            self._deprecate(subject, self._node(value))
        elif predicate == _TYPE and value in _GROUPS:
            self._others.add(self._node(subject))
        elif (predicate == _TYPE and value.endswith(_DEPRECATED_TYPES)) or (
            predicate == _STATUS and value.endswith("/DEPRECATED")
        ):
            self._deprecate(subject)
        elif predicate == _TYPE and not value.endswith("Concept"):
            self._of_other_types.add(self._node(subject))

    def finish(self) -> dict[str, Array]:
        self._label_owners()
        for node, language, text in self._plain_labels:
            if node in self._builder.deprecated:  # which often keep no other label
                self._builder.label(node, Role.HIDDEN, language, text)
        labelled = self._builder.with_preferred_label() - self._others
        # A publisher may have a preferred label too, but so may a concept of a type of its own.
        return self._builder.finish(labelled - (self._of_other_types - self._concepts) or labelled)

    def _label_owners(self) -> None:
        for holder, language, text in self._node_texts:
            for node, role in self._text_owners.get(holder, ()):
                self._builder.count_statement()  # owners times texts could far exceed the file
                self._builder.label(node, role, language, text)

    def _deprecate(self, subject: str, replacement: int | None = None) -> None:
        if not subject.startswith("_:"):
            self._builder.deprecate(self._node(subject), replacement)

    def _node(self, name: str) -> int:
        node = self._builder.node(name)
        if name.startswith("_:"):  # With no URI it cannot be a tag.
            self._others.add(node)
        return node
