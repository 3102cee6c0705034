"""Asks the user about an open conflict, once, when a reply would rest on it. That reply is given both sides."""

import json

from kairo.chat.briefing import Briefing, Turn
from kairo.conflicts import Conflict, Conflicts
from kairo.language.display import day, shorten
from kairo.memory.records import Memory
from kairo.memory.store.slots import attribute_of

# Each conflict costs the prompt 30 to 60 tokens.
MAX_MENTIONED = 2
QUOTE_LENGTH = 160


class ConflictAdviser:
    def __init__(self, conflicts: Conflicts) -> None:
        self._conflicts = conflicts

    def __call__(self, turn: Turn) -> Briefing | None:
        relevant = self._conflicts.bearing_on(turn.message.text, (found.id for found in turn.recalled))
        doubted = [conflict for conflict in relevant if not conflict.older_holds]
        if not self._conflicts.asked_at(turn.message.id):
            # One question a turn, the latest conflict first.
            next((c for c in reversed(doubted) if self._conflicts.ask(c.id, turn.message.id)), None)
        withheld = _records(*self._conflicts.taken_back())
        if not relevant and not withheld:
            return None
        return Briefing(
            context="\n".join(_warning(conflict) for conflict in relevant[-MAX_MENTIONED:]),
            withheld=withheld,
            doubted=_records(*(side for conflict in doubted for side in (conflict.older, conflict.newer))),
        )


def _warning(conflict: Conflict) -> str:
    if conflict.older_holds:
        # Quoting the other one would make a small model repeat it.
        return f"This still holds: {_quote(conflict.older)}."
    both = f"{_quote(conflict.older)} and {_quote(conflict.newer)}"
    if attribute_of(conflict.older.slot).careful or attribute_of(conflict.newer.slot).careful:
        return f"Two notes on the user's health disagree: {both}. Go by the safer one, and mention the doubt."
    return f"Two notes disagree: {both}. It is not known which holds, so mention both."


def _records(*memories: Memory) -> frozenset[str]:
    return frozenset(record for memory in memories for record in (memory.id, *memory.sources))


def _quote(memory: Memory) -> str:
    return f"{json.dumps(shorten(memory.text, QUOTE_LENGTH), ensure_ascii=False)} ({day(memory.said_at)})"
