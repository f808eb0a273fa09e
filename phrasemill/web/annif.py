"""The calls of Annif's REST API that cataloguing tools use. Docstrings go into OpenAPI."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from phrasemill.core.document import Document
from phrasemill.core.errors import OptionError
from phrasemill.core.options import DEFAULT_TOP, MAX_TOP
from phrasemill.core.version import __version__
from phrasemill.web.errors import FAILURES
from phrasemill.web.extraction import ExtractionProcess, ExtractionRequest
from phrasemill.web.inputs import FORM_TYPE, Form, TheExtraction

MAX_BATCH = 32
router = APIRouter(prefix="/v1", responses=FAILURES)


class Wishes(BaseModel):
    limit: int = Field(DEFAULT_TOP, ge=0, description=f"The most concepts; {MAX_TOP} at most.")
    threshold: float = Field(0, ge=0, le=1, description="The least score.")
    language: str | None = Field(None, description="The language of the labels.")


class OneText(Wishes):
    text: str = Field(description="The text to find concepts for.")
    metadata_title: str = Field("", description="Its title.")


class BatchText(BaseModel):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = {}


class Batch(BaseModel):
    documents: list[BatchText] = Field(max_length=MAX_BATCH, description=f"Up to {MAX_BATCH}.")


@dataclass(frozen=True)
class About:
    title: str
    version: str


@dataclass(frozen=True)
class Backend:
    backend_id: str


@dataclass(frozen=True)
class Vocab:
    vocab_id: str
    languages: list[str]
    size: int
    loaded: bool = True


@dataclass(frozen=True)
class Project:
    project_id: str
    name: str
    language: str
    backend: Backend
    vocab: Vocab
    vocab_language: str
    metadata_fields: tuple[str, ...] = ("title",)
    is_trained: bool = True
    """Tools take it to mean that the project can suggest, which it can even without a model."""
    modification_time: str | None = None


@dataclass(frozen=True)
class Projects:
    projects: list[Project]


@dataclass(frozen=True)
class Suggestion:
    uri: str
    label: str
    score: float
    notation: str | None = None


@dataclass(frozen=True)
class Suggestions:
    results: list[Suggestion]


@dataclass(frozen=True)
class BatchSuggestions(Suggestions):
    document_id: str | None


@router.get("/")
async def about() -> About:
    """Annif's API: which program answers."""
    return About("phrasemill, answering Annif REST API calls", __version__)


@router.get("/projects")
async def projects(request: Request, extraction: TheExtraction) -> Projects:
    """Annif's API: the server's vocabulary as its one project, if it has a vocabulary."""
    facts = extraction.abilities.vocabulary
    if facts is None:
        return Projects([])
    project = Project(
        project_id=request.app.state.project_id or facts.name,
        name=f"phrasemill with {facts.name}",
        language=facts.text_language,
        backend=Backend("phrasemill"),
        vocab=Vocab(facts.name, list(facts.languages), facts.size),
        vocab_language=facts.label_language,
    )
    return Projects([project])


@router.get("/projects/{project_id}")
async def project(
    project_id: Annotated[str, Path(description="As the list of projects gives it.")],
    listed: Annotated[Projects, Depends(projects)],
) -> Project:
    """Annif's API: one project."""
    if not listed.projects:
        raise HTTPException(404, "There is no project, since the server has no --vocabulary.")
    (own,) = listed.projects
    if project_id != own.project_id:
        raise HTTPException(404, f"There is no project {project_id!r}, only {own.project_id!r}.")
    return own


TheProject = Annotated[Project, Depends(project)]
_FORM_BODY = {"required": True, "content": {FORM_TYPE: {"schema": OneText.model_json_schema()}}}


@router.post("/projects/{project_id}/suggest", openapi_extra={"requestBody": _FORM_BODY})
def suggest(own: TheProject, extraction: TheExtraction, form: Form) -> Suggestions:
    """Annif's API: concepts for a text, best first."""
    try:
        given = OneText.model_validate(form)
    except ValidationError as error:
        causes = [cause | {"loc": ("body", *cause["loc"])} for cause in error.errors()]
        raise RequestValidationError(causes) from error
    document = Document(title=given.metadata_title, passages=(given.text,))
    return Suggestions(_suggestions(own, extraction, [document], given)[0])


@router.post("/projects/{project_id}/suggest-batch")
def suggest_batch(
    own: TheProject, extraction: TheExtraction, batch: Batch, wishes: Annotated[Wishes, Query()]
) -> list[BatchSuggestions]:
    """Annif's API: concepts for each of several texts. Of their metadata, the title is used."""
    texts = batch.documents
    documents = [Document(title=t.metadata.get("title", ""), passages=(t.text,)) for t in texts]
    found = _suggestions(own, extraction, documents, wishes)
    return [BatchSuggestions(each, t.document_id) for each, t in zip(found, texts, strict=True)]


def _suggestions(
    own: Project, extraction: ExtractionProcess, documents: Sequence[Document], wishes: Wishes
) -> list[list[Suggestion]]:
    language = wishes.language or own.vocab_language
    if language not in own.vocab.languages:
        known = ", ".join(own.vocab.languages)
        raise OptionError(f"The vocabulary has labels in {known}, not in {language!r}.")
    job = ExtractionRequest(documents, top=min(wishes.limit, MAX_TOP) or 1, label_language=language)
    return [
        [
            Suggestion(concept.uri, concept.key, concept.score)
            for concept in found.keyphrases[: wishes.limit]
            if concept.uri and concept.score >= wishes.threshold
        ]
        for found in extraction.run(job)
    ]
