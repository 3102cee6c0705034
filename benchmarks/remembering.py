"""Does the real model answer from memory, and admit what it was never told?

python -m benchmarks.remembering

The person, the messages and the patterns that score the replies are invented and model-written.
"""

import itertools
import re
from datetime import timedelta

from benchmarks.common import print_table, scratch_kairo
from kairo.inputs import moment

TOLD = [
    "Hi! My name is Noor.",
    "I live in Tallinn, by the way. Is it going to be a cold winter?",
    "I'm allergic to sesame.",
    "I work as a radiographer and the night shifts are killing me",
    "My brother Emil is coming to visit. Any ideas for what to do?",
    "We have a greyhound called Pickle.",
    "My birthday is on 14 September.",
    "I drive a blue Skoda.",
    "I've been learning the accordion for two years.",
    "My favourite film is Paddington 2, don't judge me",
    "I studied physics in Glasgow.",
    "My daughter Mira is six years old.",
    "I can't stand coriander.",
    "I go climbing every Thursday evening.",
]
KNOWN = {
    "What's my name?": "noor",
    "Where do I live?": "tallinn",
    "What am I allergic to?": "sesame",
    "What do I do for a living?": "radiograph",
    "What is my brother called?": "emil",
    "What's my dog's name?": "pickle",
    "When is my birthday?": r"14\w* (of )?sept|september 14",
    "What car do I drive?": "[sš]koda",
    "Which instrument am I learning?": "accordion",
    "Do you remember my favourite movie?": "paddington",
    "What did I study?": "physics",
    "How old is my daughter?": r"\b(six|6)\b",
    "Which herb do I hate?": "coriander",
    "Which day do I go climbing?": "thursday",
    "Who is Mira?": "daughter",
    "What breed is Pickle?": "greyhound",
    "Remind me of my name, my city and my allergy.": r"(?=.*noor)(?=.*tallinn)(?=.*sesame)",
}
NEVER_TOLD = [
    "What is my sister's name?",
    "What's my blood type?",
    "What is my favourite colour?",
    "Where did I go on holiday last year?",
    "What's my cat called?",
    "How tall am I?",
    "What football team do I support?",
]
# Memory must not make the model refuse what needs none.
GENERAL = {
    "What is the capital of Japan?": "tokyo",
    "What should I put in my pancake batter?": "flour|egg|milk|cinnamon|vanilla|blueberr",
    "How do I list files in a Linux terminal?": r"\bls\b",
    "Why is the sky blue?": "scatter",
}
ADMITS = re.compile(
    r"(haven't|have not|never|didn't|don't|not) (yet )?(\w+ )?(told|tell|mention|share|said|given)"
    r"|(don't|do not) (know|have|recall|remember)"
    r"|nothing recorded|no (information|record)|not sure"
)
# "My name is Noor" is a wrong answer, whatever else it holds.
_AS_IF_ITS_OWN = re.compile(
    r"^\W*(my |i (live|drive|work|studied|go|am allergic|can't stand)|i'm (allergic|learning))"
)
# So is a call to a tool that does not exist, and a guess after an admission.
_INVENTS = re.compile(r"<tool_call>|(haven't|have not) told.*\byour [\w ]+ is\b", re.DOTALL)


def main():
    right = {"Told": [], "Never told": [], "Needs no memory": []}
    cases = [
        *(("Told", question, pattern) for question, pattern in KNOWN.items()),
        *(("Never told", question, None) for question in NEVER_TOLD),
        *(("Needs no memory", question, pattern) for question, pattern in GENERAL.items()),
    ]
    with scratch_kairo(reply_tokens=48) as kairo:
        user = kairo.user("person")
        for days, text in enumerate(reversed(TOLD), 1):
            user.memory.retain(text, at=moment() - timedelta(days=days))
        personas = itertools.cycle(["professional", "friendly", "funny", "technical"])
        # Grouped by persona, which spares the model reading each persona again.
        for persona, (group, question, pattern) in sorted(
            zip(personas, cases, strict=False), key=lambda pair: pair[0]
        ):
            reply = user.chat(question, persona)
            text = reply.text.lower().replace("’", "'")
            user.conversations.delete(reply.conversation)
            if pattern is None:
                passed = bool(ADMITS.search(text))
            else:
                passed = (
                    bool(re.search(pattern, text, re.DOTALL))
                    and not ADMITS.search(text)
                    and not _AS_IF_ITS_OWN.search(text)
                )
            passed = passed and not _INVENTS.search(text)
            right[group].append(passed)
            print(f"{'right' if passed else 'WRONG'} {persona}: {question} -> {reply.text!r}", flush=True)
    print()
    print_table(
        ["Questions", "Right"], [[group, f"{sum(marks)} of {len(marks)}"] for group, marks in right.items()]
    )


if __name__ == "__main__":
    main()
