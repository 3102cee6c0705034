"""Which playbook a complaint belongs to. Every line here is model-written."""

from kairo import Message
from kairo.chat.briefing import Turn
from kairo.language.findings import findings
from kairo.support.records import UNDESCRIBED
from kairo.support.routing import Router

COMPLAINTS = {
    "billing": [
        "You've charged me for a month I never used.",
        "why is my invoice 30 quid more than usual",
        "There are two identical payments on my card.",
        "Hi, I think I've been overcharged.",
        "I cancelled in January and you're still taking money.",
        "Why was I charged $15 for roaming?",
        "My payment won't go through.",
        "Where is my refund?",
        "My internet bill is too high this month.",
        "I have a question about my bill, it seems a lot bigger than normal.",
        "My phone bill has a charge I don't recognise.",
    ],
    "connectivity": [
        "internet's out",
        "The wifi dies every time I go upstairs.",
        "Nothing loads, on the laptop or the phone.",
        "Netflix buffers constantly and speed tests show 2 Mbps.",
        "My router is blinking orange.",
        "We keep losing the connection during calls.",
        "I can't get online.",
        "Broadband has been crawling since Tuesday.",
    ],
    "sign-in": [
        "It won't accept my password.",
        "cant login",
        "I never get the text with the code.",
        "My account got locked.",
        "The login page just spins.",
        "I can't sign in to the app on my phone.",
        "Help, I need to get into my account and it says invalid credentials.",
    ],
    "general": [
        "My printer prints blank pages.",
        "The dishwasher won't drain.",
        "The lamp I ordered arrived in pieces.",
        "My laptop fan is really loud.",
        "The app closes as soon as I tap Export.",
        "My phone won't charge.",
        "The radiator in the bedroom stays cold.",
        "My headphones won't connect to my phone.",
        "The coffee machine leaks from the bottom.",
        "My e-bike display shows error 30.",
        "My robot vacuum goes round in circles.",
        "The TV has sound but no picture.",
    ],
}
NO_COMPLAINTS = [
    "Hello!",
    "What are your opening hours?",
    "Thanks, you have been very helpful.",
    "My name is Priya and I live in Leeds.",
    "How do I download my invoice?",
    "I don't eat meat.",
    "No, that's all.",
    "I'm on the Premium plan.",
    "What can you do?",
    "My internet is great these days.",
]


def opened_by(user, text):
    message = user.messages.add(Message(text))
    user.support.advise(Turn(message, (), user.personas.get("support"), ()))
    case = user.support.in_conversation(message.conversation)
    user.bank.db.run("DELETE FROM cases")
    return case and (case.playbook if case.issue != UNDESCRIBED else case.issue)


def test_a_complaint_opens_a_case_in_its_playbook(alex):
    wanted = {text: playbook for playbook, texts in COMPLAINTS.items() for text in texts}
    wrong = {text: found for text in wanted if (found := opened_by(alex, text)) != wanted[text]}
    assert set(wrong.values()) <= {None}, f"A complaint may be missed, but not filed wrongly: {wrong}"
    assert len(wrong) <= 2, wrong


def test_small_talk_opens_no_case(alex):
    assert [text for text in NO_COMPLAINTS if opened_by(alex, text)] == []


def test_two_problems_in_one_message_are_told_apart(books, meaning):
    texts = {
        "My bill is wrong and my internet is down.": ["billing", "connectivity"],
        "I can't log in. Also, I was charged twice.": ["sign-in", "billing"],
        "Two things: the wifi keeps dropping, and my printer is jammed.": ["connectivity", "general"],
        "The internet is slow. My invoice is too high. I can't sign in.": [
            "connectivity",
            "billing",
            "sign-in",
        ],
        "The printer is jammed and the dishwasher won't drain.": ["general", "general"],
        "My internet is down and the router light is red.": ["connectivity"],
        "The wifi keeps dropping and my laptop can't load anything.": ["connectivity"],
        "My bill is wrong. I was charged $80 instead of $50.": ["billing"],
        "I can't log in, so I can't pay my bill.": ["sign-in"],
    }
    router = Router(books, meaning)
    found = {text: [each.book.id for each in router.route(findings(text))] for text in texts}
    wrong = {text: playbooks for text, playbooks in found.items() if playbooks != texts[text]}
    assert len(wrong) <= 1, wrong
