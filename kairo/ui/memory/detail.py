"""One memory, opened: how sure KAIRO is, where it came from, what became of it, and how to change it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from kairo.conflicts.records import ConflictStatus
from kairo.language.display import count, day
from kairo.limits import MAX_MEMORY
from kairo.memory.records import NOTE, Change, Kind, Memory, Status
from kairo.ui.controls import OUTSIDE, project_box
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import LOOKS, QUOTE_LENGTH, badges, close_drawer, inspect, link, quote, times
from kairo.ui.session import perform
from kairo.user import User

LISTED = 8

_ACTIONS = {
    "learned": "Learned from a message",
    "added": "Added by you",
    "moved": "Moved to another project",
    "strengthened": "Heard again",
    "superseded": "Superseded by another memory",
    "archived": "Moved to the archive",
}


def render(user: User, memory: Memory) -> None:
    def show_in_graph() -> None:  # A callback, since tabs can only be switched before they are drawn.
        st.session_state.update(tab="Graph", around=memory.id)
        close_drawer()

    with st.container(gap="xxsmall"):
        st.markdown(f"**{literal(' '.join(memory.text.split()))}**")
        st.markdown(f"{badges(user, memory)} :small[:gray[{_when(memory)}]]")
    _actions(user, memory)
    if st.session_state.get("editing") == memory.id:
        _edit_form(user, memory)
    with st.container(border=True, gap="xsmall"):
        st.progress(min(max(memory.confidence, 0.0), 1.0), f"**{memory.confidence:.0%}** sure")
        st.caption(f"Given to {count(memory.uses, 'reply')}." if memory.uses else "Not yet used in a reply.")
        if user.views.is_fading(memory):
            st.caption("It is fading, and will move to the archive unless you confirm or pin it.")
    if projects := user.projects.all():
        key = f"home-{memory.id}"
        st.session_state.setdefault(key, memory.project or "")
        if (chosen := project_box("Project", projects, key, OUTSIDE)) != (memory.project or ""):
            perform(lambda: user.projects.move_memory(memory.id, chosen), "Moved.")
    _sources(user, memory)
    _conflicts(user, memory)
    st.markdown("**History**")
    history = user.memory.history(memory.id)
    st.markdown("\n".join(f"- {_step(change)}" for change in reversed(history[-2 * LISTED :])))
    if st.button("Show in the graph", icon=":material/hub:", type="tertiary", on_click=show_in_graph):
        st.rerun(scope="app")


def add_form(user: User) -> None:
    def add() -> None:
        with user.projects.inside(st.session_state.get("of_project")):
            user.memory.add(text, kind=kind, pinned=pinned)
        close_drawer()

    with st.form("add-memory", border=False):
        text = st.text_area("What should KAIRO remember?", placeholder="I keep bees.", max_chars=MAX_MEMORY)
        kind = _kind(Kind.SEMANTIC)
        pinned = st.checkbox("Pin it", help="A pinned memory never fades, and goes with every message.")
        if st.form_submit_button("Remember", type="primary"):
            perform(add, "Remembered.")


def _when(memory: Memory) -> str:
    since = memory.valid_from or memory.said_at
    if memory.valid_until:
        held = memory.valid_until > since
        return f"Held from {day(since)} to {day(memory.valid_until)}" if held else "Corrected: it never held"
    if memory.happened_at:
        return f"{'Planned for' if memory.happened_at > memory.said_at else 'Happened on'} {day(memory.happened_at)}"
    return f"Since {day(since)}"


def _actions(user: User, memory: Memory) -> None:
    def button(label: str, icon: str, action: Callable[[str], object], done: str = "") -> None:
        if st.button(label, key=f"memory-{icon}", icon=f":material/{icon}:", size="medium"):
            perform(partial(action, memory.id), done)

    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Edit", key="memory-edit", icon=":material/edit:", size="medium"):
            st.session_state["editing"] = memory.id
        if memory.pinned:
            button("Unpin", "keep_off", partial(user.memory.pin, pinned=False), "Unpinned.")
        elif memory.status is not Status.SUPERSEDED:
            button("Pin", "keep", user.memory.pin, "Pinned. It will not fade.")
        if memory.status is Status.ACTIVE:
            button("Still true", "check", user.memory.confirm, "Confirmed.")
            button("Archive", "archive", user.memory.archive, "Archived. You can restore it at any time.")
        elif memory.status is Status.ARCHIVED or not user.conflicts.replaces(memory.id):
            button("Restore", "unarchive", user.memory.restore, "Restored.")
        button("Forget", "delete_forever", partial(inspect, "forget"))


def _edit_form(user: User, memory: Memory) -> None:
    def save() -> None:
        user.memory.edit(memory.id, text, kind=kind)
        del st.session_state["editing"]

    with st.form(f"edit-{memory.id}"):
        text = st.text_area("Wording", memory.text, max_chars=MAX_MEMORY)
        kind = _kind(memory.kind)
        with st.container(horizontal=True):
            saved = st.form_submit_button("Save", type="primary")
            cancelled = st.form_submit_button("Cancel", type="tertiary")
        if saved:
            perform(save, "Saved.")
        if cancelled:
            perform(lambda: st.session_state.pop("editing"))


def _kind(current: Kind) -> Kind:
    chosen = st.radio(
        "Kind",
        list(Kind),
        list(Kind).index(current),
        format_func=lambda kind: LOOKS[kind].name,
        horizontal=True,
        help="A fact or preference; an event or plan; or how you want KAIRO to do things.",
    )
    return chosen or current


def _sources(user: User, memory: Memory) -> None:
    sources = user.memory.sources(memory.id)
    st.markdown(
        "**Where it came from**" + (f" :gray[· said {times(len(sources))}]" if len(sources) > 1 else "")
    )
    if memory.origin == NOTE:
        st.caption(
            f"{literal(memory.speaker or '')} asked KAIRO to keep it. It instructs no reply unless you pin it."
        )
    elif not sources:
        added = any(change.action == "added" for change in user.memory.history(memory.id))
        st.caption("You added it yourself." if added else "The chat that taught it has been deleted.")
    for source in reversed(sources[-LISTED:]):
        words = source.text if len(source.text) <= QUOTE_LENGTH else user.views.excerpt(source, memory)
        quote(words, source.at, source.speaker or "You", f"source-{source.id}")


def _conflicts(user: User, memory: Memory) -> None:
    involved = user.conflicts.involving(memory.id)
    if involved:
        st.markdown("**Conflicts**")
    for conflict in involved[-LISTED:]:
        other = conflict.newer if conflict.older.id == memory.id else conflict.older
        colour = {ConflictStatus.OPEN: "orange", ConflictStatus.SETTLED: "green"}.get(conflict.status, "gray")
        with st.container(horizontal=True, wrap=False):
            st.markdown(f":{colour}-badge[{conflict.status.capitalize()}]", width="content")
            link(other.text, f"rival-{conflict.id}", "conflict", conflict.id)


def _step(change: Change) -> str:
    what = _ACTIONS.get(change.action, change.action.capitalize())
    before = f" from “{literal(' '.join(change.previous_text.split()))}”" if change.previous_text else ""
    return f":gray[{day(change.at)}] · {what}{before}"
