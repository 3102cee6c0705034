"""Try a question: what recall finds for it, and why."""

import streamlit as st

from kairo.language.display import day, shorten
from kairo.limits import MAX_MESSAGE
from kairo.memory.records import Recalled, Role, Source
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import QUOTE_LENGTH, link
from kairo.ui.session import attempt
from kairo.user import User

_REASONS = {
    "vector": "Close in meaning",
    "keyword": "Shares words",
    "entity": "Names the same thing",
    "time": "From that time",
    "neighbour": "Next to a match",
    "profile": "Part of your profile",
}


def render(user: User) -> None:
    panel = st.expander("Try a question", icon=":material/psychology_alt:", key="try", on_change="rerun")
    if not panel.open:
        return
    with panel, attempt():
        asked = st.text_input(
            "See what KAIRO would recall, and why. Nothing is saved.",
            key="question",
            placeholder="What should I cook tonight?",
            max_chars=MAX_MESSAGE,
            persist_state="page",
        )
        if not asked or not asked.strip():
            return
        with st.spinner("Searching"), user.projects.inside(st.session_state.get("of_project")):
            recollection = user.memory.search(asked)
        if recollection.warning:
            st.warning(literal(recollection.warning))
        if recollection.nothing_for:
            st.info(f"Nothing is recorded for {literal(recollection.nothing_for)}.")
        elif not recollection.found:
            st.info("Nothing is close enough to be recalled for that.")
        for rank, found in enumerate(recollection.found, 1):
            _result(rank, found)


def _result(rank: int, found: Recalled) -> None:
    who = literal(found.speaker) if found.speaker else "KAIRO" if found.role is Role.ASSISTANT else "You"
    origin = {Source.MEMORY: "Memory", Source.SUMMARY: "Summary of a chat", Source.DISPUTE: "Dispute"}.get(
        found.source, f"{who} said this"
    )
    reasons = [f":primary-badge[{_REASONS.get(search, search)}]" for search in found.found_by]
    if found.outdated:
        reasons.append(":gray-badge[No longer true]")
    with st.container(horizontal=True, wrap=False):
        st.markdown(f":gray[**{rank}**]", width=16)
        with st.container(gap="xxsmall"):
            if found.source is Source.MEMORY:
                link(found.text, f"found-{rank}", "memory", found.id)
            else:
                st.text(shorten(found.text, QUOTE_LENGTH))
            st.markdown(
                f"{' '.join(reasons)} :small[:gray[{origin} · {day(found.at)} · score {found.score:.2f}]]"
            )
