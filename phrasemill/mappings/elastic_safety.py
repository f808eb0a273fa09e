"""Says what writing tags would do to an Elasticsearch or OpenSearch index.

`mapping` and `settings` are one concrete index's, with the settings flat.
"""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum, auto
from fnmatch import fnmatchcase

from phrasemill.core.exact_json import JsonObject, Number, numbers_in
from phrasemill.core.fields import Fields, values_at
from phrasemill.mappings.elastic import (
    fields_of_type,
    is_data_stream,
    mapped_fields,
    semantic_fields,
    serves,
)
from phrasemill.mappings.our_fields import declared_fields, other_name

_FORBIDDING_SETTINGS = {
    "index.append_only.enabled": "it is append-only",
    "index.disable_sequence_numbers": "it has no sequence numbers to make a write conditional",
    "index.verified_before_close": "it is closed",
    "index.blocks.write": "it has a write block",
    "index.blocks.read_only": "it is read-only",
    "index.blocks.read_only_allow_delete": "it is read-only, perhaps because its disk is full",
}
# Elasticsearch can leave these out of the _source that it returns.
_HIDDEN_TYPES = ("dense_vector", "sparse_vector", "rank_vectors")
_STORING_MODES = ("standard", "lookup")
# From this index version on, Elasticsearch keeps the results of inference apart from the field.
_SEMANTIC_FORMAT_VERSION = 8_524_000
_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
MIN_DELETE_MEMORY_SECONDS = 60


def update_risks(mapping: JsonObject, settings: JsonObject, fields: Fields) -> Iterator[str]:
    """Reasons not to write to this index at all."""
    source = mapping.get("_source", {})
    names = [name for name, _ in mapped_fields(mapping) if name not in fields.written]
    mode = str(source.get("mode") or settings.get("index.mapping.source.mode", "")).lower()
    if source.get("enabled") is False or mode == "disabled":
        yield f"_source is disabled, so an update would lose every field ({_listed(names)})"
    elif source.get("includes") or source.get("excludes"):
        lost = [name for name in names if not _is_kept(name, source)]
        at_risk = _listed(lost or source.get("excludes") or ["any field not under includes"])
        yield f"_source leaves out fields, which an update would destroy: {at_risk}"
    elif mode not in ("", "stored") or settings.get("index.derived_source.enabled") == "true":
        yield f"_source is rebuilt, not stored, so an update could alter {_listed(names)}"
    index_mode = str(settings.get("index.mode", "standard")).lower()
    if index_mode not in _STORING_MODES and (index_mode, mode) != ("logsdb", "stored"):
        yield f"in the index mode {index_mode}, an update is not known to keep _source as it is"
    if str(mapping.get("subobjects")).lower() == "false":
        yield f"with `subobjects: false` it cannot map our field {fields.detail}, an object"
    if copies := _legacy_semantic_copies(mapping, settings):
        yield (
            f"copy_to fills {_listed(copies)}, and in its old semantic_text format the server "
            "rejects our updates; reindex it on Elasticsearch 8.18 or later"
        )
    for setting, reason in _FORBIDDING_SETTINGS.items():
        if settings.get(setting) == "true":
            yield f"{reason} ({setting})"
    for name, use in declared_fields(fields).items():
        existing = mapping.get("properties", {}).get(name)
        if existing is not None and not serves(existing, use):
            yield (
                f"the field {name} is already mapped in a way that cannot hold tags (as "
                f"{existing.get('type', 'object')}); {other_name(name, fields)}"
            )


def rewrite_risk(mapping: JsonObject, settings: JsonObject) -> str | None:
    """A reason not to write a whole document back, which some documents need."""
    pipeline = settings.get("index.final_pipeline", "_none")
    if pipeline != "_none":
        return f"the final pipeline {pipeline!r} would run again and could change it"
    hidden = [*fields_of_type(mapping, *_HIDDEN_TYPES), *semantic_fields(mapping)]
    return f"the vectors in {_listed(hidden)} could be lost" if hidden else None


def version_keeping_risk(mapping: JsonObject, settings: JsonObject) -> str | None:
    """A reason not to write a whole document back at the version number that it has."""
    if is_data_stream(mapping):
        return "a data stream takes no version numbers"
    memory = re.fullmatch(r"(\d+)\s*([a-z]+)", settings.get("index.gc_deletes", "60s").lower())
    if not memory or int(memory[1]) * _SECONDS.get(memory[2], 0) < MIN_DELETE_MEMORY_SECONDS:
        return "index.gc_deletes is under 60s, so a deleted document could come back"
    return rewrite_risk(mapping, settings)


def _legacy_semantic_copies(mapping: JsonObject, settings: JsonObject) -> list[str]:
    created = int(settings.get("index.version.created", _SEMANTIC_FORMAT_VERSION))
    is_legacy = settings.get("index.mapping.semantic_text.use_legacy_format") == "true"
    if not is_legacy and created >= _SEMANTIC_FORMAT_VERSION:
        return []
    targets = {target for _, how in mapped_fields(mapping) for target in values_at(how, "copy_to")}
    return [name for name in semantic_fields(mapping) if name in targets]


def _is_kept(name: str, source: JsonObject) -> bool:
    def matches(patterns: list[str]) -> bool:
        return any(fnmatchcase(name, p) or fnmatchcase(name, f"{p}.*") for p in patterns)

    return matches(source.get("includes") or ["*"]) and not matches(source.get("excludes", []))


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 30} more" if len(names) > 30 else ""
    return ", ".join(names[:30]) + more


class WriteMode(Enum):
    """How tags get into a document."""

    SAME_VERSION = auto()
    """The whole document, at the version number that it has."""
    WHOLE = auto()
    """The whole document, if its sequence number is unchanged."""
    PARTIAL = auto()
    SCRIPT = auto()


class WritePolicy:
    """Chooses a write that changes nothing else about a document, not even its version number.

    An update takes the next version number, which an application that numbers its own versions is
    about to use. Nothing tells such an application's 1, 2, 3 from the server's. So the usual write
    sends the whole document back at the version that it has, with `external_gte`. Any later write
    or delete has a higher version, and makes ours fail.

    Where that write is not safe, the write is conditional on the sequence number. It is a partial
    update, unless that would respell a number (`1.10` as `1.1`) or need a script.
    """

    def __init__(self, mapping: JsonObject, settings: JsonObject) -> None:
        self._takes_no_scripts = bool(semantic_fields(mapping))
        self._rewrite_risk = rewrite_risk(mapping, settings)
        self._keeping_risk = version_keeping_risk(mapping, settings)

    def mode(self, source: JsonObject, *, is_external: bool, is_removal: bool) -> WriteMode | str:
        """The way to write, or the reason why there is none."""
        if not self._keeping_risk:
            return WriteMode.SAME_VERSION
        if is_external:
            return f"its version is external, and {self._keeping_risk}"
        respelled = [number for number in numbers_in(source) if _is_respelled(number)]
        if (respelled or is_removal) and not self._rewrite_risk:
            return WriteMode.WHOLE
        if damaged := next(filter(_loses_digits, respelled), None):
            return (
                f"an update would drop digits of the number {damaged}, and if the document "
                f"were written whole, {self._rewrite_risk}"
            )
        return WriteMode.SCRIPT if is_removal and not self._takes_no_scripts else WriteMode.PARTIAL


def external_version_risks(mapping: JsonObject, settings: JsonObject) -> Iterator[str]:
    """Reasons not to write to this index, if another application numbers its versions."""
    if risk := version_keeping_risk(mapping, settings):
        yield f"its versions are external, so whole documents must be written, but {risk}"


def is_external(version: int, seq_no: int) -> bool:
    """Whether a version number must have been set by an application.

    The server's own counter cannot exceed the number of writes to the shard.
    """
    return version > seq_no + 1


def _is_respelled(number: Number) -> bool:
    """Whether an update would reformat the number, which changes its value in a keyword field."""
    return _as_java_prints(number) != str(number)


def _loses_digits(number: Number) -> bool:
    written, kept = Decimal(str(number)), Decimal(_as_java_prints(number))
    return written != kept or len(written.as_tuple().digits) > len(kept.as_tuple().digits)


def _as_java_prints(number: Number) -> str:
    value = float(str(number))
    if value == 0 or 1e-3 <= abs(value) < 1e7 or math.isinf(value):
        return repr(value)
    digits, _, exponent = f"{Decimal(repr(value)).normalize():E}".partition("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"
