"""The Log tab: the entries, and the form that adds or changes one."""

from uuid import uuid4

import streamlit as st

from kairo.inputs import moment
from kairo.language.display import count
from kairo.mediator.drafts import Draft
from kairo.mediator.records import Dispute, Scope
from kairo.ui.controls import show_more
from kairo.ui.household.form import form, log_dialog
from kairo.ui.household.widgets import entry, nothing_in, real_help, still_reading
from kairo.ui.session import perform
from kairo.user import User

PAGE_SIZE = 15


def render(user: User, scope: Scope) -> None:
    disputes = user.mediator.disputes(scope.people, scope.topic)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Log a dispute", type="primary", icon=":material/add:"):
            start = Draft("", "", moment(), scope.people, scope.topic)
            log_dialog(start, uuid4().hex, lambda typed: user.mediator.log(**typed.arguments), "Logged.")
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
                    _edit(user, dispute, uuid4().hex)
    if len(disputes) > shown:
        show_more("Show earlier", "household-shown", shown)


@st.dialog("Edit a dispute")
def _edit(user: User, dispute: Dispute, key: str) -> None:
    form(Draft.of(dispute), key, lambda typed: user.mediator.edit(dispute.id, **typed.arguments), "Saved.")
    with st.popover("Delete", type="tertiary", icon=":material/delete:"):
        st.write("This cannot be undone.")
        if st.button("Delete this dispute"):
            perform(lambda: user.mediator.delete(dispute.id), "Deleted.")
