"""Runs `ollama serve` for as long as any KAIRO process holds a lease on it.

This is a process of its own, so the server outlives the KAIRO that started it while another still
needs it, and stops even when the last one is killed. A lease is a file lock, which the system frees
when its holder dies. The only processes ever signalled are the keeper's own child and its descendants.

It is run by path and imports nothing of KAIRO's, which keeps it small.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

# Held to take a lease and to stop the server, so that nobody joins one that is on its way down.
GATE = "gate.lock"
ALIVE = "keeper.lock"
LEASES = "leases"
RECORD = "server.json"

_POLL_SECONDS = 0.25
# Ollama unloads its models in well under a second; after this it is taken to be stuck.
STOP_SECONDS = 10
_KILL_SECONDS = 1


def is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


def has_leases(folder: Path) -> bool:
    """Call with the gate held. Leases whose holders have gone are cleared."""
    for lease in (folder / LEASES).glob("*.lock"):
        if is_held(lease):
            return True
        _clear(lease)
    return False


def keep(folder: Path, program: str) -> None:
    told_to_stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: told_to_stop.set())
    # Not Ollama's usual port, which stays free for an Ollama that the user starts later.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    began = time.time()
    server = subprocess.Popen([program, "serve"], env=os.environ | {"OLLAMA_HOST": address})
    try:
        record = {"url": f"http://{address}", "program": program}
        (folder / RECORD).write_text(json.dumps(record), encoding="utf-8")
        while server.poll() is None and not told_to_stop.wait(_POLL_SECONDS):
            with suppress(Timeout), FileLock(folder / GATE, timeout=0):
                if not has_leases(folder):
                    _stop(server, began)
    finally:
        _stop(server, began)
        _clear(folder / RECORD)


def _clear(file: Path) -> None:
    # Windows refuses while another process has it open. One that stays misleads nobody.
    with suppress(PermissionError):
        file.unlink(missing_ok=True)


def _stop(server: subprocess.Popen[bytes], began: float) -> None:
    """A server that crashes or is killed, as it always is on Windows, leaves its runners and their models."""
    runners = _descendants(server.pid, began)
    server.terminate()
    try:
        server.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()
    runners |= _descendants(server.pid, began)
    for runner in runners:
        with suppress(psutil.Error):
            runner.kill()
    psutil.wait_procs(runners, _KILL_SECONDS)


def _descendants(server: int, began: float) -> set[psutil.Process]:
    """Also those of a server that has died."""
    found: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and _stems_from(process, server, began):
                found |= {process, *process.children(recursive=True)}
    return {process for process in found if process.pid != server}


def _stems_from(process: psutil.Process, server: int, began: float) -> bool:
    if hasattr(os, "getsid"):
        # An orphan gets a new parent, but stays in the session that the keeper leads.
        return os.getsid(process.pid) == os.getpid()
    # On Windows it keeps its parent's id, which is not given out again while we hold the server's handle.
    # An older process may be the orphan of an earlier holder of that id.
    return process.create_time() >= began and process.ppid() == server


if __name__ == "__main__":
    with FileLock(Path(sys.argv[1]) / ALIVE, timeout=STOP_SECONDS):
        keep(Path(sys.argv[1]), sys.argv[2])
