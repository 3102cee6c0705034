"""`kairo` with no command: serve the app."""

import contextlib
import socket
import sys
import threading
import time
import webbrowser

from kairo.cli.output import say
from kairo.errors import InvalidInputError
from kairo.paths import APP_DIR
from kairo.settings import Settings


def serve() -> None:
    from streamlit.web import cli

    from kairo.access import Reach
    from kairo.core import Kairo

    settings = Settings.from_env()
    reach = Reach.of(settings.host, settings.allowed_hosts, settings.api_origins)
    # A home that cannot be used or served is one plain line here, not a traceback later.
    with Kairo.open(settings) as kairo:
        kairo.access.serve(reach)
    _check_port(settings)
    host = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host
    url = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
    say(f"KAIRO is at {url}. Press Ctrl+C to stop it.")
    if reach.beyond_loopback:
        say(
            f"Other devices can sign in, under the names {', '.join(reach.names)} or this computer's address."
        )
        say("KAIRO speaks plain HTTP. On a network that you do not trust, put HTTPS in front of it.")
    if sys.stdout.isatty():
        threading.Thread(target=_open_browser, args=(host, settings.port, url), daemon=True).start()
    options = {
        "server.address": settings.host,
        "server.port": settings.port,
        "logger.hideWelcomeMessage": "true",
    }
    cli.main(["run", str(APP_DIR / "app.py"), *(f"--{name}={value}" for name, value in options.items())])


def _check_port(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        raise InvalidInputError(
            f"KAIRO cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "If it is not running already, set KAIRO_PORT to a free port."
        ) from error


def _open_browser(host: str, port: int, url: str) -> None:
    for _ in range(100):
        with contextlib.suppress(OSError), socket.create_connection((host, port), timeout=1):
            webbrowser.open(url)
            return
        time.sleep(0.2)
