"""The many spellings of OLLAMA_HOST, as one URL."""

import ipaddress
import re
from urllib.parse import quote, urlsplit

from kairo.connection import without_login
from kairo.errors import ModelUnavailableError
from kairo.inputs import ip_address

DEFAULT_URL = "http://127.0.0.1:11434"
_PORTS = {"": 11434, "http": 80, "https": 443}


def url_of(ollama_host: str) -> str:
    """Read the value as Ollama's own command does, so that both reach the same server."""
    text = ollama_host.strip().strip("\"'").strip()
    scheme, _, rest = text.partition("://") if "://" in text else ("", "", text)
    scheme = scheme.lower()
    login, at, rest = rest.rpartition("@")
    if rest.isdecimal():
        rest = f":{rest}"
    elif isinstance(ip_address(rest), ipaddress.IPv6Address):
        rest = f"[{rest}]"
    try:
        parts = urlsplit(f"//{rest}")
        host = parts.hostname or "127.0.0.1"
        port = _PORTS[scheme] if parts.port is None else parts.port
        address = ip_address(host)
        if not port or not text.isprintable() or not (address or _is_host_name(host)):
            raise ValueError(host)
    except (KeyError, ValueError):
        raise ModelUnavailableError(
            f"OLLAMA_HOST is not an address: {without_login(text)!r}. "
            "Use host, host:port or http://host:port, or unset it."
        ) from None
    if address and address.is_unspecified:
        # "Every interface" is where the server listens, not somewhere that a client can connect to.
        host = "127.0.0.1"
    elif ":" in host:
        host = f"[{host}]"
    return f"{scheme or 'http'}://{quote(login, safe=':%')}{at}{host}:{port}{parts.path.rstrip('/')}"


def _is_host_name(host: str) -> bool:
    return bool(re.fullmatch(r"(\w[\w-]{0,62}\.)*\w[\w-]{0,62}\.?", host))
