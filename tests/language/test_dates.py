from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.language.dates import find_period

NOW = datetime(2026, 6, 25, 9, 30, tzinfo=timezone(timedelta(hours=9)))  # a Thursday


@pytest.mark.parametrize(
    ("text", "start", "days"),
    [
        ("What did I do yesterday?", "2026-06-24", 1),
        ("the day before yesterday", "2026-06-23", 1),
        ("last Tuesday", "2026-06-23", 1),
        ("last Thursday", "2026-06-18", 1),
        ("next Monday", "2026-06-29", 1),
        ("in March", "2026-03-01", 31),
        ("in december", "2025-12-01", 31),
        ("last June", "2025-06-01", 30),
        ("in May 2023", "2023-05-01", 31),
        ("on 20 June", "2026-06-20", 1),
        ("on the 3rd of August", "2025-08-03", 1),
        ("October 13, 2023", "2023-10-13", 1),
        ("2024-02-29", "2024-02-29", 1),
        ("on 3.4.2026", "2026-04-03", 1),
        ("three days ago", "2026-06-22", 1),
        ("last week", "2026-06-15", 7),
        ("last weekend", "2026-06-20", 2),
        ("in the past two weeks", "2026-06-11", 15),
        ("in 2024", "2024-01-01", 366),
        ("Was habe ich gestern gemacht?", "2026-06-24", 1),
        ("am 3. März 2025", "2025-03-03", 1),
        ("我昨天做了什么", "2026-06-24", 1),
    ],
)
def test_a_named_time_is_read(text, start, days):
    period = find_period(text, NOW)
    assert (period.start.date(), (period.end - period.start).days) == (date.fromisoformat(start), days)
    assert period.start.utcoffset() == NOW.utcoffset()


def test_a_plan_looks_ahead():
    assert find_period("on Tuesday", NOW, future=True).start.date() == date(2026, 6, 30)
    assert find_period("on 3 March", NOW, future=True).start.date() == date(2027, 3, 3)


@pytest.mark.parametrize(
    "text",
    [
        "May I ask something?",
        "This may help.",
        "We march at a slow pace.",
        "I sat in the sun for a second.",
        "Flat 21 has 3 rooms.",
        "Rent is 2020 euros.",
        "Use 1/2 a cup.",
        "Those 2 may be wrong.",
        "My friend April likes June's dog.",
        "I swim every Tuesday and on Fridays.",
        "I read it in two days.",
        "Python 3.11.7",
        "31 February 2026",
        "03/04/2026",
    ],
)
def test_ordinary_words_and_numbers_are_not_dates(text):
    assert find_period(text, NOW) is None


@given(
    st.lists(
        st.sampled_from(
            [
                "in",
                "last",
                "next",
                "may",
                "31",
                "29",
                "feb",
                "0",
                "999",
                "2024",
                "years",
                "ago",
                "İ",
                "ſept",
                "week",
                "of",
                ",",
                "friday",
            ]
        )
    ),
    st.booleans(),
)
def test_any_words_give_a_proper_period_or_none(parts, future):
    period = find_period(" ".join(parts), NOW, future)
    assert period is None or period.start < period.end
