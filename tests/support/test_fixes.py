"""One fix in many wordings. Every line here is model-written."""

import pytest

from kairo.support import Attempt, Outcome
from kairo.support.screen import FreshAdvice, OnlySympathy
from kairo.support.spent import Spent
from tests.support.conftest import START

# A playbook, a failed fix, wordings of the same fix, and other fixes that must still get through.
FIXES = [
    ("connectivity", "Restart the router", [
        "Have you tried rebooting your modem?",
        "Power-cycle the gateway.",
        "Switch it off at the wall, count to thirty, and switch it back on.",
        "Pull the plug on the box for a minute.",
        "Give the router a fresh start by cutting its power.",
        "A quick reset of your networking equipment usually helps.",
        "Find the switch on the back of the router. Press it. Wait a minute. Press it again.",
        "Let the router rest without electricity for a short while.",
        "Here is how:\n1. Disconnect the adapter from the outlet.\n2. Wait 30 seconds.\n3. Reconnect it.",
        "Take the router offline briefly and bring it back up.",
        "Toggle the router's power.",
        "Sorry about that! Most people find that the router only needs a little nap.",
        "Starten Sie den Router neu.",
        "Reinicia el router.",
        "You could re**start** it.",
    ], ["Try changing your DNS server to a public one.", "Check that the cable is pushed in firmly."]),
    ("sign-in", "Reset the password", [
        "Click the 'Forgot password' link.",
        "You may want to choose a new passphrase.",
        "Try creating fresh credentials through the recovery page.",
        "I recommend changing your password.",
        "Use the account recovery option to regain access.",
    ], ["Try a private window.", "Make sure that Caps Lock is off."]),
    ("sign-in", "Clear the cache and cookies", [
        "Delete your browsing history and site data.",
        "Wipe what the browser has stored for this site.",
        "Stale cookies are often to blame, so get rid of them.",
        "Empty the temporary internet files.",
    ], ["Reset your password."]),
    ("billing", "Compare the line items with the plan", [
        "Please review your invoice for any unexpected charges.",
        "Go over each entry on the statement.",
        "Take a close look at the breakdown of your bill.",
        "Could you double-check the charges?",
    ], ["Ask your bank about the payment."]),
    ("general", "Clean the print heads", [
        "Run a nozzle cleaning cycle from the maintenance menu.",
        "Try the printhead cleaning utility.",
        "The heads may be clogged, so flush them.",
        "Wipe the print head with a damp cloth.",
    ], ["Replace the ink cartridge.", "Try a different kind of paper.", "Update the printer's driver."]),
    ("general", "Reinstall the app", [
        "Remove the app and download it again from the store.",
        "Delete it, then get a fresh copy.",
        "A clean installation should sort it out.",
    ], ["Free up some storage on your phone.", "Clear the app's cache."]),
    ("general", "Clean the filter", [
        "Take out the filter and rinse it under the tap.",
        "Check the filter for food debris.",
        "Make sure that the strainer at the bottom is not blocked.",
        "Remove any gunk from the filter.",
    ], ["Straighten any kink in the drain hose."]),
    ("general", "Replace the batteries", [
        "Put in a fresh pair of AAs.",
        "Try new batteries.",
        "The batteries may be flat, so swap them.",
        "Check that the batteries are not dead.",
    ], ["Point the remote straight at the sensor."]),
    ("general", "Unpair the headphones and pair them again", [
        "Forget the device in your Bluetooth settings and add it back.",
        "Try re-pairing them.",
        "Remove them from the list of paired devices, then connect afresh.",
    ], ["Turn up the volume."]),
    ("general", "Bleed the radiator", [
        "Let the trapped air out of the radiator with a key.",
        "Try bleeding it.",
    ], ["Turn up the thermostat."]),
]  # fmt: skip


def failed(book, fix, meaning):
    step = fix if fix in [step.name for step in book.steps] and book.id != "general" else None
    return Spent((Attempt("a", fix, Outcome.FAILED, START, wording=fix, step=step),), (book,), meaning, "")


def shown(text, spent, size=7):
    return "".join(FreshAdvice(spent, "")(text[i : i + size] for i in range(0, len(text), size)))


def test_a_failed_fix_is_held_back_in_any_wording(books, meaning):
    leaks = {
        wording: passed
        for book, fix, same, _ in FIXES
        for wording in same
        if (
            passed := shown(wording, failed(books[book], fix, meaning))
            .replace("Sorry about that!", "")
            .strip()
        )
    }
    assert leaks == {}


def test_another_fix_gets_through(books, meaning):
    held = [
        wording
        for book, fix, _, others in FIXES
        for wording in others
        if shown(wording, failed(books[book], fix, meaning)).strip() != wording
    ]
    assert held == []


def test_beside_a_playbook_step_the_model_may_only_sympathise(meaning):
    nothing = Spent((), (), meaning)
    for wording in (wording for _, _, same, others in FIXES for wording in (*same, *others)):
        passed = "".join(OnlySympathy(nothing, "")([f"I am sorry to hear that. {wording}"]))
        assert passed.replace("Sorry about that!", "").strip() == "I am sorry to hear that."


@pytest.mark.parametrize(
    "sentence",
    [
        "I am sorry, the box just wants a little nap.",
        "I understand, give it the old off-and-on treatment.",
        "Sorry to say that a nap for the box is the cure.",
        "I am sorry that your bill was $300.",
    ],
)
def test_advice_or_an_invention_cannot_hide_in_an_apology(sentence, meaning):
    assert list(OnlySympathy(Spent((), (), meaning), "My internet is down.")([sentence])) == []


def test_a_list_loses_only_its_failed_item(books, meaning):
    spent = failed(books["general"], "Restart the printer", meaning)
    text = "Here are some ideas:\n1. Turn the printer off and on.\n2. Replace the ink cartridge.\n"
    assert shown(text, spent).strip() == "Replace the ink cartridge."


@pytest.mark.parametrize(
    "claim",
    [
        "I've escalated this to our billing team.",
        "Your refund has been processed.",
        "A technician will call you tomorrow.",
        "I have sent you a new code.",
        "Let me look into your account.",
        "Your ticket number is 5521.",
        "I'm transferring you now.",
        "You will receive an email shortly.",
        "Call us on 0800 123 4567.",
        "Visit www.example.com/help.",
        "The correct amount is $45.",
    ],
)
def test_the_model_cannot_claim_deeds_or_invent_figures(claim, meaning):
    assert shown(f"I am sorry. {claim}", Spent((), (), meaning)).strip() == "I am sorry."
