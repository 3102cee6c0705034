"""The chat's part of the sidebar: the persona and past conversations."""

import streamlit as st

from kairo.chat.personas import Persona
from kairo.errors import NotFoundError
from kairo.language.display import count
from kairo.limits import MAX_LABEL
from kairo.memory.records import Conversation
from kairo.ui.chat import private
from kairo.ui.controls import show_more
from kairo.ui.escaping import literal
from kairo.ui.session import callback, perform
from kairo.user import User

LISTED = 15


def open_conversation(user: User) -> Conversation | None:
    """The one on screen. It is kept in the address, so that a refresh comes back to it."""
    wanted = st.session_state.setdefault("conversation", st.query_params.get("chat"))
    try:
        conversation = user.conversations.get(wanted) if wanted else None
    except NotFoundError:
        conversation = st.session_state["conversation"] = None
    if conversation is None:
        st.query_params.pop("chat", None)
    elif st.query_params.get("chat") != conversation.id:
        st.query_params["chat"] = conversation.id
    return conversation


def show(conversation: str | None) -> None:
    st.session_state["conversation"] = conversation
    st.session_state.pop("shown", None)


def render(user: User, current: Conversation | None) -> Persona:
    with st.sidebar:
        persona = _persona(user)
        if private.switch(user):
            st.button("New chat", icon=":material/add:", width="stretch", on_click=private.clear)
            st.caption("Your saved chats return when you go back on the record.")
        else:
            st.button("New chat", icon=":material/add:", width="stretch", on_click=show, args=(None,))
            _conversations(user, current)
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


def _conversations(user: User, current: Conversation | None) -> None:
    limit = st.session_state.get("listed", LISTED)
    listed = user.conversations.all(LISTED + 1)
    if len(listed) > LISTED:
        search = st.text_input(
            "Find a chat", placeholder="Find a chat by its title", label_visibility="collapsed"
        )
        listed = user.conversations.all(limit + 1, search.strip())
    with st.container(key="conversations", gap=None):
        for conversation in listed[:limit]:
            st.button(
                literal(conversation.title),
                key=f"open-{conversation.id}",
                type="secondary" if current and conversation.id == current.id else "tertiary",
                width="stretch",
                wrap=False,
                on_click=show,
                args=(conversation.id,),
            )
    if len(listed) > limit:
        show_more("Older chats", "listed", limit)


def title_bar(user: User, conversation: Conversation) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(literal(conversation.title), anchor=False)
        with st.popover("Options", icon=":material/more_horiz:", type="tertiary"):
            with st.form(f"rename-{conversation.id}", border=False):
                title = st.text_input("Title", conversation.title, max_chars=MAX_LABEL)
                if st.form_submit_button("Rename"):
                    perform(lambda: user.conversations.rename(conversation.id, title))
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
