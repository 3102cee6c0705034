"""Conflicts as they show in the chat: a receipt for one that settled itself, a question for one that waits."""

import streamlit as st

from kairo.conflicts.records import Choice, Conflict, ConflictKind, ConflictStatus
from kairo.language.display import day
from kairo.memory.records import StoredMessage
from kairo.ui.controls import receipt
from kairo.ui.escaping import literal
from kairo.ui.memory.settling import choices
from kairo.user import User


def receipts(user: User, message: StoredMessage) -> None:
    for conflict in user.conflicts.for_message(message.id):
        if conflict.resolution:
            _outcome(user, conflict, f"receipt-{message.id}")
        elif conflict.status == ConflictStatus.OPEN:
            older = literal(conflict.older.text)
            st.caption(
                f":material/undo: Still holds: {older}"
                if conflict.older_holds
                else f":orange[:material/compare_arrows: May conflict with:] {older} Both are kept for now."
            )
            choices(user, conflict, f"receipt-{conflict.id}")


def questions(user: User, message: StoredMessage) -> None:
    for conflict in user.conflicts.asked_at(message.id):
        if conflict.resolution:
            _outcome(user, conflict, f"answer-{message.id}")
        elif conflict.status == ConflictStatus.OPEN:
            _question(user, conflict)


def _question(user: User, conflict: Conflict) -> None:
    with st.container(border=True):
        st.markdown("**Two of my memories disagree. Which should I keep?**")
        for label, memory in (("Older", conflict.older), ("Newer", conflict.newer)):
            st.markdown(f":gray[{label}, {day(memory.said_at)}:] {literal(memory.text)}")
        choices(user, conflict, f"question-{conflict.id}")


def _outcome(user: User, conflict: Conflict, key: str) -> None:
    assert conflict.resolution is not None
    older, merged = literal(conflict.older.text), conflict.resolution.merged
    changes = "Corrects" if conflict.kind is ConflictKind.CORRECTION else "Updates"
    outcome = {
        Choice.NEWER: f"Replaces: {older}",
        Choice.OLDER: f"Kept instead: {older}",
        Choice.BOTH: f"Kept beside: {older}",
        Choice.MERGE: f"{changes}: {older}"
        if conflict.resolution.automatic
        else f"Merged into: {literal(merged.text) if merged else ''}",
    }[conflict.resolution.choice]
    receipt(f":material/swap_horiz: {outcome}", f"{key}-{conflict.id}", user.conflicts.undo, conflict.id)
