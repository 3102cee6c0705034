"""What forgetting would take, shown before it happens."""

import difflib
from collections.abc import Sequence

import streamlit as st

from kairo.language.display import shorten
from kairo.memory.forgetting.forgetter import Edit
from kairo.memory.records import Memory
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import QUOTE_LENGTH, close_drawer
from kairo.ui.session import perform
from kairo.user import User

LISTED = 20
_CONTEXT_WORDS = 12


def render(user: User, ids: Sequence[str]) -> None:
    def forget() -> None:
        user.memory.forget_many(ids, everywhere=everywhere)
        for key in ("drawer", "selected", "around"):
            st.session_state.pop(key, None)

    everywhere = bool(st.session_state.get(f"everywhere-{ids[0]}"))
    with st.spinner("Looking for everything that repeats it"):
        preview = user.memory.preview_forget(ids, everywhere=everywhere)
    st.warning(
        f"This erases {literal(preview.summary())}. It cannot be undone.", icon=":material/delete_forever:"
    )
    with st.container(horizontal=True):
        confirmed = st.button("Forget for good", type="primary")
        if st.button("Cancel", type="tertiary"):
            perform(close_drawer)
    if confirmed:
        perform(forget, f"Forgot {literal(preview.summary())}.")
    _memories("What goes", preview.memories)
    if preview.edits:
        st.markdown("**What changes**")
    for number, edit in enumerate(preview.edits[:LISTED]):
        with st.container(key=f"quote-edit-{number}", gap=None):
            st.markdown(struck(edit))
            st.caption(literal(edit.label.capitalize()))
    _rest(len(preview.edits))
    _memories("What holds again", preview.restored)
    if preview.kept:
        st.markdown("**What stays**")
        st.caption(
            f"Other memories or chats use these words too: {literal(', '.join(preview.kept[:LISTED]))}."
        )
    if preview.kept or everywhere:
        st.checkbox("Erase the shared words everywhere too", key=f"everywhere-{ids[0]}")


def struck(edit: Edit) -> str:
    """Markdown of the text as it is now, with the words that will go struck through."""
    before, after = edit.before.split(), (edit.after or "").split()
    # Only the part from the first difference on is compared, since a message may be very long.
    same = [a == b for a, b in zip(before, after, strict=False)]
    skipped = max((same.index(False) if False in same else len(same)) - _CONTEXT_WORDS, 0)
    before, after = before[skipped:][:QUOTE_LENGTH], after[skipped:][:QUOTE_LENGTH]
    parts = ["…"] if skipped else []
    for change, start, end, _, _ in difflib.SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        words = before[start:end]
        if change == "equal" and len(words) > 2 * _CONTEXT_WORDS:
            words = [*words[:_CONTEXT_WORDS], "…", *words[-_CONTEXT_WORDS:]]
        if words:
            text = literal(shorten(" ".join(words), QUOTE_LENGTH))
            parts.append(text if change == "equal" else f":red[~~{text}~~]")
    return " ".join(parts)


def _memories(title: str, memories: Sequence[Memory]) -> None:
    if memories:
        st.markdown(f"**{title}**")
        st.markdown("\n".join(f"- {literal(shorten(m.text, QUOTE_LENGTH))}" for m in memories[:LISTED]))
        _rest(len(memories))


def _rest(total: int) -> None:
    if total > LISTED:
        st.caption(f"And {total - LISTED:,} more.")
