from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.errors import InvalidInputError
from kairo.language.dates.columns import order_of
from kairo.language.dates.written import export_time, read_date


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14 18:30", "2026/3/14 6:30 pm", "14.03.2026 18.30", "3/14/26 18:30", "20260314T1830"),
        *("Sat, 14 Mar 2026 18:30", "March 14th, 2026 at 6:30pm", "14. März 2026 um 18:30"),
        *("2026年3月14日 18:30", "46095.770833"),
    ],
)
def test_a_date_reads_alike_however_it_is_written(text):
    assert f"{export_time(text):%F %R}" == "2026-03-14 18:30"


@pytest.mark.parametrize("value", [1773513000, 1773513000_000, "1773513000", "2026-03-15T00:00+05:30"])
def test_a_timestamp_is_one_moment_in_any_unit_or_zone(value):
    assert export_time(value) == datetime(2026, 3, 14, 18, 30, tzinfo=UTC)


@pytest.mark.parametrize("value", [None, True, 0, "", "soon", "42", "March 2026", "14 March", "03/04/2026"])
def test_an_unclear_time_in_an_export_is_no_time(value):
    assert export_time(value) is None


def order(*texts, title=""):
    return order_of({f"row {n}": read_date(text) for n, text in enumerate(texts, 1)}, title, None)


def test_one_row_or_the_title_settles_the_order_of_a_column():
    assert order("03/04/2026", "13/04/2026") == "dmy"
    assert order("03/04/2026", "04/13/2026") == order("03/04/2026", title="Date (MM/DD)") == "mdy"
    with pytest.raises(InvalidInputError, match=r"row 1 has 13/04/2026.*row 2 has 04/13/2026"):
        order("13/04/2026", "04/13/2026")


@given(
    st.lists(st.sampled_from(["3", "14", "31", "2026", "0", "/", ".", "-", " ", ":", "T", "+", "Mar", "Mon"]))
)
def test_any_text_is_a_zoned_time_or_none(parts):
    at = export_time("".join(parts))
    assert at is None or at.utcoffset() is not None
