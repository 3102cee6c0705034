"""Do KAIRO's own parsers answer mangled input with a result or a clear error? The tests run it smaller.

    python -m benchmarks.fuzzing [--limit N] [--seed N]

Each input is a sample after a few seeded mutations. It has 10 s of processor time, and the process may grow by 1 GB.
"""

import argparse
import json
import multiprocessing
import random
import resource
import signal
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.common import print_table, scratch_kairo
from kairo import Kairo
from kairo.errors import InvalidInputError
from kairo.inputs import moment
from kairo.language.dates.past import limits_in, moment_in
from kairo.language.dates.periods import find_period
from kairo.language.dates.written import read_clock, read_date
from kairo.mediator.files.rows import read_log
from kairo.paths import DATA_DIR
from kairo.support import playbooks
from kairo.ui.escaping import literal, reply_html
from tests.transfer import samples

SECONDS, BYTES = 10, 2**30
EXPORT = Path(samples.__file__).parents[1] / "fixtures" / "format-1" / "export.json"
PIECES = (
    *"\"'`[]{}()<>,;:|\\/*_#=-.!\t\r\n\0",
    *(
        "null",
        "true",
        "NaN",
        "1e999",
        "-1",
        "0",
        "9" * 30,
        "31",
        "9999",
        "0001",
        "24:60",
        "+25:00",
        "\\ud800",
    ),
    *("\ufeff", "\u202e", "²", "٣", "İ", "🙂", "```", "> ", "- ", "![a](", "&#", "ago", "last", "Feb 29"),
)
VALUES = (
    None,
    True,
    -1,
    10**30,
    1.5e308,
    "",
    " ",
    "x" * 5000,
    "0001-01-01",
    [],
    {},
    [[]],
    {"id": {}},
    [None],
)
LOGS = (
    'date,person_a,person_b,topic,severity,description\n2025-03-03 19:30,Ines,Tomas,dishes,high,"Pans, again"\n',
    "Our log\n\nWhen;Who;Time;Reason\n13/04/2025;Ines & Tomas;7pm;noise\n3 May 2025;Ines and Jo;22.15;bins\n",
)
DATES = (
    *(
        "2025-03-14T09:30:00+01:00",
        "03/04/26 7:15 pm",
        "Mon, 3rd March 2025",
        "14. März 2025",
        "45730.5",
        "1741944600",
    ),
    *(
        "3 weeks ago",
        "since October 15 until last Friday at 9",
        "in 2 years",
        "1 to 5 May 2024",
        "on the 31st",
    ),
)
MARKDOWN = (
    "# Hi\n1. *a* [b](http://x/ 't') `c`\n   > ![d](e)\n\n```py\nf\n```\n| g |\n|---|\n| <b>$h$</b> |\n[i]: j",
)


def mutated(data: bytes, draw: random.Random) -> bytes:
    for _ in range(draw.randint(1, 4)):
        start = draw.randrange(len(data) + 1)
        end = min(len(data), start + draw.choice((0, 1, 2, 8, 60)))
        piece = draw.choice(PIECES).encode()
        middle = draw.choice((b"", piece, piece, piece * 3000, draw.randbytes(2), data[start:end] * 200))
        data = data[:start] if draw.random() < 0.05 else data[:start] + middle + data[end:]
    return data


def retyped(data: bytes, draw: random.Random) -> bytes:
    """Sound JSON with one value of another kind, which gets further than broken bytes do."""
    places = [(root := [json.loads(data)], 0)]
    for parent, key in places:
        if isinstance(value := parent[key], dict | list):
            places += [(value, inner) for inner in (value if isinstance(value, dict) else range(len(value)))]
    parent, key = draw.choice(places)
    parent[key] = draw.choice(VALUES)
    return json.dumps(root[0]).encode()


def parsers(kairo: Kairo, folder: Path) -> dict[str, tuple[Callable[[bytes], object], Sequence[bytes]]]:
    def restore(data: bytes) -> None:
        try:
            samples.bring(kairo.user("alex"), data)
        finally:
            kairo.erase("alex")

    def playbook(data: bytes) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as own:
            Path(own, "general.toml").write_bytes(data)
            playbooks.load(Path(own))

    def dates(data: bytes) -> object:
        text, now = data.decode(errors="replace"), moment()
        found = (
            moment_in(text, now),
            limits_in(text, now),
            find_period(text, now),
            find_period(text, now, True),
        )
        return found, read_date(text), read_clock(text)

    def markdown(data: bytes) -> object:
        return reply_html(text := data.decode(errors="replace")), literal(text)

    chats = [[samples.chatgpt()], [samples.claude()], [samples.open_webui()], samples.mem0()]
    notes = ("# 2025-03-14\n- I keep bees.\nMe: hello\n", *MARKDOWN)
    targets = {
        "Chat exports": (samples.read, chats),
        "Zips": (
            lambda data: samples.read(data, "a.zip"),
            [samples.zipped({"conversations.json": chats[0]})],
        ),
        "Notes": (lambda data: samples.read(data, "a.md"), notes),
        "Tables of notes": (
            lambda data: samples.read(data, "a.csv"),
            ["date,speaker,text\n13/2/2025,Jo,Hello\n"],
        ),
        "KAIRO exports": (restore, [EXPORT.read_bytes()]),
        "Dispute tables": (lambda data: read_log(data, None), LOGS),
        "Playbooks": (playbook, [path.read_bytes() for path in sorted(DATA_DIR.glob("playbooks/*.toml"))]),
        "Dates": (dates, DATES),
        "Markdown": (markdown, MARKDOWN),
    }
    return {name: (parse, [*map(samples.saved, seeds)]) for name, (parse, seeds) in targets.items()}


class Overtime(BaseException):
    pass


def _overtime(*_: object) -> None:
    raise Overtime


def _capped(limit: int, seed: int) -> tuple[dict[str, Counter[str]], list[str]]:
    counts, faults = {}, []
    signal.signal(signal.SIGPROF, _overtime)
    with scratch_kairo() as kairo:
        targets = parsers(kairo, kairo.settings.home)
        for parse, seeds in targets.values():
            for sample in seeds:  # A sample is sound, and loads what its parser needs.
                parse(sample)
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + BYTES, size + BYTES))
        for name, (parse, seeds) in targets.items():
            counts[name] = Counter()
            for number in range(limit):
                draw = random.Random(f"{seed} {name} {number}")
                data = (retyped if "exports" in name and number % 2 else mutated)(draw.choice(seeds), draw)
                signal.setitimer(signal.ITIMER_PROF, SECONDS)
                try:
                    parse(data)
                    counts[name]["Read"] += 1
                except InvalidInputError:
                    counts[name]["Refused"] += 1
                except (Exception, Overtime):
                    counts[name]["Faults"] += 1
                    faults.append(f"{name} {number}: {data[:200]!r}\n{traceback.format_exc(-4)[-1500:]}")
                finally:
                    signal.setitimer(signal.ITIMER_PROF, 0)
    return counts, faults


def fuzz(limit: int, seed: int = 0) -> tuple[dict[str, Counter[str]], list[str]]:
    """For each parser, what became of its inputs; and each fault. The caps need Linux."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_capped, limit, seed).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--limit", type=int, default=2000, help="inputs for each parser")
    parser.add_argument("--seed", type=int, default=0)
    counts, faults = fuzz(**vars(parser.parse_args()))
    print(*faults, sep="\n")
    outcomes = ("Read", "Refused", "Faults")
    print_table(
        ["Parser", *outcomes], [[name, *(found[o] for o in outcomes)] for name, found in counts.items()]
    )


if __name__ == "__main__":
    main()
