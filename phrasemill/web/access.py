"""Who may reach the server: where it listens, by which names, and with what token."""

import base64
import hmac
import re
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address

from phrasemill.core.errors import OptionError

DEFAULT_HOST = "127.0.0.1"
_HOST_AND_PORT = re.compile(r"(\[[\da-f:.]+\]|[\w.-]+)(:\d*)?")


@dataclass(frozen=True)
class Access:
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
        """Any site can point a name of its own at this machine, and then read it as its own."""
        name = _name_in(host_header)
        ours = (local_address, self.host.lower(), *map(_name_in, self.names))
        return bool(name) and (is_loopback(name) or name in ours)

    def admits(self, authorization: str) -> bool:
        """Programs send a bearer token. Browsers ask for a password, and any user name will do."""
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
