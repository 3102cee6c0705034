"""How the shipped reader does on the validation split, at each threshold.

python -m training.reader.validate DATA_FOLDER [--show]
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.common import print_table
from kairo.language.labels import CLAIMS, REQUESTS, Flag, Trait
from kairo.language.reader import read
from kairo.language.spans import find_spans
from training.reader.corpus import is_held, read_corpus

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
GROUPS = {
    "prompts": ("oasst1", "arena_hard", "clinc150"),
    "chat": ("personachat", "wizard_of_wikipedia", "ubuntu_irc"),
}


def _match(wanted, found):
    """The span that holds most of the wanted one."""
    return next(
        (
            s
            for s in found
            if min(s.end, wanted.end) - max(s.start, wanted.start) > 0.6 * (wanted.end - wanted.start)
        ),
        None,
    )


def _claims(spans, least=None):
    return [span for span in spans if span.act in CLAIMS and (least is None or span.chance >= least)]


def _group(example):
    return next((name for name, sources in GROUPS.items() if example.source in sources), "own")


def report(examples, show=False):
    readings = [read(example.text, example.prev, example.playing) for example in examples]
    results = [(e, find_spans(e.text, r), r.flags) for e, r in zip(examples, readings, strict=True)]
    groups, rows = [*GROUPS, "own"], []
    for least in THRESHOLDS:
        rows.append([str(least)])
        for group in groups:
            some = [
                (_claims(e.spans), _claims(found, least)) for e, found, _ in results if _group(e) == group
            ]
            caught = [bool(_match(span, found)) for wanted, found in some for span in wanted]
            junk = [bool(found) for wanted, found in some if not wanted]
            rows[-1] += [f"{sum(marks)} of {len(marks)}" for marks in (caught, junk)]
    print_table(["Threshold", *(f"{group}: {what}" for group in groups for what in ("found", "junk"))], rows)
    _report_labels(results)
    for example, found, _ in results if show else ():
        wanted, kept = _claims(example.spans), _claims(found, 0.5)
        if bool(wanted) < bool(kept) or not all(_match(span, kept) for span in wanted):
            texts = [[example.text[s.start : s.end] for s in spans] for spans in (wanted, kept)]
            print(
                f"{example.source}: {example.prev[-60:]!r} {example.text[:200]!r}\n    {texts[0]} -> {texts[1]}"
            )


def _report_labels(results):
    """Precision and recall of the other labels, at even chances."""
    labelled, given, right = Counter(), Counter(), Counter()

    def count(wanted, found):
        labelled.update(wanted), given.update(found), right.update(wanted & found)

    for example, found, flags in results:
        found = [span for span in found if span.chance >= 0.5]
        count(*({span.act for span in spans if span.act in REQUESTS} for spans in (example.spans, found)))
        if example.flags is not None:
            count(set(example.flags), {flag for flag, chance in flags.items() if chance > 0.5})
        for wanted in _claims(example.spans):
            if span := _match(wanted, _claims(found)):
                count(*({s.act, *s.traits, *["someone else"] * bool(s.who)} for s in (wanted, span)))
                labelled["attribute"] += bool(wanted.attribute)
                given["attribute"] += bool(span.attribute)
                right["attribute"] += bool(span.attribute) and span.attribute == wanted.attribute
    names = [*CLAIMS, *REQUESTS, *Trait, *Flag, "someone else", "attribute"]
    print_table(
        ["Label", "Labelled", "Given", "Right"], [[n, labelled[n], given[n], right[n]] for n in names]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print the examples that came out wrong")
    arguments = parser.parse_args()
    report([example for example in read_corpus(arguments.data) if is_held(example)], arguments.show)
