"""Facts found and junk stored, through `memory.retain` or `memory.ingest`.

    python -m benchmarks.extraction DATA_FOLDER [--file extraction.jsonl|real-prompts.jsonl|real-turns.jsonl]
    python -m benchmarks.extraction benchmarks/cases --file languages.jsonl

Each message gets an empty bank. One with a turn before it is ingested after that turn.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.common import matches, print_table, read_jsonl, scratch_kairo, seconds
from kairo import Message, Role


def learn(kairo, user, case):
    if "prev" not in case:
        user.memory.retain(case["message"])
        return
    turns = [
        Message(case["prev"], conversation="c", role=Role.ASSISTANT),
        Message(case["text"], conversation="c"),
    ]
    user.memory.ingest(turns, learn=True)
    user.run_jobs()


def main(path):
    groups, spent = defaultdict(list), 0
    with scratch_kairo() as kairo:
        kairo.user("warm-up").memory.retain("I keep a spare key under the mat.")
        calls = kairo.model.calls
        for number, case in enumerate(cases := read_jsonl(path)):
            user = kairo.user(f"case {number}")
            spent += seconds(lambda: learn(kairo, user, case))  # noqa: B023
            group = case["kind"] if "prev" in case else case.get("language", "all")
            groups[group].append((case, [memory.text for memory in user.memory.all()]))
        calls = kairo.model.calls - calls
    print_table(
        ["Messages", "Facts found", "Messages with junk", "Stored what they must not"],
        [[group, *score(results)] for group, results in groups.items()],
    )
    print(f"{calls / len(cases):.2f} model calls and {spent / len(cases):.2f} seconds a message")


def score(results):
    found = [any(matches(fact, text) for text in texts) for case, texts in results for fact in case["facts"]]
    junk = [bool(texts) for case, texts in results if not case["facts"]]
    forbidden = [
        any(matches([pattern], text) for pattern in case["never"] for text in texts)
        for case, texts in results
        if case.get("never")
    ]
    return [f"{sum(marks)} of {len(marks)}" if marks else "-" for marks in (found, junk, forbidden)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--file", default="extraction.jsonl")
    arguments = parser.parse_args()
    main(arguments.folder / arguments.file)
