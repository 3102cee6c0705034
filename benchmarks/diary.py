"""What is left of two months of one person's chats.

    python -m benchmarks.diary DATA_FOLDER/diary.json [--ask]
    python -m benchmarks.diary benchmarks/cases/diary-a.json [--show]

Each dated chat is ingested, and learned from before the next. Debates change no memory, and are not held.
"""

import argparse
import json
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.common import matches, print_table, scratch_kairo
from kairo import Message, Role, Status

REPLY_TOKENS = 120


def live(user, sessions):
    handlers = {kind: run for kind, run in user.handlers().items() if kind != "debate"}
    for number, session in enumerate(sessions):
        start = datetime.fromisoformat(session["date"])
        turns = [
            Message(
                turn["text"],
                None,
                start + timedelta(minutes=minute),
                f"chat {number}",
                role=Role(turn["role"]),
            )
            for minute, turn in enumerate(session["turns"])
        ]
        user.memory.ingest(turns, learn=True)
        while user.bank.jobs.next(handlers):
            user.bank.jobs.run_next(handlers)


def is_false(entry, text):
    return matches(entry["patterns"], text) and not (entry.get("unless") and matches([entry["unless"]], text))


def answered(user, diary):
    marks = []
    for question in diary["questions"]:
        reply = user.chat(question["text"], at=datetime.fromisoformat(diary["asked_on"]))
        wrong = question["wrong"] and matches([question["wrong"]], reply.text)
        marks.append(matches(question["right"], reply.text) and not wrong)
        print(f"{'right' if marks[-1] else 'WRONG'} {question['text']} -> {reply.text!r}", flush=True)
        user.conversations.delete(reply.conversation)
    return marks


def main(path, show, ask):
    diary = json.loads(path.read_text(encoding="utf-8"))
    with scratch_kairo(reply_tokens=REPLY_TOKENS) as kairo:
        live(user := kairo.user("diarist"), diary["sessions"])
        memories, conflicts, waiting = user.memory.all(), user.conflicts.all(), user.conflicts.waiting()
        if ask:
            marks = answered(user, diary)
            print(f"\n{sum(marks)} of {len(marks)} questions are answered.\n")
    current = [memory.text for memory in memories if memory.status is not Status.SUPERSEDED]
    lost = [
        entry for entry in diary["holds"] if not any(matches(entry["patterns"], text) for text in current)
    ]
    replaced = [
        entry for entry in lost if any(matches(entry["patterns"], memory.text) for memory in memories)
    ]
    false = [entry for entry in diary["never"] if any(is_false(entry, text) for text in current)]
    print_table(
        ["Memories", "Kept", "False", "Conflicts waiting", "Settled unasked", "Only in a superseded memory"],
        [
            [
                len(current),
                f"{len(diary['holds']) - len(lost)} of {len(diary['holds'])}",
                f"{len(false)} of {len(diary['never'])}",
                *(waiting, sum(conflict.resolution is not None for conflict in conflicts), len(replaced)),
            ]
        ],
    )
    if show:
        print(
            *(f"{memory.status:10} {memory.slot.attribute or '':12} {memory.text}" for memory in memories),
            sep="\n",
        )
        print(*(f"{c.status:8} {c.kind:10} {c.older.text} | {c.newer.text}" for c in conflicts), sep="\n")
        print(*(f"lost: {entry}" for entry in lost), *(f"false: {entry}" for entry in false), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument(
        "--show", action="store_true", help="print every memory and conflict, and what went wrong"
    )
    parser.add_argument("--ask", action="store_true", help="ask the diary's questions too")
    main(**vars(parser.parse_args()))
