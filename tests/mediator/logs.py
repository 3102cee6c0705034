"""An invented log: the bins on Thursdays, the television at night, and some odd ones."""

import csv
import io
from datetime import datetime, timedelta

HEADER = ["date", "person_a", "person_b", "topic", "severity", "description", "context"]
THURSDAY = datetime(2026, 1, 15)


def rows():
    bins = [
        (
            THURSDAY + timedelta(weeks=n, hours=7 + 2 * n % 13),
            "Renée",
            "Kofi",
            "bins",
            "medium",
            'Left out, "again"',
            "",
        )
        for n in range(8)
    ]
    television = [
        (
            THURSDAY + timedelta(days=1 + 8 * n, hours=23, minutes=n),
            "Kofi",
            "Uma",
            "television",
            "low",
            "Loud; late",
            "",
        )
        for n in range(8)
    ]
    odd = [
        (
            THURSDAY + timedelta(days=3 + 9 * n, hours=9 + 3 * n),
            "Uma",
            "Renée",
            topic,
            "high",
            "€18 short",
            "guests",
        )
        for n, topic in enumerate(("bills", "parking", "heating", "food"))
    ]
    return sorted([*bins, *television, *odd])


def as_csv(header=HEADER, date="%Y-%m-%d %H:%M", cell=str, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(
        [header, *([f"{at:{date}}", *map(cell, rest)] for at, *rest in rows())]
    )
    return out.getvalue()


def fill(user):
    user.mediator.import_file(as_csv().encode())
    return user.mediator
