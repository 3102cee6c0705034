"""A conversation on screen."""

import streamlit as st

from kairo.chat.personas import Persona
from kairo.chat.reply import Reply
from kairo.errors import KairoError
from kairo.memory.records import Conversation, Role, StoredMessage
from kairo.ui import household, status, support
from kairo.ui.chat import conflicts, receipts, sidebar
from kairo.ui.controls import show_more
from kairo.ui.escaping import literal, reply_html
from kairo.ui.session import callback, current_user, refresh_when_learned, show_notice, signed_in
from kairo.user import User

SHOWN = 40
REDRAW_SECONDS = 0.12
_USER_AVATAR = ":material/person:"
_RATINGS = {None: 0, 0: -1, 1: 1}  # by Streamlit's number for a thumb
_THUMBS = {rating: thumb for thumb, rating in _RATINGS.items()}


def render() -> None:
    user = current_user()
    conversation = sidebar.open_conversation(user)
    persona = sidebar.render(user, conversation)
    refresh_when_learned(user)
    show_notice()
    off_record = st.session_state["off_record"]
    st.chat_input(
        "Off the record" if off_record else f"Message {persona.name}",
        key="message",
        on_submit=_send,
        args=(user, conversation, off_record),
    )
    if not off_record:
        _end_private_chat()
        user.conversations.focus(conversation.id if conversation else None)

    with st.container():
        live = _private(user, persona) if off_record else _saved(user, conversation, persona)
    if refusal := st.session_state.pop("refusal", None):
        st.error(literal(refusal))
    if live:
        _follow(live, persona)
    else:
        status.setup_panel()


def _send(user: User, conversation: Conversation | None, off_record: bool) -> None:
    if signed_in() is None:  # A callback runs before the page has checked the session.
        return
    text = st.session_state["message"] or ""
    try:
        if off_record:
            _send_privately(user, text)
        else:
            sidebar.show(user.chat(text, conversation=conversation.id if conversation else None).conversation)
    except KairoError as error:
        st.session_state["refusal"] = str(error)
        st.session_state["message"] = text  # Back into the box, so that nothing typed is lost.


def _saved(user: User, conversation: Conversation | None, persona: Persona) -> Reply | None:
    """Draw the conversation, and return the reply that is still being written, if one is."""
    if conversation is None:
        _greeting(user, persona)
        return None
    sidebar.title_bar(user, conversation)
    latest = user.conversations.latest_reply(conversation.id)
    live = latest if latest and not latest.done else None
    messages = user.conversations.messages(conversation.id)
    while live and messages and messages[-1].id != live.message:
        messages.pop()
    shown = st.session_state.get("shown", SHOWN)
    if len(messages) > shown:
        show_more("Show earlier messages", "shown", shown)
    icons = {known.id: known.icon for known in user.personas.all()}
    asked = None
    for message in messages[-shown:]:
        if message.role == Role.USER:
            asked = message
            _user_message(user, message)
        else:
            _reply(user, message, icons.get(message.persona or "", "💬"), last=message is messages[-1])
            if asked:
                conflicts.questions(user, asked)
            asked = None
    if live:
        st.empty()  # or the greeting's last line would stay, greyed, until the first reply ends
    elif messages:
        _aftermath(user, messages[-1], latest)
        support.chat_panel(user, conversation.id)
        household.chat_panel(user, conversation.id)
    return live


def _greeting(user: User, persona: Persona) -> None:
    st.header(f"Hello, {literal(user.name)}", anchor=False)
    described = f": {persona.description}" if persona.description else ""
    st.caption(literal(f"{persona.icon} {persona.name}{described}"))
    if persona.role == "support":
        st.write("Tell me what is going wrong, and what you have tried so far.")
    elif persona.role == "mediator":
        st.write("Tell me about a disagreement at home, or ask what keeps coming up.")
    elif user.memory.count():
        st.write("Ask me anything, or try *What do you know about me?* or *Where did we leave off?*")
    else:
        st.write(
            "Tell me about yourself as we talk, and I will remember it next time. You will see each"
            " thing I learn, and can undo it."
        )


def _user_message(user: User, message: StoredMessage) -> None:
    with st.chat_message("user", avatar=_USER_AVATAR), st.container(gap="xxsmall"):
        if message.speaker:
            st.caption(literal(message.speaker))
        st.text(message.text)
        receipts.learned(user, message)


def _reply(user: User, message: StoredMessage, icon: str, *, last: bool) -> None:
    with st.chat_message("assistant", avatar=icon), st.container(gap="xsmall"):
        _markdown(message.text)
        if not message.complete:
            st.caption("This reply stopped early.")
        receipts.given(user, message)
        with st.container(horizontal=True, vertical_alignment="center"):
            key = f"thumb-{message.id}"
            rate = callback(lambda: user.conversations.rate(message.id, _RATINGS[st.session_state[key]]))
            st.feedback(key=key, default=_THUMBS.get(message.rating), on_change=rate)
            if last:
                st.button(
                    "Regenerate",
                    type="tertiary",
                    icon=":material/refresh:",
                    on_click=callback(user.conversations.regenerate, message.conversation),
                )


def _markdown(reply: str) -> None:
    st.markdown(reply_html(reply), unsafe_allow_html=True, anchors=False)


def _aftermath(user: User, last: StoredMessage, latest: Reply | None) -> None:
    if latest and latest.warning:
        st.warning(literal(latest.warning))
    if latest and latest.error:
        st.error(f"{literal(str(latest.error))}  \nYour message is saved.", icon=":material/error:")
    elif last.role == Role.USER:
        st.caption("This message has no reply yet.")
    if last.role == Role.USER or (latest and latest.error):
        st.button(
            "Retry",
            icon=":material/refresh:",
            on_click=callback(user.conversations.regenerate, last.conversation),
        )


def _follow(reply: Reply, persona: Persona) -> None:
    """Show a reply as it grows. A click or a refresh ends this loop, not the reply."""
    with st.chat_message("assistant", avatar=persona.icon):
        text = st.empty()
        st.button("Stop", icon=":material/stop_circle:", on_click=reply.stop)
    waiting = st.empty()
    while not reply.wait(REDRAW_SECONDS):
        if reply.so_far:
            with text:
                _markdown(reply.so_far)
            waiting.empty()
        else:
            text.caption("Thinking…")
            with waiting.container():
                status.setup_progress()
    st.rerun()


def _private(user: User, persona: Persona) -> Reply | None:
    st.subheader("Off the record", anchor=False)
    st.caption("Nothing is recalled or stored. This chat is gone when you refresh or switch back.")
    turns: list[tuple[str, Reply]] = st.session_state.get("private", [])
    for text, reply in turns:
        with st.chat_message("user", avatar=_USER_AVATAR):
            st.text(text)
        if not reply.done:
            return reply
        if reply.so_far:
            with st.chat_message("assistant", avatar=persona.icon):
                _markdown(reply.so_far)
    if turns:
        error = turns[-1][1].error
        if error:
            st.error(literal(str(error)), icon=":material/error:")
        again = callback(lambda: _send_privately(user, turns.pop()[0]))
        st.button(
            "Retry" if error else "Regenerate", type="tertiary", icon=":material/refresh:", on_click=again
        )
    return None


def _send_privately(user: User, text: str) -> None:
    turns: list[tuple[str, Reply]] = st.session_state.setdefault("private", [])
    history = []
    for said, reply in turns:
        reply.stop()
        history += [("user", said), ("assistant", reply.so_far)]
    turns.append((text, user.chat(text, off_record=True, history=[turn for turn in history if turn[1]])))


def _end_private_chat() -> None:
    for _, reply in st.session_state.pop("private", []):
        reply.stop()
