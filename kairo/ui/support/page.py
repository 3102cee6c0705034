"""The Support page: a card for each case."""

import streamlit as st

from kairo.support import CaseStatus
from kairo.ui.controls import show_more
from kairo.ui.session import callback, current_user, show_notice
from kairo.ui.support.card import card
from kairo.ui.support.parts import open_chat
from kairo.user import User

SHOWN = 10
_ORDER = (CaseStatus.ESCALATED, CaseStatus.OPEN, CaseStatus.RESOLVED)


def render() -> None:
    user = current_user()
    st.title("Support", anchor=False)
    show_notice()
    books = user.support.playbooks()
    cases = sorted(user.support.cases(), key=lambda case: _ORDER.index(case.status))
    if cases:
        st.caption(
            "What went wrong, what has been tried, and what to try next. A failed fix is not offered again."
        )
    else:
        st.info(
            "No cases yet. Tell the Support persona what is going wrong, or describe it here. "
            "KAIRO keeps track of each fix that you try, and never offers one that has failed.",
            icon=":material/support_agent:",
        )
    with st.container(horizontal=True):
        if st.button("Chat with Support", icon=":material/chat_bubble:", type="primary"):
            open_chat(user, None)
        with st.popover("New case", icon=":material/add:"):
            _new_case(user)
    shown = st.session_state.get("cases_shown", SHOWN)
    for case in cases[:shown]:
        card(user, case, books)
    if len(cases) > shown:
        show_more("Show more", "cases_shown", shown)


def _new_case(user: User) -> None:
    def submit() -> None:
        user.support.suggest(user.support.open(st.session_state["new-case"]).id)
        st.session_state["new-case"] = ""

    with st.form("new-case-form", border=False):
        st.text_area(
            "What is going wrong, and what have you tried?",
            key="new-case",
            placeholder="My internet keeps dropping. I already restarted the router.",
        )
        st.form_submit_button("Open the case", on_click=callback(submit))
