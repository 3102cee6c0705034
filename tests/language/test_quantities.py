from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.language.dates.moments import Moment, moment_of
from kairo.language.quantities import figure, quantities

SAID = datetime(2026, 6, 10, 9).astimezone()


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("it cost £1,250.50, or 2k euros", [(1250.5, "£"), (2000, "€")]),
        (
            "twenty-five miles, two hundred dollars, $1.5M, 40€",
            [(25, "mile"), (200, "$"), (1.5e6, "$"), (40, "€")],
        ),
        ("a 3-day trip and a week and a half off", [(3, "day"), (1.5, "week")]),
        ("two novels on 3 March at 7pm, three weeks ago, the 5th time", [(2, "novel")]),
    ],
)
def test_a_number_is_read_with_what_it_counts(text, found):
    assert [(each.value, each.units[0]) for each in quantities(text)] == found


@given(st.integers(1, 10**9), st.sampled_from("$£€"))
def test_money_reads_back_as_it_is_written(cents, sign):
    [read] = quantities(f"I paid {figure(cents / 100, sign)} for it.")
    assert (round(read.value * 100), read.units) == (cents, (sign,))


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("I did it yesterday", Moment(date(2026, 6, 9))),
        ("about three weeks ago", Moment(date(2026, 5, 20), "week")),
        ("I've been running for two months now", Moment(date(2026, 4, 10), "month")),
        ("on 5/6", Moment(date(2026, 6, 5))),
        ("on the 15th of last month", Moment(date(2026, 5, 15))),
        ("I moved two years ago, and today I rate it 8/10", Moment(date(2024, 6, 10), "year")),
        ("I stayed for two weeks, and used 1/2 cup", None),
    ],
)
def test_an_event_is_placed_on_a_day(text, moment):
    assert moment_of(text, SAID) == moment


@given(
    st.lists(
        st.sampled_from(
            ["999", "0", "31", "/", "years", "ago", "th", "of last month", "for", "I've", "a", "$"]
        )
    )
)
def test_no_wording_breaks_either_reader(parts):
    for text in (" ".join(parts), "".join(parts)):
        assert all(each.value >= 0 for each in quantities(text))
        assert (moment_of(text, SAID) or Moment(SAID.date())).day <= SAID.date()
