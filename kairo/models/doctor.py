"""Finds what is wrong with an installation, and how to fix it. It changes and downloads nothing."""

import errno
import os
import re
import shlex
import shutil
import socket
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx

from kairo.connection import Connection, without_login
from kairo.errors import KairoError
from kairo.models import embedder, scorer
from kairo.models.compatible import CompatibleServer
from kairo.models.compatible.client import Client
from kairo.models.extractor import encoders_for
from kairo.models.ollama import address, vetting
from kairo.models.ollama.cache import nearest_existing, stored_names
from kairo.models.ollama.names import DEFAULT_MODEL, first_choice, key_of
from kairo.models.ollama.progress import size_text
from kairo.models.ollama.server import Servers
from kairo.settings import LEAST_WINDOW, Settings

# Room for a bank to grow and for its vector index to be rebuilt.
_HOME_BYTES = 200_000_000
# The default model is a 2.5 GB download.
_MODEL_BYTES = 3_000_000_000
_PROBE_SECONDS = 3


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    fix: str | None = None


def diagnose(settings: Settings) -> list[Check]:
    servers = Servers(settings, address.DEFAULT_URL)
    if settings.openai_url:
        server = run_check("Model server", partial(_compatible_server, settings))
        model = run_check("Chat model", partial(_compatible_model, settings, server))
    else:
        server = run_check("Ollama", partial(_ollama, servers))
        model = run_check("Chat model", partial(_chat_model, settings, servers))
    must_download = not (model.ok or settings.ollama_host or settings.openai_url)
    checks = [
        run_check("Data folder", partial(_home, settings.home)),
        run_check("Cache folder", partial(_cache, settings.cache)),
        run_check("Disk space", partial(_disk, settings, must_download)),
        server,
        model,
        run_check("Embedder", partial(_embedder, settings)),
        run_check("Conflict scorer", partial(_scorer, settings)),
        run_check("Answer finders", partial(_encoders, settings)),
    ]
    if settings.chroma_url:
        checks.append(run_check("Chroma", partial(_chroma, settings.chroma_url)))
    return [*checks, run_check("Port", partial(_port, settings.host, settings.port))]


class FaultError(Exception):
    def __init__(self, detail: str, fix: str) -> None:
        self.detail, self.fix = detail, fix


def run_check(name: str, look: Callable[[], str]) -> Check:
    try:
        return Check(name, True, look())
    except FaultError as fault:
        return Check(name, False, fault.detail, fault.fix)
    except KairoError as error:
        # Our errors give the cause in their first sentence and the fix in the rest.
        detail, *fix = re.split(r"(?<=\.) (?![^(]*\))", str(error), maxsplit=1)
        return Check(name, False, detail, fix[0] if fix else None)
    except OSError as error:
        return Check(name, False, f"{error.filename}: {error.strerror}.", "Check its owner and permissions.")


def _require_writable(folder: Path, variable: str) -> None:
    place = nearest_existing(folder)
    if not place.is_dir():
        raise FaultError(f"{place} is not a folder.", f"Move it, or set {variable} to a folder.")
    if not os.access(place, os.W_OK | os.X_OK):
        raise FaultError(
            f"{place} is not writable.", f"Make it yours, or set {variable} to a folder that is."
        )


def _home(home: Path) -> str:
    _require_writable(home, "KAIRO_HOME")
    if not home.exists():
        return f"{home} will be created on first use."
    if os.name == "posix" and home.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise FaultError(
            f"{home} is open to other accounts on this machine.", f"Run `chmod 700 {shlex.quote(str(home))}`."
        )
    return f"{home} is writable and private."


def _cache(cache: Path) -> str:
    _require_writable(cache, "KAIRO_CACHE")
    return f"{cache} is writable."


def _disk(settings: Settings, must_download: bool) -> str:
    free = {path: shutil.disk_usage(nearest_existing(path)).free for path in (settings.home, settings.cache)}
    needs = [(settings.home, _HOME_BYTES, "KAIRO_HOME")]
    if must_download:
        needs.append((settings.cache, _MODEL_BYTES, "KAIRO_CACHE"))
    for path, needed, variable in needs:
        if free[path] < needed:
            raise FaultError(
                f"{path} has {size_text(free[path])} free and needs {size_text(needed)}.",
                f"Free some space, or set {variable} to another disk.",
            )
    return f"{size_text(free[settings.home])} free for data, {size_text(free[settings.cache])} for models."


def _ollama(servers: Servers) -> str:
    if server := servers.running():
        return f"Version {server.client.version()} {_answers_at(server.client.connection)}"
    if program := servers.cache.program():
        return f"Not running; KAIRO starts {program.path} when it needs it."
    raise FaultError(
        "Ollama is not installed.",
        "Run `kairo`, which installs it. With a GPU, install it from https://ollama.com/download instead.",
    )


def _answers_at(connection: Connection) -> str:
    return (
        f"answers at {connection.address}.{' Messages leave this computer.' if connection.elsewhere else ''}"
    )


def _compatible_server(settings: Settings) -> str:
    client = Client.of(settings)
    client.models()
    return f"It {_answers_at(client.connection)}"


def _compatible_model(settings: Settings, server: Check) -> str:
    if not server.ok:
        raise FaultError("It cannot be checked without the server.", "Fix the model server first.")
    ready = CompatibleServer(settings).ready()
    if ready.window and ready.window < LEAST_WINDOW:
        raise FaultError(
            f"{ready.model.name} is loaded with a window of only {ready.window:,} tokens.",
            f"Load it with {LEAST_WINDOW:,} or more.",
        )
    return f"{ready.model.name} is served{f', with a window of {ready.window:,} tokens' if ready.window else ''}."


def _chat_model(settings: Settings, servers: Servers) -> str:
    choice = first_choice(settings)
    try:
        server = servers.running()
    except KairoError as error:
        raise FaultError("It cannot be checked without Ollama.", "Fix Ollama first.") from error
    if server:
        model = vetting.ready_model(choice, server.client, settings)
    else:
        program = servers.cache.program()
        stored = stored_names(program.store) if program else []
        model = vetting.require_among(choice, {key_of(name) for name in stored}, settings)
    if choice and choice.fallback and model.text == choice.model:
        return f"{model.text} is installed, in place of {DEFAULT_MODEL}, which could not be downloaded."
    return f"{model.text} is installed."


def _embedder(settings: Settings) -> str:
    if embedder.is_downloaded(settings):
        return f"{settings.embedder} is downloaded."
    raise FaultError(f"{settings.embedder} is not downloaded.", "Run `kairo` once while online.")


def _scorer(settings: Settings) -> str:
    if not settings.conflict_scorer:
        return "It is switched off, so conflicts are found by rules alone."
    if scorer.Scorer(settings).ready:
        return f"{scorer.MODEL} is downloaded."
    raise FaultError(f"{scorer.MODEL} is not downloaded.", "Run `kairo` once while online.")


def _encoders(settings: Settings) -> str:
    encoders = encoders_for(settings)
    if missing := [encoder.name for encoder in encoders if not encoder.is_downloaded]:
        raise FaultError(f"Not downloaded: {', '.join(missing)}.", "Run `kairo` once while online.")
    return "They are downloaded." if encoders else "They are switched off, so nothing is counted or reckoned."


def _answers(url: str) -> bool:
    connection = Connection(url)
    try:
        return httpx.get(connection.address, **connection.options(_PROBE_SECONDS, _PROBE_SECONDS)).is_success
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        return False


def _chroma(url: str) -> str:
    if _answers(f"{url.rstrip('/')}/api/v2/heartbeat"):
        return f"The server answers at {without_login(url)}."
    raise FaultError(
        f"No Chroma server answers at {without_login(url)}.",
        "Start it with `chroma run`, or correct or unset KAIRO_CHROMA_URL.",
    )


def _port(host: str, port: int) -> str:
    family, where = (
        (socket.AF_INET6, f"[{host}]:{port}") if ":" in host else (socket.AF_INET, f"{host}:{port}")
    )
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise FaultError(
                f"KAIRO cannot listen on {where} ({error.strerror}).", "Check KAIRO_HOST and KAIRO_PORT."
            ) from error
        if _answers(f"{address.url_of(where)}/_stcore/health"):
            return f"{where} is serving a Streamlit app, probably KAIRO."
        raise FaultError(
            f"Another program is using {where}.", "Stop it, or set KAIRO_PORT to a free port."
        ) from error
    return f"{where} is free."
