"""Options that mean the same in every command, gathered into the values that the library takes."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from phrasemill.core.fields import FieldChoice, Fields
from phrasemill.core.options import (
    DEFAULT_INFLATION,
    DEFAULT_TOP,
    MAX_TOP,
    METHODS,
    PRESETS,
    ExtractionOptions,
)
from phrasemill.index.location import DEFAULT_INDEX, Location
from phrasemill.ingest.formats.registry import FORMATS
from phrasemill.ingest.reader import RecordReader

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
Reading = Callable[..., RecordReader]
"""`RecordReader`, with the options about files filled in."""
PATH = click.Path(path_type=Path, allow_dash=True, readable=False)


class _CommaSeparated(click.types.StringParamType):
    """In a variable, several values are separated by commas, since one may hold spaces."""

    envvar_list_splitter = ","


def _as_file(context: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
    """Copies a pipe, such as `<(...)`, to a file, since other processes have to read it too."""
    if path and (path.is_fifo() or (path.match("/dev/stdin") and path.exists())):
        from tempfile import TemporaryDirectory

        copy = Path(context.with_resource(TemporaryDirectory()), path.name)
        copy.write_bytes(path.read_bytes())
        return copy
    return path


def option(flag: str, *names: str, **settings: Any) -> Decorator:
    variable = "PHRASEMILL_" + flag.removeprefix("--").replace("-", "_").upper()
    if settings.get("multiple"):
        settings["type"] = _CommaSeparated()
    settings.setdefault("show_default", True)
    return click.option(flag, *names, envvar=variable, **settings)


def gathered(argument: str, make: Callable[..., object], **options: Decorator) -> Decorator:
    """Gives a command one `argument`, made from options whose names are the keywords."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**given: Any) -> Any:
            parts = {name: given.pop(name) for name in options}
            return command(**given, **{argument: make(**parts)})

        for add_option in reversed(options.values()):
            add_option(gather)
        return gather

    return decorate


def _field(role: str, purpose: str, **settings: Any) -> Decorator:
    usual = getattr(Fields(), role)
    shown = usual if isinstance(usual, str) else usual[0]
    return option(
        f"--{role}-field", role, metavar="NAME", help=purpose, show_default=shown, **settings
    )


_read_fields = {
    "title": _field("title", "The field with the title."),
    "text": _field("text", "A field with text; repeatable; a dotted path.", multiple=True),
}
source_fields = gathered("choice", FieldChoice, **_read_fields)
index_fields = gathered(
    "choice",
    FieldChoice,
    **_read_fields,
    keyphrases=_field("keyphrases", "The field that gets the facet values."),
    detail=_field("detail", "The field that gets phrases and scores."),
    stamp=_field("stamp", "The field that says whether the tags are current."),
)

extraction = gathered(
    "options",
    ExtractionOptions,
    method=option("--method", type=click.Choice(METHODS), show_default="svm", help="How to rank."),
    preset=option(
        "--preset", type=click.Choice(PRESETS), help="`paper` follows the method's paper."
    ),
    parser=option(
        "--parser",
        metavar="NAME",
        show_default="builtin; stanza for --preset paper",
        help="builtin, stanza, stanza:FOLDER or spacy:NAME_OR_PATH.",
    ),
    model=option(
        "--model", type=PATH, show_default="the shipped one", help="A model from `train`."
    ),
    language=option(
        "--language", metavar="CODE", show_default="detected", help="Such as en or fr."
    ),
    rules=option(
        "--rules", type=PATH, callback=_as_file, help="A file of phrases to block, merge or force."
    ),
    vocabulary=option(
        "--vocabulary", type=PATH, help="A thesaurus, in SKOS or TSV, whose concepts are the tags."
    ),
    label_language=option(
        "--label-language",
        metavar="CODE",
        show_default="the text's",
        help="The language of the vocabulary's labels to use as keys.",
    ),
    top=option(
        "--top",
        type=click.IntRange(1, MAX_TOP),
        default=DEFAULT_TOP,
        help="The most keyphrases for a document.",
    ),
    min_score=option(
        "--min-score", type=float, default=0.0, help="Leave out keyphrases that score less."
    ),
    inflation=option(
        "--inflation",
        type=float,
        default=DEFAULT_INFLATION,
        help="For --method lda --preset paper: higher makes smaller clusters.",
    ),
)

server_options = {
    "api_key": option("--api-key", metavar="KEY", help="An encoded API key; best in its variable."),
    "ca_file": option("--ca-file", type=PATH, help="The certificate of the server's own CA."),
}
index_address = option(
    "--index",
    "address",
    metavar="PATH|URL",
    default=DEFAULT_INDEX,
    help="A file, or a URL such as http://localhost:9200/books.",
)
index = gathered("location", Location, address=index_address, **server_options)
optional_index = gathered(
    "location",
    lambda address, **server: Location(address, **server) if address else None,
    address=option("--index", "address", metavar="PATH|URL", help="With no PATH, read this index."),
    **server_options,
)

paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
optional_paths = click.argument("paths", metavar="[PATH]...", nargs=-1, type=PATH)
reading = gathered(
    "reading",
    lambda **given: functools.partial(RecordReader, **given),
    input_format=option(
        "--input-format",
        type=click.Choice(list(FORMATS)),
        show_default="by file name",
        help="How to read the files.",
    ),
    id_field=option("--id-field", metavar="NAME", default="id", help="The field with the id."),
    encoding=option(
        "--encoding",
        metavar="NAME",
        show_default="windows-1252",
        help="That of files which are not in Unicode.",
    ),
)
# Never taken from the settings, where it would switch the guard off for good.
overwrite = click.option("--overwrite", is_flag=True, help="Replace the output, whatever it holds.")
gold_field = option(
    "--gold-field", metavar="NAME", default="keyphrases", help="The field with known keyphrases."
)
broker = option("--broker", metavar="URL", help="A Redis URL. With it, Celery workers do the work.")
jobs = option(
    "--jobs",
    type=click.IntRange(1, 1024),
    default=lambda: len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count(),
    show_default="all cores",
    help="How many processes extract.",
)
output_format = option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json", "jsonl"]),
    default="table",
    help="A table for people, or JSON for programs.",
)
