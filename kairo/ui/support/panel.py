"""The conversation's case, under the last reply."""

import streamlit as st

from kairo.language.display import count
from kairo.support import Attempt, CaseStatus, Outcome
from kairo.ui.escaping import literal
from kairo.ui.session import callback
from kairo.ui.support import parts
from kairo.user import User

# A button speaks for the user, so that the conversation reads the same as if they had typed it.
_SAID = {Outcome.WORKED: "That worked.", Outcome.FAILED: "That did not work."}


def chat_panel(user: User, conversation_id: str) -> None:
    case = user.support.in_conversation(conversation_id)
    if case is None:
        return

    def say(text: str) -> None:
        current = user.personas.current
        user.chat(text, current.id if current.role == "support" else "support", conversation_id)

    def judge(attempt: Attempt, outcome: Outcome) -> None:
        if not user.support.mark(attempt.id, outcome).pending:
            say(_SAID[outcome])

    with st.container(border=True, gap="small", key="case-panel"):
        failed = f" :gray[· {count(len(case.failed), 'failed fix', 'failed fixes')}]" if case.failed else ""
        st.markdown(f"{parts.STATUS_BADGES[case.status]} {literal(case.issue)}{failed}")
        for attempt in case.pending:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{literal(attempt.fix)}**", width="content")
                parts.verdict_buttons(attempt, judge)
        if case.status == CaseStatus.ESCALATED:
            with st.expander("Edit or download the hand-off", icon=":material/description:"):
                parts.handoff(user, case)
        elif case.status == CaseStatus.OPEN:
            st.button(
                "Ask for a person",
                type="tertiary",
                icon=":material/support_agent:",
                on_click=callback(say, "I would like to speak to a person."),
            )
