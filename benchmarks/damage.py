"""Is each kind of file, once deleted, emptied or cut short, repaired or named with a remedy that works?

    python -m benchmarks.damage

Each time the sample user's bank is compared with what it held at its last snapshot.
"""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.common import print_table
from kairo import Kairo, demo
from tests.durability.harm import HARM, faults, follow_the_doctor
from tests.fake_ollama import FakeOllama
from tests.transfer.samples import tables

FILES = {
    "A bank": "banks/*/bank.sqlite3",
    "The user list": "users.sqlite3",
    "A bank's snapshot": "backups/*/*/bank.sqlite3",
    "The list's snapshot": "backups/users/*/users.sqlite3",
    "The index's database": "banks/*/vectors/*/*.sqlite3",
    "The index's graph": "banks/*/vectors/**/header.bin",
}


def held(name: str) -> object:
    with Kairo.open() as kairo:
        user = kairo.user(name)
        user.index.sync()
        by_vector = "vector" in user.memory.recall(user.memory.all()[-1].text)[0].found_by
        return tables(user), by_vector


def outcome(pattern: str, harm: str, home: Path, name: str, wanted: object) -> str:
    [file] = home.glob(pattern)
    HARM[harm](file)
    named = bool(faults()) and follow_the_doctor()
    return "LOST" if held(name) != wanted else "named, and back" if named else "repaired"


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="kairo-benchmark-") as scratch, FakeOllama() as ollama:
        whole, rows = Path(scratch, "whole"), []
        os.environ.update(KAIRO_HOME=str(whole), OLLAMA_HOST=ollama.url, KAIRO_MODEL="scripted")
        with Kairo.open() as kairo:
            name = demo.fill(kairo).name
            kairo.wait_until_idle()
        wanted = held(name)
        for title, pattern in FILES.items():
            rows.append([title])
            for harm in HARM:
                home = shutil.copytree(whole, Path(scratch, f"{title} {harm}"))
                os.environ["KAIRO_HOME"] = str(home)
                rows[-1].append(outcome(pattern, harm, home, name, wanted))
    print_table(["", *HARM], rows)


if __name__ == "__main__":
    main()
