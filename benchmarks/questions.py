"""Right answers from memory, on questions of LongMemEval (Wu et al., ICLR 2025).

python -m benchmarks.questions DATA_FOLDER [--first N] [--vectors]

Each question has a bank of its own, with 60 other messages beside its evidence. `--first` asks the first N of
each kind. `--vectors` answers from the five nearest messages instead, as a baseline. It uses the released
interface only, so it also runs on an older checkout.
"""

import argparse
import re
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, read_jsonl, scratch_kairo
from benchmarks.updates import time_of
from kairo import Message, Role

PERSONA = "professional"
REPLY_TOKENS = 80
DISTRACTORS = 60
APART = timedelta(hours=31)


def history_of(case, others):
    """The distractors, the evidence, and when the question is asked."""
    evidence = [
        Message(
            turn["content"], None, time_of(session["date"]), f"evidence {number}", role=Role(turn["role"])
        )
        for number, session in enumerate(case["sessions"])
        for turn in session["turns"]
    ]
    at = max(time_of(case["question_date"]), max(said.at for said in evidence) + timedelta(minutes=1))
    distractors = [Message(text, None, at - APART * n, f"other {n}") for n, text in enumerate(others, 1)]
    return distractors[::-1], sorted(evidence, key=lambda said: said.at), at


def with_kairo(kairo, case, others):
    distractors, evidence, at = history_of(case, others)
    user = kairo.user(case["id"])
    user.memory.ingest(distractors)
    user.memory.ingest(evidence, learn=True)
    handlers = {
        kind: run for kind, run in user.handlers().items() if kind != "debate"
    }  # It changes no memory.
    while user.bank.jobs.next(handlers):
        user.bank.jobs.run_next(handlers)
    return user.chat(case["question"], PERSONA, at=at).text


def with_vectors(kairo, case, others):
    distractors, evidence, at = history_of(case, others)
    said = distractors + evidence
    closeness = (
        kairo.embedder.embed([each.text for each in said]) @ kairo.embedder.embed([case["question"]])[0]
    )
    notes = "\n".join(f'- {said[i].at:%d %B %Y}: "{said[i].text[:700]}"' for i in np.argsort(-closeness)[:5])
    persona = kairo.user(case["id"]).personas.get(PERSONA).instructions
    system = f"{persona}\nToday is {at:%d %B %Y}. Answer from what was said in earlier chats:\n{notes}"
    return kairo.model.complete(
        [("system", system), ("user", case["question"])], max_tokens=REPLY_TOKENS
    ).text


def is_right(case, reply):
    return bool(re.match(case["pattern"], re.sub(r"(?<=\d),(?=\d{3})", "", reply), re.IGNORECASE | re.DOTALL))


def other_messages(folder):
    cases = read_jsonl(folder / "knowledge-updates.jsonl")
    return [message["text"] for case in cases for message in case["messages"]][:DISTRACTORS]


def remembering_vectors(embedder):
    """Every bank has the same distractors, and embedding them again would be half of the run."""
    known, embed = {}, embedder.embed

    def remembered(texts):
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, embed(new), strict=True))
        return np.array([known[text] for text in texts]) if texts else embed(texts)

    embedder.embed = remembered


def main(folder, first, vectors):
    others, marks = other_messages(folder), defaultdict(list)
    with scratch_kairo(reply_tokens=REPLY_TOKENS) as kairo:
        remembering_vectors(kairo.embedder)
        for case in read_jsonl(folder / "questions.jsonl"):
            if len(marks[case["kind"]]) != first:
                reply = (with_vectors if vectors else with_kairo)(kairo, case, others)
                # The sources under a reply hold numbers and names of their own, which a pattern may hit by luck.
                right = is_right(case, reply), is_right(case, reply.partition("\n\n- ")[0])
                marks[case["kind"]].append(right)
                print(f"{right} {case['id']} {case['question']} -> {reply!r}", flush=True)
    marks["all"] = [mark for kind in marks.values() for mark in kind]
    print_table(
        ["Kind", "Questions", "Right", "Right without the list of sources"],
        [[kind, len(some), *map(sum, zip(*some, strict=True))] for kind, some in marks.items()],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int)
    parser.add_argument("--vectors", action="store_true")
    main(**vars(parser.parse_args()))
