"""The Log tab: the entries, and the form that adds or changes one."""

from uuid import uuid4

import streamlit as st

from kairo.inputs import moment
from kairo.language.display import count
from kairo.mediator.drafts import Draft
from kairo.mediator.records import Dispute, Scope
from kairo.ui.household.form import fields
from kairo.ui.household.widgets import entry, nothing_in, notice, real_help, still_reading
from kairo.ui.session import attempt, callback, current_user
from kairo.user import User

PAGE_SIZE = 15


def render(user: User, scope: Scope) -> None:
    disputes = user.mediator.disputes(scope.people, scope.topic)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Log a dispute", type="primary", icon=":material/add:"):
            _add(Draft("", "", moment(), scope.people, scope.topic), uuid4().hex)
        if disputes:
            st.caption(f"{count(len(disputes), 'dispute')}, the latest first")
    if not disputes:
        nothing_in(scope, "Nothing is logged yet.")
        return
    if not still_reading(user):
        real_help(user, scope)
    shown = st.session_state.get("household-shown", PAGE_SIZE)
    with st.container(gap="xsmall"):
        for dispute in reversed(disputes[-shown:]):
            with st.container(border=True, horizontal=True, wrap=False):
                entry(dispute)
                if st.button("Edit", key=f"edit-{dispute.id}", type="tertiary", icon=":material/edit:"):
                    _edit(dispute, uuid4().hex)
    if len(disputes) > shown:
        st.button("Show earlier", on_click=st.session_state.update, args=({"household-shown": shown * 2},))


@st.dialog("Log a dispute")
def _add(start: Draft, key: str) -> None:
    user = current_user()
    with st.form(key, border=False, enter_to_submit=False):
        typed = fields(user, start, key)
        if st.form_submit_button("Save", type="primary"):
            with attempt():
                user.mediator.log(**typed.arguments)
                notice("Logged.")
                st.rerun()


@st.dialog("Edit a dispute")
def _edit(dispute: Dispute, key: str) -> None:
    user = current_user()
    with st.form(key, border=False, enter_to_submit=False):
        typed = fields(user, Draft.of(dispute), key)
        if st.form_submit_button("Save", type="primary"):
            with attempt():
                user.mediator.edit(dispute.id, **typed.arguments)
                notice("Saved.")
                st.rerun()
    with st.popover("Delete", type="tertiary", icon=":material/delete:"):
        st.write("This cannot be undone.")
        if st.button("Delete this dispute", on_click=callback(user.mediator.delete, dispute.id)):
            notice("Deleted.")
            st.rerun()
