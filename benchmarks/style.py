"""Do replies get shorter after three requests for that, in separate conversations?

    python -m benchmarks.style [--limit N] [--personas friendly,technical]

Two users put the same questions to each persona, each in a new conversation. One has asked for shorter answers
three times before. The requests are one-off remarks, so only the reflection can carry them over.
"""

import argparse
import re
from statistics import mean

from benchmarks.common import print_table, scratch_kairo
from kairo import Message
from kairo.user import User

REQUESTS = ("Shorter, please.", "That was way too long.", "Can you get to the point?")
QUESTIONS = (
    "Why is the sky blue?",
    "How does compound interest work?",
    "What is the difference between a virus and a bacterium?",
    "How can I sleep better?",
    "Explain how a fridge keeps things cold.",
    "What caused the First World War?",
)
_WHOLE = re.compile(r"[.!?…`\U0001f300-\U0001faff\u2600-\u27bf][\ufe0f\"”’')*]*$")


def ask(user: User, persona: str, question: str) -> str:
    reply = user.chat(question, persona)
    text = reply.text
    user.conversations.delete(str(reply.conversation))  # so that no later answer recalls this one
    print(f"{user.name}, {persona}, {len(text.split())} words: {text!r}", flush=True)
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--limit", type=int, default=len(QUESTIONS), help="questions for each persona")
    parser.add_argument("--personas", help="ids, with commas between them (default: all)")
    options = parser.parse_args()

    with scratch_kairo() as kairo:
        plain, brief = kairo.user("plain"), kairo.user("brief")
        brief.memory.ingest(Message(request) for request in REQUESTS)
        print("Reflections:", [reflection.text for reflection in brief.memory.reflections.refresh()])
        rows = []
        for persona in (
            options.personas.split(",") if options.personas else [p.id for p in plain.personas.all()]
        ):
            before, after = (
                [ask(user, persona, q) for q in QUESTIONS[: options.limit]] for user in (plain, brief)
            )
            long, short = (mean(len(text.split()) for text in texts) * 1.0 for texts in (before, after))
            whole = sum(bool(_WHOLE.search(text)) for text in after)
            rows.append((persona, long, short, f"{short / long:.2f}", f"{whole} of {len(after)}"))
        print_table(("Persona", "Words before", "Words after", "Ratio", "End on a whole sentence"), rows)


if __name__ == "__main__":
    main()
