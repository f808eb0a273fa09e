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
from phrasemill.web.inputs import ChosenForCloud, Form, TheCollection, TheExtraction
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
    collection: TheCollection, choices: ChosenForCloud, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    names = collection.metadata_fields
    listing = collection.browse(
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
        cloud=_small_cloud(collection, choices, listing) if page == 1 else None,
        facet_limit=_SIDE_FACETS,
        value_limit=_SIDE_VALUES,
        marker=Highlighter(choices.query().terms, chosen),
        number=page,
        last=math.ceil(min(listing.total, MAX_DEPTH) / PAGE_SIZE),
    )


@router.get("/keyphrases")
def keyphrases(collection: TheCollection, choices: ChosenForCloud, find: str = "") -> Response:
    listing = collection.browse(
        choices, View(), hit_limit=0, facet_limit=_LISTED + 1, facet_prefix=find
    )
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
def values(collection: TheCollection, choices: ChosenForCloud, field: str) -> Response:
    view = View(counted=(field,), value_limit=_LISTED + 1)
    listing = collection.browse(choices, view, hit_limit=0, facet_limit=0)
    return render("values", choices=choices, listing=listing, field=field, limit=_LISTED)


@router.get("/cloud")
def cloud(
    collection: TheCollection, choices: ChosenForCloud, size: CloudSize = clouds.DEFAULT_SIZE
) -> Response:
    view = View(counted=collection.metadata_fields, value_limit=_CLOUD_VALUES + 1)
    limit = clouds.facets_needed(choices, size)
    listing = collection.browse(choices, view, hit_limit=0, facet_limit=limit)
    made = clouds.make_cloud(collection.searcher, choices, listing, size)
    return render("cloud", choices=choices, listing=listing, cloud=made, value_limit=_CLOUD_VALUES)


@router.get("/cloud.svg")
def cloud_picture(
    collection: TheCollection, choices: ChosenForCloud, size: CloudSize = clouds.DEFAULT_SIZE
) -> Response:
    return Response(svg.draw(collection.cloud(choices, size)), media_type="image/svg+xml")


@router.get("/document")
def document(
    collection: TheCollection, document_id: Annotated[str, Query(alias="id", min_length=1)]
) -> Response:
    found = collection.document(document_id)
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
        countable=collection.searcher.countable(found.metadata),
        related=collection.related(found),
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
def status(collection: TheCollection) -> Response:
    return render("status", report=collection.report())


@router.get("/docs")
def reference(request: Request) -> Response:
    return render("reference", operations=operations(request.app.openapi()))


def _small_cloud(
    collection: PublicIndex, choices: Choices, listing: Listing
) -> clouds.Cloud | None:
    """Above hits, a cloud earns its room only by showing what several of them share."""
    if choices.is_narrowed:
        listing = replace(listing, facets=[facet for facet in listing.facets if facet.count > 1])
    made = clouds.make_cloud(collection.searcher, choices, listing, _SMALL_CLOUD)
    return made if len(made.tags) > 1 else None


def _scored(found: Found) -> dict[str, Keyphrase]:
    """Other programs can write to the detail field, so whatever does not fit is left out."""
    scored = {}
    listed = found.detail.get("keyphrases")
    for entry in listed if isinstance(listed, list) else ():
        try:
            key, score = str(entry["key"]), float(str(entry["score"]))
            scored[key] = Keyphrase(str(entry["phrase"]), key, score)
        except (KeyError, TypeError, ValueError):
            continue
    return scored
