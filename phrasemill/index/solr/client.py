"""A connection to Solr that retries, and fails in plain sentences."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

import urllib3

from phrasemill.core import exact_json
from phrasemill.core.errors import EngineError, MissingIndexError, TransientError
from phrasemill.core.exact_json import JsonObject
from phrasemill.core.fields import values_at
from phrasemill.core.retry import TRANSIENT_STATUSES, with_retries
from phrasemill.index.endpoint import Endpoint

Parameters = Mapping[str, object]
"""A list stands for a parameter that is repeated."""
_KEY_SCHEME = "Bearer"
# Solr would expand ${...} in an id or a query.
_ALWAYS = {"wt": "json", "json.nl": "flat", "omitHeader": "false", "expandMacros": "false"}
_TAKE_FORMS = ("select", "get")


class BadRequestError(EngineError):
    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class Server:
    """A connection to one Solr node."""

    def __init__(self, endpoint: Endpoint, system: JsonObject) -> None:
        self.url, self.index_name = endpoint.url, endpoint.index_name
        self.is_cloud: bool = system["mode"] == "solrcloud"
        self.major_version = int(system["lucene"]["solr-spec-version"].partition(".")[0])
        self._headers = endpoint.headers(_KEY_SCHEME)
        self._pool, self.patience = endpoint.pool(), endpoint.patience

    def request(
        self, name: str, handler: str, parameters: Parameters | None = None, body: object = None
    ) -> Any:
        """Sends a request, with retries. Only for requests that are safe to repeat.

        `name` is a core, a collection or `admin`.
        """
        return with_retries(lambda: self.send(name, handler, parameters, body), self.patience)

    def send(
        self, name: str, handler: str, parameters: Parameters | None = None, body: object = None
    ) -> Any:
        return self._checked(self.exchange(name, handler, parameters, body), name, handler)

    def on_node(self, url: str) -> "Server":
        if self.url.startswith("https:") and not url.startswith("https:"):
            raise EngineError(f"A shard is on {url}, which has no TLS. Nothing was sent there.")
        other = copy.copy(self)
        other.url = url
        return other

    def exchange(
        self, name: str, handler: str, parameters: Parameters | None = None, body: object = None
    ) -> urllib3.BaseHTTPResponse:
        place = f"{self.url}/{quote(name, safe='')}/{handler}"
        form = urlencode({**_ALWAYS, **(parameters or {})}, doseq=True, errors="replace")
        if handler in _TAKE_FORMS:
            url, text, media_type = place, form, "application/x-www-form-urlencoded"
        else:
            url, media_type = f"{place}?{form}", "application/json"
            text = "" if body is None else exact_json.dumps(body)
        headers = self._headers | ({"content-type": media_type} if text else {})
        try:
            return self._pool.request(
                "POST" if text else "GET", url, body=text or None, headers=headers
            )
        except urllib3.exceptions.HTTPError as error:
            raise TransientError(f"The connection to {self.url} was lost.") from error

    def close(self) -> None:
        self._pool.clear()

    def _checked(self, reply: urllib3.BaseHTTPResponse, name: str, handler: str) -> Any:
        place, answer = f"{self.url}/{name}/{handler}", {}
        with suppress(ValueError):
            answer = exact_json.loads(reply.data)
        if answer.get("responseHeader", {}).get("partialResults"):
            raise TransientError(f"{place} gave only part of an answer.")
        if reply.status == 200 and answer:
            return answer
        cause = _describe(answer.get("error", {})) or reply.reason or "no reason given"
        message = f"{place} answered {reply.status}: {cause}."
        # That one means a field was indexed under another schema, which no retry will change.
        if reply.status in TRANSIENT_STATUSES and "FieldExistsQuery" not in cause:
            raise TransientError(message)
        if reply.status in (404, 405):  # the admin pages turn a stray POST away with 405
            raise MissingIndexError(f"There is no core or collection {name!r} at {self.url}.")
        if reply.status in (400, 409):
            raise BadRequestError(message, cause)
        raise EngineError(message)


def find_server(endpoint: Endpoint) -> Server | None:
    reply = endpoint.probe("/admin/info/system?wt=json", _KEY_SCHEME)
    if b"solr-spec-version" not in reply.data:
        return None
    return Server(endpoint, reply.json())


def _describe(error: Mapping[str, Any]) -> str:
    reasons = [*values_at(error.get("details"), "errorMessages"), error.get("msg") or ""]
    return " ".join(str(reasons[0]).split())[:300].rstrip(".")
