"""What importing KAIRO_MODEL into an empty cache costs, when it is killed twice on the way.

python -m benchmarks.model_import CACHE_FOLDER

The folder must not exist yet. It is left behind, to serve as KAIRO_CACHE for other benchmarks.
"""

import argparse
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.common import print_table

SET_UP = """
from kairo import Kairo
with Kairo.open() as kairo:
    kairo.ollama.on_progress = lambda state: [
        print(step.label.split()[0], step.done_bytes, step.total_bytes, flush=True) for step in state.steps[-1:]
    ]
    kairo.ollama.ensure()
"""
KILLED_IN = ("Downloading", "Converting", None)


def attempt(cache, killed_in):
    environment = os.environ | {"KAIRO_CACHE": str(cache), "KAIRO_HOME": str(cache / "home")}
    process = psutil.Popen([sys.executable, "-c", SET_UP], env=environment, stdout=subprocess.PIPE, text=True)
    disk, memory, downloaded, reports, began = [0], [0], [], 0, time.monotonic()

    def watch():
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                files = {(s := path.stat()).st_ino: s.st_size for path in cache.rglob("*") if path.is_file()}
                disk.append(sum(files.values()))
                memory.append(sum(each.memory_info().rss for each in (process, *process.children(True))))
            time.sleep(0.1)

    threading.Thread(target=watch).start()
    for line in process.stdout:
        step, done, total = line.split()
        reports += 1
        if step == "Downloading" and int(done):
            downloaded.append(int(done))
        if step == killed_in and int(done) > 0.3 * int(total) > 0:
            process.kill()
    if process.wait() and not killed_in:
        sys.exit("The import failed.")
    return [
        f"Killed while {killed_in.lower()}" if killed_in else "To the end",
        f"{time.monotonic() - began:.0f}",
        f"{downloaded[0] / 1e9:.2f} to {downloaded[-1] / 1e9:.2f}",
        reports,
        f"{max(disk) / 1e9:.2f}",
        f"{max(memory) / 1e9:.2f}",
    ]


def main(cache):
    cache.mkdir(parents=True)
    print_table(
        ["Attempt", "Seconds", "Download, GB", "Progress reports", "Peak disk, GB", "Peak memory, GB"],
        [attempt(cache, step) for step in KILLED_IN],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
