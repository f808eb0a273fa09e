"""What routes take from a request."""

from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Query, Request

from phrasemill.core.errors import OptionError
from phrasemill.web.choices import Choices, Weighting
from phrasemill.web.extraction import ExtractionProcess
from phrasemill.web.public_index import PublicIndex

FORM_TYPE = "application/x-www-form-urlencoded"
_MAX_FORM_FIELDS = 100


async def _index(request: Request) -> PublicIndex:
    index: PublicIndex = request.app.state.index
    return index


async def _extraction(request: Request) -> ExtractionProcess:
    extraction: ExtractionProcess = request.app.state.extraction
    return extraction


async def _choices(
    facet: Annotated[
        list[str], Query(default_factory=list, description="A key that every hit has.")
    ],
    exclude: Annotated[
        list[str], Query(default_factory=list, description="A key that no hit has.")
    ],
    filters: Annotated[
        list[str],
        Query(
            alias="filter",
            default_factory=list,
            description="A field and its whole value, such as year=2020.",
        ),
    ],
    q: Annotated[
        str, Query(description='Words and "quoted phrases", all of which must match.')
    ] = "",
) -> Choices:
    return Choices.of(q, facet, exclude, filters, None)


async def _weighted_choices(
    choices: Annotated[Choices, Depends(_choices)],
    by: Annotated[
        Weighting | None,
        Query(description="By default, distinctive for a search and frequency for everything."),
    ] = None,
) -> Choices:
    return Choices(choices.q, choices.narrowing, by)


async def _form(request: Request) -> dict[str, str]:
    if not request.headers.get("content-type", "").lower().startswith(FORM_TYPE):
        raise OptionError(f"Send the text as {FORM_TYPE}.")
    try:
        text = (await request.body()).decode()
        return dict(parse_qsl(text, True, errors="strict", max_num_fields=_MAX_FORM_FIELDS))
    except ValueError:
        raise OptionError(
            f"A form must be UTF-8, with at most {_MAX_FORM_FIELDS} fields."
        ) from None


TheIndex = Annotated[PublicIndex, Depends(_index)]
TheExtraction = Annotated[ExtractionProcess, Depends(_extraction)]
Chosen = Annotated[Choices, Depends(_choices)]
ChosenForCloud = Annotated[Choices, Depends(_weighted_choices)]
Form = Annotated[dict[str, str], Depends(_form)]
