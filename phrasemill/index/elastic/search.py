"""Full-text search and facet counts in the query DSL."""

from collections.abc import Sequence
from functools import cache, cached_property, partial

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.index.elastic.client import Server
from phrasemill.index.elastic.indexes import concrete_indexes
from phrasemill.index.elastic.queries import any_of, capabilities_of, nested_forms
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
from phrasemill.mappings.elastic import semantic_fields

_EXACT_TYPES = frozenset(
    {"keyword", "constant_keyword", "wildcard", "boolean", "date", "date_nanos", "ip", "version"}
    | {"byte", "short", "integer", "long", "unsigned_long"}
    | {"half_float", "float", "double", "scaled_float"}
)


class ElasticSearcher(Searcher):
    def __init__(self, server: Server, fields: Fields) -> None:
        self._server, self._fields = server, fields
        self._capabilities = cache(partial(capabilities_of, server))

    def browse(self, query: Query, view: View) -> Listing:
        fields = self._fields
        filters = [(self.exact_field(name), value) for name, value in query.filters]
        if query.is_unanswerable or not all(exact for exact, _ in filters):
            return Listing(0)
        counted = self.countable(view.counted)
        wanted = [{"field": exact, "size": view.value_limit} for exact in counted.values()]
        if query.facet_limit:
            prefix = {"include": query.prefix_pattern} if query.prefix_letters else {}
            wanted.append({"field": fields.keyphrases, "size": query.facet_limit, **prefix})
        page = {"size": query.hit_limit, "from": query.offset, "_source": view.paths(fields)}
        # Every reader opens the front page, which counts all there is. A refresh empties the cache.
        caching = {} if query.is_narrowed else {"request_cache": "true"}
        hits, counts = self._ask(self._matching(query, filters), page, wanted, **caching)
        return Listing(
            hits["total"]["value"],
            [Found.of(hit["_id"], hit.get("_source", {}), fields, view) for hit in hits["hits"]],
            counts[-1] if query.facet_limit else [],
            {name: facets for name, facets in zip(counted, counts, strict=False) if facets},
        )

    def background(self, keys: Sequence[str]) -> Results:
        wanted = {"field": self._fields.keyphrases, "size": len(keys), "include": list(keys)}
        hits, counts = self._ask({"match_all": {}}, {"size": 0}, [wanted] if keys else [])
        return Results(hits["total"]["value"], facets=counts[0] if keys else [])

    def exact_field(self, name: str) -> str | None:
        return exact_field(name, self._capabilities(name))

    def _anywhere(self, term: str) -> JsonObject:
        """Matches a word or phrase in the title, where it counts thrice, or in a text field."""
        queries = []
        for name in self._fields.read:
            boost = 3 if name == self._fields.title else 1
            capabilities = self._capabilities(name)
            how = {"type": "phrase", "fields": [name], "lenient": True, "zero_terms_query": "all"}
            query = {"multi_match": {"query": term, "boost": boost, **how}}
            if name in self._semantic_fields:  # which takes no multi_match, and no phrase
                query = {"match": {name: {"query": term, "boost": boost}}}
            queries += [query, *nested_forms(name, capabilities, query)]
        return any_of(queries)

    @cached_property
    def _semantic_fields(self) -> set[str]:
        """The semantic fields, from the mappings: the capabilities API calls them `text`."""
        indexes = concrete_indexes(self._server, self._server.index_name)
        return {name for index in indexes for name in semantic_fields(index.mapping)}

    def _matching(self, query: Query, filters: Sequence[tuple[str | None, str]]) -> JsonObject:
        fields = self._fields

        def having(keys: Sequence[str]) -> list[JsonObject]:
            return [{"term": {fields.keyphrases: key}} for key in keys]

        # Lenient, so that a word given for a number finds nothing and is no error.
        values = [{"match": {exact: {"query": value, "lenient": True}}} for exact, value in filters]
        ids = [] if query.id is None else [{"ids": {"values": [query.id]}}]
        return {
            "bool": {
                "must": [*map(self._anywhere, query.terms)],
                "filter": [*having(query.facets), *values, *ids],
                "must_not": having(query.excluded),
                "should": having(query.like),
                "minimum_should_match": min(1, len(query.like)),
            }
        }

    def _ask(
        self, matching: JsonObject, page: JsonObject, wanted: Sequence[JsonObject], **params: str
    ) -> tuple[JsonObject, list[list[Facet]]]:
        """The hits, and the counts of each `terms` aggregation that is wanted."""

        def send(page: JsonObject, named: dict[str, JsonObject]) -> JsonObject:
            aggs = {
                n: {"terms": {**terms, "shard_size": KEYS_PER_SHARD}} for n, terms in named.items()
            }
            body = {"query": matching, "aggs": aggs, "track_total_hits": True, **page}
            return dict(self._server.search(self._server.index_name, body, **params))

        named = {str(number): terms for number, terms in enumerate(wanted)}
        reply = send(page, named)
        counted = reply.get("aggregations", {})
        # Each shard sent only its own best keys. Counting just the winners again is exact.
        if unsure := {
            name: named[name] | {"include": [_key(bucket) for bucket in found["buckets"]]}
            for name, found in counted.items()
            if found.get("doc_count_error_upper_bound")
        }:
            counted |= send({"size": 0}, unsure)["aggregations"]
        buckets = (counted.get(name, {}).get("buckets", []) for name in named)
        return reply["hits"], [ranked((_key(b), b["doc_count"]) for b in each) for each in buckets]


def _key(bucket: JsonObject) -> str:
    """A bucket's value as text. For a date or a boolean, `key` is a number."""
    return str(bucket.get("key_as_string", bucket["key"]))


def exact_field(name: str, capabilities: JsonObject) -> str | None:
    """The field or sub-field that holds exact values, for filters and aggregations.

    `capabilities` are of the field, its parents and its children, each by type.
    """
    if name not in capabilities:
        return None
    if any(
        "nested" in kinds and f"{name}.".startswith(f"{n}.") for n, kinds in capabilities.items()
    ):
        raise UncountableFieldError(
            name, "it is nested; name a keyword field that is copied from it"
        )
    if "object" in capabilities[name]:
        raise UncountableFieldError(name, "it holds objects; name a field in them")
    children = sorted(other for other in capabilities if other.startswith(f"{name}."))
    for candidate in (name, f"{name}.keyword", *children):
        kinds = capabilities.get(candidate, {})
        if len(kinds) == 1 and all(
            kind in _EXACT_TYPES and can["aggregatable"] and can["searchable"]
            for kind, can in kinds.items()
        ):
            return candidate
    raise UncountableFieldError(
        name, "map it as a keyword, or give it a keyword sub-field, in every index that has it"
    )
