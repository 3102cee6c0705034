"""How an import grows with its file, and whether exports read alike however they were saved.

python -m benchmarks.importing [--limit MESSAGES] [--exports FOLDER]
"""

import argparse
import codecs
import io
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.common import print_table, scratch_kairo, seconds
from tests.transfer.samples import chatgpt, zipped

TURNS = 20
_WORDS = """garden router invoice recipe train Lisbon sister oboe rent winter python harbour dentist bread
museum bicycle letter budget kitchen mountain ticket neighbour camera river exam window Priya coffee""".split()  # noqa: SIM905


def write_export(path: Path, messages: int) -> None:
    """ChatGPT's shape, with questions of 12 words, replies of 40, and words that no other message has."""
    chance = random.Random(0)

    def text(length: int) -> str:
        return f"{' '.join(chance.choices(_WORDS, k=length - 1))} w{chance.getrandbits(32):x}."

    with path.open("w", encoding="utf-8") as file:
        for number in range(messages // TURNS):
            turns = [("assistant", text(40)) if turn % 2 else ("user", text(12)) for turn in range(TURNS)]
            file.write("[,"[bool(number)] + json.dumps(chatgpt(turns, f"c{number}")))
        file.write("]")


def measure(path: Path, embed: bool) -> tuple[float, float]:
    """Seconds and peak megabytes of one import, in a process that has loaded what it needs."""
    with scratch_kairo() as kairo:
        first = io.BytesIO(json.dumps([chatgpt()]).encode())
        kairo.user("warm").transfer.import_file(first, "first.json", embed=embed)
        user = kairo.user("alex")
        taken = seconds(lambda: user.transfer.import_file(path, embed=embed))
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def scaling(small: int) -> None:
    rows = []
    with tempfile.TemporaryDirectory(prefix="kairo-benchmark-") as scratch:
        path = Path(scratch, "conversations.json")
        for label, embed, size in (("With vectors", True, small), ("Words only", False, small * 5)):
            measured = []
            for messages in (size, size * 10):
                write_export(path, messages)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    measured.append(pool.submit(measure, path, embed).result())
                print(f"{time.strftime('%X')} {label}, {messages:,} messages: {measured[-1]}", flush=True)
            (time_1, peak_1), (time_10, peak_10) = measured
            rows.append(
                [
                    *(label, f"{size:,} / {size * 10:,}", f"{time_1:.1f} / {time_10:.1f}", time_10 / time_1),
                    *(f"{peak_1:.0f} / {peak_10:.0f}", f"{peak_10 / peak_1:.2f}"),
                ]
            )
    print_table(["Import", "Messages", "Seconds", "Ratio", "Peak MB", "Ratio"], rows)


def savings(folder: Path) -> None:
    rows = []
    with scratch_kairo() as kairo:
        for path in sorted(folder.glob("*.json")):
            text = path.read_text(encoding="utf-8-sig")
            forms = [text.encode(), codecs.BOM_UTF8 + text.encode(), text.encode("utf-16")]
            forms += [text.replace("\n", end).encode() for end in ("\r\n", "\r")]
            forms.append(zipped({"conversations.json": text}))
            banks = []
            for number, form in enumerate(forms):
                user = kairo.user(f"{len(rows)}-{number}")
                imported = user.transfer.import_file(io.BytesIO(form), path.name, embed=False)
                banks.append([(m.role, m.speaker, m.at, m.text) for m in user.messages.select()])
            again = user.transfer.import_file(path, embed=False).messages
            alike = f"{banks.count(banks[0])} of {len(forms)}"
            rows.append([path.name, imported.source, imported.messages, imported.empty, alike, again])
    print_table(["File", "Read as", "Messages", "Without text", "Forms read alike", "Added again"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=1000, help="messages in the smallest import")
    parser.add_argument("--exports", type=Path, help="check the exports in this folder instead")
    options = parser.parse_args()
    savings(options.exports) if options.exports else scaling(options.limit)


if __name__ == "__main__":
    main()
