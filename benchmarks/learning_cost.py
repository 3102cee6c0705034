"""What reading and learning cost, as ratios within one run.

python -m benchmarks.learning_cost DATA_FOLDER [--baseline CHECKOUT]

CHECKOUT is a folder that holds another version of KAIRO, with which learning extraction.jsonl is compared.
"""

import argparse
import itertools
import random
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.common import print_table, read_jsonl, scratch_kairo, seconds
from kairo.language.analysis import analyse

TURN_BEFORE = (
    "That sounds like a good plan. I would start with the small things, and leave the rest for the weekend. "
    "Is there anything else that you would like to go through?"
)
# It runs in each checkout, so it uses the released interface only.
LEARN_ALL = """
import json, sys, time
from benchmarks.common import scratch_kairo
with scratch_kairo() as kairo:
    kairo.user("warm-up").chat("I keep a spare key under the mat.").wait()
    kairo.wait_until_idle()
    start = time.perf_counter()
    for number, line in enumerate(open(sys.argv[1], encoding="utf-8")):
        kairo.user(f"case {number}").memory.retain(json.loads(line)["message"])
    print(time.perf_counter() - start)
"""
_WHO = "cousin aunt uncle neighbour colleague niece nephew friend landlord dentist".split()  # noqa: SIM905
_DOES = "collects sells repairs paints restores".split()  # noqa: SIM905
_WHAT = "clocks bicycles radios violins lamps chairs boats maps".split()  # noqa: SIM905


def facts(length):
    said = [f"My {who} {does} {what}." for who, does, what in itertools.product(_WHO, _DOES, _WHAT)]
    random.Random(0).shuffle(said)
    return " ".join(said)[:length].rpartition(".")[0] + "."


def learning(kairo, name, text):
    user = kairo.user(name)
    for known in ("I live in Ghent.", "My aunt hates clocks.", "My friend sells cars.", "My niece is a vet."):
        user.memory.add(known)
    return seconds(lambda: user.memory.retain(text))


def in_checkout(checkout, path):
    command = [sys.executable, "-c", LEARN_ALL, str(path.resolve())]
    return float(subprocess.run(command, cwd=checkout, check=True, capture_output=True, text=True).stdout)


def main(data, baseline):
    path = data / "extraction.jsonl"
    messages = [case["message"] for case in read_jsonl(path)]
    with scratch_kairo() as kairo:
        learning(kairo, "warm-up", "I keep bees.")
        reading = median(seconds(lambda text=text: analyse(text, TURN_BEFORE)) for text in messages)
        embedding = median(seconds(lambda text=text: kairo.embedder.embed([text])) for text in messages)
        short, long = (learning(kairo, f"facts {length}", facts(length)) for length in (800, 8000))
        numbers = learning(kairo, "numbers", ", ".join(map(str, range(1000, 2300))))
    rows = [
        ("Analysing a message, against embedding it", reading, embedding),
        ("Learning 8,000 characters of facts, against 800", long, short),
        ("Learning 7,800 characters of numbers, against 800 of facts", numbers, short),
    ]
    if baseline:
        times = (in_checkout(checkout, path) for checkout in (Path(__file__).parents[1], baseline))
        rows.append(("Learning extraction.jsonl, against the baseline", *times))
    print_table(
        ["Measure", "Seconds", "Against", "Ratio"],
        [[name, f"{spent:.3f}", f"{against:.3f}", f"{spent / against:.2f}"] for name, spent, against in rows],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--baseline", type=Path)
    main(**vars(parser.parse_args()))
