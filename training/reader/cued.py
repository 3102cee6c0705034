"""Read the examples of recall and the desks: `@cue turn before ==> words with [mark|a run of them]`.

`python -m training.reader.cued FILE...` checks files, and counts their labels.
"""

import re
import sys
from collections import Counter
from functools import partial
from importlib import import_module
from pathlib import Path

from kairo.language.findings import ADAPTER, ERRANDS, QUESTIONS
from training.reader.markup import Example, Run, read_examples

AREAS = ("support", "household", "questions", "mentions", "errands", "constraints")
_CUES = re.compile(r"(?:@[a-z_]+ )*")
_BRACKET = re.compile(r"\[(?:([a-z_ ]+)\|)?|\]")


def labels_of(area: str):
    """The module with the area's `Cue` and `Mark`."""
    return import_module(f"kairo.language.labels.{area}")


def adapter_of(area: str) -> Path:
    return {"questions": QUESTIONS, "errands": ERRANDS, "constraints": ERRANDS}.get(area, ADAPTER)


def _member(labels, name):
    if name.upper() not in labels.__members__:
        raise ValueError(f"{name} is no {labels.__name__.lower()} of this area")
    return labels[name.upper()]


def read_cued(line: str, source: str, area: str) -> Example:
    labels, lead = labels_of(area), _CUES.match(line)[0]
    prev, _, marked = line[len(lead) :].replace("⏎", "\n").rpartition(" ==> ")
    if _BRACKET.search(prev) or _CUES.match(marked)[0]:
        raise ValueError("cues go first, and marks only after ==>")
    text, runs, opened, done = "", [], [], 0
    for found in _BRACKET.finditer(marked):
        text, done = text + marked[done : found.start()], found.end()
        if found[1]:
            opened.append((len(text), found[1].split()))
        elif found[0] == "[" or not opened or opened[-1][0] == len(text):
            raise ValueError("a bracket has no mark, no words or no partner")
        else:
            start, names = opened.pop()
            runs += [Run(start, len(text), _member(labels.Mark, name)) for name in names]
    if opened:
        raise ValueError("a run is not closed")
    cues = frozenset(_member(labels.Cue, name) for name in lead.replace("@", "").split())
    return Example(text + marked[done:], prev=prev, source=source, area=area, cues=cues, runs=tuple(runs))


def cued_examples(*paths: Path) -> list[Example]:
    """Of all areas, if no file is named. A file's folder names its area."""
    paths = paths or [path for area in AREAS for path in sorted(Path(__file__).with_name(area).glob("*.txt"))]
    return [e for path in paths for e in read_examples(path, partial(read_cued, area=path.parent.name))]


if __name__ == "__main__":
    found = cued_examples(*(Path(name).resolve() for name in sys.argv[1:]))
    counts = Counter(label.name.lower() for e in found for label in (*e.cues, *(run.mark for run in e.runs)))
    bare = sum(not e.cues and not e.runs for e in found)
    print(f"{len(found)} examples, {bare} without a label:", dict(counts.most_common()))
