"""Read examples in the markup of LABELS.md.

`python -m training.reader.markup FILE...` checks files, and counts their labels.
"""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from kairo.language.labels import ATTRIBUTES, CLAIMS, Act, Flag, Trait

_SPAN = re.compile(r"\[\[([a-z_ ]+): (.+?)\]\](?!\])", re.DOTALL)
_INNER = re.compile(r"\{([^{}]+)\}|<([^<>]+)>")
_FLAGS = re.compile(r"(?:@[a-z]+ )*")
Range = tuple[int, int]


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    act: Act
    traits: frozenset[Trait] = frozenset()
    attribute: str | None = None
    values: tuple[Range, ...] = ()
    who: tuple[Range, ...] = ()


@dataclass(frozen=True)
class Run:
    start: int
    end: int
    mark: Enum


@dataclass(frozen=True)
class Example:
    text: str
    spans: tuple[Span, ...] = ()
    prev: str = ""
    playing: bool = False
    flags: frozenset[Flag] | None = None  # None where they were not labelled
    source: str = ""
    area: str = ""  # whose cues and marks it is labelled with, in place of spans and flags
    cues: frozenset[Enum] | None = frozenset()  # None where they are not known
    runs: tuple[Run, ...] = ()


def read_tags(tags: str) -> tuple[Act, frozenset[Trait], str | None]:
    act, *rest = tags.split()
    attributes = [tag for tag in rest if tag in ATTRIBUTES]
    if len(attributes) > 1:
        raise ValueError(f"more than one attribute in {tags!r}")
    return (
        Act(act),
        frozenset(Trait(tag) for tag in rest if tag not in attributes),
        next(iter(attributes), None),
    )


def read_marked(marked: str) -> tuple[str, tuple[Span, ...]]:
    """The text without its markup, and its spans."""
    text, spans, done = "", [], 0
    for found in _SPAN.finditer(marked):
        text += marked[done : found.start()]
        act, traits, attribute = read_tags(found[1])
        start, body, copied, values, who = len(text), found[2], 0, [], []
        for inner in _INNER.finditer(body) if act in (*CLAIMS, Act.FORGET) else ():
            text += body[copied : inner.start()]
            words = inner[1] or inner[2]
            (values if inner[1] else who).append((len(text), len(text) + len(words)))
            text, copied = text + words, inner.end()
        text, done = text + body[copied:], found.end()
        spans.append(Span(start, len(text), act, traits, attribute, tuple(values), tuple(who)))
    text += marked[done:]
    if re.search(r"\[\[[a-z_ ]+:", text):
        raise ValueError("a span is not closed, or lies inside another")
    return text, tuple(spans)


def read_example(line: str, source: str = "") -> Example:
    lead = _FLAGS.match(line)[0]
    flags = set(lead.replace("@", "").split())
    prev, _, marked = line[len(lead) :].replace("⏎", "\n").rpartition(" ==> ")
    if _SPAN.search(prev) or marked.startswith(tuple(f"@{flag} " for flag in Flag)):
        raise ValueError("flags go first, and spans only after ==>")
    text, spans = read_marked(marked)
    return Example(text, spans, prev, "inplay" in flags, frozenset(map(Flag, flags - {"inplay"})), source)


def read_examples(path: Path, read_line=read_example) -> list[Example]:
    examples, faults = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if line.strip() and not line.startswith("# "):
                examples.append(read_line(line, path.stem))
        except ValueError as error:
            faults.append(f"{path}:{number}: {error}")
    if faults:
        raise SystemExit("\n".join(faults))
    return examples


if __name__ == "__main__":
    found = [example for name in sys.argv[1:] for example in read_examples(Path(name))]
    tags = Counter(
        str(tag) for e in found for s in e.spans for tag in (s.act, *s.traits, s.attribute or "no attribute")
    )
    print(
        f"{len(found)} examples, {sum(not e.spans for e in found)} without a span:", dict(tags.most_common())
    )
