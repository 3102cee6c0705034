from datetime import date

import pytest


def logged(alex):
    return [(d.people, d.topic, d.severity, d.at.date()) for d in alex.mediator.disputes()]


def test_a_row_in_lower_case_is_drafted_completed_and_confirmed(alex, say):
    assert "between Alex and Jess. What was it about?" in say("me and jess had a massive row")
    assert "High severity" in say("the washing up")
    assert say("yep go for it").startswith("Logged.")
    assert logged(alex) == [(("Alex", "Jess"), "dishes", "high", date(2026, 4, 15))]


def test_two_disputes_in_one_message_are_two_entries(alex, say):
    offer = say(
        "Uma and Kofi argued about the rent on the 3rd, and yesterday I had a fight with Lou over parking"
    )
    assert "these 2 disputes" in offer
    say("the second one was minor")
    say("yes")
    assert logged(alex) == [
        (("Kofi", "Uma"), "rent", "medium", date(2026, 4, 3)),
        (("Alex", "Lou"), "parking", "low", date(2026, 4, 14)),
    ]


def test_one_of_two_offered_disputes_can_be_left_out(alex, say):
    say("Uma and Kofi argued about the rent. Lou and Uma had a row about the heating.")
    assert "about heating" in say("skip the first one")
    alex.mediator.confirm(alex.mediator.draft(say.conversation))
    assert [d.topic for d in alex.mediator.disputes()] == ["heating"]


def test_the_button_logs_all_that_was_offered_and_only_once(alex, say):
    say("Uma and Kofi argued about the rent.")
    say("Also Lou and Uma had a row about the heating.")
    draft = alex.mediator.draft(say.conversation)
    alex.mediator.confirm(draft)
    alex.mediator.confirm(draft)
    assert [d.topic for d in alex.mediator.disputes()] == ["rent", "heating"]
    assert alex.mediator.draft(say.conversation) is None


@pytest.mark.parametrize(
    "messages",
    [
        ("actually that was Sunday", "yes"),
        ("yes, but it was on Sunday",),
        ("yes", "actually that was Sunday"),
    ],
)
def test_the_day_is_corrected_before_with_or_after_the_yes(alex, say, messages):
    say("Uma and Kofi argued about the dishes yesterday.")
    for message in messages:
        say(message)
    assert logged(alex) == [(("Kofi", "Uma"), "dishes", "medium", date(2026, 4, 12))]
    assert not alex.mediator.disputes()[0].timed


def test_a_day_of_the_month_alone_corrects_the_day(alex, say):
    say("Uma and Kofi argued about the dishes.")
    assert "Friday 3 April 2026" in say("on the 3rd")
    say("yep go for it")
    assert logged(alex) == [(("Kofi", "Uma"), "dishes", "medium", date(2026, 4, 3))]


def test_a_wrong_name_is_replaced(say):
    say("Uma and Kofi argued about the dishes.")
    assert "Kofi and Lou, about dishes" in say("it was Lou, not Uma")


def test_a_later_message_takes_an_entry_back_or_logs_a_declined_one(alex, say):
    say("Uma and Kofi argued about the dishes.")
    say("no")
    assert say("actually, please log it").startswith("Logged.")
    assert "not logged" in say("undo that")
    assert logged(alex) == []


def test_an_answer_to_the_offer_is_no_command_to_the_memory(alex, say):
    say("Uma and Kofi argued about the dishes.")
    assert "Monday 13 April" in say("That's wrong, it was on Monday.")
    assert say("Yes, remember that.").startswith("Logged.")


def test_a_yes_to_something_else_logs_nothing(alex, say):
    say("Uma and Kofi argued about the dishes.")
    say("What is the capital of Peru?")
    say("yes")
    assert logged(alex) == []


def test_regenerating_a_receipt_logs_nothing_twice(alex, say):
    say("Uma and Kofi argued about the dishes.")
    receipt = say("yes")
    assert alex.conversations.regenerate(say.conversation).text == receipt
    assert len(logged(alex)) == 1


def test_an_agreement_is_recorded_and_judged(alex, say):
    assert "as an agreement" in say("Uma and Kofi agreed to take turns with the dishes.")
    assert say("ok").startswith("Recorded.")
    assert "as working" in say("Taking turns has really helped.")
    [outcome] = alex.mediator.agreements()
    assert (outcome.agreement.scope.people, outcome.agreement.scope.topic) == (("Kofi", "Uma"), "dishes")
    assert outcome.verdict == "working"


def test_of_two_words_that_may_be_the_topic_the_known_one_is_taken(say):
    assert "about bathroom" in say("had a tiff w keiko about her hogging the shower")
