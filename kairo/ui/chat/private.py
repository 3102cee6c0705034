"""A chat off the record. Its turns live in the tab, and only the switch is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from kairo.attachments import Document
from kairo.chat.personas import Persona
from kairo.chat.reply import Reply
from kairo.ui.controls import USER_AVATAR, copy_button, show_reasoning, show_reply
from kairo.ui.escaping import literal
from kairo.ui.files import label
from kairo.ui.session import callback
from kairo.user import User


@dataclass(frozen=True)
class _Turn:
    said: str
    files: Sequence[Document]
    reply: Reply
    earlier: Reply | None  # the one that Regenerate is to replace

    @property
    def best(self) -> Reply:
        return (
            self.earlier if self.earlier and self.earlier.complete and not self.reply.complete else self.reply
        )


def switch(user: User) -> bool:
    st.session_state["off_record"] = user.conversations.off_record
    return st.toggle(
        "Off the record",
        key="off_record",
        help="Nothing is recalled, and nothing is stored, until you switch it off.",
        on_change=callback(lambda: user.conversations.set_off_record(st.session_state["off_record"])),
    )


def render(user: User, persona: Persona) -> Reply | None:
    """Returns the reply that is still being written, if one is."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(":material/visibility_off: Off the record", anchor=False)
        st.button("Back on the record", on_click=callback(user.conversations.set_off_record, False))
    st.caption("Nothing is recalled or stored. This chat is gone when you refresh or switch back.")
    turns = _turns()
    for turn in turns:
        with st.chat_message("user", avatar=USER_AVATAR):
            st.text(turn.said)
            for file in turn.files:
                st.caption(label(file))
        if not turn.reply.done:
            return turn.reply
        if turn.best.so_far:
            with st.chat_message("assistant", avatar=persona.icon):
                show_reasoning(turn.best.reasoning)
                show_reply(turn.best.so_far)
                copy_button(turn.best.so_far)
    if turns:
        if error := turns[-1].reply.error:
            st.session_state["reply_failed"] = True
            st.error(literal(str(error)), icon=":material/error:")
        again = callback(lambda: send(user, turns[-1].said, turns[-1].files, turns.pop().best))
        st.button(
            "Retry" if error else "Regenerate", type="tertiary", icon=":material/refresh:", on_click=again
        )
    return None


def send(user: User, text: str, files: Sequence[Document], earlier: Reply | None = None) -> None:
    history = []
    for turn in _turns():
        turn.reply.stop()
        history += [("user", turn.said), ("assistant", turn.best.so_far)]
    lent = files or next((turn.files for turn in reversed(_turns()) if turn.files), ())
    reply = user.chat(text, off_record=True, history=[each for each in history if each[1]], files=lent)
    _turns().append(_Turn(text, files, reply, earlier))


def clear() -> None:
    for turn in st.session_state.pop("private", []):
        turn.reply.stop()


def _turns() -> list[_Turn]:
    turns: list[_Turn] = st.session_state.setdefault("private", [])
    return turns
