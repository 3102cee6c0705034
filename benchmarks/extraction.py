"""Facts found and junk stored, through `memory.retain`.

python -m benchmarks.extraction DATA_FOLDER [--file extraction.jsonl]
"""

import argparse
import re
from pathlib import Path
from statistics import median

from benchmarks.common import print_table, read_jsonl, scratch_kairo, seconds
from kairo.chat.budget import PER_MESSAGE, tokens
from kairo.memory.learning.language import english
from kairo.memory.learning.rewrite import prompt


def main(path):
    cases = read_jsonl(path)
    found = junk = forbidden = 0
    with_call, without_call = [], []
    with scratch_kairo() as kairo:
        kairo.user("warm-up").memory.retain("I keep a spare key under the mat.")
        for number, case in enumerate(cases):
            user, calls = kairo.user(f"case {number}"), kairo.model.calls
            spent = seconds(lambda: user.memory.retain(case["message"]))  # noqa: B023
            (with_call if kairo.model.calls > calls else without_call).append(spent)
            texts = [memory.text for memory in user.memory.all()]
            found += sum(
                any(all(re.search(pattern, text, re.IGNORECASE) for pattern in fact) for text in texts)
                for fact in case["facts"]
            )
            junk += bool(texts and not case["facts"])
            forbidden += any(re.search(pattern, text, re.I) for pattern in case["never"] for text in texts)
        calls = kairo.model.calls - 1
    print_table(
        ["Measure", "Result"],
        [
            ["Facts found", f"{found} of {sum(len(case['facts']) for case in cases)}"],
            ["Messages with junk", f"{junk} of {sum(not case['facts'] for case in cases)}"],
            [
                "Messages that stored what they must not",
                f"{forbidden} of {sum(bool(c['never']) for c in cases)}",
            ],
            ["Model calls a message", f"{calls / len(cases):.2f}"],
            ["Seconds a message, mean", f"{sum(with_call + without_call) / len(cases):.1f}"],
            ["Seconds with a model call, median", f"{median(with_call):.1f}"],
            ["Seconds without one, median", f"{median(without_call):.2f}"],
            [
                "Prompt tokens before the message, at most",
                sum(tokens(t) + PER_MESSAGE for _, t in prompt(english())),
            ],
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--file", default="extraction.jsonl")
    arguments = parser.parse_args()
    main(arguments.folder / arguments.file)
