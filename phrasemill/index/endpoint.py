"""A server's URL, taken apart, with the login and trust that every request to it needs."""

import re
import ssl
from base64 import b64encode
from pathlib import Path
from urllib.parse import unquote, urlsplit

import certifi
import urllib3

from phrasemill.core.errors import EngineError, OptionError, TransientError, without_secrets
from phrasemill.core.retry import TRANSIENT_STATUSES

TIMEOUT_SECONDS = 60


class Endpoint:
    def __init__(
        self,
        index_url: str,
        api_key: str | None,
        ca_file: Path | None,
        patience: float | None = None,
    ) -> None:
        self.patience = patience
        try:
            parts = urlsplit(index_url)
            port = parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError:
            raise OptionError(
                f"{without_secrets(index_url)} is not a valid URL. "
                "In a password, write / as %2F, # as %23 and ? as %3F."
            ) from None
        prefix, _, name = parts.path.rstrip("/").rpartition("/")
        if (
            not name
            or not parts.hostname
            or "@" in parts.path + parts.query + parts.fragment
            or parts.fragment
        ):
            raise OptionError(
                f"{without_secrets(index_url)} names no index: use a URL such as "
                "http://localhost:9200/books or http://localhost:8983/solr/books."
            )
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        self.url = f"{parts.scheme}://{host}:{port}{prefix}"
        self.index_name = unquote(name)
        self._login = None
        if parts.username is not None:
            self._login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        self._api_key = api_key.strip() if api_key else None
        if self._api_key and not re.fullmatch(r"[!-~]+", self._api_key):
            raise OptionError("The API key has a space or other stray character in it.")
        if ca_file and not ca_file.is_file():
            raise OptionError(f"There is no CA file {ca_file}.")
        self.ca_file = str(ca_file or certifi.where())
        self._statuses: dict[str, int] = {}

    def headers(self, key_scheme: str) -> dict[str, str]:
        if self._api_key:
            return {"authorization": f"{key_scheme} {self._api_key}"}
        if self._login:
            return {"authorization": f"Basic {b64encode(self._login.encode()).decode()}"}
        return {}

    def pool(self) -> urllib3.PoolManager:
        """A connection pool that follows no redirect, so a login goes only to this server."""
        timeout = urllib3.Timeout(connect=10, read=TIMEOUT_SECONDS)
        return urllib3.PoolManager(ca_certs=self.ca_file, retries=False, timeout=timeout, maxsize=8)

    def probe(self, path: str, key_scheme: str) -> urllib3.BaseHTTPResponse:
        """Sends a first request with no retries, so that a mistyped address fails at once."""
        try:
            with self.pool() as pool:
                reply = pool.request("GET", self.url + path, headers=self.headers(key_scheme))
        except urllib3.exceptions.HTTPError as error:
            cause = error.__cause__ or error.__context__ or error
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise EngineError(
                    f"Cannot reach {self.url}: {cause.verify_message.rstrip('.')}. "
                    "Name its own CA with --ca-file."
                ) from error
            reason = getattr(cause, "strerror", None) or str(cause)
            raise TransientError(f"Cannot reach {self.url}: {reason}.") from error
        if reply.status in TRANSIENT_STATUSES and "x-elastic-product" not in reply.headers:
            raise TransientError(f"{self.url} is not ready: it answers {reply.status}.")
        self._statuses[path] = reply.status
        return reply

    def why_unknown(self) -> EngineError:
        """The error to raise when no engine has recognised the answer to its probe."""
        if forbidden := [path for path, status in self._statuses.items() if status == 403]:
            return EngineError(f"{self.url} does not let this login read {forbidden[-1]}.")
        if 401 not in self._statuses.values():
            return EngineError(
                f"{self.url} does not answer like Elasticsearch, OpenSearch or Solr."
            )
        return EngineError(
            f"{self.url} refused the login."
            if self._login or self._api_key
            else f"{self.url} needs a login: user:password@ before the host, or --api-key."
        )
