"""Collects a file's statements, in any order, and builds the arrays of a `Thesaurus`."""

import hashlib
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np

from phrasemill.core.arrays import Array, Ints
from phrasemill.core.document import TermType
from phrasemill.core.errors import VocabularyError
from phrasemill.core.hashes import hash_of
from phrasemill.core.languages import LANGUAGES, primary_code
from phrasemill.core.sparse import Table
from phrasemill.thesaurus.concepts import NO_LANGUAGE, NONE, Role, Strings

MAX_STATEMENTS = 20_000_000
MAX_LABEL_CHARACTERS = 1_000
MAX_URI_CHARACTERS = 2_000
_LONGEST_NOTE = 300
_MOST_REPLACEMENTS_IN_A_ROW = 20
# STW gives its places no type, and files them under Geographic names.
_GROUPS_OF_PLACES = ("http://zbw.eu/stw/thsys/g",)
_UNKNOWN_LANGUAGES = ("und", "mul", "zxx", "x")


class ThesaurusBuilder:
    """Collects labels and links by node. A node is any resource; only some are concepts."""

    def __init__(self) -> None:
        self._nodes: dict[str, int] = {}
        self._labels: list[tuple[int, int, str, str]] = []
        self._regional_preferred: set[int] = set()
        self._links = {"broader": array("i"), "related": array("i")}
        self._replacements: defaultdict[int, set[int]] = defaultdict(set)
        self.deprecated: set[int] = set()
        self.types: dict[int, TermType] = {}
        self.terms: list[tuple[int, str]] = []
        """Names of nodes that may be parts of a heading, and need not be concepts."""
        self._statements = 0

    def count_statement(self) -> None:
        self._statements += 1
        if self._statements > MAX_STATEMENTS:
            raise VocabularyError(f"it has more than the limit of {MAX_STATEMENTS:,} statements")

    def node(self, uri: str) -> int:
        self.count_statement()  # since every statement passes through here
        if len(uri) > MAX_URI_CHARACTERS:
            raise VocabularyError(f"a URI has over {MAX_URI_CHARACTERS:,} characters")
        return self._nodes.setdefault(uri, len(self._nodes))

    def label(self, node: int, role: Role, language: str, text: str) -> None:
        text = " ".join(unicodedata.normalize("NFC", text).split())
        if role == Role.NOTE:
            text = text[:_LONGEST_NOTE]
        elif len(text) > MAX_LABEL_CHARACTERS:
            raise VocabularyError(
                f"the label {text[:40]!r}... has over {MAX_LABEL_CHARACTERS:,} characters"
            )
        if text:
            if role == Role.PREFERRED and "-" in language:
                self._regional_preferred.add(len(self._labels))
            self._labels.append((node, role, _primary(language), text))

    def link(self, kind: str, source: int, target: int) -> None:
        self._links[kind].extend((source, target))

    def deprecate(self, node: int, replacement: int | None = None) -> None:
        self.deprecated.add(node)
        if replacement is not None:
            self._replacements[node].add(replacement)

    def with_preferred_label(self) -> set[int]:
        return {node for node, role, _, _ in self._labels if role == Role.PREFERRED}

    def finish(self, concepts: set[int]) -> dict[str, Array]:
        """Builds the arrays. Each node in `concepts` must have a preferred label."""
        live = concepts - self.deprecated
        if not live:
            raise VocabularyError("it has no concept with a preferred label")
        self._demote_regional_labels()
        kept = live | self.deprecated
        uris = sorted(uri for uri, node in self._nodes.items() if node in kept)
        nodes = [self._nodes[uri] for uri in uris]
        numbers = np.full(len(self._nodes), NONE)
        numbers[nodes] = np.arange(len(nodes))
        successors = np.array([self._successor(node, live) for node in nodes])
        live_numbers = np.where(np.isin(np.arange(len(numbers)), list(live)), numbers, NONE)
        arrays = {
            **Strings.arrays("uris", uris),
            "uri_hashes": np.fromiter(map(hash_of, uris), np.uint64, len(uris)),
            "current": np.where(successors == NONE, NONE, numbers[successors]),
            **self._label_arrays(numbers.tolist()),
            **self._link_arrays(live_numbers, len(uris)),
        }
        digest = hashlib.sha256()
        for values in arrays.values():
            digest.update(len(values).to_bytes(8))
            digest.update(values.astype(values.dtype.newbyteorder("<"), copy=False).data)
        # Types change no tag, so they are not in the digest.
        arrays |= self._type_arrays(nodes)
        return arrays | {"digest": np.frombuffer(digest.digest()[:8], np.uint8)}

    def _type_arrays(self, concepts: list[int]) -> dict[str, Array]:
        types = self.types | dict.fromkeys(self._below(_GROUPS_OF_PLACES), TermType.PLACE)
        preferred = ((node, text) for node, role, _, text in self._labels if role == Role.PREFERRED)
        votes = Counter(
            (hash_of(text), types[node])
            for node, text in chain(preferred, self.terms)
            if node in types
        )
        # `History` is a form in a few headings, and a topic in most.
        likeliest = dict(sorted(votes, key=lambda pair: (votes[pair], -pair[1])))
        terms = sorted(likeliest)
        return {
            "types": np.array([types.get(node, TermType.TOPIC) for node in concepts], np.uint8),
            "typed_terms": np.array(terms, np.uint64),
            "term_types": np.array([likeliest[term] for term in terms], np.uint8),
        }

    def _below(self, uris: Iterable[str]) -> set[int]:
        """The nodes with these URIs, and all their descendants by broader links."""
        found = {self._nodes[uri] for uri in uris if uri in self._nodes}
        links = np.array(self._links["broader"]).reshape(-1, 2)
        while found and (more := set(links[np.isin(links[:, 1], list(found)), 0].tolist()) - found):
            found |= more
        return found

    def _demote_regional_labels(self) -> None:
        """Makes a preferred `en-US` label alternative if there is one in `en`. SKOS allows both."""
        if not self._regional_preferred:
            return
        general = {
            (node, code)
            for place, (node, role, code, _) in enumerate(self._labels)
            if role == Role.PREFERRED and place not in self._regional_preferred
        }
        for place in self._regional_preferred:
            node, _, code, text = self._labels[place]
            if (node, code) in general:
                self._labels[place] = (node, Role.ALTERNATIVE, code, text)

    def _successor(self, node: int, live: set[int]) -> int:
        for _ in range(_MOST_REPLACEMENTS_IN_A_ROW):
            if node in live:
                return node
            if len(self._replacements.get(node, ())) != 1:
                break
            (node,) = self._replacements[node]
        return NONE

    def _label_arrays(self, numbers: list[int]) -> dict[str, Array]:
        labels = sorted({(numbers[n], *rest) for n, *rest in self._labels if numbers[n] != NONE})
        concepts, roles, codes, texts = zip(*labels, strict=True)
        if not {*LANGUAGES, NO_LANGUAGE} & set(codes):
            raise VocabularyError(
                f"its labels are in {', '.join(sorted(set(codes)))}, and phrasemill reads "
                f"{', '.join(LANGUAGES)}"
            )
        languages = {code: number for number, code in enumerate(sorted(set(codes)))}
        return {
            **Strings.arrays("texts", texts),
            **Strings.arrays("languages", languages),
            "label_concept": np.array(concepts, np.int32),
            "label_role": np.array(roles, np.uint8),
            "label_language": np.array([languages[code] for code in codes], np.int32),
        }

    def _link_arrays(self, numbers: Ints, count: int) -> dict[str, Array]:
        broader, related = (
            numbers[np.array(self._links[kind], np.int64)].reshape(-1, 2)
            for kind in ("broader", "related")
        )
        arrays: dict[str, Array] = {}
        for name, pairs in {
            "broader": broader,
            "narrower": broader[:, ::-1],
            "related": np.vstack([related, related[:, ::-1]]),
        }.items():
            pairs = pairs[(pairs != NONE).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]
            sources, targets = np.divmod(np.unique(pairs[:, 0] * count + pairs[:, 1]), count)
            arrays |= Table.of(count, sources, targets, np.ones(len(targets))).arrays(name)
        return arrays


def _primary(language: str) -> str:
    code = primary_code(language)
    return NO_LANGUAGE if code in _UNKNOWN_LANGUAGES else code
