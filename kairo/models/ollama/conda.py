"""Installs conda-forge's Ollama into a folder, printing "done total" bytes as it goes.

It is run by path as a process of its own: the solver's memory and native threads then end with it,
and it can be stopped at any moment.
"""

import asyncio
import shutil
import sys
from pathlib import Path

from filelock import FileLock

# The CUDA builds bring gigabytes of libraries. With a GPU, Ollama's own installer is the better way.
SPEC = "ollama * cpu*"
PREFIX = "program"
COMPLETE = "kairo-complete"


async def _install(prefix: Path, downloads: Path) -> None:
    from rattler import Client, Gateway, VirtualPackage, install, solve
    from rattler.install import InstallerReporter

    client = Client.default_client()
    records = await solve(
        ["conda-forge"],
        [SPEC],
        gateway=Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=VirtualPackage.detect(),
    )
    size = sum(record.size or 0 for record in records)
    received: list[int] = []

    class Reporter(InstallerReporter):
        def on_download_start(self, cache_entry: int) -> int:
            received.append(0)
            return len(received) - 1

        def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
            received[download_idx] = progress
            print(sum(received), size, flush=True)

    print(0, size, flush=True)
    reporter = Reporter()  # type: ignore[abstract]  # The other callbacks are optional.
    await install(records, prefix, downloads / "packages", client=client, reporter=reporter)


def main(folder: Path) -> None:
    prefix, downloads = folder / PREFIX, folder / "packages"
    with FileLock(folder / "install.lock"):
        # Packages that arrived whole are reused; a half-linked prefix is not.
        shutil.rmtree(prefix, ignore_errors=True)
        asyncio.run(_install(prefix, downloads))
        (prefix / COMPLETE).touch()
        shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except Exception as error:
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
