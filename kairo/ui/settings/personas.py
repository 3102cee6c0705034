"""The Personas tab: choosing one, and writing one's own."""

from dataclasses import asdict, replace
from functools import partial

import streamlit as st

from kairo.chat.personas import MAX_DIRECTIVES, MAX_NAME, MAX_TEXT, Disposition, Persona
from kairo.ui.escaping import literal
from kairo.ui.session import current_user, perform
from kairo.user import User

_SCALES = {
    "empathy": "1 leaves feelings aside, 5 acknowledges them",
    "objectivity": "1 gives its opinion, 5 keeps to the facts",
    "skepticism": "1 takes your word, 5 asks for evidence",
    "assertiveness": "1 offers options, 5 recommends firmly",
    "patience": "1 gets to the point, 5 goes step by step",
}
_ROLES = {"chat": "Chat", "support": "Track support cases", "mediator": "Mediate household disputes"}


def render(user: User) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("A persona sets how KAIRO speaks. All of them share your one memory.")
        if st.button("New persona", icon=":material/add:", type="primary"):
            st.session_state["draft"] = Persona("", "", "")
    current = user.personas.current
    with st.grid(2, min_column_width=290):
        for persona in sorted(user.personas.all(), key=lambda persona: persona.built_in):
            with st.container(border=True, gap="xsmall", height="stretch"):
                _card(user, persona, in_use=persona.id == current.id)
    if draft := st.session_state.get("draft"):
        title = "Edit persona" if draft.id else "New persona"
        st.dialog(title, width=560, position="right", on_dismiss=_close)(_editor)(draft)


def _close() -> None:
    st.session_state.pop("draft", None)


def _card(user: User, persona: Persona, *, in_use: bool) -> None:
    marks = (" :primary-badge[In use]" if in_use else "") + (
        "" if persona.built_in else " :gray-badge[Yours]"
    )
    st.markdown(f"{persona.icon} **{literal(persona.name)}**{marks}")
    st.caption(literal(persona.description or persona.tone))
    with st.expander("What the model is told", type="compact"):
        st.text(persona.instructions)
    with st.container(horizontal=True, gap="xsmall"):
        if not in_use and st.button("Use", key=f"use-{persona.id}", size="medium"):
            perform(
                partial(user.personas.choose, persona.id), f"{literal(persona.name)} answers from now on."
            )
        if persona.built_in:
            if st.button("Copy and edit", key=f"copy-{persona.id}", size="medium", type="tertiary"):
                st.session_state["draft"] = replace(persona, id="", name=f"My {persona.name.lower()}")
            return
        if st.button("Edit", key=f"edit-{persona.id}", size="medium"):
            st.session_state["draft"] = persona
        with st.popover("Delete", key=f"delete-{persona.id}", size="medium", type="tertiary"):
            st.caption("Its chats and your memories stay.")
            if st.button("Delete this persona", key=f"really-{persona.id}"):
                perform(partial(user.personas.delete, persona.id), "Deleted.")


def _editor(draft: Persona) -> None:
    user = current_user()

    def save() -> None:
        fields = {"mission": mission, "directives": directives.splitlines(), "role": role}
        user.personas.revise(draft.id, name, tone, disposition=Disposition(**levels), **fields)
        _close()

    with st.form(f"persona-{draft.id}", border=False):
        name = st.text_input("Name", draft.name, MAX_NAME, placeholder="Coach")
        tone = st.text_area("Tone", draft.tone, 68, MAX_TEXT, placeholder="You are upbeat and direct.")
        mission = st.text_input(
            "Mission", draft.mission, MAX_TEXT, placeholder="Help me train for a 10 km race."
        )
        directives = st.text_area(
            f"Directives, one a line, up to {MAX_DIRECTIVES}",
            "\n".join(draft.directives),
            placeholder="End with one thing to do today.",
        )
        st.markdown("**Disposition**")
        levels = {
            trait: st.slider(f"{trait.capitalize()} :gray[· {_SCALES[trait]}]", 1, 5, level)
            for trait, level in asdict(draft.disposition).items()
        }
        role = st.selectbox("Its job", list(_ROLES), list(_ROLES).index(draft.role), _ROLES.__getitem__)
        if st.form_submit_button("Save persona", type="primary"):
            perform(save, "Saved.")
