"""Puts the application together, and serves it."""

import socket

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from phrasemill.core.errors import PhrasemillError
from phrasemill.core.version import __version__
from phrasemill.web import annif, api, pages
from phrasemill.web.access import Access, Guard
from phrasemill.web.errors import handle_failures
from phrasemill.web.extraction import ExtractionProcess
from phrasemill.web.public_index import PublicIndex

_MAX_CONNECTIONS = 500
_SECONDS_TO_FINISH = 3


def application(
    index: PublicIndex, extraction: ExtractionProcess, access: Access, project_id: str | None
) -> Guard:
    app = FastAPI(title="phrasemill", version=__version__, docs_url=None, redoc_url=None)
    app.state.index, app.state.extraction = index, extraction
    app.state.project_id = project_id
    for router in (api.router, annif.router, pages.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    handle_failures(app)
    return Guard(app, access)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise PhrasemillError(
            f"Cannot listen on port {port} of {host}: {cause}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def run(app: Guard, listener: socket.socket) -> None:
    """Serves the application, with no access log, since readers' searches are private."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        limit_concurrency=_MAX_CONNECTIONS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    uvicorn.Server(config).run([listener])
