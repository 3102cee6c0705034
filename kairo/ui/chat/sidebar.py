"""The chat's part of the sidebar: the persona, the project and past conversations."""

from functools import partial
from itertools import groupby
from typing import Any

import streamlit as st

from kairo.chat.personas import Persona
from kairo.errors import NotFoundError
from kairo.language.display import count
from kairo.limits import MAX_LABEL
from kairo.memory.records import Conversation
from kairo.projects import Project
from kairo.ui.chat import private
from kairo.ui.controls import OUTSIDE, project_box, show_more
from kairo.ui.escaping import literal
from kairo.ui.session import attempt, callback, perform
from kairo.user import User

LISTED = 15


def open_conversation(user: User) -> Conversation | None:
    """The one on screen. It is kept in the address, so that a refresh and Back come back to it."""
    state, addressed = st.session_state, st.query_params.get("chat")
    # Another page has emptied the address, and Back has not.
    if addressed != state.get("addressed") and (addressed or not state.get("arrived")):
        show(addressed)
    try:
        conversation = user.conversations.get(wanted) if (wanted := state.get("conversation")) else None
    except NotFoundError:
        conversation = state["conversation"] = None
    state["addressed"] = conversation and conversation.id
    if conversation is None:
        st.query_params.pop("chat", None)
    elif addressed != conversation.id:
        st.query_params["chat"] = conversation.id
    return conversation


def show(conversation: str | None, message: str | None = None) -> None:
    """`message` is one to jump to."""
    st.session_state.update(conversation=conversation, found=message, editing_message=None)
    st.session_state["jumps"] = st.session_state.get("jumps", 0) + 1
    st.session_state.pop("shown", None)


def enter(user: User, project: str | None) -> None:
    """Start a new chat there."""
    user.projects.choose(project)
    show(None)


def project_of(user: User, conversation: Conversation | None) -> Project | None:
    if conversation is None:
        return user.projects.current
    return user.projects.get(conversation.project) if conversation.project else None


def render(user: User, current: Conversation | None, project: Project | None) -> Persona:
    here = project.id if project else ""
    with st.sidebar:
        persona = _persona(user)
        new: dict[str, Any] = {"icon": ":material/add:", "width": "stretch", "key": "new-chat"}
        if private.switch(user):
            st.button("New chat", on_click=private.clear, **new)
            st.caption("Your saved chats return when you go back on the record.")
            return persona
        if projects := user.projects.all():
            st.session_state["in_project"] = here
            change = callback(lambda: enter(user, st.session_state["in_project"]))
            project_box("Project", projects, "in_project", OUTSIDE, on_change=change)
        st.button("New chat", on_click=callback(enter, user, here), **new)
        wanted = st.text_input(
            "Search chats",
            key="find",
            placeholder="Search chats",
            type="search",
            icon=":material/search:",
            max_chars=MAX_LABEL,
            label_visibility="collapsed",
            live=True,
        )
        with st.container(key="conversations", gap=None), attempt():
            if wanted and wanted.strip():
                _hits(user, wanted, here)
            else:
                _conversations(user, current, here)
    return persona


def _persona(user: User) -> Persona:
    personas = {persona.id: persona for persona in user.personas.all()}
    current = user.personas.current
    st.session_state["persona"] = current.id
    st.selectbox(
        "Persona",
        list(personas),
        key="persona",
        format_func=lambda key: f"{personas[key].icon} {personas[key].name}",
        on_change=callback(lambda: user.personas.choose(st.session_state["persona"])),
    )
    return current


def _conversations(user: User, current: Conversation | None, project: str) -> None:
    limit = st.session_state.get("listed", LISTED)
    listed = user.projects.conversations(project, limit + 1)
    for conversation in listed[:limit]:
        _link(conversation, None, is_open=bool(current and conversation.id == current.id))
    if len(listed) > limit:
        show_more("Older chats", "listed", limit)


def _hits(user: User, wanted: str, project: str) -> None:
    with user.projects.inside(project):
        found = user.conversations.search(wanted)
    for conversation, some in groupby(found, lambda hit: hit.conversation):
        hits = list(some)
        _link(conversation, hits[0].message, is_open=False)
        for hit in (hit for hit in hits if hit.message):
            jump = callback(show, conversation.id, hit.message)
            st.button(
                literal(hit.excerpt),
                key=f"hit-{hit.message}",
                type="tertiary",
                width="stretch",
                wrap=True,
                on_click=jump,
            )
    if not found:
        st.caption("No chat has those words.")


def _link(conversation: Conversation, message: str | None, *, is_open: bool) -> None:
    st.button(
        literal(conversation.title),
        key=f"open-{conversation.id}",
        type="secondary" if is_open else "tertiary",
        width="stretch",
        wrap=False,
        on_click=show,
        args=(conversation.id, message),
    )


def title_bar(user: User, conversation: Conversation) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(literal(conversation.title), anchor=False)
        with st.popover("Options", icon=":material/more_horiz:", type="tertiary"):
            with st.form(f"rename-{conversation.id}", border=False):
                title = st.text_input("Title", conversation.title, max_chars=MAX_LABEL)
                if st.form_submit_button("Rename"):
                    perform(lambda: user.conversations.rename(conversation.id, title))
            if projects := user.projects.all():
                key = f"move-{conversation.id}"
                st.session_state[key] = conversation.project or ""
                move = callback(
                    lambda: user.projects.move_conversation(conversation.id, st.session_state[key])
                )
                project_box("Move to", projects, key, OUTSIDE, on_change=move)
            st.download_button(
                "Download as Markdown",
                partial(user.transfer.conversation, conversation.id),
                f"chat-{conversation.started_at:%Y-%m-%d}.md",
                "text/markdown",
                icon=":material/download:",
                on_click="ignore",
            )
            st.divider()
            taught = user.memory.taught_by(conversation.id)
            forget = bool(taught) and st.checkbox(f"Also forget the {count(len(taught), 'memory')} it taught")
            for memory in taught[:10] if forget else ():
                st.caption(literal(memory.text))
            if forget and (note := user.memory.preview_forget(m.id for m in taught).snapshot_note()):
                st.caption(literal(note))
            st.caption("Deleting cannot be undone.")
            if st.button("Delete this chat", icon=":material/delete:"):
                perform(lambda: user.delete_conversation(conversation.id, forget=forget))
