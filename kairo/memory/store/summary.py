"""A conversation's summary, made of its own sentences.

Quoting instead of asking the model costs no call, keeps Ollama's cached prompt, works on imported
history with Ollama down, and cannot put words into the user's mouth.
"""

from collections import Counter
from collections.abc import Sequence

from kairo.language.display import shorten
from kairo.language.sentences import sentences
from kairo.language.words import content_words
from kairo.memory.records import Role, StoredMessage
from kairo.memory.store.messages import MessageStore

QUOTES = 3
QUOTE_LENGTH = 110


def summarise(messages: Sequence[StoredMessage], *, ending: bool = True) -> str:
    """The user's most telling sentences and, with `ending`, how the last reply began."""
    messages = [message for message in messages if not message.muted and message.complete]
    said = [
        (message, sentence, set(content_words(sentence)))
        for message in messages
        if message.role == Role.USER
        for sentence in sentences(message.text[:2000])
    ]
    said = [entry for entry in said if len(entry[2]) >= 2] or said
    if not said:
        return ""
    weight = Counter(word for message in messages for word in content_words(message.text[:2000]))
    last = [i for i, entry in enumerate(said) if entry[0] is said[-1][0]]
    chosen: list[int] = []
    covered: set[str] = set()
    for pool in (last, *[range(len(said))] * (QUOTES - 1)):
        best = max(
            pool, key=lambda i: sum(weight[w] for w in said[i][2] - covered) / (len(said[i][2]) + 4) ** 0.5
        )
        if not chosen or said[best][2] - covered:
            chosen.append(best)
            covered |= said[best][2]

    parts, speaker = [], ""
    for message, sentence, _ in (said[i] for i in sorted(chosen)):
        name = message.speaker or "User"
        parts.append(f"{'' if name == speaker else f'{name}: '}“{shorten(sentence, QUOTE_LENGTH)}”")
        speaker = name
    if ending and messages[-1].role == Role.ASSISTANT:
        parts.append(f"Last reply: “{shorten(messages[-1].text, QUOTE_LENGTH)}”")
    return " ".join(parts)


def refresh_summary(messages: MessageStore, conversation: str) -> None:
    with messages.bank.db.transaction():
        for known in messages.get_conversations([conversation]):
            summary = summarise(messages.in_conversation(conversation))
            if summary != known.summary:
                messages.set_summary(conversation, summary)
