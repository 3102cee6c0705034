"""Asks the user about an open conflict, once, when a reply would rest on it."""

import json

from kairo.chat.briefing import Briefing, Turn
from kairo.conflicts import Conflict, Conflicts
from kairo.conflicts.statement import read_statement
from kairo.memory.records import Memory
from kairo.memory.text import day, shorten

# Each conflict costs the prompt 30 to 60 tokens.
MAX_MENTIONED = 2
QUOTE_LENGTH = 160


class ConflictAdviser:
    def __init__(self, conflicts: Conflicts) -> None:
        self._conflicts = conflicts

    def __call__(self, turn: Turn) -> Briefing | None:
        relevant = self._conflicts.open_about(found.id for found in turn.recalled)
        if not relevant:
            return None
        if not self._conflicts.asked_at(turn.message.id):
            # One question a turn, the latest conflict first.
            next((c for c in reversed(relevant) if self._conflicts.ask(c.id, turn.message.id)), None)
        return Briefing(context="\n".join(_warning(conflict) for conflict in relevant[-MAX_MENTIONED:]))


def _warning(conflict: Conflict) -> str:
    if read_statement(conflict.older.text).careful or read_statement(conflict.newer.text).careful:
        both = f"{_quote(conflict.older)} and {_quote(conflict.newer)}"
        return f"Two notes on the user's health disagree: {both}. Go by the safer one, and mention the doubt."
    # Quoting the older one again would make a small model repeat it.
    return f"Two notes disagree. Go by the later one: {_quote(conflict.newer)}."


def _quote(memory: Memory) -> str:
    return f"{json.dumps(shorten(memory.text, QUOTE_LENGTH), ensure_ascii=False)} ({day(memory.said_at)})"
