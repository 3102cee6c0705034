"""The Now tab: how each person, pet and running topic stands, beside what is coming up."""

import streamlit as st

from kairo.language.display import count, day
from kairo.memory.subjects import Subject
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import empty_state, link, offset_of, pager
from kairo.user import User

PAGE = 6
SHOWN = 4  # of each part of a subject
COMING = 15


def render(user: User) -> None:
    subjects, coming = user.views.subjects(), user.views.coming_up()
    if not subjects and not coming:
        empty_state(
            "groups",
            "No people, topics or plans yet",
            "Tell KAIRO about the people in your life, what you are working on, or something that has a date. "
            "How each of them stands appears here.",
        )
        return
    beside, main = st.columns([1, 2], gap="large")
    with beside:
        st.subheader("Coming up", anchor=False)
        for each in coming[:COMING]:
            with st.container(gap=None):
                st.caption(each.when)
                link(each.memory.text, f"coming-{each.memory.id}", "memory", each.memory.id)
        if not coming:
            st.caption("Nothing with a date lies ahead.")
        elif len(coming) > COMING:
            st.caption(f"{count(len(coming) - COMING, 'more plan')} after these.")
    with main:
        st.subheader("People and topics", anchor=False)
        if not subjects:
            st.caption("Nobody and nothing has come up yet.")
        start = offset_of("subjects-page", PAGE)
        for number, subject in enumerate(subjects[start : start + PAGE], start):
            with st.container(border=True, gap="xsmall"):
                _card(user, subject, f"subject-{number}")
        pager("subjects-page", len(subjects), PAGE)


def _card(user: User, subject: Subject, key: str) -> None:
    state, icon = user.views.state(subject), "person" if subject.is_someone else "topic"
    last = f"last came up on {day(subject.last_mentioned)}"
    st.markdown(f":material/{icon}: **{literal(subject.name)}** :small[:gray[{last}]]")
    parts = {
        "Holds now": state.holds,
        "Decided": state.decided,
        "Open": state.open,
        "Coming up": tuple(each.memory for each in state.coming),
        "Happened": state.happened,
    }
    for title, memories in parts.items():
        if memories:
            with st.container(gap="xxsmall"):
                st.caption(title + f" (the first {SHOWN} of {len(memories)})" * (len(memories) > SHOWN))
                for memory in memories[:SHOWN]:
                    link(memory.text, f"{key}-{memory.id}", "memory", memory.id)
