"""Which fields of a record we read, and which we write."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from phrasemill.core.document import Document
from phrasemill.core.errors import DocumentError, OptionError
from phrasemill.core.exact_json import JsonObject, Number


@dataclass(frozen=True)
class Fields:
    """The names of the title and text fields, and of the three fields that hold tags."""

    title: str = "title"
    text: tuple[str, ...] = ("text",)
    keyphrases: str = "auto_keyphrases"
    detail: str = "auto_keyphrases_detail"
    stamp: str = "auto_keyphrases_stamp"

    def __post_init__(self) -> None:
        if len(set(self.written)) < len(self.written):
            raise OptionError("The keyphrases, detail and stamp fields need three different names.")
        for name in self.written:
            if not name.replace("-", "_").isidentifier() or name.startswith("_"):
                raise OptionError(f"{name!r} cannot hold tags: use letters, digits, - and _.")
            if any(path.partition(".")[0] == name for path in self.read):
                raise OptionError(f"The field {name!r} cannot hold both the text and its tags.")

    @property
    def read(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.title, *self.text]))

    @property
    def written(self) -> tuple[str, str, str]:
        return (self.keyphrases, self.detail, self.stamp)

    def document(self, document_id: str, source: JsonObject) -> Document:
        title, *other_titles = [*strings_at(source, self.title)] or [""]
        passages = [text for path in self.read[1:] for text in strings_at(source, path)]
        return Document(document_id, title, (*other_titles, *passages))

    def title_of(self, source: JsonObject) -> str:
        """The title to show, even of a record that cannot be tagged."""
        titles = (title for title in values_at(source, self.title) if not isinstance(title, dict))
        return encodable(str(next(titles, "")))


@dataclass(frozen=True)
class FieldChoice:
    """The field names that a user has given, if any, to override recorded or default ones."""

    title: str | None = None
    text: tuple[str, ...] = ()
    keyphrases: str | None = None
    detail: str | None = None
    stamp: str | None = None

    def over(self, fields: Fields) -> Fields:
        return replace(fields, **{name: value for name, value in asdict(self).items() if value})


def values_at(value: object, path: str) -> Iterator[object]:
    """The values under a dotted path, through lists. A dot may also be part of a name."""
    if isinstance(value, list):
        for item in value:
            yield from values_at(item, path)
    elif not path:
        if value is not None:
            yield value
    elif isinstance(value, dict):
        steps = path.split(".")
        for taken in range(1, len(steps) + 1):
            name = ".".join(steps[:taken])
            if name in value:
                yield from values_at(value[name], ".".join(steps[taken:]))


def strings_at(source: JsonObject, path: str) -> Iterator[str]:
    for value in values_at(source, path):
        if isinstance(value, dict):
            example = f", such as {f'{path}.{next(iter(value))}'!r}" if value else ""
            raise DocumentError(f"the field {path!r} holds an object; name a field in it{example}")
        if isinstance(value, bool) or not isinstance(value, str | int | Number):
            raise DocumentError(f"the field {path!r} holds {str(value).lower()}, not text")
        yield encodable(str(value))


def encodable(text: str) -> str:
    # JSON can carry half of a surrogate pair, as left by cutting a text inside an emoji.
    return text if text.isascii() else text.encode(errors="replace").decode()
