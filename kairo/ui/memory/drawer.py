"""The drawer that any tab can open on a memory, a conflict, or what forgetting would take."""

import streamlit as st

from kairo.errors import NotFoundError
from kairo.ui.memory import conflicts, detail, forgetting
from kairo.ui.memory.widgets import close_drawer
from kairo.ui.session import attempt, current_user

_TITLES = {"memory": "Memory", "conflict": "Conflict", "forget": "Forget for good?", "add": "Add a memory"}


def render() -> None:
    if "drawer" not in st.session_state:
        return
    view, ids = st.session_state["drawer"]

    @st.dialog(
        _TITLES[view], width=680 if view == "conflict" else 560, position="right", on_dismiss=close_drawer
    )
    def draw() -> None:
        user = current_user()  # A dialog reruns alone, without the page's check of who is signed in.
        with attempt():
            try:
                if view == "memory":
                    detail.render(user, user.memory.get(ids[0]))
                elif view == "conflict":
                    conflicts.card(user, user.conflicts.get(ids[0]), "drawer", expanded=True)
                elif view == "forget":
                    forgetting.render(user, ids)
                else:
                    detail.add_form(user)
            except NotFoundError:
                st.info("This is no longer in your memory.")

    draw()
