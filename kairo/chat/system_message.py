"""The words of the system message. They were chosen on the 1.7B model with benchmarks/remembering.py."""

import re
from collections.abc import Sequence
from datetime import datetime

from kairo.chat.personas import Persona
from kairo.language.display import day
from kairo.memory.records import Recalled, Role, Source

RULE = (
    'You remember the user from earlier chats. The notes below quote the user, so "I" and "my" in them mean the user. '
    'Use them to answer questions about the user, saying "you" and "your". '
    "Never guess about the user."
)
END_OF_NOTES = "End of notes."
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
    parts.append(f"Today is {now:%A}, {day(now)}.")
    if remembers:
        parts.append(RULE)
    if profile:
        parts.append(block(profile))
    if earlier:
        parts.append(f"Earlier in this chat: {inert(earlier)}")
    if notes:
        parts.append(block(sorted(notes, key=lambda note: note.at)))
    return "\n".join([*parts, *map(inert, remarks)])


def note_line(note: Recalled, *, dated: bool = True) -> str:
    text = inert(" ".join(note.text.split()))
    if note.source == Source.SUMMARY:
        return f"- Your chat on {day(note.at)}: {text}"
    if note.source == Source.DISPUTE:
        return f"- In the household log for {day(note.at)}: {text}"
    who = inert(note.speaker or "") or ("You" if note.role == Role.ASSISTANT else "The user")
    happened = ""
    if note.happened_at and note.happened_at.date() != note.at.date():
        happened = f" (that was on {day(note.happened_at)})"
    said = f"said on {day(note.at)}" if dated else "said"
    return f'- {who} {said}: "{text}"{happened}{" (no longer true)" if note.outdated else ""}'


def block(notes: Sequence[Recalled]) -> str:
    # A note is one line, so none can end the block. Tags around it make small models answer with a tool call.
    return "\n".join(["Notes:", *map(note_line, notes), END_OF_NOTES])
