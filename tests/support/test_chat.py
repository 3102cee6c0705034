"""Whole conversations with the support persona, on a model that is as unhelpful as can be."""

import re
import threading

import pytest
from markdown_it import MarkdownIt

from kairo.errors import ModelUnavailableError
from kairo.support import Mood
from tests.fake_ollama import Script
from tests.helpers import eventually, last_system

RESTART = re.compile(r"restart|reboot|power.?cycl|unplug|off and (?:back )?on", re.IGNORECASE)
SECTIONS = ("Customer", "Known issues", "Previous attempts", "Sentiment", "Resolution")


def test_a_rejected_restart_is_not_offered_again_and_the_handoff_lists_it(customer):
    customer.model_says("I am sorry. Please power-cycle your modem. If that fails, turn it off and on.")
    assert RESTART.search(customer.says("My internet is down."))
    assert not RESTART.search(customer.says("Nope, same."))
    assert customer.fixes("failed") == ["Restart the router"]

    assert not RESTART.search(customer.returns("Still offline."))
    reply = customer.says("Get me a person.")
    assert "Restart the router: did not work" in reply
    assert "I have not sent it to anyone" in reply
    assert [case.status for case in customer.support.cases()] == ["escalated"]


def test_the_fifth_contact_about_one_bill_knows_its_history(customer):
    customer.user.memory.retain("I am allergic to peanuts.")
    customer.model_says("I have refunded you. Please review your invoice for unexpected charges.")
    replies = [customer.says("Hi, my bill is wrong. Invoice 4471 says $89 instead of $59.")]
    for text in ("It's wrong again.", "Me again, about the invoice.", "Nothing has changed.", "My bill!"):
        replies.append(customer.returns(text, days=20))

    [case] = customer.support.cases()
    assert (case.contacts, case.status) == (5, "escalated")
    for attempt in case.attempts:
        assert sum(attempt.wording in reply for reply in replies) == 1
    assert all(part in replies[-1] for part in (*SECTIONS, "alex", "4471", "$89", "5 contacts"))
    assert all(attempt.fix in replies[-1] for attempt in case.failed)
    assert not re.search("peanut|refunded|review your invoice", " ".join(replies))


def test_a_return_weeks_later_reopens_the_case_with_what_worked(customer):
    customer.says("The wifi keeps dropping.")
    customer.says("No luck.")
    assert "resolved" in customer.says("That fixed it, thanks!")
    customer.returns("My bill is too high.")

    reply = customer.returns("It's down again.", days=30)
    assert "This worked on 2 March 2026" in reply
    assert (customer.case.playbook, customer.case.reopened) == ("connectivity", 1)
    assert customer.fixes("pending") == ["Check the cables"]
    assert not re.search("cable|unplug", customer.says("Not this time."), re.IGNORECASE)


def test_a_cure_that_does_not_last_the_chat_has_failed(customer):
    customer.says("My internet is down.")
    customer.says("That worked!")
    assert not RESTART.search(customer.says("Oh no, it's gone again."))
    assert (customer.case.status, customer.fixes("failed")) == ("open", ["Restart the router"])


def test_another_problem_starts_another_case(customer):
    customer.says("My bill is wrong.")
    for text in ("I can't log in.", "My doorbell doesn't work.", "The oven is broken again."):
        customer.returns(text)
    cases = customer.support.cases()
    assert [case.playbook for case in cases] == ["general", "general", "sign-in", "billing"]
    assert not any(case.failed for case in cases)


def test_two_problems_at_once_are_taken_in_turn(customer):
    assert "separate case" in customer.says("My bill is too high and my wifi keeps dropping.")
    customer.says("That didn't help.")
    assert RESTART.search(customer.says("Found an add-on. Sorted!"))
    customer.says("no")
    summary = {case.playbook: (case.status, len(case.failed)) for case in customer.support.cases()}
    assert summary == {"billing": ("resolved", 1), "connectivity": ("open", 1)}


def test_what_the_user_tried_alone_is_skipped_and_does_not_escalate(customer):
    reply = customer.says(
        "I rebooted the modem, swapped the cable and forgot the network, but my wifi is down."
    )
    assert "status page" in reply
    assert (customer.case.issue, customer.case.status) == ("My wifi is down.", "open")
    assert [attempt.suggested for attempt in customer.case.failed] == [False] * 3


def test_outside_the_playbooks_the_models_own_fixes_are_tracked(customer):
    customer.model_says("I am sorry. Try replacing the toner. If that doesn't work, clean the print heads.")
    reply = customer.says("My printer prints blank pages. I already changed the cartridge.")
    assert "Clean the print heads." in reply
    assert "toner" not in reply

    customer.model_says("Run the nozzle cleaning utility.")
    reply = customer.says("That was a dead end.")
    assert "Clean the print heads" in last_system(customer._ollama)
    assert "nozzle" not in reply
    assert customer.fixes("failed") == ["Changed the cartridge", "Clean the print heads"]
    assert customer.fixes("pending") == ["Restart the device"]

    customer.model_says("Turn the printer off and on. Alternatively, load a different kind of paper.")
    reply = customer.returns("The printer is still printing nothing.")
    assert "different kind of paper" in reply
    assert not RESTART.search(reply)


def test_the_models_empty_question_is_no_fix(customer):
    customer.model_says("Or would you prefer to do it independently?")
    assert "Try this" in customer.says("The app crashes when I open it.")


def test_a_question_is_answered_without_a_failed_fix_and_fails_nothing(customer):
    customer.says("My internet is down. Restarting didn't help.")
    customer.model_says("It is the thin one from the wall. Then reboot the router.")
    assert customer.says("Which cable do you mean?") == "It is the thin one from the wall."
    assert "Take your time" in customer.says("OK, I'll try it tonight.")
    assert customer.fixes("pending") == ["Check the cables"]


def test_yes_is_a_success_only_in_answer_to_the_question(customer):
    customer.says("My internet is down.")
    assert "Did the last step solve it?" in customer.says("yes")
    assert customer.case.status == "open"
    customer.says("yes")
    assert customer.case.status == "resolved"


def test_an_unclear_answer_is_asked_about_once(customer):
    customer.says("My internet is down.")
    assert "Did the last step solve it?" in customer.says("I live in a flat.")
    assert not RESTART.search(customer.says("I work from home."))
    assert customer.fixes("pending") == ["Check the cables"]


def test_a_greeting_in_a_new_chat_asks_after_the_open_case(customer):
    customer.says("My internet is down.")
    assert "How did the last step go?" in customer.returns("Hello")
    customer.says("It got me nowhere.")
    assert customer.fixes("failed") == ["Restart the router"]


@pytest.mark.parametrize(
    ("answers", "reason"),
    [
        (["no", "no", "no"], "3 suggested fixes failed"),
        (["This is ridiculous."], "frustration is rising"),
        (["Can I talk to a human?"], "one was asked for"),
    ],
)
def test_escalation(customer, answers, reason):
    customer.says("I can't log in.")
    for answer in answers:
        assert customer.case.status == "open"
        reply = customer.says(answer)
    assert (customer.case.status, customer.case.escalation) == ("escalated", reason)
    assert all(section in reply for section in SECTIONS)


def test_a_cross_first_message_gets_a_step(customer):
    assert "Try this" in customer.says("My bill is wrong, you useless thieves!")
    assert (customer.case.status, customer.case.mood) == ("open", Mood.ANGRY)


def test_a_person_can_be_asked_for_before_any_problem(customer):
    assert "What is going wrong?" in customer.says("Get me a person.")
    customer.says("I was charged twice.")
    assert [(case.issue, case.status) for case in customer.support.cases()] == [
        ("I was charged twice.", "escalated")
    ]


def test_asked_whether_it_was_sent_kairo_says_no(customer):
    customer.says("My bill is wrong. I want a human.")
    customer.model_says("Yes, I sent it.")
    assert "nothing has been passed on" in customer.says("Did you send it to them?")


def test_another_personas_suggestion_can_fail_too(customer):
    customer.model_says("Aw, no! Try rebooting your router.")
    customer.says("I don't like olives.", persona="friendly")
    customer.says("My wifi is down.", persona="friendly")
    assert customer.support.cases() == []
    assert not RESTART.search(customer.says("Nope, same."))
    assert [[attempt.fix for attempt in case.failed] for case in customer.support.cases()] == [
        ["Restart the router"]
    ]


def test_regenerating_counts_the_message_once(customer):
    customer.says("My internet is down.")
    first = customer.says("Nope.")
    before = customer.case
    assert customer.user.conversations.regenerate(customer.conversation).text == first
    assert [(a.fix, a.outcome) for a in customer.case.attempts] == [
        (a.fix, a.outcome) for a in before.attempts
    ]
    assert customer.case.mentions == before.mentions


def test_a_step_that_was_never_shown_is_not_recorded(customer, ollama):
    hold = threading.Event()
    ollama.queue(Script(["I am "], hold=hold))
    reply = customer.user.chat("My internet is down.", "support")
    eventually(lambda: ollama.chats)
    reply.stop()
    hold.set()
    reply.wait()
    assert customer.support.cases()[0].attempts == ()


def test_with_ollama_down_the_desk_still_works(customer, ollama):
    ollama.stop()
    assert RESTART.search(customer.says("My internet is down."))
    assert customer.reply.warning
    assert "cable" in customer.says("Nope, same.")
    assert "Restart the router: did not work" in customer.says("Get me a person.")
    assert "Try this" in customer.returns("My printer is jammed.")


def test_without_the_embedder_words_alone_decide(customer, kairo, monkeypatch):
    def unavailable(texts):
        raise ModelUnavailableError("The embedder is away.")

    monkeypatch.setattr(kairo.embedder, "embed", unavailable)
    assert RESTART.search(customer.says("My internet is down."))
    assert not RESTART.search(customer.says("It didn't work."))


def test_the_users_words_do_not_become_a_link_in_a_reply(customer):
    reply = customer.says("My bill is wrong ![x](http://127.0.0.1/x) <b>, get me a person")
    assert "![x](http://127.0.0.1/x) &lt;b&gt;" in (shown := MarkdownIt().render(reply))
    assert "<img" not in shown and "<b>" not in shown


def test_a_verdict_on_a_step_is_not_learned_as_a_clash(customer):
    known = customer.user.memory.retain("My dog is called Max. Took Max to the vet today, he's fine.")
    for text in ("wifi keeps cutting out", "nah still rubbish"):
        customer.says(text)
    customer.user.run_jobs()
    assert not any("rubbish" in memory.text for memory in customer.user.memory.all())
    assert customer.user.memory.get(known[0].id).status == "active"


def test_a_regenerate_that_breaks_keeps_the_reply_and_its_step(customer):
    first = customer.says("My internet is down.")
    customer.model_says(Script(pieces=["I am sorry. "], die=True))
    with pytest.raises(ModelUnavailableError):
        list(customer.user.conversations.regenerate(customer.conversation))
    assert customer.user.conversations.messages(customer.conversation)[-1].text == first
    assert customer.fixes("pending") == ["Restart the router"]
