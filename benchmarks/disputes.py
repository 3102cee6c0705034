"""The patterns in a known log, and how often random logs show one. It needs no chat model.

python -m benchmarks.disputes [DATA_FOLDER]
"""

import random
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.common import print_table, scratch_kairo
from kairo.mediator import Dispute, Severity
from kairo.mediator.significance import analyse

LOGS = 200
PEOPLE = ("Ada", "Bo", "Cy", "Di")
TOPICS = ("dishes", "noise", "bills", "laundry", "guests")
CONTEXTS = ("", "", "", "exam week", "visitors staying", "after a night shift", "payday")


def random_log(seed):
    """10 to 60 disputes in four months. Odd seeds use waking hours only, and even ones the whole day."""
    draw, start = random.Random(seed), datetime(2026, 1, 5, tzinfo=UTC)
    log = [
        Dispute(
            str(number),
            start + timedelta(days=draw.randrange(119), hours=draw.uniform(7 * (seed % 2), 24)),
            *draw.sample(PEOPLE, 2),
            draw.choice(TOPICS),
            draw.choice(list(Severity)),
            context=draw.choice(CONTEXTS),
        )
        for number in range(draw.randint(10, 60))
    ]
    return sorted(log, key=lambda dispute: dispute.at)


def main(folder=None):
    if folder:
        with scratch_kairo() as kairo:
            mediator = kairo.user("household").mediator
            mediator.import_file(Path(folder) / "disputes.csv")
            report = mediator.patterns()
        rows = [
            (f.text, "plain count" if f.p is None else f"{f.p:.2g}") for f in report.patterns + report.counts
        ]
        print_table(["Finding", "Corrected p"], rows)
    shown = [{pattern.kind for pattern in analyse(random_log(seed)).patterns} for seed in range(LOGS)]
    print_table(
        ["Random logs", "With a weekday, time or trigger pattern", "With any pattern"],
        [[LOGS, sum(bool(kinds & {"weekday", "time", "trigger"}) for kinds in shown), sum(map(bool, shown))]],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
