"""Does forgetting take the thing and leave its namesakes, and how does its time grow with the bank?

    python -m benchmarks.forgetting mentions [FILE] [--show]
    python -m benchmarks.forgetting size DATA

The mentions are model-written and model-labelled. Each stands in a conversation of its own, which is the hardest place.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.common import print_table, scratch_kairo, seconds
from kairo import Message
from kairo.storage.snapshots import KEPT

CASES = Path(__file__).parent / "cases" / "mentions.json"
SIZES = (5_000, 50_000)
MENTION_EVERY = 200


def mentions(cases, show):
    counts = Counter()
    with scratch_kairo() as kairo:
        for number, case in enumerate(json.loads(cases.read_text(encoding="utf-8"))):
            user = kairo.user(f"user {number}")
            memory = user.memory.add(case["memory"])
            user.memory.ingest(Message(text, conversation=text) for text in case["same"] + case["other"])
            passages = {passage.before: passage for passage in user.memory.preview_forget(memory.id).passages}
            group = "Names" if " called " in memory.text or " named " in memory.text else "Other words"
            for sense in ("same", "other"):
                for text in case[sense]:
                    found = passages.get(text)
                    outcome = "not listed" if found is None else "erased" if found.taken else "doubtful"
                    counts[group, sense, outcome] += 1
                    if show and (outcome == "erased") != (sense == "same"):
                        print(f"{memory.text} {text!r}: {outcome}")
    outcomes = ("erased", "doubtful", "not listed")
    rows = dict.fromkeys(key[:2] for key in counts)
    print_table(
        ["", "Sense", *outcomes], [[*row, *(counts[*row, each] for each in outcomes)] for row in rows]
    )


def size(data):
    """With all its snapshots. One message in 200 holds the name, half of them in another sense."""
    texts = [
        json.loads(line)["text"][:300] for line in (data / "texts.jsonl").read_text("utf-8").splitlines()
    ]
    texts, draw, times = [text for text in texts if text.strip()], random.Random(0), []
    with scratch_kairo() as kairo:
        warm = kairo.user("warm")
        warm.memory.forget(warm.memory.retain("My dog is called Biscuit.")[0].id)
        for count in SIZES:
            user = kairo.user(f"user {count}")
            [memory] = user.memory.retain("My dog is called Biscuit.")
            with user.bank.db.transaction():
                for number in range(count):
                    text = draw.choice(texts)
                    if number % MENTION_EVERY == 0:
                        text = draw.choice(("Walked Biscuit for {} minutes.", "A biscuit has {} calories."))
                        text = text.format(number + count)
                    user.messages.add(Message(text, conversation=f"c{number // 20}"))
            # Vectors take their room in the file, whatever they say.
            user.bank.db.run(
                "INSERT OR IGNORE INTO search_vectors SELECT id, randomblob(1536) FROM search_items"
            )
            for _ in range(KEPT):
                kairo.backups.of_user(user.name).take()
            times.append(seconds(lambda user=user, memory=memory: user.memory.forget(memory.id)))
    print_table([*(f"{count:,} messages (s)" for count in SIZES), "Ratio"], [[*times, times[1] / times[0]]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["mentions", "size"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--show", action="store_true", help="print the mentions that came out wrong")
    asked = parser.parse_args()
    mentions(asked.data or CASES, asked.show) if asked.check == "mentions" else size(asked.data)
