"""A real llama-server from conda-forge, on a model that KAIRO has imported into its own Ollama."""

import asyncio
import json
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from kairo.models.ollama.names import ModelName
from tests.browser import free_port
from tests.helpers import eventually


def installed(cache):
    prefix = cache / "llama.cpp"
    if not (prefix / "kairo-complete").exists():
        # In a process of its own, as for Ollama: the solver's threads end with it.
        root = Path(__file__).parents[1]
        subprocess.run([sys.executable, "-m", __name__, prefix], check=True, cwd=root)
        (prefix / "kairo-complete").touch()
    return prefix / "bin" / "llama-server"


def gguf_of(cache, name):
    store = cache / "ollama" / "models"
    manifest = store / "manifests/registry.ollama.ai" / ModelName.parse(name).in_ollama.replace(":", "/")
    layers = json.loads(manifest.read_bytes())["layers"]
    [digest] = [layer["digest"] for layer in layers if layer["mediaType"].endswith(".model")]
    return store / "blobs" / digest.replace(":", "-")


@contextmanager
def llama_server(cache, name, *options):
    """Yields its address."""
    port = free_port()
    url, log = f"http://127.0.0.1:{port}", cache / "llama.cpp" / "server.log"
    command = [installed(cache), "-m", gguf_of(cache, name), "--alias", name, "--port", str(port), *options]

    def is_up():
        assert process.poll() is None, log.read_text()
        with suppress(httpx.HTTPError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            eventually(is_up, seconds=120)
            yield url
        finally:
            process.kill()


async def _install(prefix):
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], ["llama.cpp * cpu*"], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1])))
