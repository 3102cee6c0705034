"""What the page, its cards and the chat's panel share."""

from collections.abc import Callable

import streamlit as st

from kairo.paths import PAGES_DIR
from kairo.support import Attempt, Case, CaseStatus, Outcome
from kairo.support.records import MAX_HANDOFF
from kairo.ui.chat.sidebar import show
from kairo.ui.session import callback
from kairo.user import User

STATUS_BADGES = {
    CaseStatus.OPEN: ":blue-badge[Open]",
    CaseStatus.ESCALATED: ":red-badge[Needs a person]",
    CaseStatus.RESOLVED: ":green-badge[Resolved]",
}


def open_chat(user: User, conversation: str | None) -> None:
    if user.personas.current.role != "support":
        user.personas.choose("support")
    show(conversation)
    st.switch_page(PAGES_DIR / "chat.py")


def verdict_buttons(attempt: Attempt, judge: Callable[[Attempt, Outcome], object]) -> None:
    for outcome, label, icon in (
        (Outcome.WORKED, "It worked", ":material/check:"),
        (Outcome.FAILED, "It did not work", ":material/close:"),
    ):
        st.button(label, key=f"{outcome}-{attempt.id}", icon=icon, on_click=callback(judge, attempt, outcome))


def handoff(user: User, case: Case) -> None:
    text = user.support.handoff(case.id)
    # The key follows the text, so that the box never shows a version that the case has outgrown.
    key = f"handoff-{case.id}-{hash(text)}"
    st.caption("KAIRO has not sent this to anyone. Edit it if you like, then download it and pass it on.")
    st.text_area(
        "Hand-off",
        text,
        key=key,
        height=360,
        max_chars=max(MAX_HANDOFF, len(text)),
        label_visibility="collapsed",
        # Streamlit also calls this for an untouched box that a streaming reply has kept out of a run.
        on_change=callback(lambda: user.support.edit_handoff(case.id, st.session_state[key], shown=text)),
    )
    with st.container(horizontal=True):
        st.download_button(
            "Download",
            # Read at the click, which is also what saves an edit that is still in the box.
            lambda: user.support.handoff(case.id) + "\n",
            file_name=f"hand-off-{case.id}.txt",
            mime="text/plain",
            key=f"download-{case.id}",
            icon=":material/download:",
        )
        if user.support.handoff_is_edited(case.id):
            st.button(
                "Discard my edits",
                key=f"discard-{case.id}",
                type="tertiary",
                on_click=callback(user.support.edit_handoff, case.id, ""),
            )
