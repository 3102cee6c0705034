"""Small things that many tests need."""

import re
import time

from kairo.memory.learning.rewrite import PROMPT


def is_reply(body):
    """Whether a request to Ollama is for a chat reply, not for learning or for warming the cache."""
    return (
        body["messages"][0]["content"].startswith("Your name is KAIRO") and body["options"]["num_predict"] > 1
    )


def is_learning(body):
    return body["messages"][0]["content"] == PROMPT[0][1]


def respond(body):
    if is_learning(body):
        return "\n".join(
            "- " + re.sub(r"^\(.*?\) ", "", line) for line in body["messages"][-1]["content"].splitlines()
        )
    return "Noted."


def reply_with(ollama, answer):
    """Script the chat's replies and leave learning as it is. `answer` may be a function of the request."""
    ollama.respond = lambda body: (
        (answer(body) if callable(answer) else answer) if is_reply(body) else respond(body)
    )


def replies(ollama):
    return [body for body in ollama.chats if is_reply(body)]


def last_system(ollama):
    return replies(ollama)[-1]["messages"][0]["content"]


def files_holding(folder, word):
    needle = word.lower().encode()
    return [path for path in folder.rglob("*") if path.is_file() and needle in path.read_bytes().lower()]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result
