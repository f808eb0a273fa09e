"""Takes the known keyphrases out of records, for training and evaluation."""

from collections.abc import Iterable, Iterator

from phrasemill.core.document import LabelledDocument
from phrasemill.core.errors import DocumentError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import strings_at
from phrasemill.core.reporter import Problem, Reporter
from phrasemill.ingest.entries import SUBJECT_FIELDS, split_list
from phrasemill.ingest.reader import Record


def labelled(
    records: Iterable[Record], gold_field: str, reporter: Reporter, *, are_subjects: bool = False
) -> Iterator[LabelledDocument]:
    """Pairs each record's document with its gold keyphrases, and reports records without any.

    Subjects are not split: only a vocabulary knows that `Libraries, Academic` is no list.
    """
    found = uncatalogued = 0
    for record in records:
        try:
            if (gold := _gold(record.source, gold_field, are_subjects)) is not None:
                found += 1
                yield LabelledDocument(record.document, gold)
            elif are_subjects or gold_field in SUBJECT_FIELDS:  # every catalogue has such records
                uncatalogued += 1
            else:
                raise DocumentError(f"no {gold_field!r} field; --gold-field names another")
        except DocumentError as error:
            reporter.problem(Problem(record.where, str(error)))
    if uncatalogued and not found:
        raise DocumentError(f"No record has a {gold_field!r} field; --gold-field names another.")
    if uncatalogued:
        reporter.notice(f"Records left out because they have no {gold_field!r}: {uncatalogued:,}.")


def _gold(source: JsonObject, gold_field: str, are_subjects: bool) -> tuple[str, ...] | None:
    # A table's column names are read in lower case.
    is_column = gold_field not in source and gold_field.lower() in source
    name = gold_field.lower() if is_column else gold_field
    given = source.get(name)
    if are_subjects:
        return tuple(filter(str.strip, strings_at(source, name))) or None
    if isinstance(given, str):
        if len(phrases := split_list(given)) == 1 and "," in given:
            raise DocumentError(
                f"{gold_field!r} must be a list, or have semicolons between its phrases"
            )
        return tuple(phrases)
    return tuple(strings_at(source, name)) or (() if given == [] else None)
