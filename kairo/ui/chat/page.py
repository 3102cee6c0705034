"""A conversation on screen."""

from collections.abc import Callable

import streamlit as st

from kairo.chat.personas import Persona
from kairo.chat.reply import Reply
from kairo.errors import KairoError
from kairo.memory.records import Conversation, Role, StoredMessage
from kairo.projects import Project
from kairo.ui import files, household, reminders, status, support
from kairo.ui.chat import conflicts, private, said, sidebar
from kairo.ui.controls import show_more, show_reasoning, show_reply
from kairo.ui.escaping import literal
from kairo.ui.session import callback, current_user, refresh_when_learned, show_notice, signed_in
from kairo.user import User

SHOWN = 40
REDRAW_SECONDS = 0.12
_WITH_A_FILE_ALONE = "Summarise this."


def render() -> None:
    user = current_user()
    conversation = sidebar.open_conversation(user)
    project = sidebar.project_of(user, conversation)
    persona = sidebar.render(user, conversation, project)
    refresh_when_learned(user)
    show_notice()
    off_record = st.session_state["off_record"]
    if unsent := st.session_state.pop("unsent", None):
        st.session_state["message"] = unsent  # Back into the box, so that nothing typed is lost.
    st.chat_input(
        "Off the record" if off_record else f"Message {persona.name}",
        key="message",
        accept_file="multiple",
        max_upload_size=files.MAX_MEGABYTES,
        on_submit=_send,
        args=(user, conversation, project, off_record),
    )
    if not off_record:
        private.clear()
        user.conversations.focus(conversation.id if conversation else None)

    with st.container(key="reminders"):
        reminders.due(user)
    with st.container():
        status.privacy_note()
        if project and not off_record:
            st.caption(f":material/{'lock' if project.sealed else 'folder'}: {literal(project.name)}")
        live = private.render(user, persona) if off_record else _saved(user, conversation, persona)
    if waiting := st.session_state.pop("with_files", None):
        with files.indexing() as progress:
            waiting(progress)
        st.rerun()
    if refusal := st.session_state.pop("refusal", None):
        st.error(literal(refusal))
    if live:
        _follow(live, persona)
    else:
        status.setup_panel(has_failed=st.session_state.pop("reply_failed", False))


def _send(user: User, conversation: Conversation | None, project: Project | None, off_record: bool) -> None:
    if signed_in() is None:  # A callback runs before the page has checked the session.
        return
    typed, uploads = st.session_state["message"].text, st.session_state["message"].files
    text = typed if typed.strip() or not uploads else _WITH_A_FILE_ALONE

    def send(progress: Callable[[int, int], None] | None = None) -> None:
        try:
            documents = [user.files.read(upload.getvalue(), upload.name) for upload in uploads]
            if off_record or user.conversations.off_record:  # Another tab may have switched it on.
                private.send(user, text, documents)
            else:
                chat, place = conversation.id if conversation else None, project.id if project else None
                sidebar.show(
                    user.chat(
                        text, None, chat, files=documents, project=place, progress=progress
                    ).conversation
                )
        except KairoError as error:
            st.session_state.update(refusal=str(error), unsent=typed)

    if uploads:  # The page sends it, since a callback cannot show progress in its place.
        st.session_state["with_files"] = send
    else:
        send()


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
    found = next(
        (n for n, each in enumerate(reversed(messages), 1) if each.id == st.session_state.get("found")), 0
    )
    shown = max(st.session_state.get("shown", SHOWN), found + 1)
    editable = not user.conversations.is_at_a_desk(conversation.id)
    if len(messages) > shown:
        show_more("Show earlier messages", "shown", shown)
    icons = {known.id: known.icon for known in user.personas.all()}
    asked = None
    for message in messages[-shown:]:
        if message.role == Role.USER:
            asked = message
            said.message(user, message, editable=editable)
        else:
            said.reply(user, message, icons.get(message.persona or "", "💬"), last=message is messages[-1])
            if asked:
                conflicts.questions(user, asked)
            asked = None
    said.reveal_found()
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


def _aftermath(user: User, last: StoredMessage, latest: Reply | None) -> None:
    if latest and latest.warning:
        st.warning(literal(latest.warning))
    if latest and latest.error:
        st.session_state["reply_failed"] = True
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
