from datetime import date

import pytest

from tests.mediator.logs import fill


@pytest.fixture(autouse=True)
def log(alex, ollama):
    ollama.stop()
    fill(alex)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "how many about bins since February 15?",
            "3 disputes about bins, since 15 February 2026 (out of 20)",
        ),
        ("how many high severity?", "4 disputes of high severity (out of 20)"),
        ("how many weren't about bins?", "12 disputes not about bins (out of 20)"),
        (
            "how many did Kofi and Uma have before February?",
            "2 disputes between Kofi and Uma, up to 31 January",
        ),
        ("how many without Kofi?", "4 disputes not involving Kofi"),
        ("how many on Thursdays?", "10 disputes on a Thursday"),
        (
            "how many about the piano lessons in March?",
            "no disputes about noise, from 1 March 2026 to 31 March",
        ),
        ("how many disputes have we had?", "20 disputes in all"),
    ],
)
def test_a_count_names_its_filter(say, question, answer):
    assert say(question).startswith(f"The log has {answer}")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "how many about dishes since October 15?",
            "3 disputes about dishes, since 15 October 2025 (out of 25)",
        ),
        ("how many high severity?", "5 disputes of high severity (out of 25)"),
        ("how many weren't about dishes?", "20 disputes not about dishes (out of 25)"),
    ],
)
def test_a_count_goes_by_a_day_of_last_year_a_severity_or_a_topic_left_out(alex, say, question, answer):
    for day, severity in ((1, "low"), (14, "low"), (15, "medium"), (20, "high"), (31, "low")):
        alex.mediator.log("Uma", "Kofi", "dishes", severity, at=date(2025, 10, day))
    assert say(question).startswith(f"The log has {answer}")


def test_a_follow_up_keeps_the_other_filters(say):
    say("how many about bins since February 15?")
    assert "4 disputes since 15 February 2026, about television" in say("and about the television?")
    assert "no disputes since 15 February 2026, about television, of high" in say(
        "how many of those were severe?"
    )


def test_a_time_that_cannot_be_read_is_not_dropped_in_silence(say):
    assert "I could not read “since Easter” as a date" in say("how many about bins since Easter?")
