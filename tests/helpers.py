"""Small things that many tests need."""

import re
import time
from datetime import timedelta

from kairo import Message, Role, Status
from kairo.inputs import moment
from kairo.memory.learning.restating import SYSTEM
from kairo.storage.database import new_id

MONTH_AGO = moment() - timedelta(days=30)
NAME = re.compile(r"\bZ[a-z]{6}x\b", re.IGNORECASE)


def name(number):
    """An invented one, different for each number, that `NAME` finds."""
    syllables = [first + second for first in "bdfgklmnpr" for second in "aeiou"]
    return "Z" + "".join(syllables[number // 50**place % 50] for place in range(3)) + "x"


def is_reply(body):
    """Whether a request to Ollama is for a chat reply, not for learning or for warming the cache."""
    return (
        body["messages"][0]["content"].startswith("Your name is KAIRO") and body["options"]["num_predict"] > 1
    )


def is_learning(body):
    return body["messages"][0]["content"] == SYSTEM


def respond(body):
    """Asked to restate a claim, it gives nothing usable, so the user's own words are kept."""
    return "" if is_learning(body) else "Noted."


def restate_with(ollama, answer):
    ollama.respond = lambda body: answer if is_learning(body) else "Noted."


def stored(user):
    return [memory.text for memory in user.memory.all(Status.ACTIVE)]


def tell(user, earlier, later):
    user.memory.retain(earlier, at=MONTH_AGO)
    user.memory.retain(later)
    return user.conflicts.all()


def converse(user, *turns):
    """Ingest one conversation and learn from it. A turn that begins with "> " is the assistant's."""
    conversation = new_id()
    user.memory.ingest(
        [
            Message(
                text.removeprefix("> "),
                None,
                None,
                conversation,
                None,
                Role.ASSISTANT if text[0] == ">" else Role.USER,
            )
            for text in turns
        ],
        learn=True,
    )
    user.run_jobs()


def say(user, *texts):
    """Chat in one conversation, learning after each turn, and return the last reply."""
    conversation = None
    for text in texts:
        reply = user.chat(text, conversation=conversation)
        reply.wait()
        conversation = reply.conversation
        user.run_jobs()
    return reply


def reply_with(ollama, answer):
    """Script the chat's replies and leave learning as it is. `answer` may be a function of the request."""
    ollama.respond = lambda body: (
        (answer(body) if callable(answer) else answer) if is_reply(body) else respond(body)
    )


def replies(ollama):
    return [body for body in ollama.chats if is_reply(body)]


def last_system(ollama):
    return replies(ollama)[-1]["messages"][0]["content"]


def last_prompt(ollama):
    return "\n".join(message["content"] for message in replies(ollama)[-1]["messages"])


def files_holding(folder, word):
    needle = word.lower().encode()
    return [path for path in folder.rglob("*") if path.is_file() and needle in path.read_bytes().lower()]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result
