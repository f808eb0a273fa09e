"""The pages. None of them needs JavaScript."""

import math
import re
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from phrasemill.core.document import Document, Keyphrase
from phrasemill.index.search import MAX_DEPTH, Found, Listing, View
from phrasemill.web import clouds, svg
from phrasemill.web.api import CloudSize
from phrasemill.web.choices import Choices
from phrasemill.web.extraction import ExtractionRequest
from phrasemill.web.highlight import Highlighter
from phrasemill.web.inputs import ChosenForCloud, Form, TheExtraction, TheIndex
from phrasemill.web.public_index import DOCUMENT_CHARACTERS, PublicIndex
from phrasemill.web.reference import operations
from phrasemill.web.render import render

PAGE_SIZE = 10
_SNIPPET_REACH = 100_000
_SMALL_CLOUD = 30
_SIDE_FACETS = 12
_SIDE_VALUES = 5
_CLOUD_VALUES = 10
_LISTED = 200
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")

router = APIRouter(include_in_schema=False)


@router.get("/")
def search(
    index: TheIndex, choices: ChosenForCloud, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    names = index.metadata_fields
    listing = index.browse(
        choices,
        View(_SNIPPET_REACH, names, names, _SIDE_VALUES + 1),
        hit_limit=PAGE_SIZE,
        offset=(page - 1) * PAGE_SIZE,
        facet_limit=clouds.facets_needed(choices, _SMALL_CLOUD),
    )
    chosen = choices.values("facet")
    return render(
        "search",
        choices=choices,
        listing=listing,
        facets=[facet for facet in listing.facets if facet.key not in chosen][:_SIDE_FACETS],
        cloud=_small_cloud(index, choices, listing) if page == 1 else None,
        facet_limit=_SIDE_FACETS,
        value_limit=_SIDE_VALUES,
        marker=Highlighter(choices.query().terms, chosen),
        number=page,
        last=math.ceil(min(listing.total, MAX_DEPTH) / PAGE_SIZE),
    )


@router.get("/keyphrases")
def keyphrases(index: TheIndex, choices: ChosenForCloud, find: str = "") -> Response:
    listing = index.browse(choices, View(), hit_limit=0, facet_limit=_LISTED + 1, facet_prefix=find)
    facets = listing.facets[:_LISTED]
    return render(
        "keyphrases",
        choices=choices,
        total=listing.total,
        find=find,
        facets=[facet for facet in facets if facet.key not in choices.values("facet")],
        limit=_LISTED,
        has_more=len(listing.facets) > _LISTED,
    )


@router.get("/values")
def values(index: TheIndex, choices: ChosenForCloud, field: str) -> Response:
    view = View(counted=(field,), value_limit=_LISTED + 1)
    listing = index.browse(choices, view, hit_limit=0, facet_limit=0)
    return render("values", choices=choices, listing=listing, field=field, limit=_LISTED)


@router.get("/cloud")
def cloud(
    index: TheIndex, choices: ChosenForCloud, size: CloudSize = clouds.DEFAULT_SIZE
) -> Response:
    view = View(counted=index.metadata_fields, value_limit=_CLOUD_VALUES + 1)
    limit = clouds.facets_needed(choices, size)
    listing = index.browse(choices, view, hit_limit=0, facet_limit=limit)
    made = clouds.make_cloud(index.searcher, choices, listing, size)
    return render("cloud", choices=choices, listing=listing, cloud=made, value_limit=_CLOUD_VALUES)


@router.get("/cloud.svg")
def cloud_picture(
    index: TheIndex, choices: ChosenForCloud, size: CloudSize = clouds.DEFAULT_SIZE
) -> Response:
    return Response(svg.draw(index.cloud(choices, size)), media_type="image/svg+xml")


@router.get("/document")
def document(
    index: TheIndex, document_id: Annotated[str, Query(alias="id", min_length=1)]
) -> Response:
    found = index.document(document_id)
    if found is None:
        raise HTTPException(404, "There is no such document. It may have been deleted.")
    scored = _scored(found)
    paragraphs = _PARAGRAPH_BREAK.split(found.text[:DOCUMENT_CHARACTERS])
    return render(
        "document",
        document=found,
        scored=scored,
        marker=Highlighter((), [*found.keyphrases, *(each.phrase for each in scored.values())]),
        paragraphs=list(filter(str.strip, paragraphs)),
        cut_at=DOCUMENT_CHARACTERS if len(found.text) > DOCUMENT_CHARACTERS else None,
        countable=index.searcher.countable(found.metadata),
        related=index.related(found),
    )


@router.get("/try")
def try_form() -> Response:
    return render("try", title="", text="", results=None)


@router.post("/try")
def try_text(extraction: TheExtraction, form: Form) -> Response:
    title, text = form.get("title", ""), form.get("text", "")
    documents = [Document(title=title, passages=(text,))]
    methods = extraction.abilities.methods
    results = {
        method: extraction.run(ExtractionRequest(documents, method))[0] for method in methods
    }
    return render("try", title=title, text=text, results=results)


@router.get("/status")
def status(index: TheIndex) -> Response:
    return render("status", report=index.report())


@router.get("/docs")
def reference(request: Request) -> Response:
    return render("reference", operations=operations(request.app.openapi()))


def _small_cloud(index: PublicIndex, choices: Choices, listing: Listing) -> clouds.Cloud | None:
    """The cloud above the hits, or None. In a search it has only keys that several hits share."""
    if choices.is_narrowed:
        listing = replace(listing, facets=[facet for facet in listing.facets if facet.count > 1])
    made = clouds.make_cloud(index.searcher, choices, listing, _SMALL_CLOUD)
    return made if len(made.tags) > 1 else None


def _scored(found: Found) -> dict[str, Keyphrase]:
    """The scored keyphrases in a document's detail, by key.

    Other programs can write to that field, so malformed entries are left out.
    """
    scored = {}
    listed = found.detail.get("keyphrases")
    for entry in listed if isinstance(listed, list) else ():
        try:
            key, score = str(entry["key"]), float(str(entry["score"]))
            scored[key] = Keyphrase(str(entry["phrase"]), key, score)
        except (KeyError, TypeError, ValueError):
            continue
    return scored
