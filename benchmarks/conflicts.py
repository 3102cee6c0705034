"""Conflicts caught and false alarms, by kind, beside a cosine threshold.

    python -m benchmarks.conflicts DATA_FOLDER
    python -m benchmarks.conflicts training/conflicts/typed-validation.txt [--show]

Each pair gets an empty bank. The earlier message is retained, and the later one 30 days on.
"""

import argparse
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from benchmarks.common import print_table, read_jsonl, scratch_kairo
from kairo.conflicts import ConflictKind
from kairo.inputs import moment

COSINE = 0.85


@dataclass(frozen=True)
class Case:
    earlier: str
    later: str
    kind: str
    conflict: bool


def read_cases(path):
    if path.is_dir():
        rows = read_jsonl(path / "conflicts.jsonl")
        return [Case(row["earlier"], row["later"], row["kind"], row["clash"]) for row in rows]
    cases, kind = [], ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif " | " in line and not line.startswith("#"):
            cases.append(Case(*line.split(" | "), kind, kind in list(ConflictKind)))
    return cases


def flags(kairo, number, case):
    """Whether KAIRO flags the pair, whether it settled it unasked, and whether the cosine flags it."""
    user, start = kairo.user(f"pair {number}"), moment() - timedelta(days=30)
    user.memory.retain(case.earlier, at=start)
    user.memory.retain(case.later, at=start + timedelta(days=30))
    found = user.conflicts.all()
    earlier, later = kairo.embedder.embed([case.earlier, case.later])
    return bool(found), any(conflict.resolution for conflict in found), float(earlier @ later) > COSINE


def main(path, show=False):
    cases, results = read_cases(path), []
    with scratch_kairo() as kairo:
        for number, case in enumerate(cases):
            results.append(flags(kairo, number, case))
            if show and results[-1][0] != case.conflict:
                print(f"{'missed' if case.conflict else 'FALSE'} [{case.kind}] {case.earlier} | {case.later}")
                print("   ", [memory.text for memory in kairo.user(f"pair {number}").memory.all()])

    def row(name, wanted):
        marks = [result for case, result in zip(cases, results, strict=True) if wanted(case)]
        return [name, len(marks), *map(sum, zip(*marks, strict=True))]

    rows = []
    for clash, total in ((True, "**Caught**"), (False, "**False alarms**")):
        kinds = dict.fromkeys(case.kind for case in cases if case.conflict == clash)
        rows += [row(kind, lambda case, kind=kind: case.kind == kind) for kind in kinds]
        rows.append(row(total, lambda case, clash=clash: case.conflict == clash))
    print_table(["Kind", "Pairs", "Flagged", "Settled unasked", f"Cosine above {COSINE}"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--show", action="store_true", help="print the pairs that came out wrong")
    main(**vars(parser.parse_args()))
