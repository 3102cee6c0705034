"""Time to the first token over a 12-turn conversation, on the real model.

python -m benchmarks.first_token

With KAIRO_OPENAI_URL set, it measures that server.

The person, the memories and the messages are invented and model-written.
"""

import itertools
import time
from datetime import timedelta
from statistics import median

from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder

from benchmarks.common import print_table, scratch_kairo
from kairo.chat import system_message
from kairo.inputs import moment

PERSONA = "friendly"
REPLY_TOKENS = 40
MEMORIES = 200
FACTS = [
    "My name is Noor.",
    "I live in Tallinn.",
    "I'm allergic to sesame.",
    "My brother is called Emil.",
    "I have a greyhound called Pickle.",
    "I drive a blue Skoda.",
    "I play the accordion.",
]
# Each message, and the word of the memory that it needs.
TURNS = [
    ("Hi! Can you explain how a sourdough starter works?", None),
    ("How often does a starter need feeding?", None),
    ("What is my brother called?", "Emil"),
    ("I started a pottery class last week and I love it.", None),
    ("What is the difference between stoneware and porcelain?", None),
    ("What is my dog's name?", "Pickle"),
    ("Why do leaves change colour in autumn?", None),
    ("What car do I drive?", "Skoda"),
    ("I signed up for a first aid course in the spring.", None),
    ("How does a heat pump work, in simple terms?", None),
    ("Which instrument do I play?", "accordion"),
    ("Thanks, that was all very helpful!", None),
]
_PEOPLE = "Aino Bram Celia Dov Esra Fenna Gil Hugo Ines Jun Kofi Lena Milo Nia Otto Pia Rafa Sana Teo Uma"
_DOINGS = [
    "lent me a ladder",
    "recommended a podcast on shipwrecks",
    "owes me for the theatre tickets",
    "came with me to the flea market",
    "is getting the office keys from me",
    "helped me move a wardrobe",
    "beat me at chess",
    "sent me a postcard",
    "borrowed my tent",
    "showed me round the new library",
]


def stocked(kairo, name):
    user = kairo.user(name)
    others = (f"{person} {doing}." for doing, person in itertools.product(_DOINGS, _PEOPLE.split()))
    for age, text in enumerate(itertools.islice(itertools.chain(FACTS, others), MEMORIES), 1):
        user.memories.add(text, said_at=moment() - timedelta(days=age))
    user.index.sync()
    return user


def timed(pieces):
    """Seconds to the first piece, and the whole text. `pieces` starts the request."""
    start, first, text = time.perf_counter(), None, ""
    for piece in pieces():
        first = first or (time.perf_counter() - start if piece else None)
        text += piece
    return first, text


def with_kairo(kairo, name, between_turns):
    user, waits, replies = stocked(kairo, name), [], []
    user.conversations.focus(None, PERSONA)
    kairo.wait_until_idle()

    def send(text):
        replies.append(user.chat(text, PERSONA, replies[0].conversation if replies else None))
        return replies[-1]

    for text, needs in TURNS:
        waits.append(timed(lambda: send(text))[0])  # noqa: B023
        assert not needs or any(needs in note.text for note in replies[-1].recalled), (
            f"{needs} was not recalled"
        )
        between_turns()
    return waits, [reply.text for reply in replies]


def with_persona_alone(kairo, system, history):
    """The same turns and the same history, with no memory."""
    prompt, waits, said = ChatPromptTemplate([MessagesPlaceholder("turns")]), [], [("system", system)]
    kairo.model.complete([*said, ("user", "Hi")], max_tokens=1)
    for (text, _), reply in zip(TURNS, history, strict=True):
        said.append(("user", text))
        waits.append(timed(lambda: kairo.model.stream(prompt, {"turns": said}, max_tokens=2))[0])
        said.append(("assistant", reply))
        kairo.model.complete([*said, ("user", "Hi")], max_tokens=1)  # as if it had written that reply itself
    return waits


def main():
    with scratch_kairo(reply_tokens=REPLY_TOKENS) as kairo:
        kairo.fetch_models()  # as the app does when it starts
        patient, history = with_kairo(kairo, "patient", kairo.wait_until_idle)
        persona = kairo.user("patient").personas.get(PERSONA)
        system = system_message.build(persona, moment(), (), "", (), (), remembers=False)
        alone = with_persona_alone(kairo, system, history)
        kairo.start_worker()
        hasty, _ = with_kairo(kairo, "hasty", lambda: None)
    on_memory = [wait for wait, (_, needs) in zip(patient, TURNS, strict=True) if needs]
    rows = []
    for name, times, target in (
        ("The persona alone", alone, ""),
        ("KAIRO, all turns", patient, 1.2),
        ("Of those, the turns that need a memory", on_memory, 2.5),
        ("KAIRO, next message at once", hasty, 2.0),
    ):
        print(name, " ".join(f"{wait:.2f}" for wait in times))
        rows.append(
            [name, *(f"{x:.2f}" for x in (median(times), max(times), median(times) / median(alone))), target]
        )
    print()
    print_table(["Seconds to the first token", "Median", "Worst", "Ratio of medians", "Target"], rows)


if __name__ == "__main__":
    main()
