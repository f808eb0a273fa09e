"""The two official clients behind one call. Both keep the digits of every number."""

from typing import Any, Protocol

from phrasemill.core import exact_json
from phrasemill.index.endpoint import TIMEOUT_SECONDS


class ConnectionLostError(Exception):
    pass


class Client(Protocol):
    def send(self, method: str, target: str, body: str | None, media_type: str) -> tuple[int, Any]:
        """The status and the parsed reply. Never retries."""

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
    """Servers 8 and 9 both take this. Left alone, client 9 would ask for what only 9 takes."""
    return media_type.replace("/", "/vnd.elasticsearch+") + "; compatible-with=8"
