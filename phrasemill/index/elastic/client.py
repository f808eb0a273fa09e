"""A connection to Elasticsearch or OpenSearch that retries, and fails in plain sentences.

Both official clients are set up to keep the digits of every number.
"""

import re
from collections.abc import Sequence
from typing import Any, Protocol
from urllib.parse import quote, urlencode

from phrasemill.core import exact_json
from phrasemill.core.errors import EngineError, MissingIndexError, TransientError
from phrasemill.core.exact_json import JsonObject, dumps
from phrasemill.core.retry import TRANSIENT_STATUSES, with_retries
from phrasemill.index.endpoint import TIMEOUT_SECONDS, Endpoint


class ConnectionLostError(Exception):
    pass


class Client(Protocol):
    def send(self, method: str, target: str, body: str | None, media_type: str) -> tuple[int, Any]:
        """Sends a request, and returns the status and the parsed reply. Never retries."""

    def close(self) -> None: ...


class OpenSearchClient:
    def __init__(self, url: str, headers: dict[str, str], ca_file: str) -> None:
        import logging

        import opensearchpy

        class Serializer(opensearchpy.JSONSerializer):
            def loads(self, s: str) -> Any:
                return exact_json.loads(s)

        # It logs each failed request with a traceback, and we report those ourselves.
        logging.getLogger("opensearch").setLevel(logging.ERROR)
        self._client = opensearchpy.OpenSearch(
            url,
            headers=headers,
            ca_certs=ca_file,
            serializer=Serializer(),
            timeout=TIMEOUT_SECONDS,
            max_retries=0,
        )

    def send(self, method: str, target: str, body: str | None, media_type: str) -> tuple[int, Any]:
        import opensearchpy

        try:
            return 200, self._client.transport.perform_request(
                method, target, body=body, headers={"content-type": media_type}
            )
        except opensearchpy.ConnectionError as error:
            raise ConnectionLostError from error
        except opensearchpy.TransportError as error:
            return int(error.status_code), error.info

    def close(self) -> None:
        self._client.close()


class ElasticsearchClient:
    def __init__(self, url: str, headers: dict[str, str], ca_file: str) -> None:
        import elasticsearch

        class Serializer(elasticsearch.JsonSerializer):
            def json_loads(self, data: bytes) -> Any:
                return exact_json.loads(data)

        tls: dict[str, Any] = {"ca_certs": ca_file} if url.startswith("https") else {}
        self._client = elasticsearch.Elasticsearch(
            url,
            **tls,
            headers=headers,
            serializer=Serializer(),
            request_timeout=TIMEOUT_SECONDS,
            max_retries=0,
        )

    def send(self, method: str, target: str, body: str | None, media_type: str) -> tuple[int, Any]:
        import elasticsearch

        headers = {"accept": _for_version_8("application/json")}
        if body:
            headers["content-type"] = _for_version_8(media_type)
        try:
            reply = self._client.perform_request(method, target, headers=headers, body=body)
        except elasticsearch.ApiError as error:
            return error.status_code, error.body
        except elasticsearch.TransportError as error:
            raise ConnectionLostError from error
        return reply.meta.status, reply.body

    def close(self) -> None:
        self._client.close()


def _for_version_8(media_type: str) -> str:
    """The media type for version 8 compatibility, which servers 8 and 9 both accept.

    By default, client 9 asks for a type that only server 9 accepts.
    """
    return media_type.replace("/", "/vnd.elasticsearch+") + "; compatible-with=8"


class NotAllowedError(EngineError):
    """The login lacks a privilege."""


class Server:
    """A connection to one Elasticsearch or OpenSearch cluster."""

    def __init__(
        self, endpoint: Endpoint, client: Client, *, has_search_pipelines: bool = False
    ) -> None:
        self.url, self.index_name = endpoint.url, endpoint.index_name
        self._client, self._patience = client, endpoint.patience
        self._unfiltered = {"search_pipeline": "_none"} if has_search_pipelines else {}

    def request(
        self, method: str, index: str, endpoint: str = "", body: object = None, **params: str
    ) -> Any:
        """Sends a request, with retries. Only for requests that are safe to repeat."""
        path = f"/{quote(index, safe=',*')}/{endpoint}".rstrip("/")
        text = None if body is None else dumps(body)
        return with_retries(
            lambda: self._send(method, path, params, text, "application/json"), self._patience
        )

    def search(self, index: str, body: JsonObject, **params: str) -> Any:
        # By default a search leaves out the shards that fail, and still answers 200.
        params["allow_partial_search_results"] = "false"
        return self.request("POST", index, "_search", body, **params)

    def inspect(self, index: str, body: JsonObject, **params: str) -> Any:
        """Searches with search pipelines off, since they could rewrite the stored documents."""
        return self.search(index, body, **params, **self._unfiltered)

    def bulk(self, lines: Sequence[JsonObject], **params: str) -> list[JsonObject]:
        """Sends once, and returns each action's result. The caller decides what to repeat."""
        body = "".join(dumps(line) + "\n" for line in lines)
        reply = self._send("POST", "/_bulk", params, body, "application/x-ndjson")
        return [result for item in reply["items"] for result in item.values()]

    def close(self) -> None:
        self._client.close()

    def _send(
        self, method: str, path: str, params: dict[str, str], body: str | None, media_type: str
    ) -> Any:
        # Not passed apart, because opensearch-py would take `timeout` for an option of its own.
        target = f"{path}?{urlencode(params)}" if params else path
        try:
            status, reply = self._client.send(method, target, body, media_type)
        except ConnectionLostError as error:
            raise TransientError(f"The connection to {self.url} was lost.") from error
        if status < 300:
            return reply
        detail = reply.get("error") if isinstance(reply, dict) else None
        message = f"{self.url} answered {status} to {method} {path}: {describe(detail)}."
        if status in TRANSIENT_STATUSES:
            raise TransientError(message)
        if isinstance(detail, dict) and detail.get("type") == "index_not_found_exception":
            raise MissingIndexError(f"There is no index {detail.get('index')!r} at {self.url}.")
        raise (NotAllowedError if status == 403 else EngineError)(message)


def find_server(endpoint: Endpoint) -> Server | None:
    reply = endpoint.probe("/", "ApiKey")
    arguments = (endpoint.url, endpoint.headers("ApiKey"), endpoint.ca_file)
    if reply.status == 401:
        return None
    if reply.headers.get("x-elastic-product") == "Elasticsearch":
        return Server(endpoint, ElasticsearchClient(*arguments))
    # An OpenSearch user with no cluster privileges may not read the banner.
    if (
        b'"opensearch"' in reply.data
        or b"security_exception" in reply.data
        or b"opensearch.org" in reply.data
    ):
        is_old = re.search(rb'"number"\s*:\s*"(1\.|2\.[0-7]\.)', reply.data)
        return Server(endpoint, OpenSearchClient(*arguments), has_search_pipelines=not is_old)
    return None


def describe(error: object) -> str:
    """The server's own words for a failure."""
    if not isinstance(error, dict):
        return str(error or "no reason given")[:300]
    cause = (error.get("root_cause") or [error])[0]
    return str(cause.get("reason") or cause.get("type"))[:300].rstrip(".;")
