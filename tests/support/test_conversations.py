"""Several problems at once, fixes named in passing, and problems that end without a fix."""

import pytest


def summary(customer):
    return [
        (case.playbook, case.status, [attempt.outcome for attempt in case.attempts])
        for case in sorted(customer.support.cases(), key=lambda case: case.opened_at)
    ]


@pytest.mark.parametrize("days", [0, 3])
def test_three_problems_are_three_cases_and_only_the_mended_one_is_resolved(customer, days):
    customer.model_says("I am sorry. Check the pressure gauge.")
    customer.says("can't log in to my email")
    customer.says("the boiler has stopped too")
    assert "still open" in customer.says("boiler's fine now")
    later = "can't log into netflix"
    assert "Forgot password" in (customer.returns(later, days) if days else customer.says(later))
    assert summary(customer) == [
        ("sign-in", "open", ["pending"]),
        ("general", "resolved", ["worked"]),
        ("sign-in", "open", ["pending"]),
    ]


def test_an_account_is_known_again_by_another_name(customer):
    customer.says("I can't log in to my email.")
    customer.says("No luck.")
    assert "Forgot password" not in customer.returns("Gmail won't let me sign in.")
    assert len(customer.support.cases()) == 1


def test_one_message_can_report_on_two_cases(customer):
    customer.says("My internet is down.")
    customer.says("Also, my bill is too high.")
    customer.returns("The wifi is back to normal, but the bill is still wrong.")
    assert summary(customer) == [
        ("connectivity", "resolved", ["worked"]),
        ("billing", "open", ["failed", "pending"]),
    ]


def test_after_one_case_is_solved_a_bare_failure_is_the_others(customer):
    customer.says("I can't log in.")
    customer.says("My wifi is down too.")
    customer.says("That fixed the wifi.")
    assert "I can't log in" in customer.says("Resetting didn't help.")
    assert [status for _, status, _ in summary(customer)] == ["open", "resolved"]
    assert customer.fixes("failed") == ["Reset the password"]


@pytest.mark.parametrize("joint", [". ", "|"], ids=["at once", "in answer"])
@pytest.mark.parametrize(
    ("problem", "tried", "failed"),
    [
        ("I can't log in", "I've done the forgot password thing three times", ["Reset the password"]),
        (
            "My internet is down",
            "done the usual - restart, cables",
            ["Restart the router", "Check the cables"],
        ),
    ],
)
def test_fixes_named_in_passing_are_recorded_as_failed(customer, joint, problem, tried, failed):
    for text in f"{problem}{joint}{tried}".split("|"):
        reply = customer.says(text)
    assert customer.fixes("failed") == failed
    [offered] = customer.case.pending
    assert offered.fix not in failed
    assert offered.wording in reply


def test_fixes_that_are_named_before_the_problem_count_too(customer):
    assert "What is going wrong?" in customer.says("I've already rebooted and checked the cables.")
    assert "forget your network" in customer.says("The internet is down.")


@pytest.mark.parametrize(
    "text", ["it fixed itself", "the cat had pulled the cable, all good", "please close this"]
)
def test_a_problem_can_end_with_no_fix_credited(customer, text):
    customer.says("My internet is down.")
    assert "what worked" not in customer.says(text)
    assert (summary(customer), customer.case.resolution) == ([("connectivity", "resolved", ["skipped"])], "")
    assert "This worked" not in customer.returns("The internet is down again.")


def test_a_vague_complaint_is_asked_about_once(customer):
    assert "What is going wrong?" in customer.says("It just does not work.")
    assert "Try this" in customer.says("The television.")
    assert customer.case.issue == "The television."


def test_the_users_own_cure_has_the_credit(customer):
    customer.says("My internet is down.")
    customer.says("Restarting did nothing, but a new cable fixed it.")
    assert (customer.fixes("failed"), customer.fixes("worked")) == (
        ["Restart the router"],
        ["Check the cables"],
    )


def test_having_to_tell_the_boss_is_not_asking_for_a_person(customer):
    customer.says("I need to tell my boss about the delay")
    assert customer.support.cases() == []
    customer.says("My internet is down.")
    assert "hand-off" not in customer.says("I need to tell my boss about the delay")
    assert summary(customer) == [("connectivity", "open", ["pending"])]


def test_a_one_word_fix_counts_if_the_playbook_has_the_word(customer):
    customer.says("The login code never arrives. Tried resend, nothing.")
    assert customer.fixes("failed") == ["Request a new code"]


def test_closing_a_case_is_not_taken_for_a_command_to_memory(customer):
    customer.says("My internet is down.")
    assert "Not stored" not in customer.says("mark it done")
    assert customer.case.status == "resolved"


def test_a_command_to_memory_is_obeyed_at_the_desk(customer):
    customer.says("My internet is down.")
    assert "Not stored" in customer.says("Don't store this: I live at 4 Elm Road.")
