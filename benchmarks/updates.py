"""Does a reply give the newer of two values? On the knowledge-update questions of LongMemEval (Wu et al., ICLR 2025).

python -m benchmarks.updates DATA_FOLDER [--every N] [--no-baseline]
"""

import argparse
import re
from datetime import datetime
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, read_jsonl, scratch_kairo
from kairo.language.words import content_words

PERSONA = "professional"
REPLY_TOKENS = 40
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_ALIKE = {1: "once", 2: "twice"}
_FIGURE = re.compile(rf"\b(?:\d[\d,]*\d|\d|{'|'.join([*_NUMBERS, *_ALIKE.values()])})\b", re.IGNORECASE)

MAX_WORDS = 8


def pattern_for(question, answer):
    """A pattern made from the answer alone, or None when none could judge a reply."""
    answer = re.sub(r"\(.*?\)|:00\b", "", str(answer)).strip()
    if re.match(r"(yes|no)\b", answer, re.IGNORECASE) or len(answer.split()) > MAX_WORDS:
        return None
    parts = [_figure(found) for found in _FIGURE.findall(re.sub(r"(?<=\d)(?=[a-z])", " ", answer))]
    parts = parts or [re.escape(word) for word in content_words(answer)]
    pattern = re.compile("".join(f"(?=.*{part})" for part in parts), re.IGNORECASE | re.DOTALL)
    # A reply that only repeats the question must not pass.
    return None if pattern.match(question) else pattern


def _figure(text):
    text = text.lower().replace(",", "")
    named = {word: value for value, word in [*enumerate(_NUMBERS), *_ALIKE.items()]}
    value = named[text] if text in named else int(text)
    spellings = [str(value), f"{value:,}", *(word for word, worth in named.items() if worth == value)]
    return rf"(?<![\w,])(?:{'|'.join(spellings)})(?!\d|,\d|teen|ty|th\b)"


def time_of(text):
    return datetime.strptime(re.sub(r"\(\w+\) ", "", text), "%Y/%m/%d %H:%M").astimezone()


def with_kairo(kairo, case):
    user = kairo.user(case["id"])
    for message in case["messages"]:
        user.memory.retain(message["text"], at=time_of(message["date"]))
    return user.chat(case["question"], PERSONA, at=time_of(case["question_date"])).text


def with_vectors_alone(kairo, case):
    """The five nearest raw messages, the nearest first, under the same persona."""
    texts = [message["text"] for message in case["messages"]]
    nearest = np.argsort(-kairo.embedder.embed(texts) @ kairo.embedder.embed([case["question"]])[0])[:5]
    persona = kairo.user(case["id"]).personas.get(PERSONA).instructions
    notes = "\n".join(f'- "{texts[i]}"' for i in nearest)
    system = f"{persona}\nAnswer from what the user said in earlier chats:\n{notes}"
    return kairo.model.complete(
        [("system", system), ("user", case["question"])], max_tokens=REPLY_TOKENS
    ).text


def main(folder, every=1, baseline=True):
    cases = read_jsonl(folder / "knowledge-updates.jsonl")
    judged = [(case, pattern) for case in cases if (pattern := pattern_for(case["question"], case["answer"]))]
    print(f"{len(judged)} of {len(cases)} questions can be judged by a pattern.\n", flush=True)
    methods = {"KAIRO": with_kairo} | (
        {"Vector search over raw messages": with_vectors_alone} if baseline else {}
    )
    rows = []
    with scratch_kairo(reply_tokens=REPLY_TOKENS) as kairo:
        for name, method in methods.items():
            marks = []
            for case, pattern in judged[::every]:
                reply = method(kairo, case)
                marks.append(bool(pattern.match(reply)))
                print(f"{'right' if marks[-1] else 'WRONG'} {case['id']} {reply!r}", flush=True)
            rows.append([name, f"{sum(marks)} of {len(marks)}", 100 * sum(marks) / len(marks)])
    print()
    print_table(["Method", "Replies with the newer value", "%"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    parser.add_argument("--no-baseline", dest="baseline", action="store_false")
    main(**vars(parser.parse_args()))
