"""What stands before the user's message in its turn. A small model heeds most what it read last.

The wordings were chosen on the 1.7B model, with benchmarks/remembering.py.
"""

from collections.abc import Sequence

from kairo.chat.system_message import block, note_line
from kairo.memory.answers.records import Worked
from kairo.memory.records import Recalled

NOT_TOLD = "You haven't told me that yet."
# In the system message, this makes models refuse what they know, and questions about the world too.
_IF_UNKNOWN = f'(If this is about me and I never told you, say "{NOT_TOLD}") '
_FROM_NOTES = "Answer from the notes: "
# Read ahead in the next message's place. If that turn begins otherwise, nothing is lost.
LIKELY_OPENING = 'Notes:\n- The user said: "'


def to_notes(notes: Sequence[Recalled]) -> str:
    return f"{block(sorted(notes, key=lambda note: note.at))}\n" if notes else ""


def to_answer(worked: Worked) -> str:
    if worked.result:
        lines = [f"- Worked out from what the user said: {worked.result}"]
    else:
        lines = [note_line(note, dated=worked.dated) for note in worked.quotes]
    if not lines:
        return _IF_UNKNOWN
    return "\n".join(["Notes:", *lines, _FROM_NOTES])
