"""How long `kairo recall` takes in a new process, against another version in the same run.

python -m benchmarks.cold_start --baseline CHECKOUT [--messages 2000] [--runs 7]

CHECKOUT is a folder that holds another version of KAIRO. Each version fills a bank of its own with the same
messages, and the two take turns, so that other work on the machine slows both alike.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import print_table, seconds

QUESTIONS = ("Where do I keep my bees?", "What did I say about the violins last week?")
# It runs in each checkout, so it uses the released interface only.
FILL = """
import sys
from kairo import Kairo, Message
things = "clocks bicycles radios violins lamps chairs boats maps".split()
said = [f"On stall {number} I saw some old {things[number % 8]}." for number in range(int(sys.argv[1]) - 1)]
with Kairo.open() as kairo:
    memory = kairo.user("alex").memory
    memory.ingest([Message(text, conversation=f"c{number // 20}") for number, text in enumerate(said)])
    memory.ingest([Message("I keep my bees behind the shed.")])
    memory.reindex()
"""


def python(checkout, home, *arguments):
    env = os.environ | {"KAIRO_HOME": home, "PYTHONPATH": str(checkout.resolve())}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=checkout, env=env, check=True, stdout=subprocess.PIPE).stdout


def recall(checkout, home, question):
    return json.loads(python(checkout, home, "-m", "kairo", "recall", question, "--json"))


def timed(*arguments):
    """Seconds on the clock, and of processor time."""
    before = os.times()
    wall = seconds(lambda: recall(*arguments))
    return wall, sum(os.times()[2:4]) - sum(before[2:4])


def main(baseline, messages, runs):
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        versions = ((Path(__file__).parents[1], ours), (baseline, theirs))
        for version in versions:
            python(*version, "-c", FILL, str(messages))
            best = recall(*version, QUESTIONS[0])[0]
            assert "bees" in best["text"] and "vector" in best["found_by"], best
        rows = []
        for question in QUESTIONS:
            turns = [[timed(*version, question) for version in versions] for _ in range(runs)]
            for place, clock in enumerate(("Clock", "Processor")):
                new, old = (median(turn[side][place] for turn in turns) for side in (0, 1))
                rows.append([question, clock, f"{new:.2f}", f"{old:.2f}", f"{new / old:.2f}"])
    print_table(["Question", "Time", "Median seconds", "Baseline", "Ratio"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, required=True)
    parser.add_argument("--messages", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=7)
    main(**vars(parser.parse_args()))
