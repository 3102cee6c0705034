import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from filelock import FileLock

from kairo.models.ollama import keeper
from tests.helpers import eventually

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in for ollama is a script")

OLLAMA = """#!{python}
import os, subprocess, sys, time

sleep = [sys.executable, "-c", "import time; time.sleep(300)"]
runner = subprocess.Popen(sleep, start_new_session={detached})
print(os.getpid(), runner.pid, flush=True)
time.sleep(300)
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Kept:
    """A keeper, a server that passes no signal on, and its runner."""

    def __init__(self, folder, detached):
        program = folder / "ollama"
        program.write_text(OLLAMA.format(python=sys.executable, detached=detached))
        program.chmod(0o755)
        self.lease = FileLock(folder / keeper.LEASES / "ours.lock")
        self.lease.acquire()
        command = [sys.executable, "-P", keeper.__file__, folder, program]
        self.keeper = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
        self.server, self.runner = (psutil.Process(int(pid)) for pid in self.keeper.stdout.readline().split())


@pytest.fixture
def kept(tmp_path, request):
    started = Kept(tmp_path, getattr(request, "param", False))
    with started.keeper:
        yield started
        started.lease.release()
        for process in (started.runner, started.server, started.keeper):
            with suppress(psutil.NoSuchProcess):
                process.kill()


ENDINGS = {
    "last lease goes": lambda kept: kept.lease.release(),
    "keeper is told to stop": lambda kept: kept.keeper.terminate(),
    "server dies": lambda kept: kept.server.kill(),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_runner_ends_with_the_server_and_nothing_else_does(kept, ending):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        ENDINGS[ending](kept)
        assert kept.keeper.wait(60) == 0
        assert has_ended(kept.server) and eventually(lambda: has_ended(kept.runner), 10)
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


@pytest.mark.parametrize("kept", [True], indirect=True)
def test_a_runner_in_a_session_of_its_own_ends_too(kept):
    kept.lease.release()
    assert eventually(lambda: has_ended(kept.runner), 10)


def test_without_sessions_a_runner_is_known_by_its_parent_and_its_age(kept, monkeypatch):
    monkeypatch.delattr(os, "getsid")
    assert keeper._descendants(kept.server.pid, kept.server.create_time()) == {kept.runner}
    assert keeper._descendants(kept.server.pid, kept.runner.create_time() + 1) == set()
