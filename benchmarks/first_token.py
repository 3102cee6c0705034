"""Time to the first token over a 12-turn conversation, on the real model.

python -m benchmarks.first_token

The person, the memories and the messages are invented and model-written.
"""

import itertools
import time
from datetime import timedelta
from statistics import mean, median

import numpy as np
from langchain_ollama import ChatOllama

from benchmarks.common import print_table, scratch_kairo
from kairo.chat import system_message
from kairo.inputs import moment
from kairo.language.display import day
from kairo.models.ollama.chatting import KEEP_ALIVE, PROMPT_BATCH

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
    return waits


def with_chat_ollama(kairo, system_for):
    endpoint = kairo.ollama.ensure()
    model = ChatOllama(base_url=endpoint.url, model=endpoint.model, reasoning=False, keep_alive=KEEP_ALIVE)
    options = {"num_ctx": kairo.settings.context_tokens, "num_batch": PROMPT_BATCH, "temperature": 0.4}
    model.invoke([("system", system_for("Hi")), ("user", "Hi")], options=options | {"num_predict": 1})
    history, waits = [], []

    def send(text):
        messages = [("system", system_for(text)), *history, ("user", text)]
        return (
            chunk.content for chunk in model.stream(messages, options=options | {"num_predict": REPLY_TOKENS})
        )

    for text, _ in TURNS:
        wait, reply = timed(lambda: send(text))  # noqa: B023
        waits.append(wait)
        history += [("user", text), ("assistant", reply)]
    return waits


def main():
    with scratch_kairo(reply_tokens=REPLY_TOKENS) as kairo:
        user = stocked(kairo, "baselines")
        persona = system_message.build(user.personas.get(PERSONA), moment(), (), "", (), (), remembers=False)
        memories = user.memory.all()
        vectors = kairo.embedder.embed([memory.text for memory in memories])

        def rebuilt(text):
            nearest = [memories[i] for i in np.argsort(-vectors @ kairo.embedder.embed([text])[0])[:5]]
            return "\n".join(
                [persona, *(f'- The user said on {day(m.said_at)}: "{m.text}"' for m in nearest)]
            )

        waits = {
            "ChatOllama, persona alone": with_chat_ollama(kairo, lambda _: persona),
            "Five nearest memories, rebuilt each turn": with_chat_ollama(kairo, rebuilt),
            "KAIRO, learning between turns": with_kairo(kairo, "patient", kairo.wait_until_idle),
        }
        kairo.start_worker()
        waits["KAIRO, next message at once"] = with_kairo(kairo, "hasty", lambda: None)
    rows = []
    for name, times in waits.items():
        print(name, " ".join(f"{wait:.2f}" for wait in times))
        on_memory = [wait for wait, (_, needs) in zip(times, TURNS, strict=True) if needs]
        rows.append(
            [name, *(f"{s:.2f}" for s in (median(times), mean(times), median(on_memory), max(times)))]
        )
    print()
    print_table(["Seconds to the first token", "Median", "Mean", "Memory turns, median", "Worst"], rows)
    alone, rebuild, ours, _ = waits.values()
    print_table(
        ["Ratio", "Measured", "Target"],
        [
            ["KAIRO's median to the persona's alone", f"{median(ours) / median(alone):.2f}", "at most 1.5"],
            ["The rebuild's median to KAIRO's", median(rebuild) / median(ours), "at least 5"],
            ["The rebuild's mean to KAIRO's", mean(rebuild) / mean(ours), "at least 2"],
        ],
    )


if __name__ == "__main__":
    main()
