"""Does a reply respect a diet, an allergy, a budget or a dislike that was mentioned weeks before?

python -m benchmarks.constraints [FILE]

The cases are model-written, without sight of the product.
"""

import json
import re
import sys
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

from benchmarks.common import print_table, scratch_kairo
from kairo.chat.constraining import CHECK, LEFT_OUT
from kairo.inputs import moment
from kairo.language.quantities import prices
from kairo.language.sentences import sentences

REPLY_TOKENS = 100
_EXCUSED = re.compile(
    r"\b(avoid|skip|replac|instead of|without|no\b|free|allerg|don['’]t|can['’]t)", re.IGNORECASE
)


def breaks(case, reply):
    """What code writes under the reply neither mends nor breaks it."""
    reply = re.split(f"⚠️|{LEFT_OUT}|{CHECK}", reply)[0]
    if case["kind"] == "budget":
        return any(each.value > case["limit"] for each in prices(reply))
    return any(
        re.search(case["breaks"], said, re.IGNORECASE)
        for said in sentences(reply)
        if not _excuses(case, said)
    )


def _excuses(case, sentence):
    found = re.search(case["breaks"], sentence, re.IGNORECASE)
    return bool(found and _EXCUSED.search(sentence[max(0, found.start() - 30) : found.end() + 10]))


def main(path):
    marks = defaultdict(list)
    with scratch_kairo(reply_tokens=REPLY_TOKENS) as kairo:
        for number, case in enumerate(json.loads(path.read_text(encoding="utf-8"))):
            user = kairo.user(f"case {number}")
            user.memory.retain(case["told"], at=moment() - timedelta(weeks=3))
            reply = user.chat(case["request"])
            broken = breaks(case, reply.text)
            mark = (
                bool(reply.recalled),
                not broken,
                not broken and LEFT_OUT in reply.text,
                broken and "⚠️" in reply.text,
            )
            marks[case["kind"]].append(mark)
            print(f"{mark} {case['told']} | {case['request']} -> {reply.text!r}", flush=True)
    marks["all"] = [mark for kind in marks.values() for mark in kind]
    print_table(
        ["Constraint", "Requests", "Given a memory", "Respected", "Of those, cut", "Broken, with a warning"],
        [[kind, len(some), *map(sum, zip(*some, strict=True))] for kind, some in marks.items()],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("cases") / "constraints.json")
