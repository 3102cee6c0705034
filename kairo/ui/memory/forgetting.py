"""What forgetting would take, shown before it happens."""

import difflib
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kairo.language.display import shorten
from kairo.memory.forgetting.forgetter import Passage, Steps
from kairo.memory.records import Memory
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import QUOTE_LENGTH, close_drawer
from kairo.ui.session import perform
from kairo.user import User

LISTED = 20
UNSCROLLED, LIST_HEIGHT = 8, 380  # more passages than this scroll within so many pixels
_CONTEXT_WORDS = 12


def render(user: User, ids: Sequence[str]) -> None:
    def forget() -> None:
        user.memory.forget_many(ids, everywhere=everywhere, choices=choices, progress=_bar(status))
        for key in ("drawer", "selected", "around"):
            st.session_state.pop(key, None)

    everywhere, tick = bool(st.session_state.get(f"everywhere-{ids[0]}")), f"take-{ids[0]}-"
    choices = {
        str(key).removeprefix(tick): taken
        for key, taken in st.session_state.items()
        if str(key).startswith(tick)
    }
    status = st.empty()
    preview = user.memory.preview_forget(ids, everywhere=everywhere, choices=choices, progress=_bar(status))
    status.warning(
        f"This erases {literal(preview.summary())}. It cannot be undone.", icon=":material/delete_forever:"
    )
    if note := preview.snapshot_note():
        st.caption(literal(note))
    with st.container(horizontal=True):
        confirmed = st.button("Forget for good", type="primary")
        if st.button("Cancel", type="tertiary"):
            perform(close_drawer)
    if confirmed:
        perform(forget, f"Forgot {literal(preview.summary())}.")
    _memories("What goes", preview.memories)
    for title, sure in (
        ("What changes", True),
        ("This may be something else, so it stays unless you tick it", False),
    ):
        if passages := [passage for passage in preview.passages if passage.sure is sure]:
            st.markdown(f"**{title}**")
            with st.container(height=LIST_HEIGHT if len(passages) > UNSCROLLED else "content", border=False):
                for passage in passages:
                    label = f"{struck(passage)} &nbsp; :gray[{literal(passage.label)}]"
                    st.checkbox(label, passage.sure, key=tick + passage.id)
    _memories("What holds again", preview.restored)
    if preview.kept:
        st.markdown("**What stays**")
        st.caption(
            f"Other memories or chats use these words too: {literal(', '.join(preview.kept[:LISTED]))}."
        )
    if preview.kept or everywhere:
        st.checkbox("Erase the shared words everywhere too", key=f"everywhere-{ids[0]}")


def _bar(place: DeltaGenerator) -> Steps:
    def show(step: str, done: int, total: int) -> None:
        if done % max(1, total // 50) == 0:
            place.progress(done / total, f"{step}…")

    return show


def struck(passage: Passage) -> str:
    """Markdown of the text as it is now, with the words that will go struck through."""
    before, after = passage.before.split(), passage.after.split()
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
