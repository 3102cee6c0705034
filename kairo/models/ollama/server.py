"""Which Ollama server KAIRO talks to, and the lease on one that KAIRO started."""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from kairo.connection import Connection
from kairo.errors import ModelUnavailableError
from kairo.models.ollama import keeper
from kairo.models.ollama.address import url_of
from kairo.models.ollama.cache import Cache, Program
from kairo.models.ollama.client import Client
from kairo.models.ollama.progress import Task, one_line
from kairo.settings import Settings

# Ollama is up within a second or two, but looking for GPUs can take half a minute.
_START_SECONDS = 90
_POLL_SECONDS = 0.05
# From 0.30 on, Ollama keeps evicted prompts in up to 8 GiB. This holds a chat's while learning uses the model.
_PROMPT_CACHE_MIB = 1024
# Windows ignores start_new_session. A hidden console of its own keeps Ctrl-C and a closed window away.
if sys.platform == "win32":
    _OWN_CONSOLE = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
else:
    _OWN_CONSOLE = 0


@dataclass(frozen=True)
class Server:
    client: Client
    uses_our_store: bool = False
    started_here: bool = False  # and so on a port that no other app knows


class Servers:
    def __init__(self, settings: Settings, default_url: str) -> None:
        self.cache = Cache(settings.cache / "ollama")
        self._settings = settings
        self._default = Server(Client(Connection(default_url, settings.ollama_key)))
        self._run = self.cache.folder / "run"
        self._log = self.cache.folder / "server.log"
        self._lease: BaseFileLock | None = None
        self._lease_guard = threading.Lock()

    def running(self) -> Server | None:
        """The server that answers now, if any. A server named by OLLAMA_HOST must answer."""
        if self._settings.ollama_host:
            named = Client(Connection(url_of(self._settings.ollama_host), self._settings.ollama_key))
            named.version()
            return Server(named)
        # Having settled on our own server, we stay with it: the model is there.
        if self._lease and (kept := self._kept()):
            return kept
        return self._default if self._default.client.answers() else self._kept()

    def connect(self, task: Task) -> Server:
        found = self.running()
        if found and (self._settings.ollama_host or found is self._default):
            self.release()
            return found
        if not found:
            self.cache.provide_program(task)
        (self._run / keeper.LEASES).mkdir(parents=True, exist_ok=True)
        with FileLock(self._run / keeper.GATE):
            with self._lease_guard:
                task.check()
                if self._lease is None:
                    lease = FileLock(
                        self._run / keeper.LEASES / f"{uuid.uuid4().hex}.lock", thread_local=False
                    )
                    lease.acquire()
                    self._lease = lease
            if kept := self._kept():
                return kept
            try:
                with task.step("Starting Ollama"):
                    return self._start(self.cache.provide_program(task), task)
            except BaseException:
                self._drop_lease()
                raise

    def release(self) -> None:
        """Give the lease back. When it was the last one, return once the server has stopped."""
        if not self._drop_lease():
            return
        deadline = time.monotonic() + keeper.STOP_SECONDS + 2
        with suppress(Timeout, OSError):
            while time.monotonic() < deadline and keeper.is_held(self._run / keeper.ALIVE):
                with FileLock(self._run / keeper.GATE, timeout=keeper.STOP_SECONDS):
                    if keeper.has_leases(self._run):
                        return
                time.sleep(_POLL_SECONDS)

    def _drop_lease(self) -> bool:
        with self._lease_guard:
            lease, self._lease = self._lease, None
        if lease:
            lease.release()
        return lease is not None

    def _kept(self) -> Server | None:
        try:
            record = json.loads((self._run / keeper.RECORD).read_bytes())
            fix = f"Try again, and KAIRO will restart it. Its log is {self._log}."
            is_ours = Path(record["program"]).is_relative_to(self.cache.folder)
            server = Server(Client(Connection(record["url"]), fix), is_ours, started_here=True)
        except (OSError, ValueError, LookupError, TypeError):
            return None
        return server if server.client.answers() else None

    def _start(self, program: Program, task: Task) -> Server:
        # An earlier keeper may still be starting its server, or clearing up after one that died.
        ours: subprocess.Popen[bytes] | None = None
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            task.check()
            if ours is None and not keeper.is_held(self._run / keeper.ALIVE):
                ours = self._spawn(program)
            if kept := self._kept():
                return kept
            if ours and ours.returncode is not None:
                break
            time.sleep(_POLL_SECONDS)
        lines = self._log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        raise ModelUnavailableError(
            f"Ollama ({program.path}) did not start ({one_line(lines[-1]) if lines else 'it said nothing'}). "
            f"See {self._log}, or install it again from https://ollama.com/download."
        )

    def _spawn(self, program: Program) -> subprocess.Popen[bytes]:
        with self._log.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", keeper.__file__, str(self._run), program.path],
                env=self._environment(program),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Ctrl-C in this terminal must not reach a server that another KAIRO is using.
                start_new_session=True,
                creationflags=_OWN_CONSOLE,
            )
        threading.Thread(target=process.wait, name="kairo-ollama-keeper", daemon=True).start()
        return process

    def _environment(self, program: Program) -> dict[str, str]:
        defaults = {"HOME": str(self.cache.folder), "LLAMA_ARG_CACHE_RAM": str(_PROMPT_CACHE_MIB)}
        environment = {**defaults, **os.environ, "OLLAMA_MODELS": str(program.store)}
        if not self._settings.allow_cloud:
            environment["OLLAMA_NO_CLOUD"] = "1"
        # On starting, Ollama deletes the files from which an interrupted pull or import would carry on.
        if program.is_ours or any((program.store / "blobs").glob("*-partial*")):
            environment["OLLAMA_NOPRUNE"] = "1"
        return environment
