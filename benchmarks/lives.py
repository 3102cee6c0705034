"""The long run of the stateful test: random mixes of chat, edit, merge, undo, forget, export, import and restore.

python -m benchmarks.lives [--lives N] [--steps N] [--seed N]
"""

import argparse

from benchmarks.common import scratch_kairo
from tests.durability.machine import live
from tests.fake_ollama import FakeOllama
from tests.helpers import respond

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lives", type=int, default=100)
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    with FakeOllama() as ollama, scratch_kairo(ollama_host=ollama.url, model="scripted") as kairo:
        ollama.respond = respond
        print(dict(live(kairo, **vars(parser.parse_args()))))
