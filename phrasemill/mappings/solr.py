"""A Solr schema, and our fields in one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import Fields
from phrasemill.mappings.our_fields import Use, declared_fields

_PROPERTIES_FOR: dict[Use, JsonObject] = {
    Use.FACET: {"indexed": True, "stored": True, "docValues": True, "multiValued": True},
    Use.FILTER: {"indexed": True, "stored": True, "docValues": False, "multiValued": False},
    Use.DISPLAY: {"indexed": False, "stored": True, "docValues": False, "multiValued": False},
}
STRING_CLASS = "StrField"
TEXT_CLASS = "TextField"
CURRENCY_CLASS = "CurrencyFieldType"
# These index a value as several subfields, such as `price____l_ns`, `box__minX` or `place_0_d`.
_COMPOUND_CLASSES = (CURRENCY_CLASS, "BBoxField", "PointType")
_SUBFIELD = re.compile(r"(.+?)(?:___.+|__(?:m(?:in|ax)[XY]|xdl)|_\d_.+)")


@dataclass(frozen=True)
class Copy:
    """Where a copyField target gets values from."""

    pattern: str
    most_characters: int | None


@dataclass(frozen=True)
class Schema:
    """A Solr schema, as the Schema API describes it with `showDefaults`."""

    key: str
    fields: dict[str, JsonObject]
    dynamic_fields: dict[str, JsonObject]
    copy_fields: list[JsonObject]
    classes: dict[str, str]
    """The class of each field type."""

    def field(self, name: str) -> JsonObject | None:
        if name in self.fields:
            return self.fields[name]
        patterns = [pattern for pattern in self.dynamic_fields if matches(pattern, name)]
        return self.dynamic_fields[max(patterns, key=len)] if patterns else None

    def is_returned(self, name: str) -> bool:
        """Whether Solr can give the values back, which is how an atomic update keeps them."""
        field = self.field(name) or {}
        as_stored = field.get("docValues") and field.get("useDocValuesAsStored")
        return bool(field.get("stored") or as_stored)

    def is_searchable(self, name: str) -> bool:
        field = self.field(name) or {}
        return bool(field.get("indexed") or field.get("docValues"))

    def class_of(self, name: str) -> str:
        return self.classes.get((self.field(name) or {}).get("type", ""), "")

    def parent_of(self, name: str) -> str | None:
        """The compound field that Solr makes this subfield from."""
        subfield = _SUBFIELD.fullmatch(name)
        return subfield[1] if subfield and self.class_of(subfield[1]) in _COMPOUND_CLASSES else None

    def can_find_values(self, name: str) -> bool:
        """Whether `name:*` works. Solr answers it with an error for vectors and compound fields."""
        kind = self.class_of(name)
        is_special = "Vector" in kind or kind in _COMPOUND_CLASSES or self.parent_of(name)
        return self.is_searchable(name) and not is_special

    def copies_of(self, name: str) -> Iterator[str]:
        """The targets that copyField gives this field's values to."""
        for copy in self.copy_fields:
            if matches(copy["source"], name):
                start, star, end = copy["source"].partition("*")
                stem = name.removeprefix(start).removesuffix(end) if star else name
                yield copy["dest"].replace("*", stem)

    def searchable_copies_of(self, name: str) -> list[str]:
        return list(filter(self.is_searchable, self.copies_of(name)))

    def copies_into(self, name: str) -> Iterator[Copy]:
        for copy in self.copy_fields:
            source, target = copy["source"], copy["dest"]
            if matches(target, name):
                if "*" in target:
                    start, _, end = target.partition("*")
                    source = source.replace("*", name.removeprefix(start).removesuffix(end))
                yield Copy(source, copy.get("maxChars") or None)


def matches(pattern: str, name: str) -> bool:
    start, star, end = pattern.partition("*")
    return name.startswith(start) and name.endswith(end) if star else name == pattern


def our_fields(fields: Fields, string_type: str = "string") -> list[JsonObject]:
    return [
        {"name": name, "type": string_type, **_PROPERTIES_FOR[use]}
        for name, use in declared_fields(fields).items()
    ]


def classic_lines(declarations: list[JsonObject]) -> list[str]:
    """The `<field>` lines for schema.xml. `Fields` allows no name that would need escaping."""

    def attribute(name: str, value: object) -> str:
        return f'{name}="{str(value).lower() if isinstance(value, bool) else value}"'

    return [f"<field {' '.join(attribute(*item) for item in d.items())}/>" for d in declarations]


def serves(schema: Schema, name: str, use: Use) -> bool:
    """Whether a field that the schema has already can take our values as they are."""
    field = schema.field(name)
    if field is None or not schema.is_returned(name) or any(schema.copies_into(name)):
        return False
    kind = schema.class_of(name)
    if use is Use.DISPLAY:
        return kind in (STRING_CLASS, TEXT_CLASS)
    holds_enough = use is not Use.FACET or field.get("multiValued", False)
    return kind == STRING_CLASS and schema.is_searchable(name) and holds_enough
