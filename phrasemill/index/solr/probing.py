"""Asks a shard whether atomic updates would destroy anything that is committed."""

from collections import Counter, defaultdict
from collections.abc import Collection as Names
from collections.abc import Iterator

from phrasemill.core.errors import UnsafeIndexError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.index.solr import syntax
from phrasemill.index.solr.shards import Collection, Shard
from phrasemill.mappings import solr_safety
from phrasemill.mappings.solr import Schema
from phrasemill.mappings.solr_safety import OWN_CHAIN, SOLRS_OWN_FIELDS

_SAMPLE = 50
_LARGEST_FAMILY = 100_000
_ANONYMOUS_CHILDREN = "updating a parent would delete its anonymous child documents"


def require_safe(collection: Collection, fields: Fields, pure_copies: Names[str]) -> None:
    """Before a run: the whole of what is cheap to ask, and the oldest and newest documents."""
    schema = collection.schema
    if "_version_" not in schema.fields:
        _refuse(collection, ["it has no _version_ field to make a write conditional"])
    for name in fields.read:
        if sources := {copy.pattern for copy in schema.copies_into(name)}:
            raise UnsafeIndexError(
                f"The field {name!r} of {collection.name!r} is a copy, which Solr does not give "
                f"back. Name its sources ({_listed(sources)}) with --text-field or --title-field."
            )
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
            _refuse(collection, ["it has no update log, so its documents have no _version_"])
        checked_documents(collection, shard, {str(d[schema.key]) for d in sample}, pure_copies)
        if _has_anonymous_children(collection, shard):
            _refuse(collection, [_ANONYMOUS_CHILDREN])


def checked_documents(
    collection: Collection, shard: Shard, ids: set[str], pure_copies: Names[str]
) -> dict[str, JsonObject]:
    """Before each write: the documents as searches show them, if those are safe to update."""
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
    returning = Counter(name for document in family for name in document)
    # A commit since the names were listed may have brought a new field.
    if set(shard.field_names()) - set(names):
        return checked_documents(collection, shard, ids, pure_copies)

    risks = list(_standing_risks(collection, shard, schema, names, pure_copies))
    if len(family) < reply["response"]["numFound"] or shard.hides_documents():
        risks.append("its /select handler leaves out documents, so they cannot be checked")
    if hidden := [name for name in findable if having[name] > returning[name]]:
        risks.append(f"an update would destroy {_listed(hidden)}, not stored when it was indexed")
    if fed := solr_safety.fed_targets(schema, family):
        risks.append(
            f"an update would destroy values sent straight to the copyField target {_listed(fed)}"
        )
    tops = {str(d[schema.key]): d for d in family if "_nest_path_" not in d}
    # A family shares one version.
    has_twins = len({document.get("_version_") for document in tops.values()}) < len(tops)
    if having.get("_root_") or has_twins or tops.keys() - ids:
        risks.append(_ANONYMOUS_CHILDREN)
    _refuse(collection, risks)
    return tops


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


def _standing_risks(
    collection: Collection, shard: Shard, schema: Schema, names: list[str], pure_copies: Names[str]
) -> Iterator[str]:
    unreturned = solr_safety.unreturned_fields(schema, names, pure_copies)
    if lost := [
        name
        for name in unreturned
        if not schema.can_find_values(name) or shard.count(syntax.has_value(name))
    ]:
        targets = [name for name in lost if any(schema.copies_into(name))]
        hint = f" (if only copyField fills {_listed(targets)}, say so with --pure-copy)"
        yield f"an update would destroy what is not stored: {_listed(lost)}{hint * bool(targets)}"
    if doubled := list(solr_safety.doubled_fields(schema, names)):
        yield f"an update would repeat the values that Solr itself has put in {_listed(doubled)}"
    chain = update_parameters(collection)
    if risky := list(solr_safety.risky_processors(collection.config, chain, schema.key)):
        yield (
            f"the update processor {_listed(risky)} could change other fields "
            f"(an update chain named {OWN_CHAIN} is used instead, if there is one)"
        )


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


def _refuse(collection: Collection, risks: list[str]) -> None:
    if risks:
        raise UnsafeIndexError(
            f"Refusing to update {collection.name!r}: {'; '.join(risks)}. "
            "Tag the records before they are indexed instead, with `phrasemill enrich`."
        )


def _listed(names: Names[str]) -> str:
    return ", ".join(sorted(names))
