"""The Reflections tab: what KAIRO has inferred, on what evidence, and questions about it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from kairo.language.display import count
from kairo.limits import MAX_MESSAGE
from kairo.memory.reflections import Evidence, Reflection, ReflectionKind, ReflectionStatus
from kairo.ui.escaping import literal
from kairo.ui.memory.widgets import empty_state, quote
from kairo.ui.session import attempt, perform
from kairo.user import User

QUOTED = 6

_KINDS = {
    ReflectionKind.STYLE: ":material/format_quote: How you like answers",
    ReflectionKind.PERSONA: ":material/theater_comedy: The persona you prefer",
    ReflectionKind.TOPIC: ":material/repeat: A recurring topic",
    ReflectionKind.THREAD: ":material/pending: An open thread",
}


def render(user: User) -> None:
    _ask(user)
    reflections = user.reflections.all()
    if not reflections:
        empty_state(
            "lightbulb",
            "No reflections yet",
            "KAIRO draws a conclusion only from several pieces of evidence. Ask for shorter answers in a few "
            "chats, rate some replies or come back to a topic, and it appears here for you to confirm or dismiss.",
        )
        return
    st.caption("KAIRO inferred these; you never said them outright. Those about answers shape every reply.")
    with st.grid(2, min_column_width=340):
        for reflection in sorted(reflections, key=lambda found: list(_KINDS).index(found.kind)):
            with st.container(border=True, gap="xsmall", height="stretch", key=f"reflection-{reflection.id}"):
                _card(user, reflection)


def _ask(user: User) -> None:
    asked = st.text_input(
        "Ask about yourself",
        key="reflect-on",
        placeholder="How do I like things explained?",
        icon=":material/lightbulb:",
        max_chars=MAX_MESSAGE,
        persist_state="page",
    )
    if asked and asked.strip():
        with st.container(border=True, key="answer"), attempt():
            answer = user.memory.reflect(asked)
            st.markdown(literal(answer.text))
            for number, evidence in enumerate(answer.evidence, 1):
                with st.container(horizontal=True, wrap=False):
                    st.markdown(f":gray[\\[{number}\\]]", width=28)
                    _quotes([evidence], f"answer-{number}")


def _card(user: User, reflection: Reflection) -> None:
    confirmed = reflection.status is ReflectionStatus.CONFIRMED
    state = ":green-badge[:material/check: Confirmed]" if confirmed else ":violet-badge[Inferred]"
    st.markdown(f":small[:gray[{_KINDS[reflection.kind]}]] {state}")
    st.markdown(f"**{literal(' '.join(reflection.text.split()))}**")
    evidence = st.expander(
        f"{count(len(reflection.evidence), 'piece')} of evidence",
        type="compact",
        key=f"evidence-{reflection.id}",
        on_change="rerun",
    )
    if evidence.open:
        with evidence:
            _quotes(user.reflections.evidence(reflection.id)[-QUOTED:], reflection.id)
    with st.container(horizontal=True, gap="xsmall"):
        if not confirmed and st.button(
            "Confirm", key=f"confirm-{reflection.id}", icon=":material/check:", size="medium"
        ):
            perform(partial(user.reflections.confirm, reflection.id), "Confirmed.")
        if st.button("Dismiss", key=f"dismiss-{reflection.id}", icon=":material/close:", size="medium"):
            perform(partial(user.reflections.dismiss, reflection.id), "Dismissed. It will not come back.")


def _quotes(evidence: Sequence[Evidence], key: str) -> None:
    for piece in evidence:
        quote(piece.text, piece.at, piece.note[:1].upper() + piece.note[1:], f"{key}-{piece.id}")
