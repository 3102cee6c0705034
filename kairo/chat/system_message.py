"""The words of the system message. They were chosen on the 1.7B model with benchmarks/remembering.py."""

import re
from collections.abc import Sequence
from datetime import datetime

from kairo.chat.personas import Persona
from kairo.language.display import day
from kairo.memory.recall.recaller import Recollection
from kairo.memory.records import Recalled, Role, Source

_RULE = (
    'You remember the user from earlier chats. The notes below quote the user, so "I" and "my" in them mean the user. '
    'Use them to answer questions about the user, saying "you" and "your". '
    "Never guess about the user. Answer any other question from what you know."
)
END_OF_NOTES = "End of notes."
# In the system message, this makes models refuse questions about the world too.
_IF_UNKNOWN = '(If I never told you this, say "You haven\'t told me that yet.")'
_TOLD = "I told you:"
_THEN = " Later I told you: "
MAX_POINTER = 500  # characters
_CONTROL_TOKEN = re.compile(r"<(?=[|｜/]?(?:[|｜]|start_of_turn|end_of_turn|s>))|\[(?=/?INST\])")


def inert(text: str) -> str:
    """Breaks up a chat template's control tokens, which Ollama would obey wherever they stand."""
    return _CONTROL_TOKEN.sub(lambda match: f"{match[0]} ", text)


def build(
    persona: Persona,
    now: datetime,
    profile: Sequence[Recalled],
    earlier: str,
    notes: Sequence[Recalled],
    remarks: Sequence[str],
    *,
    remembers: bool = True,
) -> str:
    """Stable parts first, since Ollama reads again everything after the first change."""
    parts = [persona.instructions]
    if persona.example:
        parts.append(f'Your style, for "{persona.example[0]}": {persona.example[1]}')
    parts.append(f"Today is {now:%A}, {day(now)}.")
    if remembers:
        parts.append(_RULE)
    if profile:
        parts.append(_block(profile))
    if earlier:
        parts.append(f"Earlier in this chat: {inert(earlier)}")
    if notes:
        parts.append(_block(sorted(notes, key=lambda note: note.at)))
    return "\n".join([*parts, *map(inert, remarks)])


def pointed(question: str, recollection: Recollection) -> str:
    """The question, after a pointer to the notes that answer it or to their silence.

    A small model heeds what it read last, and here the pointer costs a few tokens and no cached prompt.
    """
    if not recollection.answers and not recollection.about_me:
        return f"{_IF_UNKNOWN} {question}"
    quotes: list[str] = []
    for note in reversed(recollection.answers):
        own = note.source in (Source.MEMORY, Source.MESSAGE) and note.role == Role.USER and not note.speaker
        if not own or sum(map(len, [*quotes, note.text])) > MAX_POINTER:
            break
        quotes.insert(0, f'"{" ".join(note.text.split())}"{" (no longer true)" if note.outdated else ""}')
    return f"{_TOLD} {_THEN.join(quotes)}\n{question}" if quotes else question


def note_line(note: Recalled) -> str:
    text = inert(" ".join(note.text.split()))
    if note.source == Source.SUMMARY:
        return f"- Your chat on {day(note.at)}: {text}"
    if note.source == Source.DISPUTE:
        return f"- In the household log for {day(note.at)}: {text}"
    who = inert(note.speaker or "") or ("You" if note.role == Role.ASSISTANT else "The user")
    happened = ""
    if note.happened_at and note.happened_at.date() != note.at.date():
        happened = f" (that was on {day(note.happened_at)})"
    return f'- {who} said on {day(note.at)}: "{text}"{happened}{" (no longer true)" if note.outdated else ""}'


def nothing_recorded(time: str) -> str:
    return f"I have nothing recorded for {time}."


def _block(notes: Sequence[Recalled]) -> str:
    # A note is one line, so none can end the block. Tags around it make small models answer with a tool call.
    return "\n".join(["Notes:", *map(note_line, notes), END_OF_NOTES])
