"""Full-text search and facet counts on Solr."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.index.search import (
    KEYS_PER_SHARD,
    Facet,
    Found,
    Listing,
    Query,
    Results,
    Searcher,
    UncountableFieldError,
    View,
    ranked,
)
from phrasemill.index.solr import syntax
from phrasemill.index.solr.client import BadRequestError, Parameters, Server
from phrasemill.index.solr.cluster import PLAIN_SEARCH, collections
from phrasemill.index.solr.documents import revealed
from phrasemill.mappings.solr import Schema

_WRONG_TYPE = re.compile(r"Invalid (Number|Date)|For input string")


class SolrSearcher(Searcher):
    def __init__(self, server: Server, fields: Fields) -> None:
        self._server, self._fields = server, fields

    def browse(self, query: Query, view: View) -> Listing:
        keys, schema = self._fields.keyphrases, self._schema
        matching = self._matching(query)
        if matching is None:
            return Listing(0)
        counted = self.countable(view.counted)
        limits = dict.fromkeys(counted.values(), view.value_limit)
        if query.facet_limit and self._has_tags:
            limits[keys] = query.facet_limit
        parameters = {
            **matching,
            "fl": [schema.key, *view.paths(self._fields)],
            "rows": query.hit_limit,
            "start": query.offset,
            **{f"f.{name}.facet.limit": limit for name, limit in limits.items()},
            **({f"f.{keys}.facet.matches": query.prefix_pattern} if query.prefix_letters else {}),
        }
        try:
            found, counts = self._ask(parameters, list(limits))
        except BadRequestError as error:
            if _WRONG_TYPE.search(error.cause):  # no number is spelt like that
                return Listing(0)
            raise
        return Listing(
            found["numFound"],
            [self._found(document, view) for document in found["docs"]],
            counts.get(keys, []),
            {name: counts[exact] for name, exact in counted.items() if counts.get(exact)},
        )

    def background(self, keys: Sequence[str]) -> Results:
        name = self._fields.keyphrases
        listed = ",".join(re.sub(r"[\\,]", r"\\\g<0>", key) for key in keys)
        counted = [f"{{!terms={syntax.quoted(listed)}}}{name}"] if keys and self._has_tags else []
        everything = {"fq": syntax.no_children(self._schema), "rows": 0, "facet.limit": -1}
        found, counts = self._ask(everything, counted)
        return Results(found["numFound"], facets=counts.get(name, []))

    def exact_field(self, name: str) -> str | None:
        return exact_field(name, self._schema)

    @cached_property
    def _schema(self) -> Schema:
        return collections(self._server, self._server.index_name)[0].schema

    @property
    def _has_tags(self) -> bool:
        return self._schema.is_searchable(self._fields.keyphrases)

    def _matching(self, query: Query) -> Parameters | None:
        """The query as Solr parameters, or None if nothing can match."""
        keys, schema = self._fields.keyphrases, self._schema
        searched = list(filter(schema.is_searchable, self._fields.read))
        filters = [(self.exact_field(name) or "", value) for name, value in query.filters]
        if (
            query.is_unanswerable
            or ((query.facets or query.like) and not self._has_tags)
            or (query.terms and not searched)
            or not all(exact for exact, _ in filters)
        ):
            return None

        def anywhere(term: str) -> str:
            phrases = [_having(name, term) for name in searched]
            return syntax.combined(should=phrases + phrases[:1] * 2)  # the title counts thrice

        must = [*map(anywhere, query.terms)]
        if query.like:
            must.append(syntax.combined(should=[_having(keys, key) for key in query.like]))
        excluded = [_having(keys, key) for key in query.excluded if self._has_tags]
        exact = [*((keys, key) for key in query.facets), *filters]
        exact += [] if query.id is None else [(schema.key, query.id)]
        narrowing = [_having(name, value) for name, value in exact]
        return {
            "q": syntax.combined(must=must or ["*:*"], filter=narrowing, must_not=excluded),
            "fq": syntax.no_children(schema),
        }

    def _ask(
        self, parameters: Parameters, counted: list[str]
    ) -> tuple[Any, dict[str, list[Facet]]]:
        faceting = {
            "facet": str(bool(counted)).lower(),
            "facet.field": counted,
            "facet.mincount": 1,
            "facet.sort": "count",
            "facet.missing": "false",
            "facet.overrequest.count": KEYS_PER_SHARD,
        }
        server = self._server
        reply = server.request(
            server.index_name, "select", {**PLAIN_SEARCH, **faceting, **parameters}
        )
        counts = reply.get("facet_counts", {}).get("facet_fields", {})
        return reply["response"], {
            name: ranked(zip(flat[::2], flat[1::2], strict=True)) for name, flat in counts.items()
        }

    def _found(self, document: JsonObject, view: View) -> Found:
        source = revealed(document, self._fields)
        return Found.of(str(document[self._schema.key]), source, self._fields, view)


def _having(name: str, value: str) -> str:
    return f"{{!field f={syntax.quoted(name)} v={syntax.quoted(value)}}}"


def exact_field(name: str, schema: Schema) -> str | None:
    if schema.field(name) is None:
        return None
    # A copy that other fields feed as well would give away their values.
    copies = [
        target
        for target in schema.copies_of(name)
        if all(copy.pattern == name for copy in schema.copies_into(target))
    ]
    for candidate in (name, *copies):
        field = schema.field(candidate) or {}
        can_count = field.get("docValues") or (field.get("indexed") and field.get("uninvertible"))
        if can_count and not field.get("tokenized"):
            return candidate
    raise UncountableFieldError(
        name, "make it a string field with docValues, or copy it to one of its own"
    )
