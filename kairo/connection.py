"""How a server is reached. All calls to it go by this, and its secrets travel in a header only."""

import base64
import functools
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from kairo.inputs import ip_address

if TYPE_CHECKING:
    import ssl


def without_login(url: str) -> str:
    """A URL fit for a message or a log. A password may hold any sign, "/" and "@" too."""
    return re.sub(r"^(\w+://)?.*@", r"\1", url, flags=re.DOTALL)


@dataclass(frozen=True)
class Connection:
    url: str = field(repr=False)  # may hold a name and a password
    key: str | None = field(default=None, repr=False)

    @property
    def address(self) -> str:
        return without_login(self.url)

    @property
    def elsewhere(self) -> str | None:
        """The server's host, unless that is this computer."""
        host = urlsplit(self.address).hostname or ""
        ip = ip_address(host)
        here = (ip.is_loopback or ip.is_unspecified) if ip else host.rstrip(".") == "localhost"
        return None if here else host

    @property
    def headers(self) -> dict[str, str]:
        if self._login:
            name, _, password = self._login.partition(":")
            basic = base64.b64encode(f"{unquote(name)}:{unquote(password)}".encode()).decode()
            return {"Authorization": f"Basic {basic}"}
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def options(self, seconds: float, connect: float) -> dict[str, Any]:
        """For an httpx client."""
        return {
            "timeout": (connect, seconds, seconds, seconds),
            "headers": self.headers,
            "verify": _certificates(),
            "follow_redirects": False,  # Messages go to the configured server and to no other.
            "trust_env": False,  # HTTP_PROXY would capture even a loopback call.
        }

    def discreet(self, text: object) -> str:
        """A server's words, which may quote the request, without the secrets."""
        password = self._login.partition(":")[2]
        sent = self.headers.get("Authorization", "").partition(" ")[2]
        secrets = "|".join(map(re.escape, filter(None, (sent, self.key, password, unquote(password)))))
        return re.sub(rf"(?<!\w)(?:{secrets})(?!\w)", "[hidden]", str(text)) if secrets else str(text)

    @property
    def _login(self) -> str:
        return self.url.partition("://")[2].rpartition("@")[0]


@functools.cache
def _certificates() -> "ssl.SSLContext":
    import httpx

    # Loading them takes longer than a loopback call, and httpx would do it for each client.
    return httpx.create_ssl_context()
