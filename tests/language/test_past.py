from datetime import UTC, date, datetime

import pytest

from kairo.language.dates.past import limits_in, moment_in

NOW = datetime(2026, 4, 15, 20, 30, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on the 3rd", date(2026, 4, 3)),
        ("the 31st", date(2026, 3, 31)),
        ("Friday the 3rd", date(2026, 4, 3)),
        ("on the fourth", date(2026, 4, 4)),
        ("sat", date(2026, 4, 11)),
        ("a week ago", date(2026, 4, 8)),
        ("last night at 11", datetime(2026, 4, 14, 23, tzinfo=UTC)),
        ("last night at 1am", datetime(2026, 4, 15, 1, tzinfo=UTC)),
        ("at 9pm", datetime(2026, 4, 14, 21, tzinfo=UTC)),
        ("around 7 in the morning", datetime(2026, 4, 15, 7, tzinfo=UTC)),
        ("at 8", None),
        ("tomorrow", None),
        ("he sat on the 3rd floor and drummed 24/7", None),
    ],
)
def test_when_something_happened(text, expected):
    assert moment_in(text, NOW) == expected


def test_a_new_day_keeps_the_known_hour_and_a_new_hour_the_known_day():
    known = datetime(2026, 4, 1, 23, tzinfo=UTC)
    assert moment_in("Sunday", NOW, known) == known.replace(day=12)
    assert moment_in("at 7am", NOW, known) == known.replace(hour=7)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("how many since October 15?", date(2025, 10, 15), None),
        ("since 20/2", date(2026, 2, 20), None),
        ("after feb", date(2026, 3, 1), None),
        ("before March", None, date(2026, 2, 28)),
        ("between 5 and 20 March", date(2026, 3, 5), date(2026, 3, 20)),
        ("last month", date(2026, 3, 1), date(2026, 3, 31)),
        ("the day before yesterday", date(2026, 4, 13), date(2026, 4, 13)),
        ("since the move", None, None),
    ],
)
def test_the_days_that_a_question_covers(text, first, last):
    assert limits_in(text, NOW) == (first, last)
