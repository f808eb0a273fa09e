"""Who may reach the server, what every request must pass, and the headers of every reply."""

import base64
import hmac
import re
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from phrasemill.core.errors import OptionError
from phrasemill.web import DEFAULT_HOST

_HOST_AND_PORT = re.compile(r"(\[[\da-f:.]+\]|[\w.-]+)(:\d*)?")

MAX_BODY_BYTES = 10_000_000
HEALTH_PATH = "/health"
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "private, no-cache",
}
_TOO_LARGE = f"A request may have at most {MAX_BODY_BYTES:,} bytes.\n"


@dataclass(frozen=True)
class Access:
    """Who may reach the server: its address, its host names and its token."""

    host: str = DEFAULT_HOST
    names: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)
    public: bool = False

    def __post_init__(self) -> None:
        if self.token == "":
            raise OptionError("The token is empty, which would let anyone in. Give one, or none.")
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise OptionError("The token has a space or other stray character in it.")
        if not (is_loopback(self.host) or self.token or self.public):
            raise OptionError(
                f"On {self.host!r}, other machines could read the collection. Set a --token, best "
                "in PHRASEMILL_TOKEN, or say that anyone may read it with --public."
            )
        for name in self.names:
            if not _name_in(name):
                raise OptionError(f"--allow-host takes a name such as example.org, not {name!r}.")

    def is_own(self, host_header: str, local_address: str) -> bool:
        """Whether the Host header names this server.

        This stops DNS rebinding, in which a site points its own name at this machine to read it.
        """
        name = _name_in(host_header)
        ours = (local_address, self.host.lower(), *map(_name_in, self.names))
        return bool(name) and (is_loopback(name) or name in ours)

    def admits(self, authorization: str) -> bool:
        """Whether the Authorization header has the token, if one is needed.

        Programs send it as a bearer token. Browsers send it as the password, with any user name.
        """
        if not self.token:
            return True
        scheme, _, given = authorization.partition(" ")
        offered = given.strip().encode() if scheme.lower() == "bearer" else b""
        if scheme.lower() == "basic":
            with suppress(ValueError):
                offered = base64.b64decode(given).partition(b":")[2]
        return hmac.compare_digest(offered, self.token.encode())


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _name_in(host: str) -> str:
    found = _HOST_AND_PORT.fullmatch(host.lower())
    return found[1].strip("[]") if found else ""


class Guard:
    """ASGI middleware that checks host, token and body size, and adds the security headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if refusal := self._refusal(scope):
            return await refusal(scope, receive, send_with_headers)
        # Read here, since a body that comes in chunks does not say how long it is.
        body, has_more = bytearray(), True
        while has_more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            has_more = message.get("more_body", False)
            if len(body) > MAX_BODY_BYTES:
                return await PlainTextResponse(_TOO_LARGE, 413)(scope, receive, send_with_headers)
        unread = [{"type": "http.request", "body": bytes(body)}]
        del body

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        if scope["method"] == "HEAD":  # the server leaves out the body
            scope = {**scope, "method": "GET"}
        return await self._app(scope, replay, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if not self._access.is_own(headers.get("host", ""), scope["server"][0]):
            return PlainTextResponse(
                "This server does not answer to that host name. "
                "If the name is its own, start it with --allow-host NAME.\n",
                400,
            )
        if scope["path"] != HEALTH_PATH and not self._access.admits(
            headers.get("authorization", "")
        ):
            return PlainTextResponse(
                "Send the token as a bearer token, or as the password with any user name.\n",
                401,
                {"www-authenticate": 'Basic realm="phrasemill"'},
            )
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse(_TOO_LARGE, 413)
        return None
