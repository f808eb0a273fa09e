"""The JSON API. Its docstrings are the OpenAPI descriptions."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from phrasemill.core.document import Document
from phrasemill.core.options import MAX_TOP
from phrasemill.index.search import MAX_RESULTS, Results
from phrasemill.web import clouds
from phrasemill.web.access import HEALTH_PATH
from phrasemill.web.errors import FAILURES
from phrasemill.web.extraction import ExtractionRequest
from phrasemill.web.inputs import Chosen, ChosenForCloud, TheExtraction, TheIndex

router = APIRouter(responses=FAILURES)
CloudSize = Annotated[int, Query(ge=1, le=clouds.MAX_SIZE, description="The most tags.")]


class Text(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(description="The text to find keyphrases in.")
    title: str | None = Field(None, description="Its title.")
    method: str | None = Field(None, description="svm or lda; by default, the server's own.")
    top: int | None = Field(None, ge=1, le=MAX_TOP, description="The most keyphrases.")


@dataclass(frozen=True)
class ScoredPhrase:
    phrase: str
    key: str
    score: float
    uri: str | None = None


@dataclass(frozen=True)
class Extracted:
    language: str
    keyphrases: list[ScoredPhrase]


@dataclass(frozen=True)
class Progress:
    documents: int
    tagged: int
    pending: int
    failed: int
    without_tags: int | None = None
    why_without_tags: dict[str, int] | None = None
    unchecked: int | None = None


@dataclass(frozen=True)
class Health:
    status: str


@router.get("/api/search")
def search(
    index: TheIndex,
    choices: Chosen,
    limit: Annotated[int, Query(ge=0, le=MAX_RESULTS, description="The most hits.")] = 10,
    offset: Annotated[int, Query(ge=0, description="How many hits to skip.")] = 0,
    facet_limit: Annotated[int, Query(ge=0, le=MAX_RESULTS, description="The most facets.")] = 20,
    facet_prefix: Annotated[
        str, Query(description="For type-ahead: only facets in which a word begins so.")
    ] = "",
) -> Results:
    """Hits, and facet counts over all of them with the highest first."""
    return index.search(
        choices, hit_limit=limit, offset=offset, facet_limit=facet_limit, facet_prefix=facet_prefix
    )


@router.get("/api/cloud")
def cloud(
    index: TheIndex, choices: ChosenForCloud, size: CloudSize = clouds.DEFAULT_SIZE
) -> clouds.Cloud:
    """The tag cloud of a search. Weights run from 0 to 1, the highest first."""
    return index.cloud(choices, size)


@router.post("/api/extract", response_model_exclude_none=True)
def extract(extraction: TheExtraction, given: Text) -> Extracted:
    """A text's keyphrases, best first. Nothing is stored."""
    document = Document(title=given.title or "", passages=(given.text,))
    (found,) = extraction.run(ExtractionRequest([document], given.method, given.top))
    phrases = [ScoredPhrase(k.phrase, k.key, k.score, k.uri) for k in found.keyphrases]
    return Extracted(found.language, phrases)


@router.get("/api/status", response_model_exclude_none=True)
def status(index: TheIndex) -> Progress:
    """How many documents are tagged, pending and failed."""
    return Progress(**index.report().status.to_json())


@router.get(HEALTH_PATH)
def health(index: TheIndex) -> Health:
    """200 if the index answers, and 503 if it does not. It needs no token."""
    index.searcher.background([])
    return Health("ok")
