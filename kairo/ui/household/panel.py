"""Under a mediator's reply: the drafted entry to confirm, or what was just logged."""

import streamlit as st

from kairo.mediator.drafts import Draft
from kairo.mediator.records import Agreement, Dispute
from kairo.ui.escaping import literal
from kairo.ui.household.form import fields
from kairo.ui.session import attempt, callback, current_user
from kairo.user import User


def chat_panel(user: User, conversation_id: str) -> None:
    if draft := user.mediator.draft(conversation_id):
        _waiting(user, draft)
    elif record := user.mediator.just_logged(conversation_id):
        _logged(user, record)


def _waiting(user: User, draft: Draft) -> None:
    with st.container(border=True, gap="xsmall"):
        for each in (draft, *draft.others):
            names = " · ".join(filter(None, (" and ".join(each.people), each.topic)))
            what = each.description if each.agreement else names
            st.markdown(f":gray[:material/edit_note: Not logged yet{what and ':'}] {literal(what)}")
        with st.container(horizontal=True):
            if draft.complete:
                st.button(
                    "Log them" if draft.others else "Log it",
                    type="primary",
                    on_click=callback(user.mediator.confirm, draft),
                )
            if not draft.agreement and st.button("Change" if draft.complete else "Fill in"):
                _change(draft)
            st.button(
                "Don't log" + (" them" if draft.others else " it"),
                type="tertiary",
                on_click=callback(user.mediator.dismiss, draft),
            )


@st.dialog("Log a dispute")
def _change(draft: Draft) -> None:
    user, key = current_user(), f"draft-{draft.last}"
    with st.form(key, border=False, enter_to_submit=False):
        typed = fields(user, draft, key)
        if st.form_submit_button("Save", type="primary"):
            with attempt():
                user.mediator.confirm(typed)
                st.rerun()


def _logged(user: User, record: Dispute | Agreement) -> None:
    undo = user.mediator.delete if isinstance(record, Dispute) else user.mediator.delete_agreement
    what = (
        f"{record.person_a} and {record.person_b}, {record.topic}"
        if isinstance(record, Dispute)
        else record.text
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f":material/check: On the Household page: {literal(what)}", width="content")
        st.button("Undo", key=f"unlog-{record.id}", type="tertiary", on_click=callback(undo, record.id))
