"""Turns what goes wrong into a page for readers, or into a problem (RFC 9457) for programs."""

import logging
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from phrasemill.core.errors import (
    DocumentError,
    MissingIndexError,
    OptionError,
    PhrasemillError,
    WorkerError,
)
from phrasemill.core.fields import encodable
from phrasemill.web.access import HEALTH_PATH
from phrasemill.web.render import render

logger = logging.getLogger(__name__)
_FOR_PROGRAMS = ("/api/", "/v1", HEALTH_PATH)


@dataclass(frozen=True)
class Problem:
    title: str
    status: int
    detail: str


FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is wrong, or past a limit."},
    "503": {"model": Problem, "description": "The index does not answer, or extraction is busy."},
}


def handle_failures(app: FastAPI) -> None:
    for kind in (PhrasemillError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _reply)


async def _reply(request: Request, error: Exception) -> Response:
    status, detail = _describe(error)
    problem = Problem(HTTPStatus(status).phrase, status, detail)
    if request.scope["path"].startswith(_FOR_PROGRAMS):
        reply: Response = JSONResponse(asdict(problem), status, None, "application/problem+json")
    else:
        reply = render("error", problem=problem)
        reply.status_code = status
    reply.headers.update(getattr(error, "headers", None) or {})
    return reply


def _describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        is_bare = error.detail == HTTPStatus.NOT_FOUND.phrase
        return error.status_code, "There is nothing at this address." if is_bare else error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"][1:]))
        if not name or first["type"] == "json_invalid":
            return 400, "The body must be a JSON object, sent as application/json."
        return 400, encodable(f"{name}: {first['msg']}.")
    if isinstance(error, OptionError | DocumentError):
        return 400, str(error)
    if isinstance(error, WorkerError):
        return 503, str(error)
    if not isinstance(error, PhrasemillError):
        return 500, "Something went wrong. The server's log has the cause."
    # The message names paths and servers, which are not for readers.
    logger.error("%s", error)
    if isinstance(error, MissingIndexError):
        return 503, "The index does not exist. `phrasemill ingest` creates it."
    return 503, "The index or the extractor is not answering. The server's log has the cause."
