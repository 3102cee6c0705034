"""A saved message or reply, with all that can be done to it."""

import streamlit as st

from kairo.limits import MAX_MESSAGE
from kairo.memory.records import Role, StoredMessage
from kairo.ui import files
from kairo.ui.chat import receipts
from kairo.ui.controls import USER_AVATAR, copy_button, run_script, show_reasoning, show_reply
from kairo.ui.escaping import literal
from kairo.ui.session import callback, perform
from kairo.user import User

_RATINGS = {None: 0, 0: -1, 1: 1}  # by Streamlit's number for a thumb
_THUMBS = {rating: thumb for thumb, rating in _RATINGS.items()}


def message(user: User, said: StoredMessage, *, editable: bool) -> None:
    with st.chat_message("user", avatar=USER_AVATAR), st.container(gap="xxsmall", key=_key(said)):
        if said.speaker:
            st.caption(literal(said.speaker))
        if st.session_state.get("editing_message") == said.id:
            _edit_form(user, said)
        else:
            with st.container(horizontal=True, wrap=False):
                st.text(said.text, width="stretch")
                if editable and not said.speaker:
                    start = callback(st.session_state.update, {"editing_message": said.id})
                    st.button("Edit", key=f"edit-{said.id}", type="tertiary", on_click=start)
        for file in user.files.of_message(said.id):
            files.show(user, file)
        receipts.learned(user, said)
        _earlier_versions(user, said)


def reply(user: User, said: StoredMessage, icon: str, *, last: bool) -> None:
    with st.chat_message("assistant", avatar=icon), st.container(gap="xsmall", key=_key(said)):
        show_reasoning(user.conversations.reasoning(said.id))
        show_reply(said.text)
        if not said.complete:
            st.caption("This reply stopped early.")
        receipts.given(user, said)
        with st.container(horizontal=True, vertical_alignment="center"):
            key = f"thumb-{said.id}"
            rate = callback(lambda: user.conversations.rate(said.id, _RATINGS[st.session_state[key]]))
            st.feedback(key=key, default=_THUMBS.get(said.rating), on_change=rate)
            copy_button(said.text)
            if last:
                st.button(
                    "Regenerate",
                    type="tertiary",
                    icon=":material/refresh:",
                    on_click=callback(user.conversations.regenerate, said.conversation),
                )


def reveal_found() -> None:
    if st.session_state.get("found"):
        run_script(f"window.kairo?.reveal('[class*=st-key-found-said-]') // {st.session_state['jumps']}")


def _key(said: StoredMessage) -> str:
    return f"{'found-' * (st.session_state.get('found') == said.id)}said-{said.id}"


def _edit_form(user: User, said: StoredMessage) -> None:
    def send() -> None:
        user.conversations.edit(said.id, text)
        st.session_state.update(editing_message=None, found=None)

    with st.form(f"reword-{said.id}", border=False):
        text = st.text_area("Your message", said.text, max_chars=MAX_MESSAGE, label_visibility="collapsed")
        st.caption(
            "What KAIRO has learned from here on is withdrawn. You can still read the earlier version."
        )
        with st.container(horizontal=True):
            sent = st.form_submit_button("Send", type="primary")
            cancelled = st.form_submit_button("Cancel", type="tertiary")
    if sent:
        perform(send)
    if cancelled:
        perform(lambda: st.session_state.pop("editing_message"))


def _earlier_versions(user: User, said: StoredMessage) -> None:
    versions = user.conversations.earlier_versions(said.id)
    for number, version in enumerate(versions, 1):
        with (
            st.expander(f"Earlier version {number}" if versions[1:] else "Earlier version", type="compact"),
            st.container(gap="xsmall"),
        ):
            for each in version:
                st.caption("You" if each.role is Role.USER else "KAIRO")
                st.text(each.text) if each.role is Role.USER else show_reply(each.text)
