"""Says what an atomic update would destroy. Solr rebuilds the document from what it can return."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from phrasemill.core.errors import UnsafeIndexError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, values_at
from phrasemill.core.settings import Settings
from phrasemill.mappings.our_fields import declared_fields, occupied_risk, other_name
from phrasemill.mappings.solr import (
    CURRENCY_CLASS,
    STRING_CLASS,
    TEXT_CLASS,
    Schema,
    matches,
    our_fields,
    serves,
)

SOLRS_OWN_FIELDS = ("_version_", "_root_", "_nest_path_", "_nest_parent_")
OWN_CHAIN = "phrasemill"
ANONYMOUS_CHILDREN = "updating a parent would delete its anonymous child documents"
NO_VERSION_FIELD = "it has no _version_ field to make a write conditional"
NO_UPDATE_LOG = "it has no update log, so its documents have no _version_"
_DISTRIBUTOR = "Distributed"
# The start of each class's name. These leave our fragment alone, and add nothing to it.
_HARMLESS = (
    _DISTRIBUTOR, "AddSchemaFields", "FieldNameMutating", "IgnoreCommitOptimize", "Log", "Nested",
    "NumFieldLimiting", "Parse", "RemoveBlankField", "Run", "Tolerant", "TrimField",
)  # fmt: skip
# After the distributor they see the whole document, and a second pass changes nothing.
_HARMLESS_AFTERWARDS = ("DefaultValue", "Signature", "Timestamp", "UUID", "UniqFields")


def refuse(collection: str, risks: list[str]) -> None:
    if risks:
        raise UnsafeIndexError(
            f"Refusing to update {collection!r}: {'; '.join(risks)}. "
            "Tag the records before they are indexed instead, with `phrasemill enrich`."
        )


def require_readable(collection: str, schema: Schema, fields: Fields) -> None:
    """Refuses a schema in which we could not read the text, or make a write conditional."""
    if "_version_" not in schema.fields:
        refuse(collection, [NO_VERSION_FIELD])
    for name in fields.read:
        if sources := {copy.pattern for copy in schema.copies_into(name)}:
            raise UnsafeIndexError(
                f"The field {name!r} of {collection!r} is a copy, which Solr does not give "
                f"back. Name its sources ({_listed(sources)}) with --text-field or --title-field."
            )


def schema_risks(
    schema: Schema, names: list[str], pure_copies: Collection[str], has_values: Callable[[str], int]
) -> Iterator[str]:
    """What an update would do to the fields that a shard has, whichever document it is for."""
    unreturned = unreturned_fields(schema, names, pure_copies)
    if lost := [n for n in unreturned if not schema.can_find_values(n) or has_values(n)]:
        targets = [name for name in lost if any(schema.copies_into(name))]
        hint = f" (if only copyField fills {_listed(targets)}, say so with --pure-copy)"
        yield f"an update would destroy what is not stored: {_listed(lost)}{hint * bool(targets)}"
    if doubled := list(_doubled_fields(schema, names)):
        yield f"an update would repeat the values that Solr itself has put in {_listed(doubled)}"


def chain_risks(config: JsonObject, parameters: Mapping[str, str], key: str) -> Iterator[str]:
    if risky := list(_risky_processors(config, parameters, key)):
        yield (
            f"the update processor {_listed(risky)} could change other fields "
            f"(an update chain named {OWN_CHAIN} is used instead, if there is one)"
        )


def document_risks(
    schema: Schema, ids: set[str], family: list[JsonObject], having: Mapping[str, int]
) -> Iterator[str]:
    """What an update would do to these documents. `family` holds them and their children.

    `having` counts, for each field, the family's documents that have it in the index. Under
    `_root_` it counts those that belong to a document outside `ids`.
    """
    returning = Counter(name for document in family for name in document)
    if hidden := [name for name in having if name != "_root_" and having[name] > returning[name]]:
        yield f"an update would destroy {_listed(hidden)}, not stored when it was indexed"
    if fed := _fed_targets(schema, family):
        yield f"an update would destroy values sent straight to the copyField target {_listed(fed)}"
    tops = top_documents(schema, family)
    # A family shares one version.
    has_twins = len({document.get("_version_") for document in tops.values()}) < len(tops)
    if having.get("_root_") or has_twins or tops.keys() - ids:
        yield ANONYMOUS_CHILDREN


def top_documents(schema: Schema, family: list[JsonObject]) -> dict[str, JsonObject]:
    """The documents that are not labelled children, by id."""
    return {str(d[schema.key]): d for d in family if "_nest_path_" not in d}


def fields_to_add(
    collection: str,
    schema: Schema,
    settings: Settings,
    in_use: Collection[str],
    has_foreign: Callable[[str], bool],
) -> list[JsonObject]:
    """Declares those of our fields that the schema lacks. Refuses if any would do harm."""
    fields, classes = settings.fields, schema.classes
    risks, lacking = [] if settings.is_removal else list(_leak_risks(schema, fields)), []
    for name, use in declared_fields(fields).items():
        if serves(schema, name, use):
            if name in in_use and has_foreign(name):
                risks.append(occupied_risk(name, fields))
        elif name in schema.fields or name in in_use or any(schema.copies_into(name)):
            risks.append(f"the field {name} cannot hold tags as it is; {other_name(name, fields)}")
        else:
            lacking.append(name)
    strings = sorted(
        (n for n in classes if classes[n] == STRING_CLASS), key=lambda n: n != "string"
    )
    if lacking and not strings:
        risks.append(f"its schema has no field type of class solr.{STRING_CLASS}")
    if risks:
        raise UnsafeIndexError(f"Refusing to write to {collection!r}: {'; '.join(risks)}.")
    return [d for d in our_fields(fields, *strings[:1]) if d["name"] in lacking]


def unreturned_fields(
    schema: Schema, names: Iterable[str], pure_copies: Collection[str]
) -> Iterator[str]:
    """The fields that an atomic update neither keeps nor rebuilds."""
    for name in names:
        if name in SOLRS_OWN_FIELDS or schema.is_returned(name) or not schema.is_searchable(name):
            continue
        if schema.parent_of(name):  # rebuilt from its parent, which is judged itself
            continue
        sources = [copy.pattern for copy in schema.copies_into(name)]
        # A schemaless core makes a `*_str` copy of each text field by itself.
        is_pure = name in pure_copies or sources == [name.removesuffix("_str")]
        if not (sources and is_pure and all("*" in s or schema.is_returned(s) for s in sources)):
            yield name


def _doubled_fields(schema: Schema, names: Iterable[str]) -> Iterator[str]:
    """The fields whose values an update would duplicate: wildcard copy targets, and subfields."""
    wildcards = [copy["dest"] for copy in schema.copy_fields if "*" in copy["dest"]]
    for name in names:
        if parent := schema.parent_of(name):
            if schema.is_returned(name) and schema.class_of(parent) != CURRENCY_CLASS:
                yield name
        elif (schema.field(name) or {}).get("stored") and any(matches(p, name) for p in wildcards):
            yield name


def _leak_risks(schema: Schema, fields: Fields) -> Iterator[str]:
    """Where copyField would show our bookkeeping even when it is written as blanks."""
    for name in (fields.detail, fields.stamp):
        for target in schema.searchable_copies_of(name):
            if schema.class_of(target) != TEXT_CLASS:
                yield (
                    f"copyField would put the whole of our field {name} in {target}; narrow that "
                    "copyField, or give the field a name that it does not match"
                )


def _fed_targets(schema: Schema, documents: Iterable[JsonObject]) -> set[str]:
    """The copyField targets that hold a value which no source has."""
    fed = set()
    documents = list(documents)
    for name in {name for document in documents for name in document}:
        copies = list(schema.copies_into(name))
        for document in documents if copies else ():
            copied = {
                _as_held(str(value)[: copy.most_characters], schema.class_of(name))
                for copy in copies
                for source in document
                if source != name and matches(copy.pattern, source)
                for value in values_at(document[source], "")
            }
            held = values_at(document.get(name), "")
            if any(_as_held(str(value), schema.class_of(name)) not in copied for value in held):
                fed.add(name)
    return fed


def _as_held(value: str, field_class: str) -> str | float:
    """Normalises a value for comparison: a copy target may hold 92 as `92.0` or `92.0,USD`."""
    if field_class.startswith((CURRENCY_CLASS, "Double", "Float")):
        with suppress(ValueError):
            return float(value.partition(",")[0])
    return value


def update_parameters(config: JsonObject, parameter_set: JsonObject) -> dict[str, str]:
    """The chain and the processors that a request of ours to /update would get."""
    shared = [
        entry
        for entry in _entries(config.get("initParams"))
        if any(
            matches(path.strip().replace("/**", "*"), "/update")
            for path in entry.get("path", "").split(",")
        )
    ]
    settings = [*shared, config["requestHandler"]["/update"]]
    ours = {"update.chain": OWN_CHAIN} if OWN_CHAIN in _chains(config) else {}
    layers = [
        *(entry.get("defaults", {}) for entry in settings),
        parameter_set,
        ours,
        *(entry.get(kind, {}) for entry in settings for kind in ("appends", "invariants")),
    ]
    wanted = ("update.chain", "processor", "post-processor")
    return {name: str(layer[name]) for layer in layers for name in wanted if name in layer}


def _risky_processors(config: JsonObject, parameters: Mapping[str, str], key: str) -> Iterator[str]:
    """The update processors that could change other fields.

    Those before the distributor see only our partial update, and would take it for the document.
    """
    chains = _chains(config)
    usual = next((c for c in chains.values() if str(c.get("default")).lower() == "true"), {})
    chain = chains.get(parameters.get("update.chain", ""), usual)

    def named(role: str) -> list[JsonObject]:
        names = f"{chain.get(role, '')},{parameters.get(role, '')}".replace(" ", "").split(",")
        known = config.get("updateProcessor", {})
        return [known.get(name, {"class": name}) for name in names if name]

    listed = [(processor, False) for processor in named("processor")]
    is_afterwards = False
    for processor in _entries(chain.get("")):
        listed.append((processor, is_afterwards))
        is_afterwards = is_afterwards or _class_of(processor).startswith(_DISTRIBUTOR)
    for processor, is_afterwards in [*listed, *((p, True) for p in named("post-processor"))]:
        name = _class_of(processor)
        makes_only_ids = name.startswith("UUID") and processor.get("fieldName", key) == key
        harmless = _HARMLESS + _HARMLESS_AFTERWARDS * is_afterwards
        if not makes_only_ids and not name.startswith(harmless):
            yield name


def _class_of(processor: JsonObject) -> str:
    """A processor's class name. Only Solr's package is stripped, so no other passes for Solr's."""
    name = str(processor["class"])
    is_solrs = name.startswith(("solr.", "org.apache.solr."))
    return name.rpartition(".")[2] if is_solrs else name


def _chains(config: JsonObject) -> dict[str, JsonObject]:
    return {c.get("name", "-"): c for c in _entries(config.get("updateRequestProcessorChain"))}


def _entries(value: object) -> list[JsonObject]:
    """A Config API value as a list. The API gives one entry bare, and several as a list."""
    return [entry for entry in values_at(value, "") if isinstance(entry, dict)]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
