"""Asks a shard for the facts from which `mappings.solr_safety` judges an atomic update."""

from collections import defaultdict
from collections.abc import Collection as Names

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.index.solr import syntax
from phrasemill.index.solr.cluster import Collection, Shard
from phrasemill.mappings import solr_safety
from phrasemill.mappings.solr import Schema
from phrasemill.mappings.solr_safety import SOLRS_OWN_FIELDS

_SAMPLE = 50
_LARGEST_FAMILY = 100_000


def require_safe(collection: Collection, fields: Fields, pure_copies: Names[str]) -> None:
    """Refuses a collection that atomic updates would damage. Called before a run.

    Makes every cheap check, and samples each shard's oldest and newest documents.
    """
    schema = collection.schema
    solr_safety.require_readable(collection.name, schema, fields)
    for shard in collection.shards:
        sample = [
            document
            for order in ("asc", "desc")
            for document in shard.select(
                {
                    "fq": syntax.no_children(schema),
                    "rows": _SAMPLE,
                    "sort": f"_version_ {order}",
                    "fl": f"{schema.key},_version_",
                }
            )["response"]["docs"]
        ]
        if not all(document.get("_version_") for document in sample):
            solr_safety.refuse(collection.name, [solr_safety.NO_UPDATE_LOG])
        checked_documents(collection, shard, {str(d[schema.key]) for d in sample}, pure_copies)
        if _has_anonymous_children(collection, shard):
            solr_safety.refuse(collection.name, [solr_safety.ANONYMOUS_CHILDREN])


def checked_documents(
    collection: Collection, shard: Shard, ids: set[str], pure_copies: Names[str]
) -> dict[str, JsonObject]:
    """Checks before each write that the documents are safe to update, or refuses.

    Returns them by id, as searches show them.
    """
    names = shard.field_names()
    schema = collection.schema_in(shard)  # after the names, so that it knows each of them
    findable = [
        name
        for name in filter(schema.can_find_values, names)
        if schema.is_returned(name) and name not in SOLRS_OWN_FIELDS
    ]
    asked = {name: syntax.combined(filter=[syntax.has_value(name)]) for name in findable}
    wanted = [syntax.one_of(schema.key, ids)]
    if "_root_" in names:
        wanted.append(syntax.one_of("_root_", ids))
        asked["_root_"] = syntax.combined(filter=["_root_:*"], must_not=wanted[1:])
    reply = shard.select(
        {
            "fq": syntax.combined(should=wanted) if ids else "-*:*",
            "fl": "*,_nest_path_",
            "rows": _LARGEST_FAMILY,
            "facet": "true",
            "facet.query": [
                query.replace("{!bool ", f"{{!bool key={number} ", 1)
                for number, query in enumerate(asked.values())
            ],
        }
    )
    family = reply["response"]["docs"]
    counted = reply["facet_counts"]["facet_queries"]
    having = {name: counted[str(number)] for number, name in enumerate(asked)}
    # A commit since the names were listed may have brought a new field.
    if set(shard.field_names()) - set(names):
        return checked_documents(collection, shard, ids, pure_copies)

    risks = [
        *solr_safety.schema_risks(
            schema, names, pure_copies, lambda name: shard.count(syntax.has_value(name))
        ),
        *solr_safety.chain_risks(collection.config, update_parameters(collection), schema.key),
    ]
    if len(family) < reply["response"]["numFound"] or shard.hides_documents():
        risks.append("its /select handler leaves out documents, so they cannot be checked")
    risks += solr_safety.document_risks(schema, ids, family, having)
    solr_safety.refuse(collection.name, risks)
    return solr_safety.top_documents(schema, family)


def withheld_fields(schema: Schema, shard: Shard, ids: list[str]) -> dict[str, list[str]]:
    """For each id, what the committed document has that Solr does not give back."""
    withheld: dict[str, list[str]] = defaultdict(list)
    names, wanted = shard.field_names(), syntax.one_of(schema.key, ids)
    for name in solr_safety.unreturned_fields(schema, names, pure_copies=names):
        having = [syntax.has_value(name)] * schema.can_find_values(name)
        found = shard.select({"fq": [wanted, *having], "fl": schema.key, "rows": len(ids)})
        for document in found["response"]["docs"]:
            withheld[str(document[schema.key])].append(name)
    if "_root_" in names:
        children = syntax.combined(filter=[syntax.one_of("_root_", ids)], must_not=[wanted])
        for name in ids if shard.count(children) else ():
            if shard.count(syntax.one_of("_root_", [name])) > 1:
                withheld[name].append("child documents")
    return withheld


def update_parameters(collection: Collection) -> dict[str, str]:
    usual = collection.parameter_sets.get("_UPDATE", {})
    return solr_safety.update_parameters(collection.config, usual)


def _has_anonymous_children(collection: Collection, shard: Shard) -> bool:
    if "_root_" not in collection.schema.fields:
        return False
    # Walking the terms needs no memory, and passes over those of a single document at once.
    how = {
        "field": "_root_",
        "method": "enum",
        "mincount": 2,
        "limit": 1,
        "sort": "index",
        "enum.cache.minDf": 1000,
    }
    facets = {f"facet.{name}": str(value) for name, value in how.items()}
    search = {"fq": syntax.no_children(collection.schema), "rows": 0, "facet": "true", **facets}
    return bool(shard.select(search)["facet_counts"]["facet_fields"]["_root_"])
