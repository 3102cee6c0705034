"""Under a mediator's reply: the drafted entry to confirm, or what was just logged."""

from collections.abc import Callable

import streamlit as st

from kairo.mediator.drafts import Draft
from kairo.mediator.records import Agreement, Dispute
from kairo.ui.controls import receipt
from kairo.ui.escaping import literal
from kairo.ui.household.form import log_dialog
from kairo.ui.session import callback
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
        them = "them" if draft.others else "it"
        with st.container(horizontal=True):
            if draft.complete:
                st.button(f"Log {them}", type="primary", on_click=callback(user.mediator.confirm, draft))
            if not draft.agreement and st.button("Change" if draft.complete else "Fill in"):
                log_dialog(draft, f"draft-{draft.last}", user.mediator.confirm)
            st.button(f"Don't log {them}", type="tertiary", on_click=callback(user.mediator.dismiss, draft))


def _logged(user: User, record: Dispute | Agreement) -> None:
    undo: Callable[[str], None]
    if isinstance(record, Dispute):
        what, undo = f"{record.person_a} and {record.person_b}, {record.topic}", user.mediator.delete
    else:
        what, undo = record.text, user.mediator.delete_agreement
    receipt(f":material/check: On the Household page: {literal(what)}", f"unlog-{record.id}", undo, record.id)
