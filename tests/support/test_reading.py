"""How customers word things. Every line here is model-written.

The sets measure the reader, which misreads a few of each, so their tests hold a floor.
"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairo.language.findings import findings
from kairo.language.labels.support import Cue
from kairo.support import Detail, Mood, Outcome
from kairo.support.details import parse_detail
from kairo.support.intake import Intake
from kairo.support.phrases import symptom_of
from kairo.support.progress import Cases
from kairo.support.reports import answer_to, split, whole

STEP = "**Try this:** Switch the device off completely, wait 30 seconds and switch it on again."


def read(text):
    return whole(answer_to(STEP, text))


def lines(text):
    return [part.strip() for line in text.strip().splitlines() for part in line.split("|")]


FAILED = lines("""
Nope, same. | no | Didn't work | didnt help | That made no difference at all. | Still nothing. | nah still broken
Did that, no change. | I followed your steps and I'm in exactly the same place. | Zero effect. | It's doing it again.
No dice | That was a dead end. | Tried it. The light is red as before. | It worked for ten minutes and then died.
Thanks, but that wasn't it. | I was hopeful, but no. | Well that achieved a whole lot of nothing. | same old same old
That didn't do it for me | Done. Problem's there regardless. | It only made things worse! | not fixed
Nothing's changed
ok did it, still no internet | Yes I did that and it is still wrong | Sadly the error is back | Didn't change a thing
That doesn't seem to have had any effect | I've done that three times now | Any other ideas? | What else have you got?
Good idea, but it's not that. | Everything there looks fine, but the total is wrong. | It's no better | Wasn't the cause
I checked and the cables are all fine. Still down. | The status page says everything is working, but I'm offline.
Great, now it's even slower. | I thought it worked but it didn't | It is not working now either | that failed too
still the same lol | stil not workin | Made zero difference | Not a sausage. | That got me nowhere. | No such luck
It hasn't budged | Right, did all that. Guess what? Broken. | Back to the drawing board | I'm none the wiser
I'll try anything at this point, that didn't work. | That was unsuccessful. | The fix was ineffective | 👎
Hardly. | It doesn't work. Let me know what else to try. | I can't log in even now | That solved nothing
It works on my phone but not on the laptop | It's working again... no wait, it's gone. | Your suggestion did not pan out
Hat nicht geklappt. | Sigue igual. | Ça ne marche toujours pas.
""")
WORKED = lines("""
That worked! | You're a lifesaver, it let me in. | Fixed, thank you | it works now | Brilliant, that did it.
We're back online. | All sorted, cheers
That solved it. | Perfect, I'm in. | Yep that was the problem | It's fine now | Problem solved | Working again, thanks!
The bill looks right now. | That seems to have done the trick | Issue resolved.
Wow, it actually worked | I can log in now | The refund came through this morning. | No more dropouts. | Sorted 👍
It didn't work at first, but now it does. | ok that fixed it, thanks so much | Everything is back to normal.
That helped, thanks. | Looks good now | The error is gone | Finally! It's working. | it's working | Yes, it worked
That worked, I'm no longer locked out. | Thanks, no problems since. | Spot on, there was an add-on. All good.
Great, that fixed the problem. | That fixed the error, thank you | Thanks, that resolved my issue
Yes, that worked, thanks again!
The internet is back, thanks! | Clearing the cache worked. | It's been stable ever since, thank you.
""")
NOT_YET = lines("""
I'll try that | ok let me check | Haven't had a chance yet | I'm at work, will do it tonight | Give me a minute
Not yet | I still need to try it | Hang on, doing it now | I haven't tried it yet, sorry
""")
NO_VERDICT = lines("""
How do I do that? | Where is the plan page? | Will I lose my settings? | What if that doesn't work?
Which cable do you mean?
The invoice number is 4471. | It's a Netgear router. | Thanks | OK | yes | I'm not sure how to do that, can you explain?
Can you say that again? | Is that safe? | No problem, thanks | Did that work for other people? | I hope that works
It is in the hallway. | We have fibre. | I live in a flat. | I work from home.
""")
PERSON = lines("""
Get me a person. | I want to talk to a human | human please | Can I speak to someone? | AGENT
Let me talk to your manager
Is there a real person I can talk to? | Please escalate this. | I'd like a call from someone who can actually fix this
connect me with support staff | I'm done talking to a bot | Put me through to billing | I need a live agent now
can i get a human | Who can I complain to? | Could somebody from your team take a look? | operator!! | Real person. Now.
I don't want another tip, I want a person | I've tried everything, get me a human | Can you pass this on to a colleague?
I'd rather deal with a person | speak to representative | I want this handled by a human being | Send a technician
""")
NO_PERSON = lines("""
I don't need a person, just tell me what to do | Are you a real person?
I spoke to an agent yesterday and it is still wrong
The person who installed it left a mess | My password manager fills in the wrong one | No need to escalate
I have a password manager | I can't talk to anyone on video calls, it keeps freezing | The engineer came on Monday
""")


def misread(texts, wanted):
    return {text: outcome for text in texts if (outcome := read(text).outcome) != wanted}


@pytest.mark.parametrize(
    ("texts", "wanted", "floor"),
    [
        (FAILED, Outcome.FAILED, 0.9),
        (WORKED, Outcome.WORKED, 0.9),
        (NOT_YET, Outcome.PENDING, 0.85),
        (NO_VERDICT, None, 0.85),
    ],
    ids=["a failure", "a success", "still to be tried", "a question or a detail"],
)
def test_how_a_step_went_is_understood_in_many_wordings(texts, wanted, floor):
    wrong = misread(texts, wanted)
    assert 1 - len(wrong) / len(texts) >= floor, wrong


def test_a_case_is_seldom_closed_by_mistake():
    closing = [text for text in (*FAILED, *NOT_YET, *NO_VERDICT) if read(text).outcome == Outcome.WORKED]
    assert len(closing) <= 3, closing


def test_an_unclear_answer_is_never_taken_for_its_opposite():
    assert read("You're a lifesaver, it's printing.").outcome != Outcome.FAILED
    assert read("Não funcionou.").outcome != Outcome.WORKED


def test_a_request_for_a_person_is_told_from_a_mention_of_one():
    missed = [text for text in PERSON if not read(text).says(Cue.PERSON)]
    assert len(missed) <= 2, missed
    assert [text for text in NO_PERSON if read(text).says(Cue.PERSON)] == []


@pytest.mark.parametrize(
    ("text", "mood"),
    [
        ("My bill is wrong.", Mood.CALM),
        ("I'm not angry, I only want it fixed.", Mood.CALM),
        ("The DNS and DHCP settings look right.", Mood.CALM),
        ("Ugh, again.", Mood.ANNOYED),
        ("I am so fed up with this.", Mood.FRUSTRATED),
        ("WHY IS THIS STILL BROKEN", Mood.FRUSTRATED),
        ("My bill is wrong, you useless thieves!", Mood.ANGRY),
        ("That worked, thanks!", Mood.SATISFIED),
    ],
)
def test_mood(text, mood):
    assert read(text).mood == mood


def test_polite_anger_is_mostly_seen_to_be_upset():
    texts = lines("""
    This is unacceptable. | This is unacceptable, my bill is wrong! | I find this level of service disgraceful.
    I am extremely unhappy about this. | Frankly, this is not good enough. | I am appalled that it is still down.
    """)
    calm = [text for text in texts if read(text).mood.level < Mood.ANNOYED.level]
    assert len(calm) <= 2, calm


TRIED = [
    ("connectivity", "No internet. I've already rebooted the modem twice.", ["Restart the router"]),
    ("connectivity", "wifi is down, turning it off and on again did nothing", ["Restart the router"]),
    ("connectivity", "Before you ask, yes, I power cycled it.", ["Restart the router"]),
    ("connectivity", "Don't tell me to restart the router.", ["Restart the router"]),
    ("connectivity", "Offline all day even after a reboot.", ["Restart the router"]),
    ("connectivity", "Unplugged the box for a minute, no luck.", ["Restart the router"]),
    ("connectivity", "The router's been restarted and the cables are fine.", ["Restart the router"]),
    (
        "connectivity",
        "I restarted the router and checked all the cables.",
        ["Restart the router", "Check the cables"],
    ),
    (
        "connectivity",
        "Things I've tried:\n- rebooting the hub\n- swapping the cable",
        ["Restart the router", "Check the cables"],
    ),
    ("connectivity", "My husband reset the router this morning but it's still down", ["Restart the router"]),
    (
        "connectivity",
        "A reboot didn't help, and neither did swapping the cable.",
        ["Restart the router", "Check the cables"],
    ),
    ("connectivity", "Restarting doesn't help.", ["Restart the router"]),
    ("connectivity", "I haven't restarted the router yet.", []),
    ("connectivity", "Should I restart the router?", []),
    ("connectivity", "The router keeps restarting by itself.", []),
    ("connectivity", "I moved house and the internet is down.", []),
    ("sign-in", "Can't log in. Changed my password already.", ["Reset the password"]),
    (
        "sign-in",
        "I tried Firefox too, and wiped my cookies.",
        ["Use another browser or a private window", "Clear the cache and cookies"],
    ),
    ("sign-in", "No code. Nothing in junk either.", ["Look in the spam folder"]),
    ("sign-in", "It happens in incognito as well.", ["Use another browser or a private window"]),
    ("sign-in", "I tried to log in and it says wrong password.", []),
    ("sign-in", "I forgot my password.", []),
    ("billing", "I went through the invoice line by line.", ["Compare the line items with the plan"]),
    ("billing", "I called my bank and they say it's on your side.", ["Ask the bank"]),
    (
        "billing",
        "I checked my bank statement and I was charged twice.",
        ["See whether one charge is only pending"],
    ),
    ("billing", "I was charged $80 instead of $50.", []),
    ("billing", "I upgraded my plan in May and the bill is wrong.", []),
    ("general", "The dishwasher won't drain. I cleaned the filter already.", ["Cleaned the filter"]),
    ("general", "I've reinstalled it and updated my phone.", ["Reinstall the app", "Install any update"]),
    ("general", "I ordered a lamp and it never came.", []),
]


def test_fixes_that_the_user_tried_alone_are_found(alex, books, meaning):
    intake = Intake(Cases(alex.bank.db), books, meaning)
    found = {
        text: [
            each.fix
            for fix in whole(findings(text)).tried
            for each in intake.filed(fix, books[book], None, symptom_of(text, books[book]))
        ]
        for book, text, _ in TRIED
    }
    wrong = {
        text: found[text]
        for _, text, wanted in TRIED
        if not set(wanted) <= set(found[text]) or bool(wanted) != bool(found[text])
    }
    assert wrong == {}


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("Invoice #4471 is $89.50 instead of $59.", ["Invoice: 4471", "Amount: $89.50", "Expected: $59"]),
        ("INV-2026-003 shows 120 euros", ["Invoice: INV-2026-003", "Amount: 120 euros"]),
        ("My order number is A-77812 and I get error 0x80070", ["Order: A-77812", "Error: 0x80070"]),
        ("The bill is 80 dollars and came on the 3rd", ["Amount: 80 dollars"]),
        ("My bill is wrong for the 2nd time in 12 days", []),
    ],
)
def test_details(text, details):
    assert [str(detail) for detail in whole(findings(text)).details] == details


def test_a_detail_without_a_label_is_a_note():
    assert parse_detail("ring after five") == Detail("Note", "ring after five")


@given(st.lists(st.sampled_from(" ".join([*FAILED, *WORKED]).split()) | st.text(max_size=8), max_size=30))
def test_any_message_can_be_read(words):
    text = " ".join(words)
    reports = split(findings(text, STEP))
    assert "".join(report.text for report in reports) == text
    for report in reports:
        assert not report.complaint or report.issue in text
        assert all(detail.value in text for detail in report.details)
