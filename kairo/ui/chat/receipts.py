"""What stands under a message: what it taught, and under a reply, what it was given."""

import streamlit as st

from kairo.language.display import MASKED, count, day
from kairo.memory.records import Recalled, Role, Source, StoredMessage
from kairo.ui.chat import conflicts
from kairo.ui.controls import receipt
from kairo.ui.escaping import literal
from kairo.user import User

_REASONS: dict[tuple[str, ...], str] = {
    ("profile",): "part of your profile",
    ("constraint",): "it bears on your request",
}


def masked(message: StoredMessage) -> None:
    if message.masked:
        st.caption(f":material/lock: {MASKED}")


def learned(user: User, message: StoredMessage) -> None:
    masked(message)
    settled = [c for c in user.conflicts.for_message(message.id) if c.resolution and c.resolution.merged]
    for memory in user.memory.learned_from(message.id):
        if (memory.said_at > message.at and memory.sources[-1] != message.id) or any(
            memory.id == conflict.newer.id for conflict in settled
        ):
            continue  # A merged memory shows once, under the message that completed it.
        verb = (
            "Remembered" if memory.sources[0] == message.id or memory.said_at == message.at else "Heard again"
        )
        said = f":material/bookmark_added: {verb}: {literal(memory.text)}"
        receipt(said, f"undo-{message.id}-{memory.id}", user.memory.undo, memory.id, message.id)
    conflicts.receipts(user, message)
    for reminder in user.reminders.of_message(message.id):
        said = f":material/notifications: Reminder: {'done' if reminder.done_at else reminder.when}"
        receipt(said, f"unremind-{reminder.id}", user.reminders.delete, reminder.id)
    failures = [] if message.learned else user.memory.failures()
    for reason in (why for failed, why in failures if failed.id == message.id):
        said = f":orange[:material/warning: Learning failed.] {literal(reason)}"
        receipt(said, f"relearn-{message.id}", user.memory.retry_failures, label="Try again")


def given(user: User, reply: StoredMessage) -> None:
    masked(reply)
    everything = user.conversations.given_to(reply.id)
    notes = [note for note in everything if note.source is not Source.FILE]
    if passages := [note for note in everything if note.source is Source.FILE]:
        with st.expander(f"Used {count(len(passages), 'passage')}", type="compact"):
            for passage in passages:
                st.caption(literal(passage.ref or ""))
                st.text(passage.text.strip("\n"))
    if notes:
        with st.expander(f"Used {count(len(notes), 'memory')}", type="compact"):
            for note in notes:
                st.markdown(f"{literal(note.text)}  \n:small[:gray[{_origin(note)}]]")


def _origin(note: Recalled) -> str:
    who = literal(note.speaker) if note.speaker else "KAIRO" if note.role == Role.ASSISTANT else "You"
    what = {Source.SUMMARY: "Your chat on", Source.DISPUTE: "Dispute on"}.get(
        note.source, f"{who} said this on"
    )
    how = _REASONS.get(note.found_by) or f"found by {', '.join(note.found_by)}"
    return f"{what} {day(note.at)} · {how}{' · no longer true' if note.outdated else ''}"
