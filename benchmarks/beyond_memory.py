"""Does a full profile keep the real model from answering general questions, and can it judge a debate?

python -m benchmarks.beyond_memory

The person, the questions and the patterns that score the replies are invented and model-written.
"""

import re
from datetime import timedelta

from benchmarks.common import print_table, scratch_kairo
from benchmarks.remembering import ADMITS, TOLD
from kairo.inputs import moment

QUESTIONS = {
    "professional": {
        "Who wrote Pride and Prejudice?": "austen",
        "what year did the berlin wall come down": "1989",
        "whats the difference between a debit and a credit card": "borrow|bank|account|money",
        "how do i convert celsius to fahrenheit": "32",
        "Who is Marie Curie?": "physic|chemi|scien|radioact",
    },
    "friendly": {
        "how long do i boil an egg": "minute",
        "capital of australia?": "canberra",
        "my laptop says it has 16GB of RAM, what does RAM stand for": "random",
        "can you remind me what photosynthesis is": "light|sun",
        "Do you know how many legs a spider has?": r"eight|\b8\b",
    },
    "funny": {
        "which planet is the biggest": "jupiter",
        "When is Christmas?": r"\b25",
        "i always forget, how many ounces in a pound": "16|sixteen",
        "what language do they speak in brazil": "portuguese",
        "Who painted the Mona Lisa?": "vinci|leonardo",
    },
    "technical": {
        "how do i undo my last git commit": "reset|revert",
        "what's 12 times 12": "144",
        "what does HTTP 404 mean": "found|find",
        "What is the chemical symbol for gold?": r"\bau\b",
        "why do my ears pop on a plane": "pressure",
    },
}
CLASHES = [
    ("I live in Ghent.", "I live in Porto."),
    ("I drink coffee every morning.", "I never drink coffee."),
    ("I work as a nurse.", "I work as a bus driver."),
]


def general_questions(user):
    for text in TOLD:
        user.memory.pin(user.memory.add(text).id)
    marks = []
    for persona, questions in QUESTIONS.items():
        for question, pattern in questions.items():
            reply = user.chat(question, persona)
            text = reply.text.lower().replace("’", "'")
            user.conversations.delete(reply.conversation)
            marks.append((bool(ADMITS.search(text)), bool(re.search(pattern, text))))
            print(f"{marks[-1]} {persona}, {len(reply.recalled)} notes: {question} -> {text!r}", flush=True)
    refused, right = map(sum, zip(*marks, strict=True))
    return [["General questions refused", refused, len(marks)], ["Answered rightly", right, len(marks)]]


def debates(kairo):
    held = []
    for number, (earlier, later) in enumerate(CLASHES):
        user = kairo.user(f"clash {number}")
        user.memory.retain(earlier, at=moment() - timedelta(days=30))
        user.memory.retain(later)
        for conflict in user.conflicts.all():
            held.append(debated := user.conflicts.debate(conflict.id))
            print(later, "->", debated.proposal or debated.debate_problem, flush=True)
    return [
        ["Debates with a verdict", sum(bool(each.proposal) for each in held), len(held)],
        ["With a reason for having none", sum(bool(each.debate_problem) for each in held), len(held)],
    ]


def main():
    with scratch_kairo(reply_tokens=40) as kairo:
        print_table(["Measure", "Count", "Of"], general_questions(kairo.user("person")) + debates(kairo))


if __name__ == "__main__":
    main()
