"""How the shipped adapters do on the validation split of cues and marks.

python -m training.reader.validate_cued [AREA] [--show]
"""

import argparse
from collections import Counter

from benchmarks.common import print_table
from kairo.language.findings import column_name, findings
from training.reader.corpus import is_held
from training.reader.cued import AREAS, adapter_of, cued_examples, labels_of


def _alike(one, other):
    """Whether two runs share at least half of the longer."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    return 2 * shared >= max(one.end - one.start, other.end - other.start)


def report(examples, show=False):
    labelled, given, right = Counter(), Counter(), Counter()
    for example in examples:
        found = findings(example.text, example.prev, adapter_of(example.area))
        labels, wrong = labels_of(example.area), []
        for label in (*labels.Cue, *labels.Mark):
            if label in labels.Cue:
                counts = label in example.cues, label in found, label in example.cues and label in found
                shown = f"{found.chance(label):.2f}"
            else:
                wanted, runs = [run for run in example.runs if run.mark is label], found.runs(label)
                counts = len(wanted), len(runs), sum(any(_alike(one, run) for run in runs) for one in wanted)
                shown = f"{[example.text[r.start : r.end] for r in wanted]} -> {[run.text for run in runs]}"
            for counter, count in zip((labelled, given, right), counts, strict=True):
                counter[column_name(label)] += count
                counter[f"{example.area}, all"] += count
            wrong += [f"{label.name.lower()} {shown}"] * (len(set(counts)) > 1)
        if show and wrong:
            print(f"{example.prev[-50:]!r} {example.text!r}\n    {'; '.join(wrong)}")
    print_table(
        ["Label", "Labelled", "Given", "Right"], [[n, labelled[n], given[n], right[n]] for n in sorted(given)]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("area", nargs="?", choices=AREAS)
    parser.add_argument("--show", action="store_true", help="print the examples that came out wrong")
    asked = parser.parse_args()
    report([e for e in cued_examples() if is_held(e) and asked.area in (None, e.area)], asked.show)
