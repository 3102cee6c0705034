"""The Household page: warnings, one filter, and a tab for each view of the log."""

import streamlit as st

from kairo.mediator.records import Scope
from kairo.ui.controls import tabs
from kairo.ui.escaping import literal
from kairo.ui.household import advice, agreements, files, log, patterns
from kairo.ui.session import current_user, show_notice
from kairo.user import User

_TABS = {
    "Log": log.render,
    "Patterns": patterns.render,
    "Advice": advice.render,
    "Agreements": agreements.render,
    "Import": files.render,
}


def render() -> None:
    user = current_user()
    st.title("Household", anchor=False)
    with st.container():
        for forecast in user.mediator.warnings():
            st.warning(literal(forecast.text), icon=":material/event_upcoming:")
    with st.container():
        scope = _filter(user)
    show_notice()
    tabs(_TABS, "view", user, scope)


def _filter(user: User) -> Scope:
    if not (topics := user.mediator.topics()):
        return Scope()
    with st.container(horizontal=True):
        people = st.multiselect(
            "Person or pair",
            user.mediator.people(),
            max_selections=2,
            placeholder="Everyone",
            key="household-people",
        )
        topic = st.selectbox("About", topics, index=None, placeholder="Every topic", key="household-topic")
    return Scope(topic or "", tuple(sorted(people)))
