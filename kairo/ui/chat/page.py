"""A conversation on screen."""

import streamlit as st

from kairo.chat.personas import Persona
from kairo.chat.reply import Reply
from kairo.errors import KairoError
from kairo.memory.records import Conversation, Role, StoredMessage
from kairo.ui import household, status, support
from kairo.ui.chat import conflicts, private, receipts, sidebar
from kairo.ui.controls import USER_AVATAR, show_more, show_reasoning, show_reply
from kairo.ui.escaping import literal
from kairo.ui.session import callback, current_user, refresh_when_learned, show_notice, signed_in
from kairo.user import User

SHOWN = 40
REDRAW_SECONDS = 0.12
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
        private.clear()
        user.conversations.focus(conversation.id if conversation else None)

    with st.container():
        status.privacy_note()
        live = private.render(user, persona) if off_record else _saved(user, conversation, persona)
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
        if off_record or user.conversations.off_record:  # Another tab may have switched it on.
            private.send(user, text)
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
    with st.chat_message("user", avatar=USER_AVATAR), st.container(gap="xxsmall"):
        if message.speaker:
            st.caption(literal(message.speaker))
        st.text(message.text)
        receipts.learned(user, message)


def _reply(user: User, message: StoredMessage, icon: str, *, last: bool) -> None:
    with st.chat_message("assistant", avatar=icon), st.container(gap="xsmall"):
        show_reasoning(user.conversations.reasoning(message.id))
        show_reply(message.text)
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


def _aftermath(user: User, last: StoredMessage, latest: Reply | None) -> None:
    if latest and latest.warning:
        st.warning(literal(latest.warning))
    if latest and latest.error:
        safe = (
            "The earlier reply is kept."
            if last.role != Role.USER and not latest.id
            else "Your message is saved."
        )
        st.error(f"{literal(str(latest.error))}  \n{safe}", icon=":material/error:")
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
        reasoning, text = st.empty(), st.empty()
        st.button("Stop", icon=":material/stop_circle:", on_click=reply.stop)
    waiting = st.empty()
    while not reply.wait(REDRAW_SECONDS):
        with reasoning:
            show_reasoning(reply.reasoning)
        if reply.so_far:
            with text:
                show_reply(reply.so_far)
            waiting.empty()
        else:
            text.caption("Thinking…")
            with waiting.container():
                status.setup_progress()
    st.rerun()
