"""Runs `ollama serve` for as long as any KAIRO process holds a lease on it.

This is a process of its own, so the server outlives the KAIRO that started it while another still
needs it, and stops even when the last one is killed. A lease is a file lock, which the system frees
when its holder dies. The only process ever signalled is the keeper's own child.

It is run by path and imports nothing of KAIRO's, which keeps it small.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

# Held to take a lease and to stop the server, so that nobody joins one that is on its way down.
GATE = "gate.lock"
ALIVE = "keeper.lock"
LEASES = "leases"
RECORD = "server.json"

_POLL_SECONDS = 0.25
# Ollama unloads its models in well under a second; after this it is taken to be stuck.
STOP_SECONDS = 10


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
        lease.unlink(missing_ok=True)
    return False


def keep(folder: Path, program: str) -> None:
    told_to_stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: told_to_stop.set())
    # Not Ollama's usual port, which stays free for an Ollama that the user starts later.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    server = subprocess.Popen([program, "serve"], env=os.environ | {"OLLAMA_HOST": address})
    try:
        record = {"url": f"http://{address}", "program": program}
        (folder / RECORD).write_text(json.dumps(record), encoding="utf-8")
        while server.poll() is None and not told_to_stop.wait(_POLL_SECONDS):
            with suppress(Timeout), FileLock(folder / GATE, timeout=0):
                if not has_leases(folder):
                    _stop(server)
    finally:
        _stop(server)
        (folder / RECORD).unlink(missing_ok=True)


def _stop(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


if __name__ == "__main__":
    with FileLock(Path(sys.argv[1]) / ALIVE, timeout=STOP_SECONDS):
        keep(Path(sys.argv[1]), sys.argv[2])
