"""Ollama's corner of the cache folder: the program, the model store, and turns at changing them."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from kairo.errors import ModelUnavailableError
from kairo.models.ollama import conda
from kairo.models.ollama.progress import Advance, Task, one_line, size_text

# Installing peaks at about 160 MB with the packages and their index; the rest is room for newer builds.
_PROGRAM_BYTES = 400_000_000
_TURN_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Program:
    """An `ollama` command and the folder in which it keeps models."""

    path: str
    store: Path
    is_ours: bool


@dataclass(frozen=True)
class Cache:
    folder: Path

    @property
    def store(self) -> Path:
        return self.folder / "models"

    def program(self) -> Program | None:
        """The user's own Ollama, which keeps the models that they have already, else ours."""
        if path := shutil.which("ollama"):
            store = os.environ.get("OLLAMA_MODELS") or Path.home() / ".ollama" / "models"
            return Program(str(Path(path).absolute()), Path(store), is_ours=False)
        prefix = self.folder / conda.PREFIX
        path = shutil.which("ollama", path=f"{prefix / 'bin'}{os.pathsep}{prefix / 'Library' / 'bin'}")
        is_whole = (prefix / conda.COMPLETE).exists()
        return Program(path, self.store, is_ours=True) if path and is_whole else None

    def provide_program(self, task: Task) -> Program:
        return self.program() or self._install(task)

    def _install(self, task: Task) -> Program:
        with self.turn(task):
            if program := self.program():
                return program
            require_space(self.folder, _PROGRAM_BYTES, "Ollama")
            with task.step("Installing Ollama") as advance:
                complaint = self._run_installer(advance)
                if program := self.program():
                    return program
                raise ModelUnavailableError(
                    f"Ollama could not be installed ({one_line(complaint)}). Check the internet connection and "
                    "try again, or install it from https://ollama.com/download."
                )

    def _run_installer(self, advance: Advance) -> str:
        complaint = "the installer stopped"
        with subprocess.Popen(
            [sys.executable, "-P", conda.__file__, str(self.folder)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as installer:
            try:
                for line in installer.stdout or ():
                    done, _, total = line.strip().partition(" ")
                    if done.isdecimal() and total.isdecimal():
                        advance(int(done), int(total))
                    else:
                        complaint = line
            except BaseException:
                installer.kill()
                raise
        return complaint

    @contextmanager
    def turn(self, task: Task) -> Iterator[None]:
        """One process at a time downloads; the others wait, and then find the work done."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "setup.lock")
        with ExitStack() as held:
            with suppress(Timeout):
                held.enter_context(lock.acquire(timeout=0))
            if not lock.is_locked:
                with task.step("Waiting for another KAIRO to finish its download"):
                    while not lock.is_locked:
                        task.check()
                        with suppress(Timeout):
                            held.enter_context(lock.acquire(timeout=_TURN_POLL_SECONDS))
            yield

    def sweep(self) -> None:
        """Delete what an import leaves in our store: Ollama keeps the source and a 16-bit copy."""
        manifests = "".join(
            path.read_text(encoding="utf-8", errors="replace") for path in _manifests(self.store)
        )
        for blob in (self.store / "blobs").glob("sha256-*"):
            if "partial" not in blob.name and blob.name.replace("-", ":") not in manifests:
                blob.unlink(missing_ok=True)
        for abandoned in self.store.glob("ollama-safetensors*"):
            shutil.rmtree(abandoned, ignore_errors=True)


def stored_names(store: Path) -> list[str]:
    """The models in a store, read without a server."""
    places = (path.relative_to(store / "manifests") for path in _manifests(store))
    return [f"{place.parent.as_posix()}:{place.name}" for place in places]


def _manifests(store: Path) -> list[Path]:
    return [path for path in (store / "manifests").rglob("*") if path.is_file()]


def nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.lexists(place))


class NoSpaceError(ModelUnavailableError):
    """The disk cannot hold a download."""


def require_space(folder: Path, needed: float, what: str) -> None:
    free = shutil.disk_usage(nearest_existing(folder)).free
    if free < needed:
        raise NoSpaceError(
            f"Setting up {what} needs {size_text(needed)} of disk space, and only "
            f"{size_text(free)} is free. Free some space, or set KAIRO_CACHE to another disk."
        )
