"""Says what an atomic update would destroy. Solr rebuilds the document from what it can return."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields, values_at
from phrasemill.mappings.solr import CURRENCY_CLASS, TEXT_CLASS, Schema, matches

SOLRS_OWN_FIELDS = ("_version_", "_root_", "_nest_path_", "_nest_parent_")
OWN_CHAIN = "phrasemill"
_DISTRIBUTOR = "Distributed"
# The start of each class's name. These leave our fragment alone, and add nothing to it.
_HARMLESS = (
    _DISTRIBUTOR, "AddSchemaFields", "FieldNameMutating", "IgnoreCommitOptimize", "Log", "Nested",
    "NumFieldLimiting", "Parse", "RemoveBlankField", "Run", "Tolerant", "TrimField",
)  # fmt: skip
# After the distributor they see the whole document, and a second pass changes nothing.
_HARMLESS_AFTERWARDS = ("DefaultValue", "Signature", "Timestamp", "UUID", "UniqFields")


def unreturned_fields(
    schema: Schema, names: Iterable[str], pure_copies: Collection[str]
) -> Iterator[str]:
    """Those that an update neither keeps nor rebuilds."""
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


def doubled_fields(schema: Schema, names: Iterable[str]) -> Iterator[str]:
    """Those that an update keeps and also makes again: a wildcard's targets, and subfields."""
    wildcards = [copy["dest"] for copy in schema.copy_fields if "*" in copy["dest"]]
    for name in names:
        if parent := schema.parent_of(name):
            if schema.is_returned(name) and schema.class_of(parent) != CURRENCY_CLASS:
                yield name
        elif (schema.field(name) or {}).get("stored") and any(matches(p, name) for p in wildcards):
            yield name


def leak_risks(schema: Schema, fields: Fields) -> Iterator[str]:
    """Where copyField would show our bookkeeping even when it is written as blanks."""
    for name in (fields.detail, fields.stamp):
        for target in schema.searchable_copies_of(name):
            if schema.class_of(target) != TEXT_CLASS:
                yield (
                    f"copyField would put the whole of our field {name} in {target}; narrow that "
                    "copyField, or give the field a name that it does not match"
                )


def fed_targets(schema: Schema, documents: Iterable[JsonObject]) -> set[str]:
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
    """A target writes a copy in its own way: 92 as `92.0`, or as `92.0,USD`."""
    if field_class.startswith((CURRENCY_CLASS, "Double", "Float")):
        with suppress(ValueError):
            return float(value.partition(",")[0])
    return value


def update_parameters(config: JsonObject, parameter_set: JsonObject) -> dict[str, str]:
    """The chain and the processors that a request of ours to /update would get."""
    shared = [
        entry
        for entry in _listed(config.get("initParams"))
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


def risky_processors(config: JsonObject, parameters: Mapping[str, str], key: str) -> Iterator[str]:
    """Those before the distributor see only our fragment, and would take it for the document."""
    chains = _chains(config)
    usual = next((c for c in chains.values() if str(c.get("default")).lower() == "true"), {})
    chain = chains.get(parameters.get("update.chain", ""), usual)

    def named(role: str) -> list[JsonObject]:
        names = f"{chain.get(role, '')},{parameters.get(role, '')}".replace(" ", "").split(",")
        known = config.get("updateProcessor", {})
        return [known.get(name, {"class": name}) for name in names if name]

    listed = [(processor, False) for processor in named("processor")]
    is_afterwards = False
    for processor in _listed(chain.get("")):
        listed.append((processor, is_afterwards))
        is_afterwards = is_afterwards or _class_of(processor).startswith(_DISTRIBUTOR)
    for processor, is_afterwards in [*listed, *((p, True) for p in named("post-processor"))]:
        name = _class_of(processor)
        makes_only_ids = name.startswith("UUID") and processor.get("fieldName", key) == key
        harmless = _HARMLESS + _HARMLESS_AFTERWARDS * is_afterwards
        if not makes_only_ids and not name.startswith(harmless):
            yield name


def _class_of(processor: JsonObject) -> str:
    """Without Solr's own package, so that nobody else's class passes for one of Solr's."""
    name = str(processor["class"])
    is_solrs = name.startswith(("solr.", "org.apache.solr."))
    return name.rpartition(".")[2] if is_solrs else name


def _chains(config: JsonObject) -> dict[str, JsonObject]:
    return {c.get("name", "-"): c for c in _listed(config.get("updateRequestProcessorChain"))}


def _listed(value: object) -> list[JsonObject]:
    """The Config API gives one entry bare, and several as a list."""
    return [entry for entry in values_at(value, "") if isinstance(entry, dict)]
