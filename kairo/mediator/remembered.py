"""Which memories bear on a dispute: the schedules of those in it, and what they need about its topic."""

from collections.abc import Sequence
from datetime import datetime

from kairo.language.display import shorten
from kairo.language.findings import findings
from kairo.language.labels.household import Mark
from kairo.language.phrases import mentioned
from kairo.language.secrets import GAP
from kairo.language.words import words
from kairo.mediator.entries import person_key
from kairo.mediator.knowledge import knowledge
from kairo.mediator.records import full_stop
from kairo.memory.records import Kind, Memory

MAX_REMEMBERED = 3
QUOTE_LENGTH = 160


def bearing_on(
    memories: Sequence[Memory], people: Sequence[str], topic: str, user: str, now: datetime
) -> list[str]:
    """The latest first, each with its speaker unless that is the user."""
    known = knowledge().topic_in(topic)
    about = [*knowledge().schedule, topic, *(known.words if known else ())]
    keys = {person_key(name) for name in people}
    found = []
    for memory in sorted(memories, key=lambda memory: memory.confirmed_at, reverse=True):
        own = words(memory.text)[:1] in (["i"], ["we"]) and person_key(memory.speaker or user) in keys
        if not (own or mentioned(memory.text, people)) or not _holds(memory, now):
            continue
        if mentioned(memory.text, about) and Mark.DISPUTE not in findings(memory.text):
            text = full_stop(shorten(memory.text, QUOTE_LENGTH))
            found.append(f"{memory.speaker}: {text}" if memory.speaker else text)
            if len(found) == MAX_REMEMBERED:
                break
    return found


def _holds(memory: Memory, now: datetime) -> bool:
    over = memory.kind == Kind.EPISODIC and (memory.happened_at or memory.said_at).date() < now.date()
    return not over and GAP not in memory.text and (memory.valid_until is None or memory.valid_until > now)
