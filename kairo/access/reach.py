"""From where the app can be reached, and under which names."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from kairo.errors import InvalidInputError
from kairo.inputs import ip_address

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|((?:\*\.)?[a-z0-9_-][a-z0-9_.-]*))(?::\d{1,5})?")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/\s*]+")


@dataclass(frozen=True)
class Reach:
    beyond_loopback: bool = False
    names: tuple[str, ...] = ()  # host names besides loopback's; "*.example.org" stands for its subdomains
    api_origins: tuple[str, ...] = ()  # web pages that may call the REST routes

    @classmethod
    def of(cls, address: str | None, hosts: Iterable[str] = (), api_origins: Iterable[str] = ()) -> Self:
        """For a server that listens on `address` (None is everywhere), and is also known as `hosts`.

        A name other than loopback's means that a proxy or a tunnel brings in other machines.
        """
        names = [name for name in map(_allowed_host, hosts) if not is_loopback(name)]
        if not is_loopback(address or ""):
            machine = socket.gethostname().lower()
            short = machine.partition(".")[0]
            names += [machine, short, f"{short}.local"]
            if address and not ip_address(address):
                names.append(address.lower())
        return cls(bool(names), tuple(dict.fromkeys(names)), tuple(map(_allowed_origin, api_origins)))

    def allows_host(self, header: str) -> bool:
        """A page can point a name of its own at this machine (DNS rebinding), but never a bare address."""
        name = _host_name(header)
        if name is None or name.startswith("*"):
            return False
        if is_loopback(name) or (self.beyond_loopback and ip_address(name)):
            return True
        return any(
            name.endswith(known[1:]) if known.startswith("*.") else name == known for known in self.names
        )

    def allows_peer(self, address: str) -> bool:
        return self.beyond_loopback or is_loopback(address)


def is_loopback(name: str) -> bool:
    address = ip_address(name)
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    return address.is_loopback if address else name.lower() == "localhost"


def same_origin(origin: str, host: str) -> bool:
    """The port counts: a browser sends our cookies along with a page from any port of this host."""
    return origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}")


def _host_name(authority: str) -> str | None:
    match = _AUTHORITY.fullmatch(authority.lower())
    return (match[1] or match[2].removesuffix(".")) if match else None


def _allowed_host(entry: str) -> str:
    authority = entry.removeprefix("https://").removeprefix("http://").removesuffix("/")
    name = entry.lower() if ip_address(entry) else _host_name(authority)
    if not name:
        raise InvalidInputError(
            f"KAIRO_ALLOWED_HOSTS takes host names such as kairo.example.org or *.example.org, not {entry!r}."
        )
    return name


def _allowed_origin(entry: str) -> str:
    origin = entry.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise InvalidInputError(
            f"KAIRO_API_ORIGINS takes origins such as http://localhost:3000, not {entry!r}."
        )
    return origin
