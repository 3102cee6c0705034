"""The Conflicts tab: two memories side by side, their debate, and the choice between them."""

from functools import partial

import streamlit as st

from kairo.conflicts.records import Conflict, ConflictStatus
from kairo.language.display import count, day
from kairo.memory.records import Memory, Status
from kairo.ui.escaping import literal
from kairo.ui.memory.settling import OUTCOMES, choices
from kairo.ui.memory.widgets import empty_state, link, offset_of, pager, quote
from kairo.ui.session import perform
from kairo.user import User

PAGE_SIZE = 4
QUOTED = 2

_SPEAKERS = {
    "older": ("For the older memory", ":material/history:"),
    "newer": ("For the newer memory", ":material/update:"),
    "judge": ("The judge", ":material/gavel:"),
}


def render(user: User) -> None:
    page = partial(user.conflicts.page, limit=PAGE_SIZE)
    waiting, open_total = page(waiting=True, offset=offset_of("open", PAGE_SIZE))
    done, done_total = page(waiting=False, offset=offset_of("done", PAGE_SIZE))
    if open_total:
        st.subheader(f"{count(open_total, 'conflict waits', 'conflicts wait')} for you", anchor=False)
        st.caption("Until you choose, both memories are kept. Any choice can be undone.")
    elif done_total:
        st.success("Nothing waits for you.", icon=":material/check_circle:")
    else:
        empty_state(
            "compare_arrows",
            "No conflicts",
            "When something you say disagrees with an earlier memory, the two meet here. KAIRO argues both "
            "sides and you decide. A plain update, such as a move, settles itself and can be undone.",
        )
    _cards(user, waiting)
    pager("open", open_total, PAGE_SIZE)
    if done_total:
        st.subheader("Settled", anchor=False)
    _cards(user, done)
    pager("done", done_total, PAGE_SIZE)


def card(user: User, conflict: Conflict, place: str, *, expanded: bool = False) -> None:
    key = f"{place}-{conflict.id}"
    st.markdown(f"{_state(conflict)} :small[:gray[{literal(conflict.reason)}]]")
    sides = (("Older", conflict.older), ("Newer", conflict.newer))
    for column, (label, memory) in zip(st.columns(2, border=True), sides, strict=True):
        with column:
            _side(user, label, memory, f"{key}-{label}")
    if conflict.resolution and conflict.resolution.merged:
        st.caption("Merged into")
        link(conflict.resolution.merged.text, f"{key}-merged", "memory", conflict.resolution.merged.id)
    _debate(user, conflict, key, expanded=expanded or conflict.status is ConflictStatus.OPEN)
    if conflict.status is ConflictStatus.OPEN:
        choices(user, conflict, key)
    elif conflict.resolution and st.button("Undo", key=f"undo-{key}", icon=":material/undo:", size="medium"):
        perform(lambda: user.conflicts.undo(conflict.id), "Undone. The conflict is open again.")


def _cards(user: User, conflicts: list[Conflict]) -> None:
    for conflict in conflicts:
        with st.container(border=True, key=f"conflict-{conflict.id}"):
            card(user, conflict, "tab")


def _state(conflict: Conflict) -> str:
    if resolution := conflict.resolution:
        who = "KAIRO" if resolution.automatic else "You"
        return f":green-badge[:material/check: {who} {OUTCOMES[resolution.choice]} on {day(resolution.at)}]"
    if conflict.status is ConflictStatus.LAPSED:
        return ":gray-badge[Lapsed: one of the two has been replaced since]"
    return ":orange-badge[:material/help: Open]"


def _side(user: User, label: str, memory: Memory, key: str) -> None:
    status = "" if memory.status is Status.ACTIVE else f" :gray-badge[{memory.status.capitalize()}]"
    with st.container(gap="xsmall"):
        st.markdown(f":small[**{label}** :gray[· {memory.confidence:.0%} sure]]{status}")
        link(memory.text, key, "memory", memory.id)
        sources = user.memory.sources(memory.id)
        for source in sources[-QUOTED:]:
            words = user.views.excerpt(source, memory)
            quote(words, source.at, source.speaker or "You said", f"{key}-{source.id}")
        if not sources:
            st.caption(f"Recorded on {day(memory.said_at)}, with no message to quote.")


def _debate(user: User, conflict: Conflict, key: str, *, expanded: bool) -> None:
    if conflict.transcript:
        with st.expander("The debate", expanded, type="compact"):
            for turn in conflict.transcript:
                label, icon = _SPEAKERS[turn.speaker]
                with st.chat_message("assistant", avatar=icon), st.container(gap=None):
                    st.caption(label)
                    st.text(turn.text)
            if conflict.debate_problem:
                st.caption(f"There is no proposal. {literal(conflict.debate_problem)}")
    elif conflict.status is ConflictStatus.OPEN:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("The debate has not been held yet. You can choose without it.", width="content")
            wanted = st.button("Debate now", key=f"debate-{key}", type="tertiary", size="medium")
        if wanted:
            with st.spinner("The model is arguing both sides"):
                perform(lambda: user.conflicts.debate(conflict.id))
