"""`init`: checks an index and the chosen fields, and records the settings."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from phrasemill.core.errors import SettingsConflictError, UnsafeIndexError
from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.reporter import Reporter
from phrasemill.core.settings import OWN_MODEL, Settings, require_settings
from phrasemill.index.protocol import Index

_FILE_OPTIONS = ("model", "rules", "vocabulary")


def checked_settings(
    index: Index,
    choice: FieldChoice,
    extraction: Mapping[str, str],
    reporter: Reporter,
    *,
    for_new_documents: bool = False,
    will_update: bool = True,
    inherited: Fields | None = None,
) -> Settings:
    """Settles the fields and checks the index, but changes nothing.

    Fields that the user did not name are as recorded, or else inherited.
    """
    recorded = index.settings()
    unnamed = recorded.fields if recorded else inherited or Fields()
    settings = Settings(choice.over(unnamed), extraction)
    if will_update:
        index.require_safe(settings.fields)
    is_new_choice = recorded is None or recorded.fields.read != settings.fields.read
    if is_new_choice and index.counts(None).documents:
        _require_fields(index, choice, settings.fields, recorded, for_new_documents)
        if not for_new_documents and not index.has_field(title := settings.fields.title):
            reporter.notice(
                f"No document has a field {title!r}. If they have titles, name --title-field."
            )
    if recorded and recorded.fields.written != settings.fields.written:
        _require_no_tags(index, recorded.fields)
    return settings


def record(index: Index, settings: Settings, reporter: Reporter) -> Settings:
    before = index.settings()
    index.prepare(settings)
    if before and before.digest != settings.digest and not before.is_removal:
        reporter.notice(
            f"The settings have changed ({settings.differences(before)}), so all earlier tags are "
            "out of date. A whole `reindex` with these options replaces them."
        )
    return settings


@contextmanager
def adopting(index: Index, settings: Settings, reporter: Reporter) -> Iterator[None]:
    """Records the settings for a run, and restores the old ones if the workers have others."""
    before = index.settings()
    if before and (
        dropped := [
            name
            for name in _FILE_OPTIONS
            if _names_file(before, name) > _names_file(settings, name)
        ]
    ):
        options = " and ".join(f"--{name}" for name in dropped)
        raise SettingsConflictError(
            f"{index.name} is tagged with {options}, and this run would undo that. Give the same "
            "again, or keep it in phrasemill.toml. To do without, first run `phrasemill init`."
        )
    record(index, settings, reporter)
    try:
        yield
    except SettingsConflictError:
        if before and before.fields == settings.fields and before != settings == index.settings():
            index.prepare(before)
            reporter.notice("The index keeps its earlier settings.")
        raise


def _names_file(settings: Settings, option: str) -> bool:
    value = settings.extraction.get(option, "none")
    return value.startswith(OWN_MODEL) if option == "model" else value != "none"


def join(
    index: Index,
    choice: FieldChoice,
    extraction: Mapping[str, str],
    reporter: Reporter,
    inherited: Fields | None = None,
) -> Settings:
    """Like `record`, but fails if other settings are recorded.

    Otherwise a restart with old options would undo new tags.
    """
    if recorded := index.settings():
        require_settings(index.name, Settings(choice.over(recorded.fields), extraction), recorded)
    settings = checked_settings(index, choice, extraction, reporter, inherited=inherited)
    index.prepare(settings)
    return settings


def _require_no_tags(index: Index, fields: Fields) -> None:
    """Refuses to rename our fields while tags exist.

    Old stamps could make us overwrite a user's field.
    """
    if index.has_field(fields.stamp):
        raise UnsafeIndexError(
            f"{index.name} already has tags in {', '.join(fields.written)}, "
            "so those fields can be given other names only after `phrasemill remove`."
        )


def _require_fields(
    index: Index,
    choice: FieldChoice,
    fields: Fields,
    recorded: Settings | None,
    for_new_documents: bool,
) -> None:
    """Refuses a field that no document has: a typing error would replace every document's tags."""
    wanted = dict.fromkeys(fields.text, "--text-field")
    if choice.title:
        wanted[choice.title] = "--title-field"
    missing = [path for path in wanted if not index.has_field(path)]
    # New documents may bring more fields, as long as the old ones keep theirs.
    keeps_the_old = recorded is None or set(recorded.fields.read) <= set(fields.read)
    if missing and not (for_new_documents and keeps_the_old):
        option = wanted[missing[0]]
        alone = f"; `--text-field {fields.title}` tags titles alone" * (option == "--text-field")
        raise UnsafeIndexError(
            f"No document in {index.name} stores a field {missing[0]!r}. Name the right one with "
            f"{option}{alone}."
        )
